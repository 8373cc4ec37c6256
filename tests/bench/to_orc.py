"""CSV to ORC with snappy, beside pyarrow and Spark. Spark's time leaves out its start-up.

usage, for one peer: to_orc.py pyarrow|spark CSV FOLDER
"""

import dataclasses
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import timing
import tpch
from peers import MONEY

SCHEMA = """l_orderkey bigint, l_partkey bigint, l_suppkey bigint, l_linenumber int, l_quantity decimal(15,2),
    l_extendedprice decimal(15,2), l_discount decimal(15,2), l_tax decimal(15,2), l_returnflag string, l_linestatus string,
    l_shipdate date, l_commitdate date, l_receiptdate date, l_shipinstruct string, l_shipmode string, l_comment string"""


def with_pyarrow(source: str, folder: str) -> None:
    import pyarrow
    from pyarrow import csv, orc

    rows = csv.read_csv(source, convert_options=csv.ConvertOptions(column_types=dict.fromkeys(MONEY, pyarrow.decimal128(15, 2))))
    orc.write_table(rows, f"{folder}/out.orc", compression="snappy", dictionary_key_size_threshold=0.8)


def with_spark(source: str, folder: str) -> None:
    from pyspark.sql import SparkSession

    settings = {"spark.driver.memory": "8g", "spark.driver.host": "127.0.0.1", "spark.ui.enabled": "false"}
    spark = SparkSession.builder.master("local[*]").config(map=settings).getOrCreate()
    start = time.perf_counter()
    spark.read.csv(f"file://{source}", schema=SCHEMA, header=True).write.orc(f"file://{folder}/out", compression="snappy")
    Path(folder, "seconds").write_text(str(time.perf_counter() - start))
    # Its JVM's time and memory count only if it has been waited for.
    java = spark.sparkContext._gateway.proc
    java.stdin.close()
    java.wait()


def digest(_: str, folder: str) -> None:
    import duckdb
    from pyarrow import dataset

    rows = duckdb.from_arrow(dataset.dataset([str(file) for file in Path(folder).rglob("*.orc")], format="orc"))
    cells = ", ".join(f"{name}::decimal(38,6)" if kind.id in ["integer", "bigint", "decimal"] else name for name, kind in zip(rows.columns, rows.types))
    print(rows.columns, rows.aggregate(f"count(*), sum(hash({cells}))").fetchall())


def compare(samovar: str, data: Path, runs: int) -> None:
    from services import spark

    home = spark.home()
    os.environ.update(SPARK_HOME=str(home), SPARK_LOCAL_IP="127.0.0.1", PYTHONPATH=os.pathsep.join(map(str, [home.parent, *home.glob("python/lib/py4j*.zip")])))
    timings: dict[str, list[timing.Timing]] = {"samovar": [], "pyarrow": [], "spark": []}
    outputs: dict[str, tuple[str, int]] = {}
    for _ in range(runs):
        for tool, measured in timings.items():
            with tempfile.TemporaryDirectory(dir=data.parent) as name:
                folder, this = Path(name), [sys.executable, __file__]
                ours = [*tpch.command(samovar, "csv-to-hive", data, folder)[0], "-p", "format=orc"]
                took = timing.measure(ours if tool == "samovar" else [*this, tool, str(data / "lineitem.csv"), name])
                measured.append(dataclasses.replace(took, seconds=float((folder / "seconds").read_text())) if tool == "spark" else took)
                size = sum(file.stat().st_size for file in folder.rglob("*.orc"))
                outputs[tool] = outputs.get(tool) or (subprocess.run([*this, "digest", "", name], check=True, stdout=subprocess.PIPE, text=True).stdout, size)
    if len({rows for rows, _ in outputs.values()}) > 1:
        sys.exit(f"csv-to-orc: the tools gave different rows: {outputs}")
    timing.show("csv-to-orc", timings, {tool: f", files {size / 1e6:.0f} MB" for tool, (_, size) in outputs.items()})


if __name__ == "__main__":
    {"pyarrow": with_pyarrow, "spark": with_spark, "digest": digest}[sys.argv[1]](*sys.argv[2:])
