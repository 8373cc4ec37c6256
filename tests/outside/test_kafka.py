"""Reading and writing topics. The mock cluster shows the messages of open and aborted transactions, so isolation needs a real broker."""

import datetime as dt
import json
import random
import shutil
import signal
import socket
import time

import commit_proxy
import hudi_tables
import pytest
import warehouse
from confluent_kafka import TopicPartition
from conftest import on, on_all, table, typed
from hudi_tables import commits, create, hoodie
from topics import PARTITIONS, Topic, streaming
from warehouse import output

ID = {"id": "bigint"}
LINES = {"type": "json-output", "path": "out.jsonl"}


@pytest.fixture
def topic():
    return Topic()


def lines(project, name="out.jsonl"):
    return [json.loads(line) for line in (project / name).read_text().splitlines()]


def new_ids(project):
    project.run()
    return sorted(row["id"] for row in lines(project))


def watermark(project, *arguments):
    return json.loads(project.samovar("watermark", "p.pipeline.yaml", *arguments).stdout)["watermarks"][0].get("value")


def ids(project, format):
    return [id for (id,) in hudi_tables.theirs(project)] if format == "hudi" else warehouse.ids(project, format)


def test_json_messages_with_what_kafka_knows_of_them(project, topic):
    topic.send({"id": 1, "after": {"city": "北京"}, "price": 1.5}, key="茶", timestamp=1000, partition=2)
    topic.send({"id": 2}, key=b"\xff", timestamp=2000, partition=2)
    topic.send(None, key="gone", timestamp=3000, partition=2)
    added = {f"{name}_field": f"k_{name}" for name in ["key", "topic", "partition", "offset", "timestamp"]}
    project.pipeline(topic.input(fields={"id": "int", "city": "string"}, paths={"city": "after.city"}, **added), LINES)
    project.run()
    rows = lines(project)
    assert [dt.datetime.fromisoformat(row.pop("k_timestamp")).timestamp() for row in rows] == [1, 2, 3]
    assert [list(row.values()) for row in rows] == [[1, "北京", "茶", topic.name, 2, 0], [2, None, "\\xff", topic.name, 2, 1], [None, None, "gone", topic.name, 2, 2]]


@pytest.mark.parametrize(
    "settings, messages, rows",
    [
        ({}, ['{"a": 1, "b": "007"}', '{\n "b": "x",\n "c": [1]\n}\n'], [{"a": 1, "b": "007", "c": None}, {"a": None, "b": "x", "c": "[1]"}]),
        ({"encoding": "gbk"}, ['{"名": "茶"}'.encode("gbk")], [{"名": "茶"}]),
        ({"format": "csv", "fields": {"n": "int", "s": "string"}}, ['1,"a,""b""\nc"', "2,x\r\n"], [{"n": 1, "s": 'a,"b"\nc'}, {"n": 2, "s": "x"}]),
        ({"format": "csv", "delimiter": "\\t"}, ["1\ta,b"], [{"column1": 1, "column2": "a,b"}]),
        ({"format": "raw"}, ["{ 茶\n", ""], [{"value": "{ 茶\n"}, {"value": ""}]),
        ({"format": "raw", "fields": {"body": "binary"}}, [b"\x00\x99"], [{"body": "0099"}]),
    ],
)
def test_formats(project, topic, settings, messages, rows):
    topic.send(*messages)
    project.pipeline(topic.input(**settings), LINES)
    project.run()
    assert lines(project) == rows


def test_each_run_reads_what_is_new_in_each_topic_and_the_watermark_can_be_moved(project, topic):
    other = Topic()
    project.pipeline(topic.input(topics=f"{topic.name}, {other.name}", fields=ID), LINES)
    topic.spread(range(6))
    other.spread([11])
    assert [new_ids(project), new_ids(project)] == [[0, 1, 2, 3, 4, 5, 11], []]
    assert watermark(project).split(";") == sorted([topic.place(2, 2, 1, 1), other.place(0, 0, 0, 1)])
    watermark(project, "--set", f"{topic.place(1, 2, 0, 1)};{other.place(0, 0, 0, 1)}")
    assert new_ids(project) == [2, 4]
    for text in ["12", "unknown,0:1", f"{topic.name},0:-1"]:
        assert "orders,0:120" in project.samovar("watermark", "p.pipeline.yaml", "--set", text, status=2).stderr
    watermark(project, "--set", f"{topic.place(9, 2, 1, 1)};{other.place(0, 0, 0, 1)}")
    assert "made anew" in project.run(status=1)["said"]
    watermark(project, "--reset")
    assert len(new_ids(project)) == 7


@pytest.mark.parametrize("format", ["parquet", "hudi"])
def test_start_latest_counts_for_the_first_run_though_that_reads_nothing(project, topic, format):
    topic.spread([1, 2])
    project.pipeline(topic.input(start="latest", fields=ID), output(format))
    project.run()
    topic.spread([3, 5])
    project.run()
    assert ids(project, format) == [3, 5]


def test_a_group_is_told_of_commits_but_not_of_previews_or_rehearsals(project, topic):
    topic.spread(range(8))
    with topic.consumer("g") as consumer:
        consumer.commit(offsets=[TopicPartition(topic.name, 0, 1), TopicPartition(topic.name, 1, 2)], asynchronous=False)
    project.pipeline(topic.input(group="g", start="group"), LINES)
    assert sorted(project.rows("s0")) == [(2,), (3,), (4,), (6,), (7,)]
    project.run("--dry-run")
    assert (topic.told("g"), watermark(project)) == ([1, 2, None, None], None)
    assert (new_ids(project), topic.told("g"), project.rows("s0")) == ([2, 3, 4, 6, 7], [2] * 4, [])
    project.pipeline(topic.input(group="another"), {**LINES, "path": "again.jsonl"})
    assert project.run()["balance"]["s1"][1] == 0


@pytest.mark.parametrize("format", ["parquet", "text"])
def test_a_later_message_adds_to_its_partition_of_a_hive_table(project, topic, format):
    project.pipeline(topic.input(), output(format, partition="dt=1"))
    for id in [1, 2]:
        topic.send({"id": id})
        project.run()
    assert warehouse.ids(project, format, "dt") == [(1, "1"), (2, "1")]


@pytest.mark.parametrize("format", ["hudi", "iceberg"])
def test_a_table_holds_its_offsets(project, topic, format):
    project.pipeline(topic.input(), output(format))
    for turn in range(3):
        topic.spread(range(turn * 5, turn * 5 + 5))
        shutil.rmtree(project / ".samovar", ignore_errors=True)
        project.run()
        if turn == 1:
            warehouse.load(project, {"id": [-1]})
            project.pipeline(topic.input(), output(format))
    assert ids(project, format) == list(range(-1, 15))
    place = topic.place(4, 4, 4, 3)
    if format == "hudi":
        assert commits(project)[-1]["extraMetadata"]["deltastreamer.checkpoint.key"] == place
    else:
        assert place in warehouse.iceberg(project).current_snapshot().summary.additional_properties.values()

    watermark(project, "--set", topic.place(4, 4, 4, 2))
    for _ in range(2):
        project.run()
    assert ids(project, format) == sorted([*range(-1, 15), 11])
    shutil.rmtree(project / "warehouse")
    project.run()
    assert ids(project, format) == list(range(15))


def test_offsets_outlast_the_archiving_of_their_commit(project, topic):
    made = create(properties=hoodie({"compact.inline.max.delta.commits": 1, "cleaner.commits.retained": 1, "keep.min.commits": 2, "keep.max.commits": 3}))
    topic.spread([1])
    project.pipeline(topic.input(), output(create=made))
    project.run()
    [first] = hudi_tables.completed(project)
    for _ in range(4):
        hudi_tables.update(project, {"id": [0]})
    shutil.rmtree(project / ".samovar")
    topic.spread([2])
    project.pipeline(topic.input(), output(create=made))
    project.run()
    assert not first.exists() and ids(project, "hudi") == [0, 1, 2]


def test_a_table_that_hudis_streamer_has_fed_goes_on_where_that_stopped(project, topic):
    topic.spread(range(8))
    warehouse.load(project, {"id": [0, 1, 4]}, "hudi")
    [file], [commit] = hudi_tables.completed(project), commits(project)
    commit["extraMetadata"] = {"schema": commit["extraMetadata"]["schema"], "deltastreamer.checkpoint.key": topic.place(2, 1)}
    file.write_text(json.dumps(commit))
    project.pipeline(topic.input(start="latest"), output())
    project.run()
    assert ids(project, "hudi") == list(range(8))


@on_all
def test_a_database_holds_its_offsets(project, topic, server):
    server.execute("create table t (id int)", "drop table if exists samovar_offsets")
    project.pipeline(topic.input(), table(server, "output", "t"))
    for turn in range(2):
        topic.spread(range(turn * 5, turn * 5 + 5))
        shutil.rmtree(project / ".samovar", ignore_errors=True)
        project.run()
    assert server.execute("select id from t order by 1") == [(id,) for id in range(10)]
    [row] = server.execute("select * from samovar_offsets")
    assert topic.place(3, 3, 2, 2) in str(row)


@on_all
def test_a_dropped_table_is_loaded_anew(project, topic, server):
    topic.spread(range(5))
    project.pipeline(topic.input(), table(server, "output", "t", create={}))
    for _ in range(2):
        server.execute("drop table if exists t")
        project.run()
        project.run()
        assert server.execute("select id from t order by 1") == [(id,) for id in range(5)]


@on("postgresql")
@pytest.mark.parametrize("lets_through", [True, False], ids=["after", "before"])
def test_a_kill_just_at_a_databases_commit_leaves_each_row_once_there_and_in_hudi(project, topic, server, lets_through):
    server.execute("create table t (id int)")
    topic.spread(range(12))
    with commit_proxy.before(server) as proxy:
        project.pipeline(topic.input(), table(server, "output", "t", connection=proxy.url), output("hudi", **{"from": "s0"}), restore={"rows": 4})
        proxy.at, proxy.lets_through, proxy.blow = 2, lets_through, lambda: (process.kill(), process.wait())
        process = project.start("run", "p.pipeline.yaml")
        assert process.wait(120) == -signal.SIGKILL
        project.run()
    assert [id for (id,) in server.execute("select id from t order by 1")] == ids(project, "hudi") == list(range(12))


@pytest.mark.parametrize("load", ["append", "update"])
def test_an_output_that_is_behind_catches_up_only_if_the_other_updates_by_key(project, topic, load):
    topic.spread([1, 2])
    project.pipeline(topic.input(), output(create=create(), load=load), output("iceberg", table="d.u", **{"from": "s0"}))
    project.run()
    shutil.copytree(project / "warehouse/d.db/u", project / "backup")
    topic.spread([3])
    project.run()
    shutil.rmtree(project / "warehouse/d.db/u")
    shutil.move(project / "backup", project / "warehouse/d.db/u")
    if load == "append":
        assert "miss rows or get them twice" in project.run(status=2)["said"]
    else:
        project.run()
        assert sorted(warehouse.iceberg(project, "d.db/u").scan().to_arrow()["id"].to_pylist()) == [1, 2, 3]
    assert ids(project, "hudi") == [1, 2, 3]


def test_a_malformed_message_stops_each_run_until_it_is_set_aside(project, topic):
    malformed = ['{"id": 1', "[1]", '{"id": "x"}', b'{"id": 1, "s": "\xff"}', '{"id": 1}{"id": 2}', "", None]
    topic.send({"id": 1}, *malformed, {"id": 2}, partition=3)
    step = topic.input(fields={"id": "int", "s": "string"})
    project.pipeline(step, output("hudi"))
    for _ in range(2):
        assert f"{topic.name}-3" in project.run(status=1)["said"]
    project.pipeline(step, output("hudi"), {**LINES, "from": "s0.errors"})
    assert project.run()["balance"]["s0"] == [9, 2, 0, 7]
    assert [(row["error_file"], row["error_line"]) for row in lines(project)] == [(f"{topic.name}-3", offset) for offset in range(1, 8)]
    assert [row["error_value"] for row in lines(project)[:2]] == malformed[:2]
    assert project.run()["balance"]["s0"] == [0] * 4 and ids(project, "hudi") == [1, 2]


def test_saved_bad_messages_are_replayed_without_moving_the_offsets(project, topic):
    topic.send({"id": 1}, {"id": 3_000_000_000})
    warehouse.load(project, {"id": [0]}, "hudi")
    controls = {"error_limit": {"rows": 1}, "dirty": {}}
    project.pipeline(topic.input(fields={"id": "int"}), output(), **controls)
    assert len(project.run()["bad_row_files"]) == 1
    topic.send({"id": 2})
    project.pipeline(topic.input(fields=ID), output(), **controls)
    project.run("--replay")
    assert ids(project, "hudi") == [0, 1, 3_000_000_000]
    project.run()
    assert ids(project, "hudi") == [0, 1, 2, 3_000_000_000]


def test_a_run_reaches_the_end_of_a_partition_that_ends_with_a_transactions_mark(project, topic):
    for id in [1, 2]:
        project.pipeline(typed(ID, [id]), topic.output(key_field="id"))
        project.run()
        # The mock leaves out the checksum of that mark.
        project.pipeline(topic.input(connection=f"{topic.url}?check.crcs=false"), LINES)
        assert (project.run()["steps"][0]["lag"], lines(project)) == (0, [{"id": id}])


def test_tombstones_delete_their_keys_in_hudi(project, topic):
    for key, value in [("a", {"v": 1}), ("b", {"v": 1}), ("a", None), ("b", {"v": 2})]:
        topic.send(value, key=key)
    project.pipeline(topic.input(key_field="id"), {"type": "formula", "fields": {"_hoodie_is_deleted": "v is null"}}, output(create=create(), load="update"))
    project.run()
    assert hudi_tables.theirs(project, "id v") == [("b", 2)]


def test_deletes_are_refused_by_a_table_that_cannot_mark_them(project, topic):
    warehouse.load(project, {"id": [1]}, create=create())
    project.pipeline(topic.input(fields=ID), {"type": "formula", "fields": {"_hoodie_is_deleted": "true"}}, output(load="update"))
    assert "lacks that column" in project.run(status=2)["said"]


def test_deleted_messages_fail_the_run_which_says_how_to_go_on(project, topic):
    topic.send({"id": 0})
    project.pipeline(topic.input(fields=ID), LINES)
    project.run()
    # The mock keeps 5 MB of a partition.
    for id in range(1, 9):
        topic.send({"id": id, "filler": "x" * 900_000})
    said = project.run(status=1)["said"]
    assert "messages were lost" in said
    watermark(project, "--set", said.split("set the watermark to `")[1].split("`")[0])
    assert new_ids(project) == [4, 5, 6, 7, 8]


@on("sqlite")
def test_lag_is_in_the_report_and_the_metrics(project, topic, server):
    server.execute("drop table if exists samovar_metrics")
    topic.send(*({"id": id} for id in range(4)), "broken", *({"id": id} for id in range(5)))
    controls = {"restore": {"rows": 3}, "metrics": {"connection": server.url()}}
    project.pipeline(topic.input(fields=ID), output("parquet"), **controls)
    report = project.run(status=1)
    assert (report["commits"], warehouse.ids(project, "parquet"), report["steps"][0]["lag"]) == (1, [0, 1, 2], 7)
    project.pipeline(topic.input(fields=ID), output("parquet"), error_limit={"rows": 1}, **controls)
    assert project.run()["steps"][0]["lag"] == 0
    lags = {value for (value,) in server.execute("select metric_value from samovar_metrics where metric_name = 'lag'")}
    assert lags >= {"0", "7"}


@pytest.mark.parametrize("format", ["hudi", "parquet"])
def test_a_stream_commits_epoch_after_epoch_until_it_is_stopped(project, topic, format):
    topic.send({"id": 0})
    project.pipeline(topic.input(fields=ID, group="g", continuous=True, min_sync_seconds=0.05), output(format, partition="dt=1"))
    with streaming(project) as until:
        for id in [1, 2]:
            until(lambda: topic.told("g")[0] == id)
            topic.send({"id": id})
        until(lambda: topic.told("g")[0] == 3)
        assert project.rows("s0") == []
        assert "Another run is reading" in project.samovar("run", "p.pipeline.yaml", status=1).stderr
    assert ids(project, format) == [0, 1, 2] and project.leftovers() == []
    assert json.loads((project / "report.json").read_text())["status"] == "cancelled"
    assert format != "hudi" or (len(hudi_tables.groups(project)), hudi_tables.operations(project).count("INSERT")) == (1, 3)


@pytest.mark.parametrize("format, load", [("hudi", "update"), ("hudi", "append"), ("iceberg", "append"), ("parquet", "append")])
def test_kills_at_random_moments_of_a_stream(project, topic, format, load):
    rng, sent = random.Random(format + load), []
    made = create(ordering="turn") if format == "hudi" else {"format": format}
    sink = output(create=made, load=load, partition="city", index="global-bloom" if load == "update" else None)
    source = topic.input(fields={**ID, "turn": "int", "city": "string"})
    for turn in range(7):
        new = rng.sample(range(40), 20) if load == "update" else range(turn * 20, turn * 20 + 20)
        topic.spread(new, turn=turn, city=str(turn % 3))
        sent += [(id, turn) for id in new]
        project.pipeline({**source, "continuous": True, "min-sync-seconds": 0.05}, sink, restore={"rows": 12})
        before = set(project.folder.glob("warehouse/d.db/t/*/*.parquet"))
        with streaming(project, stop=signal.SIGKILL) as until:
            until(lambda: set(project.folder.glob("warehouse/d.db/t/*/*")) - before or turn == 0)
            time.sleep(rng.random() / 5)
        if format != "parquet" and rng.random() < 0.3:
            shutil.rmtree(project / ".samovar", ignore_errors=True)
    project.pipeline(source, sink)
    project.run()
    assert hudi_tables.tuples(warehouse.read(project), "id turn") == sorted(dict(sent).items())
    assert ids(project, format) == sorted(dict(sent))


@pytest.mark.parametrize(
    "settings, steps, words",
    [
        ({"continuous": True}, [LINES], "Write to a table"),
        ({"continuous": True}, [{"type": "sort", "by": "id"}, output("parquet")], "s1"),
        ({"start": "group"}, [LINES], "needs a `group`"),
        ({"start": "yesterday"}, [LINES], "yesterday"),
        ({"topics": "absent", "fields": None}, [LINES], "no topic `absent`"),
        ({"topics": "a b/c"}, [LINES], "not a topic's name"),
        ({"format": "raw", "paths": {"id": "a.b"}}, [LINES], "Only JSON has paths"),
        ({"fields": None}, [LINES], "List them in `fields`"),
    ],
)
def test_mistakes_are_named_before_the_run(project, topic, settings, steps, words):
    project.pipeline(topic.input(**{"fields": ID, **settings}), *steps)
    assert words in project.run(status=2)["said"]


@pytest.mark.parametrize("query, words", [("isolation.level=read_uncommitted", "cannot be set"), ("no.such.thing=1", "no.such.thing")])
def test_a_connections_properties_are_checked(project, topic, query, words):
    project.pipeline(topic.input(connection=f"{topic.url}?{query}"), LINES)
    assert words in project.run(status=2)["said"]


def test_a_broker_that_is_not_there_is_named_without_the_password(project, topic):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        server = f"127.0.0.1:{reserved.getsockname()[1]}"
        project.pipeline(topic.input(connection=f"kafka://etl:s3cret@{server}?security.protocol=sasl_plaintext"), LINES)
        report = project.run(status=2)
    assert f"{server} cannot be reached" in report["said"] and "s3cret" not in str(report)


@pytest.mark.parametrize(
    "settings, values",
    [
        ({"paths": {"s": "in.s"}}, ['{"k":"a","in":{"s":"茶,\\"\\n"}}', '{"k":"a","in":{"s":null}}']),
        ({"format": "csv"}, ['a,"茶,""\n"', "a,"]),
        ({"format": "raw"}, ['茶,"\n', None]),
    ],
)
def test_rows_are_sent_in_each_format(project, topic, settings, values):
    project.pipeline(typed({"k": "string", "s": "string"}, ["a", '茶,"\n'], ["a", None]), topic.output(key_field="k", **settings))
    project.run("--dry-run")
    project.run()
    assert [(message.key(), message.value()) for message in topic.messages()] == [(b"a", value and value.encode()) for value in values]


def javas_partition(key):
    mix = lambda number: number * 0x5BD1E995 % 2**32
    hash, whole = 0x9747B28C ^ len(key), len(key) // 4 * 4
    for start in range(0, whole, 4):
        word = mix(int.from_bytes(key[start : start + 4], "little"))
        hash = mix(hash) ^ mix(word ^ word >> 24)
    hash = mix(hash ^ int.from_bytes(key[whole:], "little")) if whole < len(key) else hash
    hash = mix(hash ^ hash >> 13)
    return (hash ^ hash >> 15) % 2**31 % len(PARTITIONS)


def test_keys_go_to_javas_partitions_in_their_order(project, topic):
    rows = {"k": [id % 50 * 997 for id in range(20_000)], "id": range(20_000)}
    project.pipeline(warehouse.source(project, rows), topic.output(key_field="k"))
    project.run()
    expected = sorted((javas_partition(str(key).encode()), id) for key, id in zip(*rows.values()))
    assert [(message.partition(), json.loads(message.value())["id"]) for message in topic.messages()] == expected


def test_a_message_that_is_too_large_is_a_bad_row(project, topic):
    rows = {"id": [1, 2], "s": ["x" * 1_100_000, "x"]}
    assert warehouse.rejected(project, rows, topic.output()) == {1: "MESSAGE_TOO_LARGE"}
    assert warehouse.rejected(project, rows, topic.output(connection=f"{topic.url}?message.max.bytes=2000000")) == {}
    assert sorted(json.loads(message.value())["id"] for message in topic.messages()) == [1, 2, 2]


def test_one_topic_is_copied_to_another_once(project, topic):
    copy = Topic()
    project.pipeline(topic.input(format="raw", fields={"value": "binary"}, key_field="key"), copy.output(format="raw", key_field="key"))
    for value in [b"\xff\x00", None]:
        topic.send(value, key="k")
        project.run()
    assert [(message.key(), message.value()) for message in copy.messages()] == [(b"k", b"\xff\x00"), (b"k", None)]


def test_the_topic_must_exist(project, topic):
    project.pipeline(typed(ID, [-1]), topic.output(topic="absent"))
    assert "no topic `absent`" in project.run(status=1)["said"]
