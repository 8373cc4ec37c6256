"""Topics of librdkafka's mock cluster, which runs inside the tests on a loopback port and gives each four partitions."""

import contextlib
import functools
import json
import signal
import subprocess
import time
import uuid

from confluent_kafka import Consumer, KafkaError, Producer, TopicPartition
from conftest import keys

PARTITIONS = range(4)


@functools.cache
def producer():
    return Producer({"test.mock.num.brokers": 1, "log_level": 0, "linger.ms": 1, "message.max.bytes": 10_000_000})


@functools.cache
def address():
    [broker] = producer().list_topics(timeout=60).brokers.values()
    return f"{broker.host}:{broker.port}"


class Topic:
    def __init__(self):
        self.name, self.url = f"t{uuid.uuid4().hex[:8]}", f"kafka://{address()}"
        assert len(producer().list_topics(self.name, timeout=60).topics[self.name].partitions) == len(PARTITIONS)

    def send(self, *values, partition=0, **more):
        """A dict is sent as JSON."""
        for value in values:
            producer().produce(self.name, json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value, partition=partition, **more)
        assert producer().flush(60) == 0

    def spread(self, ids, **fields):
        for partition in PARTITIONS:
            self.send(*({"id": id, **fields} for id in ids if id % len(PARTITIONS) == partition), partition=partition)

    def input(self, **settings):
        return keys({"type": "kafka-input", "connection": self.url, "topics": self.name, **settings})

    def output(self, **settings):
        return keys({"type": "kafka-output", "connection": self.url, "topic": self.name, **settings})

    def place(self, *offsets):
        return ",".join([self.name, *(f"{partition}:{offset}" for partition, offset in enumerate(offsets))])

    def consumer(self, group="reader"):
        return contextlib.closing(Consumer({"bootstrap.servers": address(), "group.id": group, "enable.auto.commit": False, "enable.partition.eof": True, "fetch.wait.max.ms": 10}))

    def messages(self):
        """By partition and offset."""
        found, ends = [], 0
        with self.consumer() as consumer:
            consumer.assign([TopicPartition(self.name, partition, 0) for partition in PARTITIONS])
            while ends < len(PARTITIONS):
                message = consumer.poll(60)
                if message.error():
                    assert message.error().code() == KafkaError._PARTITION_EOF
                    ends += 1
                else:
                    found.append(message)
        return sorted(found, key=lambda message: (message.partition(), message.offset()))

    def told(self, group):
        """The group's offsets, with None where it has none."""
        with self.consumer(group) as consumer:
            found = consumer.committed([TopicPartition(self.name, partition) for partition in PARTITIONS], timeout=60)
        return [place.offset if place.offset >= 0 else None for place in found]


@contextlib.contextmanager
def streaming(project, document="p.pipeline.yaml", stop=signal.SIGTERM):
    """Runs the document until the block ends. Gives a function that waits for a condition."""
    with open(project / "said.txt", "w") as said:
        process = project.start("run", document, "--report", "report.json", stderr=said)

    def until(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert process.poll() is None and time.monotonic() < deadline, (project / "said.txt").read_text()
            time.sleep(0.01)

    try:
        yield until
    finally:
        process.send_signal(stop)
        try:
            process.wait(120)
        except subprocess.TimeoutExpired:
            process.kill()
            raise
