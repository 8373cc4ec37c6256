"""One Kafka broker that is its own controller, with a listener for each security protocol. It creates no topic by itself."""

import contextlib
import os
import signal
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import servers
from confluent_kafka.admin import AdminClient, OffsetSpec  # type: ignore[attr-defined]
from confluent_kafka.cimpl import NewTopic, TopicPartition

from .downloads import maven, output
from .jvm import SHORT_LIVED, Jvm, Settings, text, workspace
from .kerberos import Realm

Protocol = Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"]
Mechanism = Literal["PLAIN", "SCRAM-SHA-256", "GSSAPI"]

PROTOCOLS: list[Protocol] = ["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"]
CLUSTER_ID = "U2Ftb3ZhclRlc3RLYWZrYQ"

BROKER: Settings = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "auto.create.topics.enable": False,
    # The defaults need three brokers; with one, groups and transactions would never start.
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    # Tests give their messages old timestamps, which must not make them expire.
    "log.retention.ms": -1,
    # A killed broker may register again only when its last session has expired.
    "broker.session.timeout.ms": 4000,
    "broker.heartbeat.interval.ms": 500,
    # To be quick and small.
    "offsets.topic.num.partitions": 1,
    "transaction.state.log.num.partitions": 1,
    "group.initial.rebalance.delay.ms": 0,
    "log.cleaner.backoff.ms": 500,
    "log.cleaner.dedupe.buffer.size": 8 << 20,
}


@dataclass
class Kafka:
    listeners: dict[Protocol, str]
    """Each one's `host:port`."""
    folder: Path
    realm: Realm | None
    java: Jvm = field(repr=False)
    process: contextlib.ExitStack | None = field(default=None, repr=False)

    user = servers.USER
    password = servers.PASSWORD

    @property
    def bootstrap(self) -> str:
        return self.listeners["PLAINTEXT"]

    @property
    def ca(self) -> Path:
        """In PEM. It signed the broker's certificate, which is for 127.0.0.1 and localhost."""
        return self.folder / "ca.crt"

    def client(self, protocol: Protocol = "PLAINTEXT", mechanism: Mechanism = "PLAIN") -> dict[str, str]:
        """The settings of librdkafka. With GSSAPI, the client also needs the realm's `env`."""
        settings = {"bootstrap.servers": self.listeners[protocol], "security.protocol": protocol, "broker.address.family": "v4"}
        if protocol.endswith("SSL"):
            settings["ssl.ca.location"] = str(self.ca)
        if protocol.startswith("SASL"):
            ticket = {"sasl.kerberos.service.name": "kafka", "sasl.kerberos.min.time.before.relogin": "0"}
            settings |= {"sasl.mechanism": mechanism, **(ticket if mechanism == "GSSAPI" else {"sasl.username": self.user, "sasl.password": self.password})}
        return settings

    def create(self, topic: str, partitions: int = 1, config: dict[str, str] | None = None) -> None:
        """Returns when every partition has a leader."""
        admin = AdminClient({**self.client(), "log_level": 3})
        admin.create_topics([NewTopic(topic, partitions, config=config or {})], request_timeout=60)[topic].result()
        ends = {TopicPartition(topic, number): OffsetSpec.latest() for number in range(partitions)}  # type: ignore[no-untyped-call]
        deadline = time.monotonic() + 60
        while any(end.exception() for end in admin.list_offsets(ends, request_timeout=60).values()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"a partition of {topic} has no leader")
            time.sleep(0.05)

    def start(self) -> None:
        """On the same ports and data. It does nothing to a running broker."""
        if self.process:
            return
        log = self.folder / "log"
        before = log.stat().st_size if log.exists() else 0

        def has_started() -> None:
            # The ports are open long before requests are answered.
            if b"Kafka Server started" not in log.read_bytes()[before:]:
                raise ConnectionError("still starting")

        command = ["sh", "-c", 'echo $$ >pid && exec "$@"', "sh", *self.java.command("kafka.Kafka", "server.properties")]
        process = contextlib.ExitStack()
        process.enter_context(servers.serving(command, self.folder, has_started, user=None, env=self.java.environment()))
        self.process = process

    def stop(self, kill: bool = False) -> None:
        """An orderly shutdown, or with `kill`, SIGKILL. It does nothing to a stopped broker."""
        process, self.process = self.process, None
        if process:
            with process:
                if kill:
                    os.kill(int((self.folder / "pid").read_text()), signal.SIGKILL)

    def restart(self, kill: bool = False) -> None:
        self.stop(kill)
        self.start()


def tls_settings(folder: Path) -> Settings:
    def certify(name: str, *options: str) -> None:
        output("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.crt", *options, cwd=folder)

    certify("ca")
    certify("broker", "-CA", "ca.crt", "-CAkey", "ca.key", "-addext", "subjectAltName=IP:127.0.0.1,DNS:localhost", "-addext", "basicConstraints=CA:FALSE")
    (folder / "broker.pem").write_text((folder / "broker.key").read_text() + (folder / "broker.crt").read_text())
    return {"ssl.keystore.type": "PEM", "ssl.keystore.location": folder / "broker.pem"}


def sasl_settings(realm: Realm | None) -> Settings:
    modules = {
        "PLAIN": f'org.apache.kafka.common.security.plain.PlainLoginModule required user_{Kafka.user}="{Kafka.password}";',
        "SCRAM-SHA-256": "org.apache.kafka.common.security.scram.ScramLoginModule required;",
    }
    if realm:
        keys = f'useKeyTab=true storeKey=true keyTab="{realm.service_keytab}" principal="{realm.service("kafka")}"'
        modules["GSSAPI"] = f"com.sun.security.auth.module.Krb5LoginModule required {keys};"
    logins = {f"listener.name.{listener}.{name.lower()}.sasl.jaas.config": module for listener in ["sasl_plaintext", "sasl_ssl"] for name, module in modules.items()}
    return {"sasl.enabled.mechanisms": ",".join(modules), "sasl.kerberos.service.name": "kafka", **logins}


@contextlib.contextmanager
def started(realm: Realm | None = None) -> Iterator[Kafka]:
    """Both SASL listeners take PLAIN and SCRAM-SHA-256, and with a `realm` GSSAPI too."""
    host = "localhost" if realm else "127.0.0.1"
    listeners = {protocol: f"{host}:{servers.free_port()}" for protocol in PROTOCOLS}
    advertised, controller = ",".join(f"{protocol}://{address}" for protocol, address in listeners.items()), f"127.0.0.1:{servers.free_port()}"
    with workspace("kafka") as folder:
        settings: Settings = {
            **BROKER,
            **tls_settings(folder),
            **sasl_settings(realm),
            "listeners": f"{advertised},CONTROLLER://{controller}",
            "advertised.listeners": advertised,
            "listener.security.protocol.map": ",".join(["CONTROLLER:PLAINTEXT", *(f"{protocol}:{protocol}" for protocol in PROTOCOLS)]),
            "controller.quorum.voters": f"1@{controller}",
            "log.dirs": folder / "data",
        }
        (folder / "server.properties").write_text("".join(f"{name}={text(value)}\n" for name, value in settings.items()))
        # An orderly stop needs the shutdown hooks, which -Xrs skips.
        java = Jvm(folder, [maven("kafka") / "*"], realm.java_options if realm else [], tuning=[option for option in SHORT_LIVED if option != "-Xrs"])
        scram = f"SCRAM-SHA-256=[name={Kafka.user},password={Kafka.password}]"
        java.run("kafka.tools.StorageTool", "format", "--cluster-id", CLUSTER_ID, "--config", "server.properties", "--add-scram", scram)
        kafka = Kafka(listeners, folder, realm, java)
        kafka.start()
        try:
            yield kafka
        finally:
            kafka.stop(kill=True)
