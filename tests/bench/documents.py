"""Orders between CSV, Excel and XML, beside Polars (which reads with calamine and writes with XlsxWriter) and lxml.

usage, for one peer: documents.py SOURCE TARGET
"""

import csv
import itertools
import sys
import tempfile
from pathlib import Path

import race
import timing

ROWS = 500_000
FIELDS = ["o_orderkey", "o_custkey", "o_orderstatus", "o_totalprice", "o_orderdate", "o_orderpriority", "o_clerk", "o_shippriority", "o_comment"]
STEPS = {".csv": "csv", ".xlsx": "excel", ".xml": "xml"}


def with_polars(source: Path, target: Path) -> None:
    import polars

    if source.suffix == ".xlsx":
        polars.read_excel(source).write_csv(target)
    else:
        polars.read_csv(source, try_parse_dates=True).write_excel(target)


def with_lxml(source: Path, target: Path) -> None:
    from lxml import etree

    with target.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(FIELDS)
        for _, row in etree.iterparse(source, tag="row"):
            writer.writerow([cell.text for cell in row])
            row.getparent().remove(row)


def command(samovar: str, source: Path, target: Path) -> list[str]:
    paths = {"rows": "/rows/row", "fields": {name: name for name in FIELDS}} if source.suffix == ".xml" else {}
    read = {"type": f"{STEPS[source.suffix]}-input", "path": str(source), **paths}
    return race.pipeline(samovar, target.parent, [read, {"type": f"{STEPS[target.suffix]}-output", "path": str(target)}])


def compare(samovar: str, data: Path, runs: int) -> None:
    """Each tool reads what Samovar wrote, and must give the rows that went in."""
    with tempfile.TemporaryDirectory(dir=data.parent) as name:
        folder, orders = Path(name), Path(name, "orders.csv")
        with (data / "orders.csv").open() as whole, orders.open("w") as part:
            part.writelines(itertools.islice(whole, ROWS + 1))
        for source, target, peer in [
            (orders, "samovar.xlsx", "polars"),
            (folder / "samovar.xlsx", "samovar.csv", "polars"),
            (orders, "samovar.xml", None),
            (folder / "samovar.xml", "samovar.csv", "lxml"),
        ]:
            ours, theirs = folder / target, (folder / target).with_stem("peer")
            commands = {"samovar": command(samovar, source, ours)} | ({peer: [sys.executable, __file__, str(source), str(theirs)]} if peer else {})
            turns = [{tool: timing.measure(words) for tool, words in commands.items()} for _ in range(runs)]
            if ours.suffix == ".csv" and len({race.digest(str(file)) for file in [orders, ours, theirs]}) > 1:
                sys.exit(f"{source.suffix}: the tools gave different rows")
            timing.show(f"{source.suffix[1:]} to {ours.suffix[1:]}", {tool: [turn[tool] for turn in turns] for tool in commands})


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    (with_lxml if source.suffix == ".xml" else with_polars)(source, target)
