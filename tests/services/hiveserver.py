"""HiveServer2, with Tez in its own JVM. Whoever connects, it reads and writes files as `hive`."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from servers import free_port

from . import directories, jdbc
from .downloads import maven, output
from .jvm import Settings, jdk, listening, workspace
from .kerberos import Realm
from .metastore import Metastore, hive_jvm

NAMESPACE = "hiveserver2"
STORE_PASSWORD = "samovar"

ENGINE: Settings = {
    "hive.server2.webui.port": 0,
    "hive.server2.enable.doAs": False,
    "hive.notification.event.poll.interval": "0s",
    "hive.scheduled.queries.executor.enabled": False,
    "hive.execution.engine": "tez",
    "hive.tez.exec.inplace.progress": False,
    "tez.local.mode": True,
    "tez.local.mode.without.network": True,
    "tez.ignore.lib.uris": True,
    "tez.runtime.optimize.local.fetch": True,
    "tez.am.inline.task.execution.max-tasks": 2,
    "tez.runtime.io.sort.mb": 32,
    "io.compression.codecs": "io.airlift.compress.lzo.LzoCodec,io.airlift.compress.lzo.LzopCodec",
}


@dataclass
class HiveServer(jdbc.Endpoint):
    """`url` is that of the binary transport."""

    metastore: Metastore
    http_url: str | None
    zookeeper_url: str | None
    certificate: Path | None
    """In PEM. It is signed by itself, for 127.0.0.1 and localhost."""

    def java_url(self, url: str) -> str:
        return f"{url};sslTrustStore={self.folder / 'server.p12'};trustStorePassword={STORE_PASSWORD}" if self.certificate else url


def tls_settings(folder: Path) -> Settings:
    store = ["-keystore", str(folder / "server.p12"), "-storepass", STORE_PASSWORD, "-alias", "server"]
    output(jdk() / "keytool", "-genkeypair", *store, "-keyalg", "RSA", "-dname", "CN=localhost", "-ext", "SAN=ip:127.0.0.1,dns:localhost", "-startdate", "-1d")
    output(jdk() / "keytool", "-exportcert", *store, "-rfc", "-file", folder / "server.crt")
    return {"hive.server2.use.SSL": True, "hive.server2.keystore.path": folder / "server.p12", "hive.server2.keystore.password": STORE_PASSWORD}


def kerberos_settings(realm: Realm, qop: str) -> Settings:
    return {
        "hive.server2.authentication": "KERBEROS",
        "hive.server2.thrift.sasl.qop": qop,
        "hive.server2.authentication.kerberos.principal": realm.service("hive"),
        "hive.server2.authentication.kerberos.keytab": realm.service_keytab,
        "hive.server2.authentication.spnego.principal": realm.service("HTTP"),
        "hive.server2.authentication.spnego.keytab": realm.service_keytab,
    }


@contextlib.contextmanager
def started(
    metastore: Metastore,
    authentication: Literal["NONE", "NOSASL", "LDAP"] = "NONE",
    http: bool = False,
    tls: bool = False,
    zookeeper: bool = False,
    qop: str = "auth-conf",
) -> Iterator[HiveServer]:
    """NONE is SASL PLAIN with any password. On a Kerberos metastore the authentication is Kerberos, with `qop`.

    `http` adds that transport beside the binary one. An LDAP or ZooKeeper server is started if one is needed.
    """
    realm, port, http_port = metastore.realm, free_port(), free_port()
    host = "localhost" if realm else "127.0.0.1"
    with contextlib.ExitStack() as stack:
        folder = stack.enter_context(workspace("hiveserver"))
        settings: Settings = {
            **metastore.settings,
            **ENGINE,
            "hive.server2.authentication": authentication,
            "hive.server2.transport.mode": "all" if http else "binary",
            "hive.server2.thrift.bind.host": host,
            "hive.server2.thrift.port": port,
            "hive.server2.thrift.http.port": http_port,
            **(tls_settings(folder) if tls else {}),
            **(kerberos_settings(realm, qop) if realm else {}),
        }
        if authentication == "LDAP":
            settings["hive.server2.authentication.ldap.url"] = stack.enter_context(directories.ldap())
            settings["hive.server2.authentication.ldap.baseDN"] = directories.LDAP_BASE
        quorum = stack.enter_context(directories.zookeeper()) if zookeeper else None
        if quorum:
            settings |= {"hive.server2.support.dynamic.service.discovery": True, "hive.zookeeper.quorum": quorum, "hive.server2.zookeeper.namespace": NAMESPACE}

        def has_started() -> None:
            listening(port, *([http_port] if http else []))()
            if quorum and f"/{NAMESPACE}/serverUri" not in directories.ephemeral_nodes(quorum):
                raise ConnectionError("not yet registered in ZooKeeper")

        java = hive_jvm(folder, settings, realm, memory="1g")
        # Tez's tasks in this JVM do not see what `add jar` adds.
        java.classpath = [*java.classpath, maven("hudi") / "*"]
        stack.enter_context(java.serving(has_started, "org.apache.hive.service.server.HiveServer2"))
        both = (f";principal={realm.service('hive')}" if realm else "") + (";ssl=true" if tls else "")
        binary = f";saslQop={qop}" if realm else ";auth=noSasl" if authentication == "NOSASL" else ""
        yield HiveServer(
            url=f"jdbc:hive2://{host}:{port}/default{both}{binary}",
            port=port,
            folder=folder,
            driver=stack.enter_context(jdbc.driver(folder, realm)),
            metastore=metastore,
            http_url=f"jdbc:hive2://{host}:{http_port}/default{both};transportMode=http;httpPath=cliservice" if http else None,
            zookeeper_url=f"jdbc:hive2://{quorum}/default;serviceDiscoveryMode=zooKeeper;zooKeeperNamespace={NAMESPACE}" if quorum else None,
            certificate=folder / "server.crt" if tls else None,
        )
