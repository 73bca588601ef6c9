"""Peak memory for inputs of 2 GB, made from the largest workload (one run each)."""

from __future__ import annotations

import math
from pathlib import Path

from measuring import MIB, Bench, Job
from tables import print_table

LEAST_BYTES = 2e9


def jobs_on_json(bench: Bench, trace: Path) -> dict[str, tuple[Job, int]]:
    return {
        "convert": (bench.writing(".fxt", "convert", trace), 128),
        "convert --keep-order": (bench.writing(".fxt", "convert", "--keep-order", trace), 32),
        "validate": (Job([bench.tracekit, "validate", trace], statuses=(0, 1)), 128),
        "stats": (Job([bench.tracekit, "stats", trace]), 128),
    }


def jobs_on_protobuf(bench: Bench, trace: Path) -> dict[str, tuple[Job, int]]:
    window = ("--start", "+3602s", "--duration", "1s")  # in the second copy
    return {"filter, 1 s": (bench.writing(".pftrace", "filter", trace, *window), 128)}


def run(bench: Bench) -> None:
    workload = max(bench.workloads, key=lambda path: path.stat().st_size)
    rows = []
    for suffix, jobs in ((".json", jobs_on_json), (".pftrace", jobs_on_protobuf)):
        copies = math.ceil(LEAST_BYTES / bench.repeated(workload, 1, suffix).stat().st_size)
        trace = bench.repeated(workload, copies, suffix)
        size = f"{trace.stat().st_size / 1e9:.2f} GB {suffix}"
        for name, (job, most) in jobs(bench, trace).items():
            sample = bench.run_once(job)
            peak = sample.peak_bytes / MIB
            verdict = f"< {most} {'met' if peak < most else 'MISSED'}"
            rows.append([f"{name}, {size}", f"{sample.seconds:.1f}", f"{peak:.0f}", verdict])
        trace.unlink()
    print_table(f"Copies of {workload.stem}", ["", "seconds", "peak MiB", "target"], rows)
