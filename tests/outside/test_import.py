"""Jobs of ChunJun and DataX, run as they stand and imported."""

import gzip
import json
import random

import pyarrow.orc as orc
import pyarrow.parquet as pq
import pytest
import servers
import yaml
from conftest import on, on_servers
from jobs import constants, job, plugin, text_file

PRINT = plugin("streamwriter", print=True)


def database(server, role, table="t", **parameter):
    url = f"jdbc:{server.family}://127.0.0.1:{server.port}/test"
    connection = {"jdbcUrl": [url] if role == "reader" else url, **({"table": [table]} if table else {"querySql": [parameter.pop("sql")]})}
    return plugin(server.family + role, username=servers.USER, password=servers.PASSWORD, connection=[connection], **parameter)


def to_text(**parameter):
    return plugin("txtfilewriter", **{"path": "out", "fileName": "rows", "writeMode": "truncate", **parameter})


def written(project):
    return sorted(line for file in (project / "out").glob("rows*") for line in file.read_text().splitlines())


def imported(project, source, *arguments, status=0):
    return json.loads(project.samovar("import", source, "--to", ".", "--json", *arguments, status=status).stdout)["files"]


@pytest.fixture
def filled(server):
    server.execute(
        "create table t (id int primary key, name varchar(20), amount decimal(10,2))",
        "insert into t values (1, '张三', 1.08), (2, '', null), (3, null, 3)",
        "create table u (k int primary key, v varchar(20), w varchar(20))",
    )
    return server


@on_servers
def test_columns_meet_by_position_with_constants_and_sql(project, filled):
    filled.execute("insert into u values (9, 'old', 'old')")
    reader = database(filled, "reader", column=["id + 10", "name", "'$tag'"], where="id < ${most} or id = 3", splitPk="id")
    writer = database(filled, "writer", "u", column=["k", "w", "v"], preSql=["delete from @table"])
    project.samovar("run", job(project, reader, writer, speed={"channel": 2}), "-p", "tag=a b", "-p", "most=3")
    assert filled.execute("select * from u order by k") == [(11, "a b", "张三"), (12, "a b", ""), (13, "a b", None)]


@on_servers
def test_an_imported_job_keeps_its_parameters_and_gives_its_password_to_no_file(project, filled, monkeypatch):
    name = job(project, database(filled, "reader", None, sql="select id, amount from t where id <= $most"), to_text(nullFormat="-"))
    [report] = imported(project, name)
    (project / name).unlink()
    assert (report["document"], report["unsupported"]) == ("job.pipeline.yaml", [])
    variable = f"{filled.family.upper()}_TEST_PASSWORD"
    assert variable in " ".join(report["notes"]) and variable in project.samovar("run", "job.pipeline.yaml", "-p", "most=2", status=2).stderr
    monkeypatch.setenv(variable, servers.PASSWORD)
    project.samovar("run", "job.pipeline.yaml", "-p", "most=2")
    assert written(project) == ["1,1.08", "2,-"]
    assert not [file for file in project.folder.rglob("*") if file.is_file() and b"s3cret" in file.read_bytes()]


@on("postgresql")
def test_the_password_goes_to_the_keyring_on_request(project, filled, monkeypatch):
    with servers.keyring() as bus:
        monkeypatch.setenv(*bus.popitem())
        imported(project, job(project, database(filled, "reader", column=["id"]), to_text()), "--keyring")
        project.samovar("run", "job.pipeline.yaml")
    assert written(project) == ["1", "2", "3"] and "s3cret" not in (project / "samovar.yaml").read_text()


@on("postgresql")
def test_a_job_that_is_run_directly_leaves_its_password_nowhere(project, filled):
    name = job(project, database(filled, "reader", column=["*"]), PRINT)
    said = project.samovar("run", name, "--verbose").stderr
    assert "id=1, name=张三, amount=1.08" in said and "s3cret" not in said
    assert [file.name for file in project.folder.rglob("*") if file.is_file() and b"s3cret" in file.read_bytes()] == [name]


@on("postgresql")
def test_dataxs_text_writer_gives_times_their_mask(project, filled):
    reader = database(filled, "reader", None, sql="select cast('2024-02-29' as date) as day, 7 as n")
    project.samovar("run", job(project, reader, to_text(dateFormat="yyyy/MM/dd HH")))
    assert written(project) == ["2024/02/29 00,7"]


@on("mariadb")
def test_a_writers_session_holds_for_its_rows(project, filled):
    filled.execute("drop table u", "create table u (id int auto_increment primary key, name varchar(20))")
    reader = database(filled, "reader", None, sql="select 0, 'zero'")
    writer = database(filled, "writer", "u", column=["id", "name"], session=["set session sql_mode='ANSI,NO_AUTO_VALUE_ON_ZERO'"])
    project.samovar("run", job(project, reader, writer))
    assert filled.execute("select * from u") == [(0, "zero")]
    writer["parameter"]["session"] = ["set names gbk"]
    assert "`session`" in project.samovar("run", job(project, reader, writer), status=2).stderr


@on_servers
@pytest.mark.parametrize("replaces_all", [False, True])
def test_chunjuns_incremental_upsert(project, filled, replaces_all):
    columns = [{"name": "id", "type": "int"}, {"name": "name", "type": "string"}, {"name": "from", "type": "string", "value": "it's \\n"}]
    reader = database(filled, "reader", column=columns, increColumn="id", startLocation="1")
    writer = database(filled, "writer", "u", column=[{"name": name, "type": "string"} for name in "kvw"], writeMode="update", uniqueKey=["k"])
    writer["parameter"]["allReplace"] = replaces_all
    filled.execute("insert into u values (3, 'old', 'old')")
    project.samovar("run", job(project, reader, writer))
    filled.execute("insert into t values (4, 'new', 0)", "update u set v = 'kept' where k = 2")
    project.samovar("run", "job.json")
    assert filled.execute("select * from u order by k") == [(id, name, "it's \\n") for id, name in [(2, "kept"), (3, None if replaces_all else "old"), (4, "new")]]


@pytest.mark.parametrize(
    "setting, status",
    [
        ({}, 0),
        ({"errorLimit": {"record": 2}}, 0),
        ({"errorLimit": {"record": 1}}, 1),
        ({"errorLimit": {"percentage": 0.2}}, 0),
        ({"errorLimit": {"percentage": 0.19}}, 1),
        ({"errorLimit": {"record": 2, "percentage": 0.01}}, 0),
        ({"speed": {"bytes": 0}}, 1),
        ({"errorLimit": {"percentage": 20}}, 0),
        ({"speed": {"bytes": 0}, "errorLimit": {"record": 2, "percentage": 19}}, 1),
    ],
)
def test_each_tools_error_limit_with_two_bad_rows_of_ten(project, setting, status):
    project.samovar("run", job(project, text_file(project, "\n".join("1234x678y0"), "long"), to_text(), **setting), status=status)
    lines = [line for file in project.folder.glob("out/**/*") if file.is_file() for line in file.read_text().split()]
    assert sorted(lines) == ([] if status else list("01234678"))


def test_text_keeps_its_digits_and_its_nulls(project):
    reader = text_file(project, "n;d;t;s\n7;1.10;29/02/2024;007\n\\N;\\N;\\N;\n", "long", "double", "date", "string", fieldDelimiter=";", skipHeader="true")
    reader["parameter"]["column"][2]["format"] = "dd/MM/yyyy"
    reader["parameter"]["column"].reverse()
    project.samovar("run", job(project, reader, to_text(fieldDelimiter="|", header=list("stdn"))))
    assert (project / "out/rows").read_text().splitlines() == ["s|t|d|n", "007|2024-02-29|1.10|7", "|null|null|null"]


def test_append_adds_a_file_and_truncate_replaces_only_those_of_its_name(project):
    for _ in range(2):
        project.samovar("run", job(project, constants(2, 1, "a"), to_text(writeMode="append"), speed={"channel": 2}))
    assert written(project) == ["1,a"] * 8
    (project / "out/other").write_text("stays")
    project.samovar("run", job(project, text_file(project, "x", "long"), to_text(), errorLimit={"record": 0}), status=1)
    assert written(project) == ["1,a"] * 8
    project.samovar("run", job(project, constants(1, 2), to_text()))
    assert written(project) == ["2"] and (project / "out/other").exists() and project.leftovers() == []


@pytest.mark.parametrize("kind, read", [("orc", orc.read_table), ("parquet", pq.read_table)])
def test_the_hdfs_plugins_on_local_files(project, kind, read):
    place = {"defaultFS": "file:///", "path": str(project / "t"), "fileType": kind}
    columns = [{"name": "id", "type": "INT"}, {"name": "name", "type": "VARCHAR"}]
    project.samovar("run", job(project, constants(2, 7, "甲"), plugin("hdfswriter", **place, fileName="p", writeMode="append", column=columns, compress="SNAPPY")))
    [file] = (project / "t").iterdir()
    assert read(file).to_pylist() == [{"id": 7, "name": "甲"}] * 2 and read(file).schema.field("id").type == "int32"
    (project / "t/_SUCCESS").touch()
    project.samovar("run", job(project, plugin("hdfsreader", **place, column=[{"index": 1, "type": "string"}, {"value": "c", "type": "string"}]), to_text()))
    assert written(project) == ["甲,c"] * 2


def test_random_columns_have_their_types(project):
    kinds = "id int long double decimal(10,2) boolean string date timestamp binary".split()
    reader = plugin("streamreader", sliceRecordCount=[2, 1], column=[{"name": f"c{place}", "type": kind} for place, kind in enumerate(kinds)])
    rows = project.samovar("preview", job(project, reader, PRINT), "--step", "columns", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(row)["c0"] for row in rows] == [1, 2, 3] and None not in json.loads(rows[0]).values()


@pytest.mark.parametrize(
    "writer, words",
    [(plugin("mongodbwriter", userPassword="s3cret", address=["${host}"]), "mongodbwriter"), (to_text(writeMode="nonConflict"), "nonConflict"), (to_text(novel=1), "novel")],
)
def test_what_has_no_counterpart_stays_as_a_placeholder_and_nothing_runs(project, writer, words):
    [report] = imported(project, job(project, constants(1, 1), writer))
    assert [(part["step"], part["type"]) for part in report["unsupported"]] == [("writer", writer["name"])]
    document = (project / report["document"]).read_text()
    assert "placeholder" in document and "s3cret" not in document and all(key in document for key in writer["parameter"])
    for name in ["job.json", report["document"]]:
        assert words in project.samovar("run", name, status=2).stderr
        assert words in project.samovar("preview", name, "--step", "reader", status=2).stderr
    assert not (project / "out").exists()


def test_a_bad_file_stops_no_folder_and_no_document_is_overwritten(project):
    job(project, constants(1, 1), PRINT, "jobs/good.json")
    (project / "jobs/bad.json").write_text('{"job":\n  {"reader": ]')
    (project / "jobs/data.json").write_text("[1]")
    bad, good = imported(project, "jobs", status=1)
    assert "bad.json:2:14" in bad["error"] and good["document"] == "good.pipeline.yaml"
    (project / "good.pipeline.yaml").write_text("mine")
    project.samovar("import", "jobs/good.json", "--to", ".", status=2)
    assert (project / "good.pipeline.yaml").read_text() == "mine"


def test_any_constant_arrives_as_it_is_written(project):
    chance = random.Random(10)
    texts = ["".join(chance.choices("a'\"`\\ ,{}%中\n#:-", k=chance.randint(0, 8))) for _ in range(200)]
    [report] = imported(project, job(project, constants(1, *texts), PRINT))
    row = project.samovar("preview", report["document"], "--step", "columns", "--format", "jsonl").stdout
    assert list(json.loads(row).values()) == texts


def test_made_up_values_stay_within_their_range(project):
    ranges = {"long": "3, 5", "string": "2,40", "bool": "0,1", "date": "2024-02-28 00:00:00, 2024-02-29 23:59:59"}
    reader = plugin("streamreader", sliceRecordCount=300, column=[{"random": range, "type": kind} for kind, range in ranges.items()])
    rows = project.samovar("preview", job(project, reader, PRINT), "--step", "columns", "--rows", "all", "--format", "jsonl").stdout.splitlines()
    numbers, texts, flags, times = zip(*(json.loads(row).values() for row in rows))
    assert (set(numbers), set(flags), {time[:10] for time in times}) == ({3, 4, 5}, {True}, {"2024-02-28", "2024-02-29"})
    assert all(2 <= len(text) <= 40 for text in texts)


def test_text_for_hive_is_never_quoted_and_never_shifts(project):
    columns = [{"name": "id", "type": "bigint"}, {"name": "name", "type": "string"}]
    writer = plugin("hdfswriter", defaultFS="file:///", path=str(project / "t"), fileType="text", fileName="p", writeMode="append", column=columns, fieldDelimiter="\t", compress="gzip")
    said = project.samovar("run", job(project, text_file(project, '1,"say ""a, b"""\n2,a\tb\n\\N,\\N\n', "long", "string"), writer)).stderr
    [file] = (project / "t").iterdir()
    assert gzip.decompress(file.read_bytes()) == b'1\tsay "a, b"\n\t\n' and "shift the columns" in said


def test_parquet_for_hive_has_the_old_times(project):
    writer = plugin("hdfswriter", defaultFS="file:///", path=str(project / "t"), fileType="parquet", fileName="p", writeMode="append", column=[{"name": "at", "type": "timestamp"}])
    project.samovar("run", job(project, constants(1, "2024-03-01 08:00:00"), writer))
    file = pq.ParquetFile(*(project / "t").iterdir())
    assert (file.schema.column(0).physical_type, str(file.read()["at"].cast("timestamp[s]")[0])) == ("INT96", "2024-03-01 00:00:00")


@on("mariadb")
def test_chunjuns_other_settings(project, filled):
    reader = database(filled, "reader", column=[{"name": "id"}, {"name": "name"}])
    writer = database(filled, "writer", "u", column=["k", "v"])
    to = {"jdbcUrl": f"jdbc:mysql://127.0.0.1:{filled.port}/test", "table": "metrics", "username": servers.USER, "password": servers.PASSWORD}
    setting = {
        "speed": {"channel": 3, "readerChannel": 1, "writerChannel": 2, "rebalance": True},
        "errorLimit": {"record": 100, "percentage": 10.0},
        "restore": {"isRestore": True, "restoreColumnIndex": 0, "maxRowNumForCheckpoint": 2},
        "log": {"isLogger": True, "level": "info", "path": "kept", "pattern": "<%p> %m%n"},
        "dirty": {"path": "bad"},
        "metricPluginConf": {"pluginName": "promethus", "pluginProp": {**to, "properties": {"useSSL": False}}},
    }
    filled.execute("delete from u", "drop table if exists metrics")
    project.samovar("run", job(project, reader, writer, **setting))
    assert filled.execute("select k from u order by 1") == [(1,), (2,), (3,)]
    assert ("3",) in filled.execute("select metric_value from metrics where metric_name = 'numWrite'")
    assert next((project / "kept").iterdir()).read_text().startswith("<INFO> ")

    [file] = imported(project, job(project, reader, writer, **{**setting, "metricPluginConf": {"pluginName": "promethus"}}))
    assert any("metrics.pushgateway" in note for note in file["notes"])
    document = yaml.safe_load((project / file["document"]).read_text())
    controls = [document[key] for key in ["speed", "error-limit", "restore", "dirty"]]
    assert controls == [{"readers": 1}, {"rows": 100, "percent": 10}, {"column": "id", "rows": 2}, {"folder": "bad"}]
