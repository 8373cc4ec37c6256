"""TPC-H's orders into a table of four regions, beside ImportTsv and HBase's own loader, each with its start-up."""

import getpass
import json
import sys
import tempfile
from pathlib import Path

import timing

PACKAGE = "org.apache.hadoop.hbase"


def compare(samovar: str, data: Path, runs: int) -> None:
    from services import hbase

    with tempfile.TemporaryDirectory(dir=data.parent) as name, hbase.started(is_timed=True) as server:
        folder, timings, digests = Path(name), {"samovar": list[timing.Timing](), "ImportTsv and its load": []}, set()
        # ImportTsv knows no quotes. Only the last field has them.
        with (data / "orders.csv").open() as lines, (folder / "orders.tsv").open("w") as out:
            _key, *others = next(lines).strip().split(",")
            out.writelines(line.replace(",", "\t", len(others)).replace('"', "") for line in lines)
        (folder / "samovar.yaml").write_text(json.dumps({"connections": {"hb": {"url": server.url}}}))
        columns = {other: f"column{place}" for place, other in enumerate(others, 2)}
        task = {"name": "load", "type": "HBaseBulkLoad", "tableName": "hb.orders", "path": "orders.tsv", "header": False, "rowKey": "column1", "columns": columns}
        (folder / "load.workflow.yaml").write_text(json.dumps({"version": 1, "actions": [task]}))

        def tool(main: str, *arguments: str) -> timing.Timing:
            # HBase loads only files that the caller may write.
            variables = [f"{name}={value}" for name, value in {**server.java.environment(), "HADOOP_USER_NAME": getpass.getuser()}.items()]
            return timing.measure(["env", *variables, *server.java.command(f"{PACKAGE}.{main}", *arguments, log="WARN")])

        def theirs(run: int) -> timing.Timing:
            files, listed = (folder / f"hfiles-{run}").as_uri(), ",".join(["HBASE_ROW_KEY", *(f"d:{other}" for other in others)])
            made = tool("mapreduce.ImportTsv", f"-Dimporttsv.columns={listed}", f"-Dimporttsv.bulk.output={files}", "orders", (folder / "orders.tsv").as_uri())
            loaded = tool("tool.BulkLoadHFilesTool", files, "orders")
            return timing.Timing(made.seconds + loaded.seconds, made.cpu_seconds + loaded.cpu_seconds, max(made.megabytes, loaded.megabytes))

        for run in range(runs):
            for which, measured in timings.items():
                server.create("orders", "d", "2", "4", "5")
                measured.append(timing.measure([samovar, "run", str(folder / "load.workflow.yaml")]) if which == "samovar" else theirs(run))
                if run == 0:
                    digests.add(tuple(server.ask("digest", "orders")))
                server.ask("drop", "orders")
        if len(digests) > 1:
            sys.exit(f"hbase: the tools gave different cells: {digests}")
        timing.show("hbase", timings)
