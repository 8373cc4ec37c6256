"""The mask step's hash, Column_Max_Value_Calc, and the samples of the built-in tasks."""

import collections
import csv
import hmac
import json
import shutil
import sqlite3
from contextlib import closing

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import MYSQLS, ROOT, on, on_every_driver, typed
from servers import PASSWORD

KEY = "密钥 s3cret-0f-the-mask"
HASH = {"type": "mask", "fields": {"v": "hash"}, "key_env": "MASK_KEY"}


@pytest.mark.parametrize("key", [KEY, "k", "long" * 40])
def test_the_hash_is_hmac_sha_256(project, monkeypatch, key):
    monkeypatch.setenv("MASK_KEY", key)
    digest = lambda text: None if text is None else hmac.new(key.encode(), text.encode(), "sha256").hexdigest()
    texts = ["13800000001", "", " a ", "张三\0😀", "x" * 5000, None]
    pq.write_table(pa.table({"v": texts, "n": [13800000001, 0, -1, None, 4, 5]}), project / "in.parquet")
    project.pipeline({"type": "parquet-input", "path": "in.parquet"}, {**HASH, "fields": {"v": "hash", "n": "hash"}})
    assert project.rows("s1") == list(zip(map(digest, texts), map(digest, ["13800000001", "0", "-1", None, "4", "5"])))


def test_two_keys_give_two_hashes(project, monkeypatch):
    monkeypatch.setenv("MASK_KEY", "one")
    monkeypatch.setenv("OTHER_KEY", "two")
    project.pipeline(typed({"v": "string"}, ["a"]), {"type": "formula", "fields": {"w": "v"}}, HASH, {**HASH, "fields": {"w": "hash"}, "key_env": "OTHER_KEY"})
    assert project.rows("s3") == [tuple(hmac.new(key, b"a", "sha256").hexdigest() for key in [b"one", b"two"])]


def test_the_key_is_needed_and_shows_nowhere(project, monkeypatch):
    fails = {"type": "formula", "fields": {"n": "cast(v as int)"}}
    project.pipeline(typed({"v": "string"}, ["a"]), HASH, fails, {"type": "csv-output", "path": "out.csv"}, dirty={}, log={"level": "debug"})
    monkeypatch.setenv("MASK_KEY", "")
    assert "MASK_KEY" in project.samovar("check", "p.pipeline.yaml", status=2).stderr
    monkeypatch.setenv("MASK_KEY", KEY)
    runs = [project.samovar("-v", "run", document, "--report", "report.json", status=1) for document in ["p.pipeline.yaml", project.workflow({"type": "pipeline", "run": "p.pipeline.yaml"})]]
    runs += [project.samovar("history", "--json"), project.samovar("check", "p.pipeline.yaml")]
    written = {file.suffix: file for file in project.folder.rglob("*") if file.is_file()}
    assert {".log", ".db", ".json"} <= set(written) and hmac.new(KEY.encode(), b"a", "sha256").hexdigest() in runs[0].stderr
    everything = b"".join([*(file.read_bytes() for file in project.folder.rglob("*") if file.is_file()), *((run.stdout + run.stderr).encode() for run in runs)])
    assert b"s3cret" not in everything and b"s3cret".hex().encode() not in everything


# The type of a column that grows, and four of its values in order.
GROWING = {
    "bigint": ["-5", "9", "10", "9007199254740993"],
    "decimal(12,3)": ["-0.500", "9.250", "10.100", "10.101"],
    "date": ["1999-12-31", "2024-02-28", "2024-02-29", "2024-03-01"],
    "timestamp": ["2024-01-01 07:00:00", "2024-01-01 08:00:00.500000", "2024-01-01 08:00:00.500001", "2024-01-02 00:00:00"],
    "zoned": ["2024-01-01 07:00:00", "2024-01-01 08:00:00.500000", "2024-01-01 08:00:00.500001", "2024-01-02 00:00:00"],
    "varchar(20)": ["a", "b'${x}\"", "c", "d"],
}
LOAD = {"type": "pipeline", "run": "p.pipeline.yaml"}


@pytest.fixture(autouse=True)
def password(monkeypatch):
    monkeypatch.setenv("DB_PASSWORD", PASSWORD)


class Load:
    """An incremental load of the server's table `t` into `u`, there or in the warehouse."""

    def __init__(self, project, server, target="db", kind="bigint"):
        self.project, self.server, self.target = project, server, target
        (project / "samovar.yaml").write_text(json.dumps({"time-zone": "Asia/Shanghai", "connections": {"db": {"url": server.url(None), "password-env": "DB_PASSWORD"}}}))
        own = {("timestamp", "mysql"): "datetime(6)", ("zoned", "mysql"): "timestamp(6) null"}
        server.execute(f"create table t (id int, v {own.get((kind, server.family), kind.replace('zoned', 'timestamp with time zone'))})")
        self.read = {"type": "table-input", "connection": "db", "table": "t", "incremental": {"column": "v"}}
        self.write = {"type": "table-output", "connection": "db", "table": "u", "create": {}} if target == "db" else {"type": "hive-output", "table": "u", "create": {"format": "parquet"}}
        self.task = {"type": "Column_Max_Value_Calc", "tableName": f"{target}.u", "columnName": "v", "filePath": "marks/max.json"}
        self.count = 0
        project.pipeline(self.read, self.write)

    def add(self, *values):
        zone = {"postgresql": ["set time zone 'Asia/Shanghai'"], "mysql": ["set time_zone = '+08:00'"]}.get(self.server.family, [])
        for value in values:
            self.count += 1
            self.server.execute(*zone, f"""insert into t values ({self.count}, '{str(value).replace("'", "''")}')""")

    def run(self, *actions, status=0):
        return self.project.samovar("run", self.project.workflow(*actions), status=status).stderr

    def ids(self):
        if self.target == "db":
            return [id for (id,) in self.server.execute("select id from u order by id")]
        return sorted(pq.read_table(self.project / "warehouse/default.db/u")["id"].to_pylist())

    def noted(self, name="marks/max.json"):
        return json.loads((self.project / name).read_text())

    def watermark(self, *arguments):
        return self.project.samovar("watermark", "p.pipeline.yaml", *arguments).stdout


@pytest.mark.parametrize("server, target", [*((name, "db") for name in ["postgresql", *MYSQLS, "sqlite"]), ("sqlite", "warehouse")], indirect=["server"])
@pytest.mark.parametrize("kind", GROWING)
def test_the_next_read_starts_from_the_maximum(project, server, target, kind):
    load, values = Load(project, server, target, kind), GROWING[kind]
    load.add(*values[:2])
    load.run(load.task, LOAD)
    assert not (project / "marks").exists()
    # A late row of the maximum's own value is still read.
    load.add(values[1])
    load.run(load.task, LOAD)
    is_time = kind in ["timestamp", "zoned"]
    largest = "2024-01-01 08:00:00.5" + "+08:00" * (kind == "zoned") if is_time else values[1]
    assert (load.noted(), load.ids()) == ({"table": f"{target}.u", "column": "v", "max": largest}, [1, 2, 3])
    shutil.rmtree(project / ".samovar")
    load.add(*values[2:])
    load.run(load.task, LOAD)
    assert load.ids() == [1, 2, 3, 4, 5]


@on("sqlite")
def test_sqlite_times_with_a_t_are_not_read_again(project, server):
    load = Load(project, server, "warehouse", "datetime")
    load.add("2024-01-01T07:00:00.000", "2024-01-01T08:00:00.000")
    load.run(LOAD)
    shutil.rmtree(project / ".samovar")
    load.add("2024-01-01T09:00:00.000")
    load.run(load.task, LOAD)
    assert load.ids() == [1, 2, 3]


@on_every_driver
def test_a_restored_table_is_filled_up_and_an_empty_one_changes_nothing(project, server):
    load = Load(project, server)
    load.add(1, 2, 3)
    load.run(LOAD, load.task)
    server.execute("delete from u where id > 1", "insert into u values (0, null)")
    load.run(load.task, LOAD, load.task)
    assert (load.ids(), load.noted()["max"]) == ([0, 1, 2, 3], "3")
    before = load.watermark()
    for emptying in ["delete from u where id > 0", "delete from u", "drop table u"]:
        server.execute(emptying)
        assert "the last one stands" in load.run(load.task, {**LOAD, "after": "a0.failure"})
        assert (load.watermark(), load.noted()["max"]) == (before, "3")


@on("sqlite")
def test_an_empty_table_of_the_warehouse(project, server):
    load = Load(project, server, "warehouse")
    load.run(LOAD, load.task)
    assert (project / "warehouse/default.db/u").exists() and not (project / "marks").exists()
    load.add(1)
    load.run(load.task, LOAD, load.task)
    assert (load.ids(), load.noted()["max"]) == ([1], "1")


@on("sqlite")
def test_the_folder_form_and_the_result_row(project, server):
    load = Load(project, server)
    load.add(7)
    (project / "there").mkdir()
    project.workflow({"type": "files", "operation": "write", "path": "seen", "text": "${max}"}, name="each")
    load.run(LOAD, {**load.task, "filePath": "new/"}, {**load.task, "filePath": "there"}, {"type": "loop", "run": "each.workflow.yaml", "each": {"result-row": True}})
    assert load.noted("new/db.u.v.json") == load.noted("there/db.u.v.json") == {"table": "db.u", "column": "v", "max": "7"}
    assert (project / "seen").read_text() == "7"


@on("sqlite")
@pytest.mark.parametrize("named", [None, "p.pipeline.yaml"])
def test_a_pipeline_with_parameters(project, server, named):
    load = Load(project, server, "warehouse")
    project.pipeline({**load.read, "incremental": {"column": "${column}"}}, {**load.write, "table": "default.${name}"}, parameters={"name": {"default": "other"}, "column": {"default": "v"}})
    for value in [1, 2]:
        load.add(value)
        load.run({**load.task, "pipeline": named}, {**LOAD, "parameters": {"name": "u"}})
        shutil.rmtree(project / ".samovar")
    assert load.ids() == [1, 2]


@on("sqlite")
def test_the_source_table_skips_what_it_has(project, server):
    load = Load(project, server, "warehouse")
    load.add(1, 2)
    assert "no watermark is set" in load.run({**load.task, "tableName": "db.t"})
    load.run({**load.task, "tableName": "db.t", "pipeline": "p.pipeline.yaml"})
    load.add(3)
    load.run(LOAD)
    assert load.ids() == [3]


@on("sqlite")
def test_rows_that_went_to_another_output_are_not_doubled(project, server):
    load = Load(project, server, "warehouse")
    project.pipeline(load.read, {"type": "filter", "condition": "v < 2"}, load.write, {**load.write, "from": "s1.rest", "table": "rest"})
    load.add(1, 2)
    for _ in range(2):
        load.run(LOAD, load.task)
    assert (load.ids(), pq.read_table(project / "warehouse/default.db/rest")["id"].to_pylist(), load.noted()["max"]) == ([1], [2], "1")


@on("sqlite")
def test_a_workflow_resumes_at_the_task(project, server):
    load = Load(project, server, "warehouse")
    load.add(1, 2)
    (project / "marks").write_text("in the way")
    assert "marks" in load.run(LOAD, load.task, status=1)
    (project / "marks").unlink()
    load.add(3)
    project.samovar("run", "w.workflow.yaml", "--resume")
    assert (load.ids(), load.noted()["max"]) == ([1, 2], "2")
    load.run(load.task, LOAD, {"type": "files", "operation": "copy", "path": "go", "to": "gone"}, load.task, status=1)
    (project / "go").touch()
    project.samovar("run", "w.workflow.yaml", "--resume")
    assert (load.ids(), load.noted()["max"]) == ([1, 2, 3], "3")


@on("sqlite")
@pytest.mark.parametrize("target", ["db", "warehouse"])
def test_mistakes_name_the_setting(project, server, target):
    load = Load(project, server, target)
    load.add(1)
    load.run(LOAD)
    (project / "q.pipeline.yaml").write_text((project / "p.pipeline.yaml").read_text())
    assert "Several pipelines" in load.run(load.task, LOAD, {**LOAD, "run": "q.pipeline.yaml"}, status=1)
    project.pipeline({**load.read, "incremental": None}, load.write)
    for setting, value, status in [("tableName", f"{target}.uu", 1), ("tableName", "u", 2), ("columnName", "w", 1), ("pipeline", "p.pipeline.yaml", 1), ("pipeline", "absent.pipeline.yaml", 2)]:
        said = load.run({**load.task, setting: value}, status=status)
        assert f"setting {setting}" in said and f"{setting}/" not in said
    assert not (project / "marks").exists()


def test_the_samples_that_need_no_server(project):
    shutil.copytree(ROOT / "samples", project.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("out", "warehouse", ".samovar"))
    for name in ["aggregates", "masking", "hudi-from-files", "spatial"] * 2:
        assert "warning" not in project.samovar("run", f"tasks/{name}.workflow.yaml").stderr
    orders, months = list(csv.DictReader((project / "data/orders.csv").open())), collections.defaultdict(list)
    for order in orders:
        months[order["store_id"], order["order_date"][:8] + "01"].append((-int(order["quantity"]), order["order_date"]))
    expected = [(*key, len(rows), -sum(packs for packs, _ in rows), -min(rows)[0], min(rows)[1]) for key, rows in months.items() if "2024" < key[1] < "2024-04"]
    with closing(sqlite3.connect(project / "out/shop.db")) as shop:
        assert sorted(shop.execute("select * from monthly")) == sorted(expected) != []
    assert [tuple(row.values()) for row in pq.read_table(project / "warehouse/ods.db/customers").sort_by("id").to_pylist()] == [
        (1, "示**", "138****0001", "000000********0011", "f***@example.com"),
        (2, "示**", "138****0002", "000000********002X", "s***@example.com"),
    ]
    assert json.loads((project / "out/marks/warehouse.ods.customers.id.json").read_text())["max"] == "2"
    project.pipeline({"type": "hive-input", "table": "lake.orders"}, {"type": "select", "fields": ["order_id", "quantity"]})
    assert sorted(project.rows("s1")) == sorted((int(order["order_id"]), int(order["quantity"])) for order in orders)
    (page,) = (project / "out/near-shanghai").glob("*.html")
    assert ["上海" in page.read_text(), "北京" in page.read_text()] == [True, False]
