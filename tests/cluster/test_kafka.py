"""Reading and writing the topics of a real broker."""

import json
import re
import shutil
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient, NewPartitions
from services import kafka as kafka_server
from services import kerberos
from steps import codes, connect, fresh, ids, rows
from topics import PATIENCE, Topic, wait_until

FILE = {"type": "csv-output", "path": "out.csv"}


@pytest.fixture
def project(project, kafka):
    connect(project, bus={"url": f"kafka://{kafka.bootstrap}"})
    return project


def taken(project, topic, name="s0", **settings):
    """The ids that one more run reads."""
    project.pipeline(topic.input(name=name, **settings), {**FILE, "from": name})
    report = project.run()
    assert not report["problems"], report["said"]
    return sorted(map(int, (project / "out.csv").read_text().split()[1:]))


def round_trip(project, kafka):
    topic = Topic(kafka)
    project.pipeline(ids(1, 2), topic.output())
    project.run()
    assert taken(project, topic, group=topic.name) == [1, 2] and topic.offsets(topic.name) == topic.ends()


def refusal(project, kafka):
    project.pipeline(Topic(kafka).input(), FILE)
    return project.run(status=1)


@pytest.mark.parametrize(
    "protocol, url",
    [
        ("SSL", "{server}?ssl.ca.location=ca.pem"),
        ("SASL_SSL", "{user}@{server}?ssl.ca.location=ca.pem"),
        ("SASL_SSL", "{user}@{server}?ssl.ca.location=ca.pem&sasl.mechanism=SCRAM-SHA-256"),
        ("SASL_PLAINTEXT", "{user}@{server}?security.protocol=sasl_plaintext"),
    ],
)
def test_tls_and_logins(project, kafka, monkeypatch, protocol, url):
    shutil.copy(kafka.ca, project / "ca.pem")
    monkeypatch.setenv("BUS_PASSWORD", kafka.password)
    connect(project, bus={"url": "kafka://" + url.format(user=kafka.user, server=kafka.listeners[protocol]), **({"password-env": "BUS_PASSWORD"} if "@" in url else {})})
    round_trip(project, kafka)


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256"])
def test_a_wrong_password_is_named_as_the_cause_and_never_shown(project, kafka, monkeypatch, mechanism):
    monkeypatch.setenv("BUS_PASSWORD", "planted-secret")
    url = f"kafka://{kafka.user}@{kafka.listeners['SASL_SSL']}?ssl.ca.location={kafka.ca}&sasl.mechanism={mechanism}"
    connect(project, bus={"url": url, "password-env": "BUS_PASSWORD"})
    report = refusal(project, kafka)
    assert "Authentication failed" in report["said"] and "planted" not in json.dumps(report)


def test_a_certificate_of_an_unknown_authority_is_refused(project, kafka):
    connect(project, bus={"url": f"kafka://{kafka.listeners['SSL']}?security.protocol=ssl"})
    assert "certificate verify failed" in refusal(project, kafka)["said"]


def test_kerberos_with_tickets_and_with_a_keytab(project, monkeypatch):
    with kerberos.started() as realm, kafka_server.started(realm) as kafka:
        for name, value in realm.env.items():
            monkeypatch.setenv(name, value)
        url = f"kafka://{kafka.listeners['SASL_SSL']}?ssl.ca.location={kafka.ca}&sasl.mechanism=GSSAPI"
        connect(project, bus={"url": url})
        round_trip(project, kafka)

        monkeypatch.setenv("KRB5CCNAME", f"FILE:{project / 'tickets'}")
        assert "No Kerberos credentials" in refusal(project, kafka)["said"]
        shutil.copy(realm.keytab, project / "etl.keytab")
        connect(project, bus={"url": f"{url}&sasl.kerberos.principal={realm.principal}&sasl.kerberos.keytab=etl.keytab"})
        round_trip(project, kafka)


def test_aborted_and_open_transactions_are_not_read(project, kafka):
    topic = Topic(kafka)
    producer = topic.producer(**{"transactional.id": topic.name})
    producer.init_transactions(PATIENCE)

    def begin(*numbers):
        producer.begin_transaction()
        topic.send_ids(*numbers, producer=producer)

    def end(how):
        (before,) = topic.ends()
        how(PATIENCE)
        # The broker answers before it has written the transaction's marker.
        wait_until(lambda: topic.ends() == [before + 1])

    begin(1, 2)
    end(producer.commit_transaction)
    begin(3)
    end(producer.abort_transaction)
    assert taken(project, topic) == [1, 2]
    begin(4)
    topic.send_ids(5)
    assert taken(project, topic) == []
    end(producer.commit_transaction)
    assert taken(project, topic) == [4, 5]
    begin(6)
    end(producer.abort_transaction)
    assert taken(project, topic) == []


def test_the_gaps_of_a_compacted_topic_are_no_loss(project, kafka):
    topic = Topic(kafka, **{"cleanup.policy": "compact", "segment.ms": "1000", "min.cleanable.dirty.ratio": "0"})
    topic.send_ids(0, key=lambda _: "a", timestamp=1000)
    assert taken(project, topic) == [0]
    # Each timestamp begins a new segment, and the last segment is never compacted.
    for id, key in enumerate("aababc", 1):
        topic.send_ids(id, key=lambda _, key=key: key, timestamp=id * 10_000)
    wait_until(lambda: len(topic.messages()) == 3)
    assert taken(project, topic) == [4, 5, 6]


def test_each_start_counts_only_for_the_first_run(project, kafka):
    topic, groups = Topic(kafka, 2), {start: fresh("group") for start in ["earliest", "latest", "group", "2024-01-02 08:00:00"]}
    for id, partition, day in [(1, 0, 1), (2, 0, 2), (3, 0, 3), (4, 1, 1)]:
        topic.send_ids(id, partition=partition, timestamp=int(datetime(2024, 1, day, 8, tzinfo=ZoneInfo("Asia/Shanghai")).timestamp() * 1000))
    with topic.consumer(**{"group.id": groups["group"]}) as consumer:
        consumer.commit(offsets=[TopicPartition(topic.name, 0, 2)], asynchronous=False)

    def of_each():
        return [taken(project, topic, name=group, start=start, group=group) for start, group in groups.items()]

    assert of_each() == [[1, 2, 3, 4], [], [3, 4], [2, 3]]
    topic.send_ids(5, partition=1, timestamp=1000)
    assert of_each() == [[5]] * 4


def test_the_group_is_told_by_a_commit_only(project, kafka):
    topic, group = Topic(kafka, 2), fresh("group")
    topic.send_ids(1, 2, partition=0)
    topic.send_ids("x", partition=1)
    project.pipeline(topic.input(group=group, fields={"id": "string"}), FILE)
    assert len(project.rows("s0")) == 3
    project.pipeline(topic.input(group=group), FILE)
    project.run(status=1)
    assert max(topic.offsets(group)) < 0
    project.pipeline(topic.input(group=group, fields={"id": "string"}), FILE)
    project.run()
    assert topic.offsets(group) == [2, 1]


def test_deleted_messages_are_an_error_and_the_advice_goes_on_without_them(project, kafka):
    topic, admin = Topic(kafka, 2), AdminClient(kafka.client())
    topic.send_ids(0, partition=0)
    assert taken(project, topic) == [0]
    topic.send_ids(1, 2, 3, partition=0)
    topic.send_ids(4, partition=1)
    for deleted in admin.delete_records([TopicPartition(topic.name, 0, 3)]).values():
        deleted.result()
    report = project.run(status=1)
    assert codes(report) == ["OFFSETS_DELETED"]
    project.samovar("watermark", "p.pipeline.yaml", "--set", re.search("watermark to `(.*?)`", report["said"])[1])
    assert taken(project, topic) == [3, 4]


def test_a_partition_that_is_added_is_read_from_its_beginning(project, kafka):
    topic, admin = Topic(kafka), AdminClient(kafka.client())
    topic.send_ids(1)
    assert taken(project, topic, start="latest") == []
    admin.create_partitions([NewPartitions(topic.name, 2)])[topic.name].result()
    wait_until(lambda: len(admin.list_topics(topic.name).topics[topic.name].partitions) == 2)
    topic.send_ids(2, partition=1)
    assert taken(project, topic, start="latest") == [2]


@pytest.mark.parametrize("codec", ["gzip", "snappy", "lz4", "zstd"])
def test_each_codec_is_read_and_written(project, kafka, codec):
    source, target = Topic(kafka), Topic(kafka)
    values = [{"id": id, "text": "北京" * 100} for id in range(500)]
    source.send(values, source.producer(**{"compression.type": codec}))
    connect(project, bus={"url": f"kafka://{kafka.bootstrap}?compression.type={codec}"})
    project.pipeline(source.input(fields={"id": "int", "text": "string"}), target.output())
    project.run()
    assert target.values() == values
    for topic in [source, target]:
        assert 0 < topic.stored_bytes() < len(values) * 200


def test_a_failed_run_shows_nothing_and_holds_no_reader_up(project, kafka):
    topic = Topic(kafka)
    (project / "in.csv").write_text("id\n" + "1\n" * 100_000 + "x\n")
    project.pipeline({"type": "csv-input", "path": "in.csv", "fields": {"id": "int"}}, topic.output(), speed={"rows-per-second": 50_000})
    project.run(status=1)
    assert topic.ends() > [0]
    project.pipeline(ids(2), topic.output())
    project.run()
    wait_until(topic.messages)
    assert topic.values() == [{"id": 2}]


def test_keys_go_to_the_partitions_of_javas_client(project, kafka):
    ours, theirs, keys = Topic(kafka, 5), Topic(kafka, 5), [f"键{number}" for number in range(50)]
    project.pipeline(rows({"key": "string"}, *([key] for key in keys)), ours.output(key_field="key"))
    project.run()
    theirs.send(keys, theirs.producer(partitioner="murmur2"), key=str)
    wait_until(lambda: len(ours.messages()) == len(keys))
    assert {message.key(): message.partition() for message in ours.messages()} == {message.key(): message.partition() for message in theirs.messages()}


def test_a_missing_topic_is_named(project):
    project.pipeline(ids(1), {"type": "kafka-output", "connection": "bus", "topic": "missing"})
    assert codes(project.run(status=1)) == ["NO_SUCH_TOPIC"]
