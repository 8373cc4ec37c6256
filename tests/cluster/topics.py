"""Kafka topics, as the tests fill and read them without Samovar."""

import contextlib
import json
import time

from confluent_kafka import Consumer, KafkaError, Producer, TopicPartition
from steps import fresh

PATIENCE = 180


class Topic:
    def __init__(self, kafka, partitions=1, **config):
        self.kafka, self.name, self.partitions = kafka, fresh("topic"), range(partitions)
        kafka.create(self.name, partitions, config)

    def producer(self, **settings):
        return Producer({**self.kafka.client(), "enable.idempotence": True, "log_level": 0, **settings})

    def send(self, values, producer=None, key=lambda value: None, **message):
        """Each value as JSON. Returns when the broker has them all."""
        producer, failures = self.producer() if producer is None else producer, []
        for value in values:
            producer.produce(self.name, json.dumps(value), key(value), on_delivery=lambda error, _: failures.append(error), **message)
        assert producer.flush(PATIENCE) == 0 and not any(failures)

    def send_ids(self, *ids, **settings):
        self.send([{"id": id} for id in ids], **settings)

    def consumer(self, **settings):
        return contextlib.closing(Consumer({**self.kafka.client(), "group.id": "tests", "enable.auto.commit": False, "log_level": 0, **settings}))

    def messages(self, isolation="read_committed"):
        """From the beginning to the end of each partition."""
        found, unread = [], set(self.partitions)
        with self.consumer(**{"isolation.level": isolation, "enable.partition.eof": True, "auto.offset.reset": "earliest", "fetch.wait.max.ms": 10}) as consumer:
            consumer.assign([TopicPartition(self.name, partition, 0) for partition in unread])
            while unread:
                message = consumer.poll(PATIENCE)
                assert message is not None
                if message.error():
                    assert message.error().code() == KafkaError._PARTITION_EOF, message.error()
                    unread.discard(message.partition())
                else:
                    found.append(message)
        return found

    def values(self, isolation="read_committed"):
        return [json.loads(message.value()) for message in self.messages(isolation)]

    def ends(self):
        with self.consumer(**{"isolation.level": "read_uncommitted"}) as consumer:
            return [consumer.get_watermark_offsets(TopicPartition(self.name, partition), PATIENCE)[1] for partition in self.partitions]

    def stored_bytes(self):
        return sum(file.stat().st_size for file in self.kafka.folder.glob(f"data/{self.name}-*/*.log"))

    def offsets(self, group):
        """What the group has been told; negative where it knows nothing."""
        with self.consumer(**{"group.id": group}) as consumer:
            return [place.offset for place in consumer.committed([TopicPartition(self.name, partition) for partition in self.partitions], PATIENCE)]

    def input(self, **settings):
        return {"type": "kafka-input", "connection": "bus", "topics": self.name, "fields": {"id": "int"}, **settings}

    def output(self, **settings):
        return {"type": "kafka-output", "connection": "bus", "topic": self.name, **settings}


def wait_until(condition, *runs, pause=0.02):
    """The `runs` must last that long."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline and all(run.poll() is None for run in runs)
        time.sleep(pause)


@contextlib.contextmanager
def running(project, *arguments):
    """A run that ends with `kill -9`. What it says goes to the test's own output."""
    with project.start("run", *arguments) as run:
        try:
            yield run
        finally:
            run.kill()
