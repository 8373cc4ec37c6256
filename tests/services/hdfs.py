"""HDFS with permissions on. `hdfs`, `hive` and `spark` are superusers; anyone may write in /tmp, /user and /warehouse."""

import contextlib
import json
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from servers import free_port

from .downloads import maven
from .jvm import Jvm, Settings, launcher, workspace, write_site
from .kerberos import Realm

NAMESERVICE = "samovar"
SUPERUSER = "hdfs"


@dataclass
class Hdfs:
    """Its methods take a path or a whole URL, and act as the superuser unless they are given a `user`."""

    url: str
    namenodes: list[str]
    """Each one's `host:port`."""
    web_urls: list[str]
    settings: Settings
    """What a client needs."""
    folder: Path
    realm: Realm | None
    active: int = 0

    @property
    def conf(self) -> Path:
        """A client's HADOOP_CONF_DIR."""
        return self.folder / "client/conf"

    def dfs(self, *arguments: str, user: str = SUPERUSER) -> str:
        """Hadoop's own `hdfs dfs`, which starts a JVM. With Kerberos it acts as the realm's client."""
        options, variables = (self.realm.java_options, self.realm.env) if self.realm else ([], {})
        return Jvm(self.conf.parent, [maven("hdfs") / "*"], options, user, variables).run("org.apache.hadoop.fs.FsShell", *arguments)

    def web(self, method: str, operation: str, path: str, data: bytes | None = None, user: str = SUPERUSER, **parameters: str) -> bytes:
        """One WebHDFS operation."""
        if path.startswith("hdfs://"):
            path = path.removeprefix(f"hdfs://{urlsplit(path).netloc}")
        url = f"{self.web_urls[self.active]}/webhdfs/v1{quote(path)}?{urlencode({'op': operation, 'user.name': user, **parameters})}"
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            if data is not None:
                with opener.open(urllib.request.Request(f"{url}&noredirect=true", method=method)) as answer:
                    url = quote(json.load(answer)["Location"], safe="%/:?&=")
            with opener.open(urllib.request.Request(url, data, {"Content-Type": "application/octet-stream"}, method=method)) as answer:
                return bytes(answer.read())
        except urllib.error.HTTPError as error:
            raise {403: PermissionError, 404: FileNotFoundError}.get(error.code, OSError)(error.read().decode()) from None

    def status(self, path: str) -> dict[str, Any]:
        """WebHDFS's FileStatus, with `type`, `length`, `owner` and `permission`."""
        return dict(json.loads(self.web("GET", "GETFILESTATUS", path))["FileStatus"])

    def exists(self, path: str) -> bool:
        try:
            return bool(self.status(path))
        except FileNotFoundError:
            return False

    def list(self, path: str) -> dict[str, dict[str, Any]]:
        """The status of each entry of a folder, by name."""
        return {entry["pathSuffix"]: entry for entry in json.loads(self.web("GET", "LISTSTATUS", path))["FileStatuses"]["FileStatus"]}

    def files(self, path: str) -> Iterator[str]:
        """Every file under a folder, hidden ones too, relative to it and in order."""
        for name, entry in self.list(path).items():
            yield from [name] if entry["type"] == "FILE" else (f"{name}/{inner}" for inner in self.files(f"{path.rstrip('/')}/{name}"))

    def get(self, path: str) -> bytes:
        return self.web("GET", "OPEN", path)

    def put(self, path: str, data: bytes, user: str = SUPERUSER) -> None:
        self.web("PUT", "CREATE", path, data, user, overwrite="true")

    def mkdir(self, path: str, mode: str = "777", user: str = SUPERUSER) -> None:
        self.web("PUT", "MKDIRS", path, user=user, permission=mode)

    def chmod(self, path: str, mode: str) -> None:
        self.web("PUT", "SETPERMISSION", path, permission=mode)

    def remove(self, path: str) -> None:
        self.web("DELETE", "DELETE", path, recursive="true")

    def failover(self) -> None:
        """The active NameNode stands by, and the other takes over."""
        if len(self.namenodes) == 1:
            raise ValueError("there is only one NameNode")
        request, deadline = self.folder / "failover", time.monotonic() + 60
        request.touch()
        while request.exists():
            if time.monotonic() > deadline:
                raise TimeoutError((self.folder / "log").read_text())
            time.sleep(0.05)
        self.active = (self.active + 1) % len(self.namenodes)


def nameservice(ids: list[str], namenodes: list[str], web: list[str]) -> Settings:
    return {
        "dfs.nameservices": NAMESERVICE,
        f"dfs.ha.namenodes.{NAMESERVICE}": ",".join(ids),
        f"dfs.client.failover.proxy.provider.{NAMESERVICE}": "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider",
        **{f"dfs.namenode.rpc-address.{NAMESERVICE}.{name}": address for name, address in zip(ids, namenodes)},
        **{f"dfs.namenode.http-address.{NAMESERVICE}.{name}": address for name, address in zip(ids, web)},
    }


def kerberos_client(realm: Realm, protection: str) -> Settings:
    return {
        "hadoop.security.authentication": "kerberos",
        "hadoop.rpc.protection": protection,
        "dfs.data.transfer.protection": protection,
        "dfs.encrypt.data.transfer.cipher.suites": "AES/CTR/NoPadding",
        "dfs.namenode.kerberos.principal": realm.service("hdfs"),
        "dfs.datanode.kerberos.principal": realm.service("hdfs"),
        # Tez asks for a delegation token that YARN could renew.
        "yarn.resourcemanager.principal": realm.service("hive"),
    }


def kerberos_server(realm: Realm) -> Settings:
    return {
        "dfs.namenode.keytab.file": realm.service_keytab,
        "dfs.datanode.keytab.file": realm.service_keytab,
        "dfs.block.access.token.enable": True,
        # The web ports stay on plain HTTP and take `user.name`, so that a test can look at the files without a ticket.
        "ignore.secure.ports.for.testing": True,
    }


@contextlib.contextmanager
def started(high_availability: bool = False, realm: Realm | None = None, protection: str = "privacy") -> Iterator[Hdfs]:
    """With a `realm`, `protection` is that of calls and of data: authentication, integrity or privacy."""
    host = "localhost" if realm else "127.0.0.1"
    ids = ["nn1", "nn2"] if high_availability else []
    namenodes, web = ([f"{host}:{free_port()}" for _ in range(len(ids) or 1)] for _ in range(2))
    url = f"hdfs://{NAMESERVICE if ids else namenodes[0]}"
    client: Settings = {
        "fs.defaultFS": url,
        "dfs.replication": 1,
        **(nameservice(ids, namenodes, web) if ids else {"dfs.namenode.http-address": web[0]}),
        **(kerberos_client(realm, protection) if realm else {}),
    }
    with workspace("hdfs") as folder:
        server: Settings = {
            **client,
            "hadoop.tmp.dir": folder,
            "hadoop.user.group.static.mapping.overrides": "hdfs=supergroup;hive=supergroup;spark=supergroup",
            "dfs.permissions.enabled": True,
            # With HADOOP_USER_NAME set, Hive's code acts as a proxy of itself.
            **{f"hadoop.proxyuser.{user}.{scope}": "*" for user in ["hive", "spark"] for scope in ["hosts", "groups"]},
            "dfs.namenode.safemode.extension": 0,
            "dfs.namenode.fs-limits.min-block-size": 0,
            "dfs.heartbeat.interval": 1,
            "dfs.datanode.hostname": host,
            **{f"dfs.datanode.{name}": "127.0.0.1:0" for name in ["address", "ipc.address", "http.address"]},
            **({"dfs.namenode.shared.edits.dir": (folder / "edits").as_uri()} if ids else {}),
            **(kerberos_server(realm) if realm else {}),
        }
        jars = [maven("hdfs") / "*"]
        java = Jvm(folder, [launcher("Hdfs", jars), *jars], realm.java_options if realm else [], SUPERUSER)
        write_site(folder / "conf", core=server, hdfs=server)
        # The jars lack the web pages, and empty folders satisfy the daemons.
        for name in ["hdfs", "datanode", "static"]:
            (folder / "conf/webapps" / name).mkdir(parents=True)
        hdfs = Hdfs(url, namenodes, [f"http://{address}" for address in web], client, folder, realm)
        hdfs.conf.parent.mkdir()
        own = {name: value for name, value in client.items() if name.startswith("dfs.")}
        write_site(hdfs.conf, core={name: value for name, value in client.items() if name not in own}, hdfs=own)
        with java.serving((folder / "ready").stat, "Hdfs", *ids):
            yield hdfs
