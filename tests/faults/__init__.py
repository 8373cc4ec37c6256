"""Strikes a job with each kind of fault, and checks what its target holds then, and after the next run.

A fault comes at a random one of the calls that a whole run makes. MOMENTS=50 tries more of them, and SEED others.
"""

import contextlib
import dataclasses
import functools
import os
import random
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

MOMENTS = int(os.environ.get("MOMENTS", 2))
BATCH = 12
SCRATCH = tempfile.TemporaryDirectory()
# Root may write anywhere, unless it gives that up.
UNPRIVILEGED = ["setpriv", "--bounding-set", "-dac_override"] if os.getuid() == 0 else []


@dataclasses.dataclass
class Sink:
    """`step` is given rows of `id` and `part`. `ids` reads them with another program."""

    step: dict
    ids: Callable[[], list]
    # Whether each run replaces all rows.
    replaces: bool = False
    # If not, only the project's next command completes a commit that was cut short.
    is_atomic: bool = True
    # Whether a commit may leave a part of its rows, which the next run completes.
    is_partial: bool = False
    before: tuple = ()


@dataclasses.dataclass
class Job:
    """`feed` puts ids in the source, and gives the arguments of `samovar` that bring the target up to date."""

    feed: Callable[[range], list]
    commits_once: bool = True


def copy(project, sink, source, insert):
    """From a table: all of it, or what is new."""

    def feed(ids):
        insert(ids)
        return ["run", project.pipeline({**source, "incremental": None if sink.replaces else {"column": "id"}}, *sink.before, sink.step)]

    return Job(feed)


def epochs(project, sink, source, insert):
    """From a table or a topic: what is new, a few rows at a time."""

    def feed(ids):
        insert(ids)
        return ["run", project.pipeline(source, *sink.before, sink.step, restore={"rows": BATCH // 2})]

    return Job(feed, commits_once=False)


def loop(project, sink):
    """A workflow of its own for each batch, whose iterations add three rows each."""
    rows = {"type": "rows", "fields": {"id": "int", "part": "int"}, "rows": [[part, part] for part in range(3)]}
    pipeline = project.pipeline(rows, {"type": "formula", "fields": {"id": "${first} + (${index} - 1) * 3 + id"}}, *sink.before, sink.step)

    def feed(ids):
        days = {"start": "2024-01-01", "end": f"2024-01-{1 + len(ids) // 3:02}", "step": "1 day"}
        each = {"type": "loop", "each": {"time-span": days}, "run": pipeline, "parameters": {"first": str(ids[0])}}
        return ["run", project.workflow(each, name=f"w{ids[0]}"), "--resume"]

    return Job(feed, commits_once=False)


@functools.cache
def library():
    built = f"{SCRATCH.name}/strike.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", built, Path(__file__).with_name("strike.c"), "-ldl"], check=True)
    return built


@contextlib.contextmanager
def read_only(folders):
    for folder in folders:
        folder.chmod(0o555)
    try:
        yield
    finally:
        for folder in folders:
            folder.chmod(0o755)


class Trial:
    def __init__(self, project, sink, job, seed):
        self.project, self.sink, self.job, self.dice = project, sink, job, random.Random(seed + os.environ.get("SEED", ""))
        self.loaded, self.temporary = [], project / "tmp"
        self.temporary.mkdir()

    def start(self, arguments, wrapper=(), **env):
        env = {**os.environ, "TMPDIR": str(self.temporary), **env}
        return subprocess.Popen([*wrapper, os.environ["SAMOVAR"], *arguments], cwd=self.project.folder, env=env, stderr=subprocess.PIPE, text=True)

    def struck(self, fault, at, **env):
        return lambda arguments: [self.start(arguments, LD_PRELOAD=library(), FAULT=fault, FAULT_AT=str(at), **env)]

    def turn(self, name, start, around=contextlib.nullcontext):
        """Loads one more batch, by the runs that `start` gives and then by a sound one. Gives the first ones' exit statuses."""
        batch = range(len(self.loaded), len(self.loaded) + BATCH)
        arguments, old, new = self.job.feed(batch), self.loaded, [*self.loaded, *batch]
        with around():
            ends = [(run.communicate(timeout=300)[1], run.returncode) for run in start(arguments)]
        story = f"{name}: {ends}"
        for said, status in ends:
            assert status in (0, -9) or (status in (1, 2) and "error: " in said and "a fault of its own" not in said), story
        if not self.sink.is_atomic:
            self.project.samovar("sql", "select 1")
        held = sorted(self.sink.ids())
        if any(status == 0 for _, status in ends):
            assert held == new, story
        elif self.job.commits_once and not self.sink.is_partial:
            assert held in (old, new), story
        else:
            assert len(set(held)) == len(held) and set(old) <= set(held) <= set(new), story

        if ends != [(ends[0][0], 0)] or self.project.leftovers():
            again = self.start(arguments)
            assert (again.communicate(timeout=300)[1], again.returncode)[1] == 0, f"{story}, then {self.start(arguments).communicate()[1]}"
            assert sorted(self.sink.ids()) == new, story
        assert [*self.project.leftovers(), *self.project.folder.rglob(".tmp*"), *self.temporary.iterdir()] == [], story
        self.loaded = new
        return [status for _, status in ends]

    def calls(self, fault):
        counted = Path(SCRATCH.name, "count")
        assert self.turn("no fault", self.struck(fault, 0, FAULT_COUNT=str(counted))) == [0]
        return int(counted.read_text())


def survives(project, sink, job, seed):
    trial = Trial(project, sink, job, seed)
    # The first run makes the target, and so makes more calls than the others.
    trial.calls("kill")
    for fault in ["kill", "full", "drop"]:
        calls = trial.calls(fault)
        assert calls > 0 or fault == "drop"
        for at in trial.dice.sample(range(1, calls + 1), min(MOMENTS, calls)):
            trial.turn(f"{fault} at {at} of {calls}", trial.struck(fault, at))

    folders = [folder for folder in [project.folder, *project.folder.rglob("*")] if folder.is_dir()]
    for locked in [[folder for folder in folders if ".samovar" not in folder.parts], folders]:
        trial.turn("read-only", lambda arguments: [trial.start(arguments, UNPRIVILEGED)], lambda: read_only(locked))
    for _ in range(max(1, MOMENTS // 4)):
        assert 0 in trial.turn("two at once", lambda arguments: [trial.start(arguments), trial.start(arguments)])
