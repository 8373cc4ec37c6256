"""Real Hadoop, Hive, Spark, Kafka and S3 servers for tests. Each is a context manager that listens on free loopback ports,
keeps its data in a temporary folder, and installs its programs the first time that they are needed."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "bench"))
