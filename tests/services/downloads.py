"""Programs in the cache. A folder is complete once it has a marker, and is made again when what it is made from changes."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
CACHE = HERE.parents[1] / os.environ.get("SAMOVAR_CACHE", ".cache") / "services"


def output(*command: str | Path, **options: Any) -> str:
    """What a program prints. If it fails, so does this, with all that it said."""
    done = subprocess.run(command, capture_output=True, text=True, **options)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return str(done.stdout)


def installed(name: str, recipe: str, install: Callable[[Path], object]) -> Path:
    """`install` makes the folder that it is given. `recipe` is any text that changes when the result would."""
    folder, fingerprint = CACHE / name, hashlib.sha256(recipe.encode()).hexdigest()
    marker = folder / ".installed"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f".{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not marker.exists() or marker.read_text() != fingerprint:
            print(f"Installing {name} in {CACHE}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            install(folder)
            marker.write_text(fingerprint)
    return folder


def maven(name: str, without: str = "") -> Path:
    """A folder of the dependencies in `poms/NAME.xml`, less the artifacts in the comma-separated `without`."""
    pom = HERE / "poms" / f"{name}.xml"
    goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", f"-DexcludeArtifactIds={without}"]
    return installed(name, pom.read_text() + without, lambda folder: output("mvn", "-B", "-q", "-f", pom, *goal, f"-DoutputDirectory={folder}"))


def conda(package: str, version: str) -> Path:
    """An environment with one package of conda-forge."""

    def install(folder: Path) -> None:
        if shutil.which("micromamba") is None:
            raise FileNotFoundError(f"Install micromamba (https://mamba.readthedocs.io): the tests need it to fetch {package} {version} from conda-forge")
        output("micromamba", "create", "--quiet", "--yes", "--prefix", folder, "--override-channels", "--channel", "conda-forge", f"{package}={version}")

    return installed(f"{package}-{version}", version, install)
