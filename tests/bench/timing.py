"""A time is the median of the whole process, start-up included; memory is its highest resident size."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass

HEADING = "| job | tool | seconds | CPU seconds | peak MB | time against Samovar's |\n|---|---|--:|--:|--:|--:|"


@dataclass
class Timing:
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: list[str], expected_status: int = 0) -> Timing:
    os.sync()
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=log, stderr=log).pid, 0)
        seconds = time.perf_counter() - start
        if os.waitstatus_to_exitcode(status) != expected_status:
            log.seek(0)
            sys.exit(f"{' '.join(command)} failed:\n{log.read().decode()}")
    return Timing(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6)


def show(job: str, timings: dict[str, list[Timing]], notes: dict[str, str] | None = None) -> None:
    ours = statistics.median(timing.seconds for timing in timings["samovar"])
    for tool, measured in timings.items():
        seconds = statistics.median(timing.seconds for timing in measured)
        cpu, peak = statistics.median(timing.cpu_seconds for timing in measured), max(timing.megabytes for timing in measured)
        print(f"| {job} | {tool}{(notes or {}).get(tool, '')} | {seconds:.3f} | {cpu:.2f} | {peak:.0f} | {seconds / ours:.2f} |", flush=True)
