"""Windows of an FXT file of 1.6 GB, over converting all of it."""

from __future__ import annotations

import json

from measuring import MIB, Bench, Job, execute, flush_to_disk
from tables import Table

SIZE = 1_600_000_000
PLACES = (0.1, 0.5, 0.9)
HOUR = 3600 * 10**9  # between the copies


def run(bench: Bench) -> None:
    workload = max(bench.workloads, key=lambda path: path.stat().st_size)
    copies = SIZE // bench.as_fxt(workload).stat().st_size + 1
    longer = bench.repeated(workload, copies)
    traces = [bench.converted(longer, ".fxt")]
    longer.unlink()
    traces.append(bench.scratch / "longer.fxt.zst")
    execute(bench.tracekit, "convert", *traces)
    flush_to_disk(traces[1])
    periods = json.loads(execute(bench.tracekit, "info", "-f", "json", workload))["density"]
    busiest = max((period["events"], period["start_ns"]) for period in periods)[1]
    ratios = Table(f"{workload.stem}, {copies} times: over converting it all to FXT", digits=3)
    memory = Table("The same: peak memory in MiB", digits=0)
    for trace in traces:
        jobs = {"convert": bench.writing(".fxt", "convert", trace)}
        for place in PLACES:
            start = f"{busiest + int(copies * place) * HOUR}ns"
            window = ("--start", start, "--duration", "100ms")
            jobs[f"filter, 100 ms at {place:.0%}"] = bench.writing(".fxt", "filter", trace, *window)
        jobs["stats, the last of those"] = Job([bench.tracekit, "stats", trace, *window])
        jobs["info --brief"] = Job([bench.tracekit, "info", "--brief", trace])
        samples = bench.compare(jobs, rounds=min(bench.rounds, 3))
        column = "".join(trace.suffixes)
        for name, sample in samples.items():
            memory.add(name, column, sample.peak_bytes / MIB, each=128)
            if name != "convert":
                ratios.add(name, column, sample.seconds / samples["convert"].seconds, each=0.05)
    ratios.print()
    memory.print()
