"""HBase with its ZooKeeper in one JVM, on HDFS or on the local disk, and its own client."""

import contextlib
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from servers import free_port

from .downloads import maven
from .hdfs import SUPERUSER, Hdfs
from .jvm import SHORT_LIVED, Jvm, Settings, launcher, workspace, write_site

OPTIONS = [f"--add-opens=java.base/jdk.internal.{package}=ALL-UNNAMED" for package in ["misc", "ref"]]
OPTIONS += ["-Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true"]


def spelled(value: str | bytes) -> str:
    return (value.encode() if isinstance(value, str) else value).hex()


@dataclass
class Hbase:
    url: str
    java: Jvm
    """A client's, which also runs HBase's tools."""
    client: "subprocess.Popen[str]"

    def ask(self, command: str, table: str, *words: str) -> list[str]:
        """The commands are those of `Hbase.java`."""
        assert self.client.stdin and self.client.stdout
        print(command, table, *words, file=self.client.stdin, flush=True)
        answer = self.client.stdout.readline()
        if not answer.startswith("ok"):
            raise RuntimeError(answer or (self.java.folder / "log").read_text())
        return answer.split()[1:]

    def create(self, table: str, families: str = "d", *splits: str | bytes) -> str:
        self.ask("create", table, families, *map(spelled, splits))
        return table

    def put(self, table: str, row: str | bytes, column: str, value: str | bytes) -> None:
        self.ask("put", table, *map(spelled, [row, *column.split(":", 1), value]))

    def split(self, table: str, row: str | bytes) -> None:
        self.ask("split", table, spelled(row))

    def cells(self, table: str, row: str | bytes | None = None) -> list[tuple[bytes, str, bytes, int]]:
        """The row, the column, the value and the timestamp of each; of all rows by a scan, or of one by a get."""
        found = self.ask("scan", table) if row is None else self.ask("get", table, spelled(row))
        parts = ([*map(bytes.fromhex, cell.split(",")[:4]), cell.split(",")[4].encode()] for cell in found)
        return [(key, (family + b":" + qualifier).decode(), value, int(time)) for key, family, qualifier, value, time in parts]


@contextlib.contextmanager
def started(hdfs: Hdfs | None = None, is_timed: bool = False) -> Iterator[Hbase]:
    """If it `is_timed`, its JVMs have their usual tuning, and more memory."""
    with workspace("hbase") as folder:
        root, port = f"{hdfs.url}/hbase" if hdfs else (folder / "root").as_uri(), free_port()
        settings: Settings = {
            **(hdfs.settings if hdfs else {"fs.defaultFS": "file:///"}),
            "hbase.rootdir": root,
            "hbase.fs.tmp.dir": f"{root}-tmp",
            **dict.fromkeys(["hbase.tmp.dir", "hadoop.tmp.dir", "mapreduce.jobtracker.staging.root.dir"], folder / "scratch"),
            "hbase.zookeeper.quorum": "127.0.0.1",
            "hbase.zookeeper.property.clientPort": port,
            **dict.fromkeys(["hbase.master.hostname", "hbase.unsafe.regionserver.hostname"], "localhost"),
            **{f"hbase.{role}.{key}": value for role in ["master", "regionserver"] for key, value in [("port", free_port()), ("info.port", -1), ("ipc.address", "127.0.0.1")]},
            "hbase.unsafe.stream.capability.enforce": False,
            "hbase.shutdown.hook": False,
            "hbase.wal.provider": "filesystem",
            "hbase.regionserver.msginterval": 300,
            # Otherwise cells in the wrong order would be taken without a word.
            "hbase.loadincremental.validate.hfile": not is_timed,
            "hbase.hstore.bulkload.verify": not is_timed,
        }
        # With -Xrs it could not handle SIGHUP, which it insists on.
        jars, tuning = [maven("hbase") / "*"], [option for option in SHORT_LIVED if option != "-Xrs" and not is_timed]
        server, client = (Jvm(folder / name, [launcher("Hbase", jars), *jars], OPTIONS, SUPERUSER, memory="3g" if is_timed else "1g", tuning=tuning) for name in ["server", "client"])
        for java in [server, client]:
            write_site(java.folder / "conf", hbase=settings, core=settings)

        def is_ready() -> None:
            if "Master has completed initialization" not in (server.folder / "log").read_text():
                raise ConnectionError("the master is starting")

        with server.serving(is_ready, "org.apache.hadoop.hbase.master.HMaster", "start"), (client.folder / "log").open("w") as log:
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            with subprocess.Popen(client.command("Hbase", log="WARN"), cwd=client.folder, env=client.environment(), encoding="utf-8", **pipes) as process:
                try:
                    yield Hbase(f"hbase://127.0.0.1:{port}" + (f"?staging={hdfs.url}/tmp" if hdfs else ""), client, process)
                finally:
                    process.kill()
