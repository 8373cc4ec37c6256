"""Spark's Thrift Server over a standalone master with two workers. Its default catalog holds Hive's tables, Iceberg's and Hudi's alike."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from servers import free_port, serving

from . import jdbc
from .downloads import installed, maven, output
from .jvm import TIME_ZONE, Jvm, Settings, jdk, listening, text, workspace
from .metastore import Metastore

PYSPARK = "pyspark==3.5.10"
SUBMIT = "org.apache.spark.deploy.SparkSubmit"
HUDI_EXTENSION = "org.apache.spark.sql.hudi.HoodieSparkSessionExtension"

SETTINGS: Settings = {
    "spark.driver.host": "127.0.0.1",
    "spark.ui.enabled": False,
    "spark.sql.shuffle.partitions": 2,
    "spark.sql.session.timeZone": TIME_ZONE,
    "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    "spark.kryo.registrator": "org.apache.spark.HoodieSparkKryoRegistrar",
}

CATALOG: Settings = {
    "spark.sql.catalogImplementation": "hive",
    "spark.sql.extensions": f"org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,{HUDI_EXTENSION}",
    # Iceberg's catalog hands other tables on to Spark's, where Hudi's extension finds them.
    "spark.sql.catalog.spark_catalog": "org.apache.iceberg.spark.SparkSessionCatalog",
    "spark.sql.catalog.spark_catalog.type": "hive",
    # Otherwise a session misses the commits of other programs.
    "spark.sql.catalog.spark_catalog.cache-enabled": False,
}

# The timeline server would listen on every interface.
HUDI: Settings = {"hoodie.embed.timeline.server": False, "hoodie.write.markers.type": "DIRECT"}


def home() -> Path:
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", PYSPARK]
    return installed("pyspark", PYSPARK, lambda target: output(*pip, "--target", target)) / "pyspark"


def spark_jvm(folder: Path, pom: str, settings: Settings) -> Jvm:
    """With Hudi, and the jars of `pom`."""
    conf = folder / "conf"
    variables = {"SPARK_HOME": str(home()), "SPARK_CONF_DIR": str(conf), "HUDI_CONF_DIR": conf.as_uri(), "SPARK_LOCAL_IP": "127.0.0.1"}
    java = Jvm(folder, [home() / "jars/*", maven(pom) / "*", maven("hudi") / "*"], user="spark", variables=variables, memory="1g")
    for file, lines in {"spark-defaults.conf": SETTINGS | settings, "hudi-defaults.conf": HUDI}.items():
        (conf / file).write_text("".join(f"{name} {text(value)}\n" for name, value in lines.items()))
    return java


def metastore_settings(metastore: Metastore) -> Settings:
    hadoop = {f"spark.hadoop.{name}": value for name, value in metastore.settings.items()}
    return {**CATALOG, "spark.sql.warehouse.dir": metastore.external_warehouse, **hadoop}


def daemon(folder: Path) -> Jvm:
    """A master or a worker. A worker's executors inherit its variables."""
    variables = {"SPARK_HOME": str(home()), "SPARK_SCALA_VERSION": "2.12", "SPARK_LOCAL_IP": "127.0.0.1", "JAVA_HOME": str(jdk().parent)}
    return Jvm(folder, [home() / "jars/*"], user="spark", variables=variables, memory="128m")


@dataclass
class Worker:
    """It has one core."""

    folder: Path
    master: str
    running: contextlib.ExitStack = field(default_factory=contextlib.ExitStack)

    def start(self) -> None:
        java, log = daemon(self.folder), self.folder / "log"
        log.write_text("")
        arguments = ["--host", "127.0.0.1", "--webui-port", "0", "--cores", "1", "--memory", "1g", "--work-dir", str(self.folder / "work")]
        command = java.command("org.apache.spark.deploy.worker.Worker", *arguments, self.master)
        self.running.enter_context(serving(command, self.folder, lambda: log.read_text().index("Successfully registered"), signal.SIGKILL, user=None, env=java.environment()))

    def kill(self) -> None:
        """Its executor ends with it, and all that it had cached or shuffled is lost."""
        self.running.close()


@dataclass
class Spark(jdbc.Endpoint):
    workers: list[Worker]


def executor_settings(folder: Path, jars: list[Path]) -> Settings:
    command = Jvm(folder, []).command("", log="WARN")
    options = [word for word in command if word.startswith(("-D", "-XX"))]
    return {
        "spark.executor.memory": "900m",
        "spark.executor.extraClassPath": os.pathsep.join(map(str, jars)),
        "spark.executor.extraJavaOptions": " ".join(options),
        # Otherwise a task waits for the worker that has its cached rows.
        "spark.locality.wait": 0,
    }


@contextlib.contextmanager
def started(metastore: Metastore) -> Iterator[Spark]:
    """With SASL PLAIN and any password, and with clients of S3, MySQL and PostgreSQL."""
    port, master_port = free_port(), free_port()
    master, clients = f"spark://127.0.0.1:{master_port}", maven("spark-clients") / "*"
    server = {"hive.server2.thrift.bind.host": "127.0.0.1", "hive.server2.thrift.port": port, "hive.server2.enable.doAs": "false"}
    arguments = [word for name, value in server.items() for word in ["--hiveconf", f"{name}={value}"]]
    main = ["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2", "spark-internal"]
    with workspace("spark") as folder, contextlib.ExitStack() as stack:
        address = ["--host", "127.0.0.1", "--port", str(master_port), "--webui-port", "0"]
        stack.enter_context(daemon(folder / "master").serving(listening(master_port), "org.apache.spark.deploy.master.Master", *address))
        workers = [Worker(folder / f"worker{number}", master) for number in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
            worker.start()
        executors = executor_settings(folder / "executors", [maven("spark") / "*", maven("hudi") / "*", clients])
        java = spark_jvm(folder, "spark", {"spark.master": master, **executors, **metastore_settings(metastore)})
        java.classpath = [*java.classpath, clients]
        stack.enter_context(java.serving(listening(port), SUBMIT, *main, *arguments))
        driver = stack.enter_context(jdbc.driver(folder, jars=[home() / "jars/*"]))
        yield Spark(f"jdbc:hive2://127.0.0.1:{port}/default", port, folder, driver, workers)
