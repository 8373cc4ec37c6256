"""File steps, file actions, bad rows and tables on HDFS and S3."""

import gzip
import json

import pyarrow as pa
import pyarrow.orc as orc
import pyarrow.parquet as pq
import pytest
from steps import codes, connect, fresh, ids, load, read, rows


class Folder:
    """A new one on either store, which is looked at without Samovar."""

    def __init__(self, root, store, prefix):
        self.store, self.path = store, f"{prefix}{fresh()}"
        self.url = f"{root}/{self.path.lstrip('/')}"

    def put(self, name, data):
        self.store.put(f"{self.path}/{name}", data)

    def get(self, name):
        return self.store.get(f"{self.path}/{name}")

    def files(self):
        return sorted(self.store.files(self.path))


def s3_settings(s3):
    return {"secret-key-env": "LAKE_SECRET", "properties": {"fs.s3a.endpoint": s3.endpoint, "fs.s3a.access.key": s3.access_key}}


@pytest.fixture(params=["hdfs", "s3"])
def folder(request, project, hive, hdfs, s3, monkeypatch):
    monkeypatch.setenv("LAKE_SECRET", s3.secret_key)
    stores = {"files": {"url": hdfs.url, "hadoop": {"user": "hdfs"}}, "lake": {"url": f"s3://{s3.bucket}", "hadoop": s3_settings(s3)}}
    connect(project, hive={"url": hive.url}, **stores)
    return Folder(hdfs.url, hdfs, "/tmp/") if request.param == "hdfs" else Folder(f"s3a://{s3.bucket}", s3, "")


def test_every_file_step(project, folder):
    count = 400_000
    folder.put("in/一月 a+b/a.csv.gz", gzip.compress(b"id,text\n1,a\n"))
    folder.put("in/2/b.csv", b"id,text\n" + b"".join(b"%d,%032x\n" % (n, n * 0x9E3779B97F4A7C15F39CC0605CEDC835 % 2**128) for n in range(2, count + 1)))
    folder.put("out/rows.orc", b"old")
    outputs = [{"type": f"{format}-output", "from": "s0", "path": f"{folder.url}/out/rows.{format}"} for format in ["csv", "parquet", "orc"]]
    project.pipeline({"type": "csv-input", "path": f"{folder.url}/in/**/*.csv*", "fields": {"text": "string"}}, *outputs)
    project.run()
    assert [name for name in folder.files() if not name.startswith("in/")] == ["out/rows.csv", "out/rows.orc", "out/rows.parquet"]
    assert folder.get("out/rows.csv").count(b"\n") == count + 1
    assert pq.read_table(pa.BufferReader(folder.get("out/rows.parquet"))) == orc.read_table(pa.BufferReader(folder.get("out/rows.orc")))
    for format in ["csv", "parquet", "orc"]:
        source = {"type": f"{format}-input", "path": f"{folder.url}/out/rows.{format}", "fields": {"text": "string"} if format == "csv" else None}
        project.pipeline(source, {"type": "sql", "sql": "select sum(id), count(distinct text) from s0"})
        assert project.rows("s1") == [(count * (count + 1) // 2, count)]


def test_a_failed_run_leaves_the_old_file(project, folder):
    folder.put("rows.csv", b"old")
    (project / "in.csv").write_text("id\n" + "123456789\n" * 1_200_000 + "x\n")
    project.pipeline({"type": "csv-input", "path": "in.csv"}, {"type": "csv-output", "path": f"{folder.url}/rows.csv"})
    project.run(status=1)
    assert (folder.files(), folder.get("rows.csv")) == (["rows.csv"], b"old")


def test_file_actions(project, folder):
    (project / "a.txt").write_text("text")
    act = lambda operation, path, **more: {"type": "files", "operation": operation, "path": path, **more}  # noqa: E731
    actions = [
        act("copy", "a.txt", to=f"{folder.url}/in/"),
        act("write", f"{folder.url}/in/_SUCCESS"),
        {"type": "wait-for-file", "path": f"{folder.url}/in/_SUCCESS", "poll_seconds": 0.01},
        act("move", f"{folder.url}/in/*.txt", to=f"{folder.url}/done/"),
        act("copy", f"{folder.url}/done/a.txt", to="b.txt"),
        act("delete", f"{folder.url}/in", folders=True),
    ]
    project.samovar("run", project.workflow(*actions))
    assert (folder.files(), (project / "b.txt").read_text()) == (["done/a.txt"], "text")


def test_bad_rows_are_saved_with_settings_of_their_own_and_replayed(project, folder, s3):
    hadoop = s3_settings(s3) if folder.store is s3 else {"user": "hdfs"}
    connect(project)
    (project / "in.csv").write_text("id\n1\nx\n")
    steps = {"type": "csv-input", "path": "in.csv", "fields": {"id": "int"}}, {"type": "hive-output", "table": "t", "create": {}}
    project.pipeline(*steps, dirty={"folder": folder.url, "hadoop": hadoop}, error_limit={"rows": 1})
    (saved,) = project.run()["bad_row_files"]
    name = saved.removeprefix(folder.url + "/")
    folder.put(name, folder.get(name).replace(b'{"id":"x"}', b'{"id":"2"}'))
    project.run("--replay")
    assert folder.files() == [name.replace(".jsonl", ".replayed.jsonl")]
    assert project.samovar("sql", "select sum(id) n from t", "--format", "csv").stdout == "n\n3\n"


@pytest.mark.parametrize("format", ["orc", "parquet", "text", "iceberg"])
def test_a_table_in_a_database_on_the_store(project, hive, folder, format):
    database = fresh("db")
    hive.sql(f"create database {database} location '{folder.url}'")
    table, fields = f"{database}.t", {"id": "int", "dt": "string"}
    load(project, rows(fields, [1, "a:b"], [2, "c"]), table, create={"format": format, "engine": "spark"}, partition="dt")
    load(project, rows(fields, [3, "a:b"]), table, partition="dt", load="overwrite")
    assert read(project, table) == [(2, "c"), (3, "a:b")]
    assert format == "iceberg" or sorted(hive.rows(f"select * from {table}")) == [(2, "c"), (3, "a:b")]
    assert not [name for name in folder.files() if ".samovar" in name]


def test_a_user_who_may_not_write_is_told_so(project, hdfs):
    path = f"/tmp/{fresh()}"
    hdfs.mkdir(path, "755")
    connect(project, files={"url": hdfs.url, "hadoop": {"user": "guest"}})
    project.pipeline(ids(1), {"type": "csv-output", "path": f"{hdfs.url}{path}/a.csv"})
    assert "Permission denied: user=guest" in project.run(status=1)["said"]


def test_keys_are_needed_checked_and_never_kept(project, s3, monkeypatch):
    project.pipeline(ids(1), {"type": "csv-output", "path": f"s3://{s3.bucket}/{fresh()}.csv"})
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    project.run()
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "planted-secret")
    report = project.run(status=1)
    assert codes(report) == ["CANNOT_WRITE"] and "planted" not in json.dumps(report)
    connect(project, lake={"url": f"s3://{s3.bucket}", "hadoop": {"properties": {"fs.s3a.secret.key": "x"}}})
    assert codes(project.run(status=2)) == ["SECRET_IN_PROPERTIES"]
    assert not [file for file in project.folder.rglob("*") if file.is_file() and s3.secret_key.encode() in file.read_bytes()]
