"""Where HiveServer2 looks users up, and where clients look HiveServer2 up."""

import contextlib
import socket
from collections.abc import Iterator

import servers

from .downloads import maven
from .jvm import Jvm, launcher, listening, workspace

LDAP_BASE = "dc=samovar,dc=test"


@contextlib.contextmanager
def ldap() -> Iterator[str]:
    """UnboundID's server, whose one user is `servers.USER`. Gives its URL."""
    port, jars = servers.free_port(), [maven("ldap") / "*"]
    with workspace("ldap") as folder:
        java = Jvm(folder, [launcher("Ldap", jars), *jars])
        with java.serving(listening(port), "Ldap", str(port), LDAP_BASE, servers.USER, servers.PASSWORD):
            yield f"ldap://127.0.0.1:{port}"


@contextlib.contextmanager
def zookeeper() -> Iterator[str]:
    """The server among Hadoop's dependencies. Gives its `host:port`."""
    port = servers.free_port()
    with workspace("zookeeper") as folder:
        (folder / "zoo.cfg").write_text(f"dataDir={folder}/data\nclientPortAddress=127.0.0.1\nclientPort={port}\nadmin.enableServer=false\nforceSync=no\n4lw.commands.whitelist=dump\n")
        with Jvm(folder, [maven("hdfs") / "*"]).serving(listening(port), "org.apache.zookeeper.server.ZooKeeperServerMain", "./zoo.cfg"):
            yield f"127.0.0.1:{port}"


def ephemeral_nodes(quorum: str) -> str:
    host, port = quorum.split(":")
    with socket.create_connection((host, int(port)), timeout=5) as connection:
        connection.sendall(b"dump")
        return connection.makefile().read()
