"""Peak memory for an input of 2 GB, made from the largest workload (one run each)."""

from __future__ import annotations

import math

from measuring import MIB, Bench, Job
from tables import print_table

LEAST_BYTES = 2e9


def run(bench: Bench) -> None:
    workload = max(bench.workloads, key=lambda path: path.stat().st_size)
    copies = math.ceil(LEAST_BYTES / bench.repeated(workload, 1).stat().st_size)
    trace = bench.repeated(workload, copies)
    rows = []
    for name, job, most in (
        ("convert", bench.writing(".fxt", "convert", trace), 128),
        ("convert --keep-order", bench.writing(".fxt", "convert", "--keep-order", trace), 32),
        ("validate", Job([bench.tracekit, "validate", trace], statuses=(0, 1)), 128),
        ("stats", Job([bench.tracekit, "stats", trace]), 128),
    ):
        sample = bench.run_once(job)
        peak = sample.peak_bytes / MIB
        verdict = f"< {most} {'met' if peak < most else 'MISSED'}"
        rows.append([name, f"{sample.seconds:.1f}", f"{peak:.0f}", verdict])
    title = f"{trace.stat().st_size / 1e9:.2f} GB: {workload.stem}, {copies} times"
    print_table(title, ["", "seconds", "peak MiB", "target"], rows)
