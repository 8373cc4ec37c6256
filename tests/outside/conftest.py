"""These tests use Samovar as a program, and read what it writes with DuckDB and pyarrow."""

import dataclasses
import functools
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SAMOVAR = os.environ["SAMOVAR"]
sys.path[:0] = [str(ROOT / "tests/bench"), str(ROOT / "tests")]

pytest.register_assert_rewrite("faults")

import servers  # noqa: E402

MYSQLS = ["mariadb", *(["mysql"] if "SAMOVAR_MYSQLD" in os.environ else [])]


def on(*kinds):
    return pytest.mark.parametrize("server", kinds, indirect=True)


on_servers = on("postgresql", *MYSQLS)
on_all = on("postgresql", *MYSQLS, "sqlite")
on_every_driver = on("postgresql", *MYSQLS, "sqlite", "odbc")


def keys(settings):
    """`pre_sql` as `pre-sql`. A setting that is None is left out."""
    return {key.replace("_", "-"): value for key, value in settings.items() if value is not None}


class Project:
    def __init__(self, folder):
        self.folder = folder
        (folder / "samovar.yaml").write_text("time-zone: Asia/Shanghai\n")

    def __truediv__(self, name):
        return self.folder / name

    def pipeline(self, *steps, **controls):
        """Each step follows the one before, unless it says otherwise."""
        chained = [{"name": f"s{index}", **({"from": f"s{index - 1}"} if index else {}), **keys(step)} for index, step in enumerate(steps)]
        chained = [{key: value for key, value in step.items() if value != []} for step in chained]
        (self / "p.pipeline.yaml").write_text(json.dumps({"version": 1, **keys(controls), "steps": chained}, indent=1))
        return "p.pipeline.yaml"

    def workflow(self, *actions, name="w", **more):
        """Each action follows the one before, unless it says otherwise."""
        names = [action.get("name", f"a{index}") for index, action in enumerate(actions)]
        chained = [{"name": names[index], **({"after": names[index - 1]} if index else {}), **keys(action)} for index, action in enumerate(actions)]
        chained = [{key: value for key, value in action.items() if value != []} for action in chained]
        (self / f"{name}.workflow.yaml").write_text(json.dumps({"version": 1, **keys(more), "actions": chained}, indent=1))
        return f"{name}.workflow.yaml"

    def samovar(self, *arguments, status=0):
        done = subprocess.run([SAMOVAR, *arguments], cwd=self.folder, capture_output=True, text=True, timeout=600)
        assert done.returncode == status, done.stderr
        return done

    def run(self, *arguments, status=0):
        """Runs the pipeline. Gives its report, with what was said as `said` and each step's counts as `balance`."""
        said = self.samovar("run", "p.pipeline.yaml", "--report", "report.json", *arguments, status=status).stderr
        report = json.loads((self / "report.json").read_text())
        balance = {step["name"]: [step[f"rows_{kind}"] for kind in ["in", "out", "filtered", "bad"]] for step in report["steps"]}
        return {**report, "said": said, "balance": balance}

    def rows(self, step, *arguments, status=0):
        done = self.samovar("preview", "p.pipeline.yaml", "--step", step, "--rows", "all", "--format", "jsonl", *arguments, status=status)
        return [tuple(json.loads(line).values()) for line in done.stdout.splitlines()]

    def start(self, *arguments, **options):
        return subprocess.Popen([SAMOVAR, *arguments], cwd=self.folder, text=True, **options)

    def leftovers(self):
        return [*self.folder.rglob(".samovar-*"), *self.folder.glob(".samovar/runs/*")]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def start():
    with ExitStack() as stack:
        yield functools.cache(lambda kind: stack.enter_context(servers.started(kind)))


@pytest.fixture
def server(request, start):
    """With no tables `t` and `u`."""
    server = dataclasses.replace(start("postgresql" if request.param == "odbc" else request.param), kind=request.param)
    server.execute("drop view if exists v", "drop table if exists u", "drop table if exists t")
    return server


def typed(fields, *rows):
    return {"type": "rows", "fields": fields, "rows": list(rows)}


def table(server, kind, name, **settings):
    return {"type": f"table-{kind}", "connection": server.url(), "table": name, **settings}


def numbers(server, count):
    """A query of the numbers from 1, as `seq`."""
    if server.family == "postgresql":
        return f"generate_series(1, {count}) seq"
    digits = ", ".join(f"({' union all '.join(f'select {digit} d' for digit in range(10))}) d{place}" for place in range(len(str(count - 1))))
    total = " + ".join(f"d{place}.d * {10 ** place}" for place in range(len(str(count - 1))))
    return f"(select * from (select 1 + {total} seq from {digits}) a where seq <= {count}) n"


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    import tpch

    return tpch.generate(tmp_path_factory.mktemp("tpch") / "data", 0.02)
