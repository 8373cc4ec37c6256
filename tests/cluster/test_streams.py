"""Streams from a real broker hold each message once, whatever is killed."""

import itertools
import json
import random
import shutil
import time

import pytest
from hudi_tables import FIELDS, folder, hudi, instants, ordered, select
from steps import connect, fresh, output, read
from topics import Topic, running, wait_until


@pytest.fixture
def project(project, hive, kafka):
    connect(project, hive={"url": hive.url, "metastore": hive.metastore.url}, bus={"url": f"kafka://{kafka.bootstrap}"})
    return project


def stream(topic, group, **settings):
    return topic.input(group=group, continuous=True, min_sync_seconds=0.05, **settings)


def epoch_seconds(project, topic, group, send):
    """How long a new run takes to commit on this machine, so that kills fall all over that time."""
    send()
    began = time.monotonic()
    with running(project, "p.pipeline.yaml") as run:
        wait_until(lambda: topic.offsets(group) == topic.ends(), run)
    return time.monotonic() - began


def kill_at_random(project, dice, seconds, send):
    """Messages arrive all the while."""
    send()
    with running(project, "p.pipeline.yaml") as run:
        moment = time.monotonic() + dice.uniform(0, seconds * 1.5)
        while (left := moment - time.monotonic()) > 0:
            time.sleep(min(left, 0.1))
            send()
        assert run.poll() is None


def catch_up(run, topic, group):
    wait_until(lambda: topic.offsets(group) == topic.ends(), run)
    run.terminate()
    assert run.wait() == 1


def test_fifty_kills_and_a_broker_restart_leave_the_newest_row_of_each_key(project, hive, spark, hdfs, kafka):
    topic, group, keyed, twin = Topic(kafka, 3), fresh("group"), fresh(), fresh()
    producer, numbers, contents, dice = topic.producer(), itertools.count(), random.Random(1), random.Random(8)

    def send():
        # Ordering values come out of order and often tie, and keys move between the table's partitions.
        values = [{"id": contents.randrange(200), "name": f"第{n}", "ts": n // 300 + contents.randrange(3), "city": contents.choice(["北京", "sh"])} for n in itertools.islice(numbers, 20)]
        topic.send(values, producer, key=lambda value: str(value["id"]))

    project.pipeline(
        stream(topic, group, fields=FIELDS, partition_field="part", offset_field="place"),
        output(keyed, create=hudi("merge-on-read"), partition="city", load="update", index="global-bloom"),
        output(twin, create=hudi("copy-on-write", [], None), **{"from": "s0"}),
    )
    epoch_seconds(project, topic, group, send)
    seconds = epoch_seconds(project, topic, group, send)
    for kill in range(50):
        kill_at_random(project, dice, seconds, send)
        if kill == 25:
            with running(project, "p.pipeline.yaml") as run:
                wait_until(lambda: topic.offsets(group) == topic.ends(), run)
                send()
                kafka.restart(kill=True)
                send()
                wait_until(lambda: topic.offsets(group) == topic.ends(), run)
    with running(project, "p.pipeline.yaml") as run:
        send()
        catch_up(run, topic, group)

    sent = [(*json.loads(message.value()).values(), message.partition(), message.offset()) for message in topic.messages()]
    newest = {row[0]: row for row in sorted(sent, key=lambda row: (row[2], row[5]))}
    assert len(sent) == next(numbers)
    assert select(spark, [keyed, twin], "id, name, ts, city, part, place") == [ordered(newest.values()), ordered(sent)]
    assert read(project, keyed) == ordered((*row[:3], *row[4:], row[3]) for row in newest.values())
    assert read(project, twin) == ordered(sent)
    for table in [keyed, twin]:
        assert instants(hdfs, folder(hive, table), "clean") and not [name for name in hdfs.list(folder(hive, table)) if name.startswith(".samovar")]
    assert not project.leftovers()


def test_kafka_to_kafka_passes_each_message_once_in_order(project, kafka):
    source, target, group = Topic(kafka), Topic(kafka), fresh("group")
    producer, numbers, dice = source.producer(), itertools.count(), random.Random(9)

    def send():
        source.send_ids(*itertools.islice(numbers, 50), producer=producer)

    project.pipeline(stream(source, group), target.output())
    epoch_seconds(project, source, group, send)
    seconds = epoch_seconds(project, source, group, send)
    for number in range(12):
        kill_at_random(project, dice, seconds, send)
        # A commit is too short to be hit by chance, so these kills follow the broker's writing of messages or of a marker.
        with running(project, "p.pipeline.yaml") as run:
            for _ in range(1 + number % 3):
                before = target.stored_bytes()
                send()
                wait_until(lambda: target.stored_bytes() > before, run, pause=0)
    with running(project, "p.pipeline.yaml") as run:
        send()
        catch_up(run, source, group)
    expected = source.values()
    wait_until(lambda: target.values()[-1:] == expected[-1:])
    assert target.values() == expected
    assert len(target.values("read_uncommitted")) > len(expected)


def test_the_online_task_goes_on_from_the_offsets_in_its_table(project, spark, kafka):
    topic, group, table = Topic(kafka), fresh("group"), fresh()
    config = ";".join(f"hoodie.datasource.write.{name}.field={field}" for name, field in {"recordkey": "id", "precombine": "ts", "partitionpath": "city"}.items())
    task = {"type": "HudiIngestOnlineJob", "kafkaSrc": f"bus.{topic.name}", "hiveSrc": f"hive.default.{table}", "groupId": group, "minSyncSec": 1, "hudiConfig": config}
    task |= {"opType": "UPSERT", "indexType": "GLOBAL_BLOOM", "sparkOpts": "--driver-memory=1g;--executor-memory=1g;--executor-cores=1;--num-executors=2"}

    def send(*values):
        topic.send([dict(zip(FIELDS, row)) for row in values])

    send((1, "a", 1, "北京"), (2, "b", 1, "sh"))
    with running(project, project.workflow({**task, "offsetConf": "earliest"})) as run:
        wait_until(lambda: topic.offsets(group) == [2], run)
        send((1, "moved", 2, "sh"))
        wait_until(lambda: topic.offsets(group) == [3], run)
    shutil.rmtree(project / ".samovar")
    send((3, "while it was down", 1, "gz"))
    with running(project, project.workflow({**task, "offsetConf": "latest"})) as run:
        wait_until(lambda: topic.offsets(group) == [4], run)
    assert select(spark, [table]) == [[(1, "moved", 2, "sh"), (2, "b", 1, "sh"), (3, "while it was down", 1, "gz")]]
