"""These tests use Samovar as a program, and read what it writes with DuckDB and pyarrow."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SAMOVAR = os.environ["SAMOVAR"]
sys.path.insert(0, str(ROOT / "tests/bench"))


class Project:
    def __init__(self, folder):
        self.folder = folder
        (folder / "samovar.yaml").write_text("time-zone: Asia/Shanghai\n")

    def __truediv__(self, name):
        return self.folder / name

    def pipeline(self, *steps):
        """Each step follows the one before, unless it says otherwise."""
        chained = [{"name": f"s{index}", **({"from": f"s{index - 1}"} if index else {}), **step} for index, step in enumerate(steps)]
        (self / "p.pipeline.yaml").write_text(json.dumps({"version": 1, "steps": chained}, indent=1))
        return "p.pipeline.yaml"

    def samovar(self, *arguments, status=0):
        done = subprocess.run([SAMOVAR, *arguments], cwd=self.folder, capture_output=True, text=True, timeout=600)
        assert done.returncode == status, done.stderr
        return done

    def start(self, *arguments, **options):
        return subprocess.Popen([SAMOVAR, *arguments], cwd=self.folder, text=True, **options)

    def leftovers(self):
        return [*self.folder.rglob(".samovar-*"), *self.folder.glob(".samovar/runs/*")]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    import tpch

    return tpch.generate(tmp_path_factory.mktemp("tpch") / "data", 0.02)
