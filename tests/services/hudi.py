"""Hudi's own code: in a PySpark script, and in HiveServer2. Spark's Thrift Server has it too."""

import sys
from pathlib import Path

from . import spark
from .jvm import Jvm, Settings, workspace

# HiveServer2 has the jars already; these statements go before a query of a Hudi table.
HIVE_SESSION = [
    # Hive's combining format would bypass Hudi's choice among the versions of a file.
    "set hive.input.format=org.apache.hadoop.hive.ql.io.HiveInputFormat",
    # Hudi's reader gives rows, not batches.
    "set hive.vectorized.execution.enabled=false",
]

SCRIPT: Settings = {
    "spark.master": "local[*]",
    "spark.sql.catalogImplementation": "in-memory",
    "spark.sql.extensions": spark.HUDI_EXTENSION,
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.hudi.catalog.HoodieCatalog",
}


def script_jvm(folder: Path) -> Jvm:
    """Spark with Hudi and the Kafka source, on local disk and with no metastore."""
    java = spark.spark_jvm(folder, "spark-kafka", SCRIPT)
    java.variables["PYSPARK_PYTHON"] = sys.executable
    return java


def run_script(script: Path, *arguments: str) -> str:
    """What a PySpark script prints, among Hudi's own warnings. It runs in a temporary folder, so paths must be absolute."""
    with workspace("hudi") as folder:
        return script_jvm(folder).run(spark.SUBMIT, str(script.resolve()), *arguments)


def benchmark_command(folder: Path, script: Path, *arguments: str, memory: str = "8g") -> list[str]:
    """Runs a PySpark script in a JVM that is tuned for speed. The process becomes the JVM, so its time and memory are Spark's."""
    java = script_jvm(folder)
    java.memory, java.tuning = memory, []
    variables = [f"{name}={value}" for name, value in java.environment().items()]
    return ["env", "-i", "-C", str(folder), *variables, *java.command(spark.SUBMIT, str(script.resolve()), *arguments, log="WARN")]
