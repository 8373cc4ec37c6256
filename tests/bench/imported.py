"""A Kettle transformation that is run as it stands, beside Polars: CSV, a filter, a calculation and text.

usage, for the peer: imported.py SOURCE TARGET
"""

import datetime
import importlib
import sys
from pathlib import Path
from typing import Any

import race

KEPT = {"l_orderkey": "Integer", "l_quantity": "Number", "l_extendedprice": "Number", "l_shipdate": "Date", "l_shipmode": "String"}
MASKS = {"Integer": "#", "Number": "0.00", "Date": "yyyy-MM-dd", "String": ""}


def with_polars(source: str, target: str) -> None:
    import polars as pl

    rows = pl.scan_csv(source, schema_overrides={"l_quantity": pl.Float64, "l_shipdate": pl.Date})
    rows = rows.filter(pl.col("l_shipdate") <= datetime.date(1998, 9, 2))
    rows.select(*KEPT, total=pl.col("l_quantity") * pl.col("l_extendedprice")).sink_csv(target, float_precision=2)


def fields(kinds: dict[str, str]) -> dict[str, Any]:
    return {"field": [{"name": name, "type": kind, "format": MASKS[kind]} for name, kind in kinds.items()]}


def steps(source: Path, target: Path) -> list[dict[str, Any]]:
    with source.open() as file:
        read = {name: KEPT.get(name, "String") for name in file.readline().strip().split(",")}
    text = {"separator": ",", "enclosure": '"', "header": True, "encoding": "UTF-8"}
    day = {"name": "constant", "type": "Date", "text": "1998-09-02", "mask": MASKS["Date"], "isnull": False}
    product = {"field_name": "total", "calc_type": "MULTIPLY", "field_a": "l_quantity", "field_b": "l_extendedprice", "value_type": "Number"}
    output = {"format": "UNIX", "file": {"name": target.with_suffix(""), "extention": "csv"}, "fields": fields(KEPT | {"total": "Number"})}
    return [
        {"type": "CsvInput", "filename": source, **text, "fields": fields(read)},
        {"type": "FilterRows", "compare": {"condition": {"leftvalue": "l_shipdate", "function": "<=", "value": day}}},
        {"type": "Calculator", "calculation": product},
        {"type": "TextFileOutput", **text, **output},
    ]


def compare(samovar: str, data: Path, runs: int) -> None:
    source = data / "lineitem.csv"

    def ours(folder: Path) -> tuple[list[str], str]:
        document = importlib.import_module("outside.ktr").transformation(folder, *steps(source, folder / "out.csv"))
        return [samovar, "run", str(folder / document)], f"{folder}/out.csv"

    def polars(folder: Path) -> tuple[list[str], str]:
        return [sys.executable, __file__, str(source), f"{folder}/out.csv"], f"{folder}/out.csv"

    race.run("imported", {"samovar": ours, "polars": polars}, runs, data.parent)


if __name__ == "__main__":
    with_polars(*sys.argv[1:])
