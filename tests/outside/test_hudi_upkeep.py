"""A Hudi table over many commits, among other writers, and through crashes."""

import os
import random
import shutil
import signal
import subprocess
import time

import commit_proxy
import pyarrow.parquet as pq
import pytest
from conftest import Project, on, table, typed
from hudi_tables import bases, completed, create, hoodie, logs, of_each_kind, operations, pending, refused, snapshot, stored, timeline, tuples, update
from warehouse import INPUT, folder, load, output, read, source

BRIEF = {"compact.inline.max.delta.commits": 2, "cleaner.commits.retained": 1, "keep.min.commits": 2, "keep.max.commits": 3}


def loop(project, turns, rows, parallel=1, **settings):
    """A workflow that loads `rows` of `id` and `turn` for each `${index}` from 1."""
    project.pipeline(typed({"id": "bigint", "turn": "bigint"}, *rows), output(**{"load": "update", **settings}))
    each = {"time-span": {"start": "2024-01-01", "end": f"2024-01-01 00:{turns:02}:00", "step": "1 minute"}}
    return project.workflow({"type": "loop", "each": each, "parallel": parallel, "run": "p.pipeline.yaml"})


def test_logs_are_compacted_once_the_oldest_has_seen_five_commits(project):
    as_of_compaction = []
    for turn in range(8):
        update(project, {"id": [1], "turn": [turn]}, create=create())
        as_of_compaction += read(project, {**INPUT, "table": "d.t_ro"})["turn"].to_pylist()
    assert as_of_compaction == [0, 0, 0, 0, 0, 5, 5, 5]
    assert operations(project) == ["UPSERT"] * 6 + ["COMPACT"] + ["UPSERT"] * 2
    assert stored(project, "turn") == tuples(read(project, {**INPUT, "table": "d.t_rt"}), "turn") == [(7,)]


def test_a_delete_and_a_move_rewrite_their_files_at_once(project):
    row = lambda id, city, is_deleted=False: {"id": [id], "city": [city], "_hoodie_is_deleted": [is_deleted]}
    for rows in [row(1, "a"), row(2, "a"), row(1, "b"), row(2, "a", True)]:
        update(project, rows, create=create(), partition="city", index="global-bloom")
    assert logs(project) == []
    assert stored(project, "id city") == tuples(read(project, {**INPUT, "table": "d.t_ro"}), "id city") == [(1, "b")]


@of_each_kind
def test_the_files_of_many_commits_stay_few_and_the_last_ten_can_be_read(project, kind):
    load(project, {"id": [0], "turn": [0]}, create=create(kind), partition="part=idle")
    project.samovar("run", loop(project, 42, [[1, "${index}"]], partition="part=busy"))
    assert stored(project, "id turn") == [(0, 0), (1, 42)]
    assert 20 <= len(completed(project)) <= 30 and len(timeline(project)) <= 3 * 60 and not pending(project)
    assert len(bases(project) + logs(project)) <= 18
    assert 0 < len(list((folder(project) / ".hoodie/archived").iterdir())) <= 3
    assert list((folder(project) / ".hoodie").glob(".temp/*")) == []
    loads = [file.stem for file, operation in zip(completed(project), operations(project)) if operation == "UPSERT"]
    kept = [file.stem for file in completed(project)[-10:]]
    assert [max(snapshot(project, as_of=instant)["turn"].to_pylist()) for instant in kept] == [42 - sum(later > instant for later in loads) for instant in kept]


def test_replaced_rows_do_not_come_back_when_their_overwrite_is_archived(project):
    made = create("copy-on-write", properties=hoodie(BRIEF | {"clean.automatic": "false"}))
    load(project, {"id": [-1], "turn": [0]}, create=made)
    load(project, {"id": [0], "turn": [0]}, load="overwrite")
    project.samovar("run", loop(project, 6, [[1, "${index}"]]))
    assert stored(project) == [(0,), (1,)]
    project.samovar("run", loop(project, 3, [[1, "${index}"]], hadoop_parameters=hoodie({"clean.automatic": "true"})))
    assert stored(project) == [(0,), (1,)] and completed(project, "replacecommit") == []
    assert all(-1 not in pq.read_table(file)["id"].to_pylist() for file in bases(project))


def test_upkeep_can_be_turned_off(project):
    off = dict.fromkeys(["compact.inline", "clean.automatic", "archive.automatic"], "false")
    project.samovar("run", loop(project, 6, [[1, "${index}"]], create=create(properties=hoodie(BRIEF | off))))
    assert (len(bases(project)), len(logs(project)), len(timeline(project))) == (1, 5, 18)
    assert stored(project, "turn") == [(6,)]


def test_a_table_with_a_savepoint_is_neither_cleaned_nor_archived(project):
    update(project, {"id": [1], "turn": [0]}, create=create("copy-on-write", properties=hoodie(BRIEF)))
    for suffix in [".savepoint.inflight", ".savepoint"]:
        completed(project)[0].with_suffix(suffix).touch()
    project.samovar("run", loop(project, 5, [[1, "${index}"]]))
    assert (len(bases(project)), len(completed(project))) == (6, 6)


def test_an_instant_follows_one_from_a_clock_that_is_ahead(project):
    update(project, {"id": [1], "turn": [0]}, create=create("copy-on-write"))
    ahead = "29991231235959999"
    for file in timeline(project):
        file.with_name(ahead + file.name[17:]).write_text(file.read_text().replace(file.name[:17], ahead))
    [file] = bases(project)
    shutil.copy(file, file.with_name(file.name.replace(file.stem[-17:], ahead)))
    update(project, {"id": [1], "turn": [1]})
    assert completed(project)[-1].stem == "30000101000000000" and stored(project, "turn") == [(1,)]


def unfinish(project, is_foreign):
    """Makes the last commit one whose writer died just before it was complete."""
    last = completed(project)[-1]
    last.unlink()
    for file in timeline(project):
        if is_foreign and file.name.startswith(last.stem):
            file.write_bytes(b"")
    return last.stem


@of_each_kind
@pytest.mark.parametrize("whose", ["ours", "still for an hour", "eager"])
def test_an_unfinished_write_is_unseen_and_then_rolled_back(project, kind, whose):
    update(project, {"id": [1], "turn": [0], "city": ["a"]}, create=create(kind), partition="city")
    before = bases(project)
    update(project, {"id": [1, 2], "turn": [1, 1], "city": ["a", "b"]}, partition="city")
    instant, new = unfinish(project, whose != "ours"), {"id": [3], "turn": [2], "city": ["c"]}
    assert tuples(read(project), "id turn") == [(1, 0)]
    if whose != "ours":
        assert f"{instant} is not finished" in refused(project, new, partition="city")
    if whose == "still for an hour":
        for file in timeline(project):
            os.utime(file, (time.time() - 3700,) * 2)
    load(project, new, partition="city", hadoop_parameters=hoodie({"cleaner.policy.failed.writes": "EAGER" if whose == "eager" else "LAZY"}))
    assert stored(project, "id turn") == [(1, 0), (3, 2)]
    assert (bases(project)[:-1], logs(project), pending(project), len(completed(project, "rollback"))) == (before, [], set(), 1)


def test_another_programs_planned_compaction_is_never_rolled_back(project):
    update(project, {"id": [1]}, create=create())
    plan = folder(project) / ".hoodie/20200101000000000.compaction.requested"
    plan.touch()
    os.utime(plan, (0, 0))
    assert "has planned a compaction" in refused(project, {"id": [1]}, load="update", hadoop_parameters=hoodie({"cleaner.policy.failed.writes": "EAGER"}))


@of_each_kind
def test_parallel_iterations_take_turns_at_a_table_that_none_has_found(project, kind):
    project.samovar("run", loop(project, 8, [[0, "${index}"], ["${index}", 0]], parallel=4, create=create(kind, ordering="turn", properties=hoodie(BRIEF))))
    assert stored(project, "id turn") == [(0, 8), *((id, 0) for id in range(1, 9))]
    assert not pending(project) and project.leftovers() == []


@pytest.fixture
def other(project, tmp_path_factory):
    """Another project with the same warehouse."""
    other = Project(tmp_path_factory.mktemp("other"))
    (other / "warehouse").symlink_to(project / "warehouse")
    return other


@on("postgresql")
@pytest.mark.parametrize("city, rows", [("a", [(1, 0, "a"), (2, 2, "a")]), ("b", [(1, 0, "a"), (2, 1, "a"), (2, 2, "b")])])
def test_the_next_run_finishes_a_commit_unless_another_writer_has_changed_what_it_read(project, other, server, city, rows):
    settings = {"create": create(), "partition": "city"}
    update(project, {"id": [1], "turn": [0], "city": ["a"]}, **settings)
    server.execute("create table u (id int, turn int, city text)", "insert into u values (2, 1, 'a')")
    with commit_proxy.before(server) as proxy:
        # The database commits before Hudi does.
        proxy.at, proxy.lets_through, proxy.blow = 1, True, lambda: (process.kill(), process.wait())
        database = table(server, "output", "t", connection=proxy.url, create={}, **{"from": "s0"})
        process = project.start("run", project.pipeline(table(server, "input", "u", incremental={"column": "id"}), output(load="update", **settings), database))
        assert process.wait(120) == -signal.SIGKILL
        update(other, {"id": [2], "turn": [2], "city": [city]}, **settings)
        if city == "a":
            said = project.run(status=2)["said"]
            assert "was changed" in said and "lacks the rows after - up to 2" in said
            project.samovar("watermark", "p.pipeline.yaml", "--set", "2")
        assert "was changed" not in project.run()["said"]
    assert stored(project, "id turn city") == rows and not pending(project)


@of_each_kind
def test_of_two_projects_that_write_at_once_neither_loses_the_others_rows(project, other, kind):
    update(project, {"id": [0]}, create=create(kind))
    loaded = {0}
    for turn in range(1, 5):
        runs = {id: writer.start("run", writer.pipeline(typed({"id": "bigint"}, [0], [id]), output(load="update"))) for id, writer in [(turn, project), (-turn, other)]}
        loaded |= {id for id, process in runs.items() if process.wait(120) == 0}
    assert len(loaded) > 1 and stored(project) == [(id,) for id in sorted(loaded)]


def test_two_steps_cannot_write_one_table(project):
    update(project, {"id": [1]}, create=create())
    project.pipeline(source(project, {"id": [1, 2]}), output(load="update"), output(load="update", **{"from": "s0"}))
    assert "Two steps write" in project.run(status=2)["said"]
    assert stored(project) == [(1,)]


@of_each_kind
def test_kills_at_random_moments_leave_whole_commits(project, kind):
    rng, ids, last = random.Random(kind), range(60), 0
    settings = {"create": create(kind, properties=hoodie(BRIEF)), "partition": "city", "index": "global-bloom", "load": "update"}
    rows = lambda turn: {"id": ids, "turn": [turn] * 60, "city": [str((id + turn // 3) % 5) for id in ids]}
    load(project, rows(0), **settings)
    for turn in range(1, 13):
        before = timeline(project)
        process = project.start("run", project.pipeline(source(project, rows(turn)), output(**settings)), stderr=subprocess.DEVNULL)
        while process.poll() is None and turn % 4 and timeline(project) == before:
            time.sleep(0.001)
        time.sleep(rng.random() ** 2 / 8)
        process.kill()
        process.wait()
        found = tuples(read(project), "id turn city")
        assert last <= found[0][1] <= turn and found == list(zip(*rows(found[0][1]).values()))
        last = found[0][1]
    load(project, rows(13), **settings)
    assert stored(project, "id turn city") == list(zip(*rows(13).values()))
    assert not pending(project) and project.leftovers() == [] and list((folder(project) / ".hoodie").glob(".temp/*")) == []
