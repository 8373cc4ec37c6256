"""Spark in one local JVM. Its default catalog holds Hive's tables, Iceberg's and Hudi's alike."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path

from servers import free_port

from . import jdbc
from .downloads import installed, maven, output
from .jvm import TIME_ZONE, Jvm, Settings, listening, text, workspace
from .metastore import Metastore

PYSPARK = "pyspark==3.5.10"
SUBMIT = "org.apache.spark.deploy.SparkSubmit"
HUDI_EXTENSION = "org.apache.spark.sql.hudi.HoodieSparkSessionExtension"

SETTINGS: Settings = {
    "spark.master": "local[2]",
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
    # This Spark has no S3 client.
    hadoop = {f"spark.hadoop.{name}": value for name, value in metastore.settings.items() if not name.startswith("fs.s3")}
    return {**CATALOG, "spark.sql.warehouse.dir": metastore.external_warehouse, **hadoop}


@contextlib.contextmanager
def started(metastore: Metastore) -> Iterator[jdbc.Endpoint]:
    """The Thrift Server, with SASL PLAIN and any password."""
    port = free_port()
    server = {"hive.server2.thrift.bind.host": "127.0.0.1", "hive.server2.thrift.port": port, "hive.server2.enable.doAs": "false"}
    arguments = [word for name, value in server.items() for word in ["--hiveconf", f"{name}={value}"]]
    main = ["--class", "org.apache.spark.sql.hive.thriftserver.HiveThriftServer2", "spark-internal"]
    with workspace("spark") as folder:
        java = spark_jvm(folder, "spark", metastore_settings(metastore))
        with java.serving(listening(port), SUBMIT, *main, *arguments), jdbc.driver(folder, jars=[home() / "jars/*"]) as driver:
            yield jdbc.Endpoint(f"jdbc:hive2://127.0.0.1:{port}/default", port, folder, driver)
