"""Windows of an FXT file of 1.6 GB, over converting all of it."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from measuring import MIB, Bench, Job, execute, flush_to_disk
from tables import Table

SIZE = 1_600_000_000
PLACES = (0.1, 0.5, 0.9)
HOUR = 3600 * 10**9  # between the copies


@dataclass(frozen=True)
class LongTrace:
    path: Path
    title: str
    starts: dict[float, int]  # of the busiest period of the copy at each of PLACES


def long_trace(bench: Bench) -> LongTrace:
    """Copies of the largest workload. The file is made once for all sections."""
    workload = max(bench.workloads, key=lambda path: path.stat().st_size)
    copies = SIZE // bench.as_fxt(workload).stat().st_size + 1
    path = bench.common / "longer.fxt"
    if not path.exists():
        longer = bench.repeated(workload, copies, ".fxt")
        execute(bench.tracekit, "convert", longer, path)
        longer.unlink()
        flush_to_disk(path)
    periods = json.loads(execute(bench.tracekit, "info", "-f", "json", workload))["density"]
    busiest = max((period["events"], period["start_ns"]) for period in periods)[1]
    starts = {place: busiest + int(copies * place) * HOUR for place in PLACES}
    return LongTrace(path, f"{workload.stem}, {copies} times", starts)


def run(bench: Bench) -> None:
    longer = long_trace(bench)
    traces = [longer.path, bench.scratch / "longer.fxt.zst"]
    execute(bench.tracekit, "convert", *traces)
    flush_to_disk(traces[1])
    ratios = Table(f"{longer.title}: over converting it all to FXT", digits=3)
    memory = Table("The same: peak memory in MiB", digits=0)
    for trace in traces:
        jobs = {"convert": bench.writing(".fxt", "convert", trace)}
        for place, start in longer.starts.items():
            window = ("--start", f"{start}ns", "--duration", "100ms")
            jobs[f"filter, 100 ms at {place:.0%}"] = bench.writing(".fxt", "filter", trace, *window)
        jobs["stats, the last of those"] = Job([bench.tracekit, "stats", trace, *window])
        jobs["info, the same"] = Job([bench.tracekit, "info", trace, *window])
        jobs["repair, the same"] = bench.writing(".fxt", "repair", trace, *window)
        jobs["info --brief"] = Job([bench.tracekit, "info", "--brief", trace])
        samples = bench.compare(jobs, rounds=min(bench.rounds, 3))
        column = "".join(trace.suffixes)
        for name, sample in samples.items():
            memory.add(name, column, sample.peak_bytes / MIB, each=128)
            if name != "convert":
                ratios.add(name, column, sample.seconds / samples["convert"].seconds, each=0.05)
    ratios.print()
    memory.print()
