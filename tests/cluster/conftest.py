"""These tests use Samovar as a program, against real HDFS, Hive, Spark, Kafka, HBase and S3 on loopback."""

import importlib.util
import sys
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]
sys.path.insert(0, str(TESTS))

from services import hbase as hbase_server  # noqa: E402
from services import hdfs as hdfs_server  # noqa: E402
from services import hiveserver, metastore  # noqa: E402
from services import kafka as kafka_server  # noqa: E402
from services import s3 as s3_server  # noqa: E402
from services import spark as spark_server  # noqa: E402

specification = importlib.util.spec_from_file_location("outside", TESTS / "outside/conftest.py")
outside = importlib.util.module_from_spec(specification)
specification.loader.exec_module(outside)
project, start, server = outside.project, outside.start, outside.server


@pytest.fixture(scope="session")
def s3():
    with s3_server.started() as server:
        yield server


@pytest.fixture(scope="session")
def hdfs():
    with hdfs_server.started() as server:
        yield server


@pytest.fixture(scope="session")
def hive(hdfs, s3):
    with metastore.started(hdfs, s3) as catalog, hiveserver.started(catalog) as server:
        yield server


@pytest.fixture(scope="session")
def spark(hive):
    with spark_server.started(hive.metastore) as server:
        yield server


@pytest.fixture(scope="session")
def kafka():
    with kafka_server.started() as server:
        yield server


@pytest.fixture(scope="module")
def hbase(hdfs):
    with hbase_server.started(hdfs) as server:
        yield server
