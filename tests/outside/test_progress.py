"""Incremental reads and resumable copies: each row once, whatever happens."""

import json
import random
import shutil
import signal
import sqlite3
import subprocess
import time

import commit_proxy
import duckdb
import pytest
import servers
import tpch
from conftest import MYSQLS, numbers, on, on_all, on_every_driver, on_servers, table, typed

HIVE = {"type": "hive-output", "table": "d.copy", "create": {}}


def in_hive(project, columns="id", name="d.db/copy"):
    files = [str(file) for file in (project / "warehouse" / name).rglob("*.parquet")]
    return duckdb.sql(f"select {columns} from read_parquet({files}) order by all").fetchall() if files else []


def watermark(project, *arguments, status=0):
    done = project.samovar("watermark", "p.pipeline.yaml", *arguments, status=status)
    return done.stderr if status else json.loads(done.stdout)["watermarks"][0].get("value")


def until(condition, process):
    deadline = time.monotonic() + 120
    while not condition():
        assert process.poll() is None and time.monotonic() < deadline
        time.sleep(0.02)


def with_ties(server, count=1000):
    """`t` has ids, in an order that is not that of `part`, which has ties and NULLs. `u` is empty and has no key."""
    server.execute("create table t (id int primary key, part int)", "create index by_part on t (part)", "create table u (id int, part int)")
    server.execute(f"insert into t select seq, nullif(seq * 7 % 23, 5) from {numbers(server, count)}")
    return [(id,) for id in range(1, count + 1)]


@on_every_driver
def test_the_contracts_runs_each_copy_what_is_new(server, project):
    run = ["run", shutil.copy(tpch.CONTRACT / "incremental.pipeline.yaml", project.folder), "-p", f"source={server.url()}", "-p", "column=id"]
    server.execute("create table t (id bigint primary key)", "create table u (id bigint primary key)", "insert into u values (1)")
    for new in [[], [1, 2], [], [9007199254740993], [9007199254740994]]:
        for id in new:
            server.execute(f"insert into t values ({id})")
        project.samovar(*run, "-p", "table=t")
        assert in_hive(project, name="ods.db/t") == server.execute("select id from t order by 1")
    project.samovar(*run, "-p", "table=u")
    assert in_hive(project, name="ods.db/u") == [(1,)]


@pytest.mark.parametrize(
    "server, kind, value",
    [(server, kind, value) for server in ["postgresql", *MYSQLS, "sqlite", "odbc"] for kind, value in [("timestamp(6) null", "'2024-01-01 08:00:00.00000{}'"), ("decimal(9,2)", "1.0{}"), ("varchar(9)", "'it''s {}'")]]
    + [("postgresql", "timestamptz", "'2024-01-01 08:00:0{}+03'"), ("mariadb", "date", "'2024-01-0{}'")],
    indirect=["server"],
)
def test_rows_that_come_later_with_the_same_value_or_none_are_not_lost(server, project, kind, value):
    server.execute(f"create table t (id int, moment {kind})")
    rng, top, all = random.Random(5), 1, []
    for turn in range(8):
        # Ids repeat, so some rows are wholly equal.
        new = [(rng.randrange(4), rng.choice([None, top, top, top + (turn % 3 == 2)])) for _ in range(rng.randrange(1, 9))]
        top, all = max([top, *(place for _, place in new if place)]), all + [(id,) for id, _ in new]
        server.execute("insert into t values " + ", ".join(f"({id}, {value.format(place) if place else 'null'})" for id, place in new))
        project.pipeline(table(server, "input", "t", incremental={"column": "moment"}), {"type": "select", "fields": "id"}, HIVE, restore={"rows": 2} if turn % 2 else None)
        assert sorted(row[:1] for row in project.rows("s0")) == sorted((id,) for id, _ in new)
        project.run()
        assert in_hive(project) == sorted(all)


@on("sqlite")
def test_a_watermark_moves_only_with_the_commit_and_can_be_edited(server, project):
    server.execute("create table t (id integer primary key, day date, note text)", "insert into t values (1, '2024-01-01', 'a'), (2, '2024-01-02', 'a')")
    source = table(server, "input", "t", incremental={"column": "day"})
    project.pipeline(source, {"type": "formula", "fields": {"id": "cast(id / (id - 2) as bigint)"}}, HIVE)
    project.run(status=1)
    assert watermark(project) is None
    project.pipeline(source, HIVE)
    assert project.run()["locations"] == [{"step": "s0", "end": "2024-01-02"}]

    # Stored by a released version, so it must stay as it is.
    [(record,)] = sqlite3.connect(project / ".samovar/state.db").execute("select record from progress").fetchall()
    assert json.loads(record)["mark"] == {"value": "2024-01-02", "ties": "GqLrSVZwyIY=", "nulls": None, "columns": ["id", "day", "note"]}
    server.execute("update t set note = 'changed'")
    assert project.rows("s0") == [(2, "2024-01-02", "changed")]
    assert "not a valid date" in watermark(project, "--set", "soon", status=2)
    assert (watermark(project, "--set", "2024-1-1"), len(project.rows("s0"))) == ("2024-01-01", 1)
    assert (watermark(project, "--set", "2024-01-02"), project.rows("s0")) == ("2024-01-02", [])

    project.pipeline({**source, "name": "renamed"}, {**HIVE, "from": "renamed"})
    assert "would load it all again" in project.run(status=2)["said"]
    assert watermark(project, "--reset") is None
    assert project.run()["balance"]["renamed"] == [2, 2, 0, 0]
    server.execute("insert into t values (3, 'soon', '')")
    assert "would hide later rows" in project.run(status=1)["said"]


@on_servers
@pytest.mark.parametrize("lets_through", [True, False], ids=["after", "before"])
@pytest.mark.parametrize("blow", ["kill", "hang up"])
@pytest.mark.parametrize("at", [1, 2, 4])
def test_a_blow_just_at_commit_leaves_each_row_once_in_a_table_and_in_hive(server, project, lets_through, blow, at):
    ids = with_ties(server)
    with commit_proxy.before(server) as proxy:
        output = table(server, "output", "u", connection="${target}", pre_sql="insert into u values (-1, 0)", post_sql="insert into u values (-2, 0)")
        hive = {**HIVE, "from": "s0", "partition": "dt=${bizdate}", "load": "overwrite"}
        project.pipeline(table(server, "input", "t"), output, hive, restore={"column": "part", "rows": 250})
        proxy.at, proxy.lets_through, proxy.blow = at, lets_through, lambda: blow == "kill" and (process.kill(), process.wait())
        process = project.start("run", "p.pipeline.yaml", "-p", f"target={proxy.url}", "-p", "bizdate=20200101", stderr=subprocess.DEVNULL)
        assert process.wait(120) == (-signal.SIGKILL if blow == "kill" else 1)
        assert "held a password" in project.run("--resume", status=2)["said"]
        for _ in range(2):
            project.run("--resume", "-p", f"target={proxy.url}")
            assert proxy.commits == 4 + (not lets_through)
    assert server.execute("select id from u order by 1") == [(-2,), (-1,), *ids]
    assert in_hive(project, "id, dt") == [(id, 20200101) for id, in ids]
    assert project.leftovers() == []
    assert not any(b"s3cret" in file.read_bytes() for file in (project / ".samovar").glob("state.db*"))


@on_servers
def test_a_kill_just_after_an_incremental_commit_repeats_no_row(server, project):
    ids = with_ties(server)
    with commit_proxy.before(server) as proxy:
        project.pipeline(table(server, "input", "t", incremental={"column": "part"}), table(server, "output", "u", connection=proxy.url))
        proxy.at, proxy.lets_through, proxy.blow = 1, True, lambda: (process.kill(), process.wait())
        process = project.start("run", "p.pipeline.yaml")
        assert process.wait(120) == -signal.SIGKILL
        assert project.run()["balance"]["s1"] == [0, 0, 0, 0]
    assert server.execute("select id from u order by 1") == ids


@on_every_driver
def test_kills_at_random_moments(server, project):
    ids, rng = with_ties(server, 3000), random.Random(6)
    server.execute("insert into u values (0, 0)")
    hive = {**HIVE, "from": "s0", "partition": "part", "load": "overwrite"}
    project.pipeline(table(server, "input", "t"), table(server, "output", "u", mode="replace-all"), hive, restore={"rows": 100})
    for _ in range(12):
        process = project.start("run", "p.pipeline.yaml", "--resume", stderr=subprocess.DEVNULL)
        time.sleep(rng.uniform(0.05, 0.7))
        process.kill()
        process.wait()
    project.run("--resume")
    assert (server.execute("select id from u order by 1"), in_hive(project), project.leftovers()) == (ids, ids, [])


@on("sqlite")
def test_an_interrupted_copy_is_not_started_over_by_accident(server, project):
    ids = with_ties(server)
    server.execute("update t set part = 'x' where id = 500")
    project.pipeline(table(server, "input", "t"), table(server, "output", "u"), restore={"rows": 200})
    report = project.run(status=1)
    assert (report["commits"], report["locations"]) == (2, [{"step": "s0", "end": "400"}]) and "as they were" not in report["said"]
    server.execute("update t set part = 1 where id = 500")
    assert "up to 400 committed" in project.run(status=2)["said"]
    assert project.run("--resume")["balance"]["s1"] == [600, 600, 0, 0]
    assert server.execute("select id from u order by 1") == ids

    server.execute("update t set part = 'x' where id = 999", "delete from u")
    project.run(status=1)
    server.execute("update t set part = 1 where id = 999", "delete from u")
    assert project.run("--restart")["balance"]["s1"] == [1000, 1000, 0, 0]


@on("sqlite")
def test_what_epochs_would_get_wrong_is_refused(server, project):
    with_ties(server, 5)
    source, other = table(server, "input", "t"), table(server, "output", "u", connection="sqlite:other.db", create={})
    for steps, restore, said in [
        ([source, {"type": "group", "fields": {"n": "count(*)"}}, HIVE], {}, "needs all the rows at once"),
        ([source, {"type": "csv-output", "path": "out.csv"}], {}, "Each commit replaces this file"),
        ([typed({"id": "int"}), HIVE], {}, "one input, which reads a database"),
        ([source, table(server, "output", "u"), {**other, "from": "s0"}], {}, "Two databases cannot both"),
        ([source, {**HIVE, "load": "overwrite"}], {"stream": True}, "A stream would empty"),
        ([table(server, "input", "u"), HIVE], {}, "no primary key"),
    ]:
        project.pipeline(*steps, restore=restore)
        assert said in project.run(status=2)["said"]


@on_servers
def test_without_the_right_to_record_progress_only_upsert_will_do(server, project):
    ids = with_ties(server)
    server.execute("drop table if exists samovar_commits", "drop table u", "create table u (id int primary key, part int)")
    user = "loader" if server.kind == "postgresql" else "loader@'127.0.0.1'"
    login = "password" if server.kind == "postgresql" else "identified by"
    server.execute(f"drop user if exists {user}", f"create user {user} {login} '{servers.PASSWORD}'", f"grant select, insert, update on u to {user}")
    for mode, status, said in [("insert", 2, "use `mode: upsert`"), ("upsert", 0, "Done")]:
        project.pipeline(table(server, "input", "t"), table(server, "output", "u", connection=server.url(user="loader"), mode=mode), restore={"rows": 400})
        assert said in project.run(status=status)["said"]
    assert server.execute("select id from u order by 1") == ids


@on_all
def test_a_stream_polls_until_it_is_stopped_and_goes_on_from_there(server, project):
    server.execute("create table t (id int, part int)", "create table u (id int, part int)")
    project.pipeline(table(server, "input", "t"), table(server, "output", "u"), restore={"column": "part", "stream": True, "poll-seconds": 0.05})
    count = lambda: server.execute("select count(*) from u")[0][0]
    for first in [0, 3]:
        process = project.start("run", "p.pipeline.yaml", stderr=subprocess.PIPE)
        for id in range(first, first + 3):
            server.execute(f"insert into t values ({id}, {id // 2})")
            until(lambda: count() > id, process)
        assert "Another run is reading" in project.run(status=1)["said"]
        process.terminate()
        assert "Stopped after 3 commit(s)" in process.communicate(timeout=60)[1]
    assert server.execute("select id from u order by 1") == [(id,) for id in range(6)]


def test_run_state_of_version_1_is_migrated_with_its_unfinished_commit(project):
    for name in [".samovar/runs/r/lock", ".samovar-r-0/file"]:
        (project / name).parent.mkdir(parents=True)
        (project / name).write_text("staged")
    entry = {"staging": [".samovar-r-0"], "changes": [{"from": ".samovar-r-0/file", "to": "out.csv", "replace": True}]}
    with sqlite3.connect(project / ".samovar/state.db") as state:
        state.executescript("create table journal (run text primary key, entry text not null); pragma user_version = 1")
        state.execute("insert into journal values ('r', ?)", [json.dumps(entry)])
    project.pipeline(typed({"n": "int"}))
    project.run()
    assert ((project / "out.csv").read_text(), project.leftovers(), state.execute("pragma user_version").fetchone()) == ("staged", [], (2,))


@on("sqlite")
def test_a_watermark_does_not_pass_a_disabled_hop(server, project):
    with_ties(server)
    project.pipeline(table(server, "input", "t", incremental={"column": "part"}), {**HIVE, "disabled": "s0"})
    assert "DISABLED_WITH_PROGRESS" in [problem["code"] for problem in project.run(status=2)["problems"]]
    project.pipeline(table(server, "input", "t", incremental={"column": "part"}), HIVE)
    assert watermark(project) is None
