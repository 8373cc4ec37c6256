"""What a load does to a table of the project, whatever its format."""

import datetime as dt
import glob
import http.client
import json
import random
import re
import shutil
import sqlite3
import subprocess
import time
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq
import pytest
from conftest import typed
from values import TIME, assert_same, every_type
from warehouse import INPUT, contents, files, folder, ids, in_each_format, load, output, read, rejected, source

in_each_folder_format = pytest.mark.parametrize("format", ["parquet", "orc", "text"])
NOTHING = pa.table({"id": pa.array([], pa.int64()), "k": pa.array([], pa.string())})


def codes(report):
    return [problem["code"] for problem in report["problems"]]


def statement(format, columns, keys=None):
    storage = {"text": "stored as textfile", "iceberg": "stored by iceberg"}.get(format, f"stored as {format}")
    return f"create table d.t ({columns}) {f'partitioned by ({keys}) ' if keys else ''}{storage}"


def sql(project, query):
    return [tuple(json.loads(line).values()) for line in project.samovar("sql", query, "--format", "jsonl").stdout.splitlines()]


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "zstd"])
def test_a_parquet_table_of_every_type(project, codec):
    rows = every_type()
    load(project, rows, create={"compression": codec})
    [file] = files(project)
    assert pq.read_schema(file).types == rows.schema.types
    assert pq.read_metadata(file).row_group(0).column(0).compression == {"none": "UNCOMPRESSED"}.get(codec, codec.upper())
    assert_same(pq.read_table(file), rows)
    assert duckdb.sql(f"from '{project / 'in.parquet'}' except all from '{file}'").fetchall() == []
    assert_same(read(project), rows)


@in_each_format
def test_files_have_the_tables_types_and_not_the_fields(project, format):
    narrow = pa.decimal128(10, 2)
    rows = {"amount": pa.array([Decimal("1.50")], narrow), "n": pa.array([7], pa.int8()), "inside": pa.array([{"b": [Decimal("-2.25")], "a": 1}], pa.struct({"b": pa.list_(narrow), "a": pa.int32()}))}
    load(project, rows, create={"ddl": statement(format, "amount decimal(38,18), n bigint, inside struct<a:bigint,b:array<decimal(20,3)>>")})
    if format == "text":
        assert files(project)[0].read_text() == "1.500000000000000000\x017\x011\x02-2.250\n"
    else:
        [file] = folder(project).rglob("t-*")
        found = orc.read_table(file) if format == "orc" else pq.read_table(file)
        assert found.schema.types == [pa.decimal128(38, 18), pa.int64(), pa.struct({"a": pa.int64(), "b": pa.list_(pa.decimal128(20, 3))})]
        assert found.to_pylist() == [{"amount": Decimal("1.5"), "n": 7, "inside": {"a": 1, "b": [Decimal("-2.25")]}}]


@in_each_folder_format
def test_a_value_that_its_column_would_change_is_a_bad_row(project, format):
    good = {"v": "茶茶🫖", "c": "a", "n": 127, "d": Decimal("99.990"), "inside": ["ab"]}
    changes = [{}, {"v": "abcd"}, {"c": "abc"}, {"n": 128}, {"d": Decimal("100.000")}, {"d": Decimal("1.255")}, {"inside": ["a", "abc"]}]
    rows = pa.Table.from_pylist([{"id": id, **good, **change} for id, change in enumerate(changes)])
    bad = rejected(project, rows, output(create={"ddl": statement(format, "id int, v varchar(3), c char(2), n tinyint, d decimal(4,2), inside array<varchar(2)>")}))
    assert sorted(bad) == [1, 2, 3, 4, 5, 6] and {bad[1], bad[2], bad[6]} == {"TEXT_TOO_LONG"}
    assert read(project).to_pylist() == [{"id": 0, **good}]
    report = load(project, rows.slice(0, 1))
    assert {problem["field"] for problem in report["problems"] if problem["code"] == "MAY_NOT_FIT"} == set(rows.column_names)
    before = contents(folder(project))
    load(project, rows, load="overwrite", status=1)
    assert contents(folder(project)) == before


@in_each_format
def test_every_column_must_be_filled(project, format):
    load(project, {"id": [1], "a": ["a1"], "b": ["b1"]}, format)
    assert "`b`" in load(project, {"id": [0], "a": ["x"]}, status=2)["said"]
    load(project, {"id": [0], "a": ["x"]}, mapping="by-position", status=2)
    assert "extra" in load(project, {"B": ["b2"], "extra": [0], "A": ["a2"], "id": [2]})["said"]
    load(project, {"x": [3], "b": ["a3"], "a": ["b3"]}, mapping="by-position")
    load(project, {"id": [4], "a": ["b4"], "x": ["a4"]}, mapping={"a": "x", "b": "a"})
    assert sql(project, "select * from d.t order by id") == [(id, f"a{id}", f"b{id}") for id in range(1, 5)]


@in_each_format
def test_loads_of_a_table_without_partitions(project, format):
    for strategy, new, expected in [("append", [1], [1]), ("append", [1, 2], [1, 1, 2]), ("append", [], [1, 1, 2]), ("overwrite", [3], [3]), ("overwrite-own", [4], [4]), ("overwrite", [], []), ("append", [5], [5])]:
        load(project, {"id": pa.array(new, pa.int64())}, format, load=strategy)
        assert (ids(project, format), sql(project, "select count(*) from d.t")) == (expected, [(len(expected),)])
    assert project.leftovers() == []


@in_each_format
def test_an_overwrite_replaces_only_its_own_partitions(project, format):
    state = lambda: " ".join(f"{id}:{day}{key}" for id, day, key in ids(project, format, "dt", "k"))
    for day, new in [(1, [1, 2]), (10, [3, 4])]:
        load(project, {"id": new, "k": ["a", "b"]}, format, partition=f"dt={day}, k", load="overwrite")
    load(project, {"id": [5, 6], "k": ["a", "c"]}, partition="dt=1/k", load="overwrite")
    assert state() == "2:1b 3:10a 4:10b 5:1a 6:1c"
    load(project, NOTHING, partition="dt=1, k", load="overwrite")
    load(project, NOTHING.select(["id"]), partition="k=b, dt=10", load="overwrite")
    load(project, {"id": [7], "k": ["b"], "dt": [1]}, partition="dt, k")
    assert state() == "2:1b 3:10a 5:1a 6:1c 7:1b"
    assert sorted(read(project, {**INPUT, "partition": "dt=1"})["id"].to_pylist()) == [2, 5, 6, 7]
    assert sorted(read(project, {**INPUT, "partition": "k=a"})["id"].to_pylist()) == [3, 5]
    project.pipeline({**INPUT, "partition": "dt=2"})
    assert "no partition" in project.run(status=2)["said"]


@in_each_folder_format
def test_keys_of_every_kind_name_their_folders_as_hive_does(project, format):
    rows = pa.table({
        "id": range(4), "s": ["a/b=c:%41 +茶", "..", "", None], "day": [dt.date(2024, 2, 29), dt.date.min, None, None],
        "d": pa.array([Decimal("1.25"), Decimal(-3), None, None], pa.decimal128(5, 2)), "at": pa.array([dt.datetime(2024, 1, 2, 3, 4, 5), None, None, None], TIME),
    })
    load(project, rows, format, partition="s, day, d, at")
    assert (folder(project) / "s=a%2Fb%3Dc%3A%2541 +茶/day=2024-02-29/d=1.25/at=2024-01-02 03%3A04%3A05").is_dir() and len({file.parent for file in files(project)}) == 3
    assert_same(read(project).sort_by("id"), rows.set_column(1, "s", pa.array([*rows["s"].to_pylist()[:2], None, None])))


@in_each_folder_format
def test_null_and_empty_keys_that_share_a_folder_do_not_replace_each_other(project, format):
    # The key between them keeps their rows apart in the sort.
    rows = {"id": range(5), "k": [None, "", "A", "__HIVE_DEFAULT_PARTITION__", "z"]}
    for _ in range(2):
        load(project, rows, format, partition="k", load="overwrite")
        assert ids(project, format) == [0, 1, 2, 3, 4]


@in_each_folder_format
def test_overwrite_own_leaves_what_others_wrote(project, format):
    load(project, {"id": [1]}, format, partition="dt=1")
    [first] = files(project)
    others, datax = ["000000_0", "part-00000-a.c000", "t2-1", "tt_1", "at-1"], ["t__5b1c_4e", "t"]
    for name in [*others, *datax]:
        shutil.copy(first, first.with_name(name))
    load(project, {"id": [2]}, partition="dt=1", load="overwrite-own")
    assert {file.name for file in files(project) if not file.name.startswith("t-")} == set(others)
    assert ids(project, format) == sorted(read(project)["id"].to_pylist()) == [1] * len(others) + [2]
    load(project, {"id": [3]}, partition="dt=1", load="overwrite")
    assert ids(project, format) == [3]


@in_each_format
def test_a_table_is_overwritten_from_itself(project, format):
    load(project, {"id": [1, 2, 3], "k": list("aab")}, format, partition="k")
    project.pipeline(INPUT, {"type": "filter", "condition": "id <> 2"}, output(partition="k", load="overwrite"))
    project.run()
    assert ids(project, format) == [1, 3]


@in_each_format
@pytest.mark.parametrize("strategy, partition", [("overwrite", "k"), ("overwrite-own", None)])
def test_an_overwrite_in_epochs_keeps_them_all(project, format, strategy, partition):
    load(project, {"id": [-1, -2], "k": ["0", "2"]}, format, partition=partition)
    with sqlite3.connect(project / "in.db") as database:
        database.execute("create table t (id integer primary key, k text)")
        database.executemany("insert into t values (?, ?)", [(id, id // 4 % 3) for id in range(14)])
    project.pipeline({"type": "table-input", "connection": "sqlite:in.db", "table": "t"}, output(load=strategy, partition=partition), restore={"rows": 5})
    for _ in range(2):
        assert project.run()["commits"] == 3
        assert ids(project, format) == list(range(14))


@in_each_format
def test_two_steps_of_one_run_append_to_a_new_table(project, format):
    project.pipeline(typed({"id": "int"}, [1]), output(format), {**typed({"id": "int"}, [2]), "from": []}, output(format))
    project.run()
    assert ids(project, format) == [1, 2]


@in_each_format
def test_runs_at_once_do_not_harm_each_other(project, format):
    def together(strategy, numbers):
        for number in numbers:
            project.pipeline(source(project, {"id": range(number * 100, number * 100 + 100), "k": list("ab") * 50}, f"{number}.parquet"), output(format, partition="k", load=strategy))
            (project / "p.pipeline.yaml").rename(project / f"{number}.pipeline.yaml")
        processes = [project.start("run", f"{number}.pipeline.yaml", stderr=subprocess.PIPE) for number in numbers]
        for process in processes:
            said = process.communicate(timeout=120)[1]
            assert process.returncode == 0, said
        return ids(project, format)

    assert together("append", [0, 1, 2, 3]) == list(range(400))
    assert together("overwrite", [4, 5, 6]) in [list(range(first, first + 100)) for first in [400, 500, 600]]
    assert project.leftovers() == []


@in_each_format
@pytest.mark.parametrize("strategy", ["overwrite", "append"])
def test_a_kill_leaves_the_old_rows_or_after_recovery_the_new(project, format, strategy):
    rng, count = random.Random(7), 40
    rows = lambda turn: {"id": range(turn * count, (turn + 1) * count), "k": range(count)}
    state = lambda: sorted(glob.glob("**/t-*", root_dir=folder(project), recursive=True))
    load(project, rows(0), format, partition="k")
    old = list(range(count))
    for turn in range(1, 5):
        project.pipeline(source(project, rows(turn)), output(partition="k", load=strategy))
        before, process = state(), project.start("run", "p.pipeline.yaml", stderr=subprocess.DEVNULL)
        # Half of the kills wait for the commit to begin, which a random moment would seldom hit.
        while turn % 2 and process.poll() is None and state() == before:
            pass
        time.sleep(rng.uniform(0, 0.002 if turn % 2 else 0.15))
        process.kill()
        process.wait()
        new = (old if strategy == "append" else []) + list(rows(turn)["id"])
        if format == "iceberg":
            assert ids(project, format) in [old, new]
        found = [id for (id,) in sql(project, "select id from d.t order by id")]
        assert found in ([new] if turn % 2 else [old, new])
        assert (ids(project, format), project.leftovers()) == (found, [])
        old = found


@in_each_format
def test_thousands_of_partitions(project, format):
    count = 3000
    project.pipeline(source(project, {"id": range(2 * count), "k": [id * 7 % count for id in range(2 * count)]}), output(format, partition="k"))
    # Far fewer files may be open than there are partitions.
    subprocess.run(["sh", "-c", 'ulimit -n 128 && exec "$SAMOVAR" run p.pipeline.yaml'], cwd=project.folder, check=True)
    assert len(list(folder(project).rglob("k=*/t-*"))) == count
    assert sql(project, f"select count(*), count(distinct k) from d.t where k = id * 7 % {count}") == [(2 * count, count)]


@in_each_format
def test_a_rehearsal_tells_what_the_run_then_does_and_changes_nothing(project, format):
    with sqlite3.connect(project / "out.db") as database:
        database.executescript("create table u (id int, k text); insert into u values (0, 'old')")

    def rehearse(rows, status=0, **controls):
        to_table = {"type": "table-output", "from": "s1", "connection": "sqlite:out.db", "table": "u", "mode": "replace-all", "pre-sql": "delete from u where id = 0"}
        to_file = {"type": "orc-output", "from": "s1", "path": "out/copy.orc"}
        cast = {"type": "formula", "fields": {"id": "cast(id as int)"}}
        project.pipeline(source(project, rows), cast, output(format, partition="dt=1, k", load="overwrite"), to_table, to_file, **controls)
        (project / "report.json").touch()
        before = contents(project.folder)
        done = project.samovar("run", "p.pipeline.yaml", "--dry-run", "--report", ".samovar/report.json", status=status)
        assert (contents(project.folder), project.leftovers()) == (before, [])
        return done.stdout, json.loads((project / ".samovar/report.json").read_text())

    (project / ".samovar").mkdir()
    shown, _ = rehearse({"id": ["1", "2"], "k": ["a", "b"]})
    assert all(text in shown for text in ["CREATE EXTERNAL TABLE `d`.`t`", "`id` int", "PARTITIONED BY", "d.t dt=1/k=a", "d.t dt=1/k=b", "delete from u where id = 0", "out/copy.orc"]), shown
    project.run()

    dirty = {"id": ["3", "x", "4"], "k": ["a", "b", "c"]}
    assert rehearse(dirty, status=1)[1]["status"] == "failed"
    shown, report = rehearse(dirty, dirty={}, error_limit={"rows": 1})
    [doomed] = (str(file.relative_to(project.folder)) for file in folder(project).rglob("k=a/t-*"))
    assert [(intent["act"], intent["text"], intent.get("files", [])) for intent in report["rehearsal"] if intent["step"] == "s2"] == [("replace", "d.t dt=1/k=a", [doomed]), ("add", "d.t dt=1/k=c", [])]
    assert doomed in shown and "CREATE" not in shown
    project.run()
    assert ids(project, format) == [2, 3, 4]


def test_a_rehearsal_moves_no_watermark_and_makes_no_database(project):
    with sqlite3.connect(project / "in.db") as database:
        database.executescript("create table t (id integer primary key); insert into t values (1), (2), (3)")
    to_table = {"type": "table-output", "from": "s0", "connection": "sqlite:new.db", "table": "u", "create": {}}
    project.pipeline({"type": "table-input", "connection": "sqlite:in.db", "table": "t", "incremental": {"column": "id"}}, output("orc"), to_table, restore={"rows": 2})
    assert project.run("--dry-run")["commits"] == 0 and not (project / "new.db").exists()
    project.run()
    assert ids(project, "orc") == [1, 2, 3]


def test_a_rehearsal_fails_on_the_rows_that_only_the_files_would_reject(project):
    for rows, step in [({"a": ["a\nb"]}, output("text")), ({"a": pa.array([-1], TIME)}, output("orc")), ({"id": [1], "k": ["x" * 300]}, output("parquet", partition="k"))]:
        project.pipeline(source(project, rows), step)
        assert codes(project.run("--dry-run", status=1)) == codes(project.run(status=1))


@in_each_format
def test_the_statement_of_a_rehearsal_makes_the_same_table(project, format):
    rows = every_type(0).append_column("the `odd`, 名", pa.array([], pa.struct({"a b": pa.int32(), "select": pa.string()})))
    create = {"format": format, "compression": "zstd", "comment": "it's; a \\ \"注释\"\n$${x}"}
    text = {"delimiter": ";", "null-text": "'", "encoding": "gbk"} if format == "text" else None
    catalog = project / "warehouse/_catalog/d.t.json"
    project.pipeline(source(project, rows), output(create=create, partition="dt=1, day", text=text))
    ddl = project.run("--dry-run")["rehearsal"][0]["text"]
    project.run()
    expected = json.loads(catalog.read_text())
    shutil.rmtree(project / "warehouse")
    load(project, rows, create={"ddl": ddl.replace("${", "$${")}, partition="dt=1, day")
    assert json.loads(catalog.read_text()) == expected


def test_hadoop_parameters_take_effect_or_warn(project):
    rows = {"id": range(3000)}
    parameters = {"orc.compress": "ZLIB", "hive.exec.orc.default.buffer.size": 4096, "hive.exec.orc.default.row.index.stride": "2000", "parquet.compression": "GZIP", "dfs.replication": "2", "no.such": "x"}
    ignored = lambda report: [problem["args"]["name"] for problem in report["problems"] if problem["code"] == "PARAMETER_IGNORED"]
    assert ignored(load(project, rows, "orc", hadoop_parameters=parameters)) == ["parquet.compression", "dfs.replication", "no.such"]
    file = orc.ORCFile(files(project)[0])
    assert (file.compression, file.compression_size, file.row_index_stride) == ("ZLIB", 4096, 2000)
    load(project, rows, hadoop_parameters=parameters, compression="zstd", load="overwrite")
    assert orc.ORCFile(files(project)[0]).compression == "ZSTD"
    for wrong in [{"orc.compress": "bzip2"}, {"orc.stripe.size": "large"}, {"orc.row.index.stride": "0"}]:
        assert f"hadoop-parameters/{next(iter(wrong))}" in load(project, rows, hadoop_parameters=wrong, status=2)["said"]

    for format, key in [("parquet", "parquet.compression"), ("iceberg", "write.parquet.compression-codec")]:
        assert ignored(load(project, rows, format, table=f"d.{format}", hadoop_parameters={key: "gzip", "orc.compress": "ZLIB"})) == ["orc.compress"]
        [file] = folder(project, f"d.db/{format}").rglob("*.parquet")
        assert pq.read_metadata(file).row_group(0).column(0).compression == "GZIP"


@pytest.mark.parametrize(
    "settings, code",
    [
        ({"create": {"format": "orc", "compression": "lzo"}}, "OTHER_COMPRESSION"),
        ({"create": {"ddl": "create table d.other (id int)"}}, "DDL_OF_OTHER_TABLE"),
        ({"create": {"ddl": "create table d.t (id int) clustered by (id) into 4 buckets"}}, "DDL_NOT_READ"),
        ({"create": {"ddl": "create table d.t (id int) stored as orc tblproperties ('transactional' = 'TRUE')"}}, "DDL_NOT_READ"),
        ({"create": {"ddl": "create table d.t (id int) stored as avro"}}, "DDL_NOT_READ"),
        ({"create": {"ddl": "create table d.t (id uniontype<int,string>) stored as parquet"}}, "TYPE_NOT_IN_FORMAT"),
        ({"create": {"ddl": "create table d.t (id int) partitioned by (dt string)"}}, "OTHER_PARTITION_KEYS"),
        ({"create": {}, "partition": "id"}, "NO_DATA_COLUMNS"),
        ({"create": {}, "pre-sql": "select 1"}, "NEEDS_HIVESERVER"),
        ({}, "TABLE_NOT_CREATED"),
    ],
)
def test_what_cannot_be_done_is_refused_before_any_write(project, settings, code):
    assert code in codes(load(project, {"id": [1]}, status=2, **settings))
    assert not (project / "warehouse").exists()


@pytest.fixture
def command(project):
    """Calls one of the designer's commands. Gives whether it succeeded, and its answer."""
    (project / "samovar.yaml").write_text("environments: { dev: { variables: { db: a } }, prod: { variables: { db: b } } }\ndefault-environment: dev\n")
    process = project.start("serve", "--port", "0", stdout=subprocess.PIPE)
    port, token = re.search(r":(\d+)/#token=(\w+)", process.stdout.readline()).groups()

    def call(name, **arguments):
        connection = http.client.HTTPConnection("127.0.0.1", int(port), timeout=60)
        connection.request("POST", f"/api/{name}", json.dumps(arguments), {"Authorization": f"Bearer {token}", "Content-Type": "application/json"})
        response = connection.getresponse()
        return response.status == 200, json.load(response)

    yield call
    process.terminate()
    process.wait(60)


@in_each_format
def test_the_designer_creates_a_table_once_and_tells_its_status(project, command, format):
    assert command("table_status", table="d.t") == (True, {"exists": False, "location": "", "columns": [], "problems": []})
    create = {"ddl": statement(format, "id bigint comment '编号', amount decimal(9,2)", "dt string"), "engine": "hive", "environments": ["dev", "prod"]}
    assert command("create_table", **create) == (True, "d.t")
    status = command("table_status", table="D.T")[1]
    assert (status["exists"], status["format"], status["location"], status["problems"]) == (True, format, "warehouse/d.db/t", [])
    assert [tuple(column.values()) for column in status["columns"]] == [("id", "bigint", "bigint", "编号", False), ("amount", "decimal(9,2)", "decimal(9,2)", "", False), ("dt", "string", "string", "", True)]
    assert (sql(project, "select count(*) from d.t"), ids(project, format)) == ([(0,)], [])

    load(project, {"id": [1], "amount": [2]}, partition="dt=1")
    done, answer = command("create_table", **create)
    assert (done, "TABLE_EXISTS" in str(answer), ids(project, format)) == (False, True, [1])


def test_no_environment_gets_the_table_if_one_cannot(project, command):
    create = lambda name, *environments: command("create_table", ddl=f"create table ${{db}}.{name} (id int)", engine="hive", environments=environments)
    exists = lambda name: [command("table_status", table=f"{database}.{name}")[1]["exists"] for database in "ab"]
    assert create("t", "dev", "prod")[0] and exists("t") == [True, True]
    assert create("u", "prod")[0] and exists("u") == [False, True]
    done, answer = create("u", "dev", "prod")
    assert (done, "prod" in str(answer), exists("u")) == (False, True, [False, True])

    folder(project, "a.db/v").mkdir(parents=True)
    (folder(project, "a.db/v") / "000000_0").write_text("1\n")
    assert "FOLDER_IN_USE" in str(create("v", "prod", "dev")) and exists("v") == [False, False]
    assert "NOT_A_CREATE" in str(command("create_table", ddl="drop table a.t", engine="hive", environments=[])) and exists("t") == [True, True]
