"""TPC-H data, and the contract's pipelines run on it."""

import shutil
import subprocess
import sys
from pathlib import Path

CONTRACT = Path(__file__).parent.parent / "contract"


def generate(folder: Path, scale: float) -> Path:
    """Makes lineitem.csv and orders.csv in `folder`, unless they are there."""
    if not folder.exists():
        partial = folder.with_name(folder.name + ".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir(parents=True)
        generator = Path(sys.executable).parent / "tpchgen-cli"
        subprocess.run([generator, "csv", "-s", str(scale), "--tables", "lineitem,orders"], cwd=partial, check=True, capture_output=True)
        partial.rename(folder)
    return folder


def command(samovar: str, job: str, data: Path, project: Path, database: str = "") -> tuple[list[str], str]:
    """Puts the job's document, as it is written, in `project`. Gives the command, and the files that it makes."""
    document = shutil.copy(CONTRACT / f"{job}.pipeline.yaml", project)
    items = data / "lineitem.csv"
    arguments, output = {
        "convert": (["-p", f"input={items}"], "out/shipped.parquet"),
        "report": (["-p", f"items={items}", "-p", f"orders={data / 'orders.csv'}"], "out/report.csv"),
        "diamond": (["-p", f"input={items}", "--memory", "256M"], "out/shares.parquet"),
        "script": (["-p", f"input={items}"], "out/tagged.csv"),
        "csv-to-hive": (["-p", f"input={items}"], "warehouse/ods.db/landed/dt=20240101/*.parquet"),
        "to-hive": (["-p", f"source={database}", "-p", "format=parquet"], "warehouse/ods.db/lineitem/dt=20240101/*.parquet"),
    }[job]
    return [samovar, "run", str(document), *arguments], str(project / output)


if __name__ == "__main__":
    generate(Path(sys.argv[1]), float(sys.argv[2]))
