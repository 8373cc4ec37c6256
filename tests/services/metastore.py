"""The Hive metastore, on Derby, with the tables for locks and transactions."""

import contextlib
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from servers import free_port

from .downloads import installed, maven, output
from .hdfs import Hdfs
from .jvm import Jvm, Settings, launcher, listening, workspace, write_site
from .kerberos import Realm
from .s3 import S3

# The last release with `get_table`, which Spark calls. 4.0.1 is the first without it, and 1.1.0 is that of CDH 5.
VERSION = "4.0.0"
PACKAGE = "org.apache.hadoop.hive.metastore"


@dataclass
class Metastore:
    version: str
    url: str
    port: int
    warehouse: str
    """The URL of the folder of managed tables."""
    external_warehouse: str
    settings: Settings
    """What a client needs, for the file systems too."""
    folder: Path
    realm: Realm | None


def classpath(version: str = VERSION) -> list[Path]:
    # Tez needs the real classes of log4j 1.
    folder = maven("hive" if version == VERSION else f"metastore-{version}", without="hadoop-client-api,slf4j-reload4j,log4j-1.2-api")
    # These bundle the versions that Hive needs, so they go before the other jars.
    return [folder / f"hive-exec-{version}.jar", *folder.glob("jetty-runner-*.jar"), folder / "*"]


def hive_jvm(folder: Path, settings: Settings, realm: Realm | None = None, version: str = VERSION, memory: str = "512m") -> Jvm:
    java = Jvm(folder, classpath(version), realm.java_options if realm else [], "hive", memory=memory, version=8 if version.startswith("1.") else 17)
    settings = {"hadoop.tmp.dir": folder / "tmp", **settings}
    # Each library reads only its own file, and only after its own defaults.
    write_site(folder / "conf", core=settings, hdfs=settings, yarn=settings, tez=settings, hive=settings)
    return java


def derby(folder: Path) -> Settings:
    return {"javax.jdo.option.ConnectionURL": f"jdbc:derby:{folder}/derby;create=true"}


def empty_database(version: str) -> Path:
    """It is kept in the cache, since a copy is much quicker than the schema's script."""

    def install(folder: Path) -> None:
        java = hive_jvm(folder, derby(folder), version=version)
        if version.startswith("1."):
            # No jar has the script. DataNucleus makes the other tables when they are first used.
            java.classpath = [launcher("LockTables", java.classpath, release=8), *java.classpath]
            java.run("LockTables")
        else:
            (archive,) = java.classpath[0].parent.glob("*-bin.tar.gz")
            output("tar", "-xzf", archive, "-C", folder, "--strip-components=1", "--wildcards", "*/upgrade/derby/*")
            java.variables["METASTORE_HOME"] = str(folder)
            java.run(f"{PACKAGE}.tools.schematool.MetastoreSchemaTool", "-initSchema", "-dbType", "derby")

    return installed(f"derby-{version}", version, install) / "derby"


@contextlib.contextmanager
def started(hdfs: Hdfs | None = None, s3: S3 | None = None, version: str = VERSION) -> Iterator[Metastore]:
    """Without `hdfs` the warehouse is a local folder. If `hdfs` asks for Kerberos, so does the metastore, with the same protection."""
    port, realm = free_port(), hdfs.realm if hdfs else None
    url = f"thrift://{'localhost' if realm else '127.0.0.1'}:{port}"
    with workspace("metastore") as folder:
        root = f"{hdfs.url if hdfs else folder.as_uri()}/warehouse"
        managed, external = (root, root) if version.startswith("1.") else (f"{root}/managed", f"{root}/external")
        client: Settings = {
            **(hdfs.settings if hdfs else {}),
            **(s3.settings if s3 else {}),
            # Any user may write in the tables that the servers make, until a test says otherwise.
            "fs.permissions.umask-mode": "000",
            "hive.metastore.uris": url,
            "hive.metastore.warehouse.dir": managed,
            "hive.metastore.warehouse.external.dir": external,
            **({"hive.metastore.sasl.enabled": True, "hive.metastore.kerberos.principal": realm.service("hive")} if realm else {}),
        }
        server: Settings = {
            **client,
            **derby(folder),
            "metastore.thrift.bind.host": "127.0.0.1",
            "hive.metastore.event.db.notification.api.auth": False,
            **({"hive.metastore.kerberos.keytab.file": realm.service_keytab} if realm else {}),
        }
        shutil.copytree(empty_database(version), folder / "derby")
        with hive_jvm(folder, server, realm, version).serving(listening(port), f"{PACKAGE}.HiveMetaStore", "-p", str(port)):
            yield Metastore(version, url, port, managed, external, client, folder, realm)
