"""Asks Nsight Compute how near each kernel comes to the card's limits."""

import csv
import subprocess
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from cold_start import command_for

NANOSECONDS = "gpu__time_duration.sum"
LIMITS = {
    "Instruction issue": "sm__issue_active.avg.pct_of_peak_sustained_elapsed",
    "Tensor cores": "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed",
    "Shared memory and L1": "l1tex__throughput.avg.pct_of_peak_sustained_elapsed",
    "Card's memory": "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed",
}
TILE = (2048, 2048)


def measure_limits(library: Path, method: str) -> dict[str, list[float]]:
    """Each kernel's percent of the time, then of each limit. Launches count by their time."""
    metrics = ",".join([NANOSECONDS, *LIMITS.values()])
    profiler = ["ncu", "--csv", "--print-units=base", "--clock-control=none", "--metrics", metrics]
    output = subprocess.check_output(
        [*profiler, *command_for(library, "cuda", TILE, method)], text=True
    )
    values: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(line for line in output.splitlines() if line.startswith('"')):
        value = float(row["Metric Value"].replace(",", ""))
        values[row["Kernel Name"]][row["Metric Name"]].append(value)
    total = sum(sum(launches[NANOSECONDS]) for launches in values.values())
    return {
        kernel: [
            100 * sum(launches[NANOSECONDS]) / total,
            *(fmean(launches[metric], launches[NANOSECONDS]) for metric in LIMITS.values()),
        ]
        for kernel, launches in values.items()
    }
