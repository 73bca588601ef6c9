"""validate, info, stats, filter and merge, on JSON and on FXT, against T and against convert."""

from __future__ import annotations

import collections
import re
from pathlib import Path

from measuring import MIB, Bench, Job
from tables import Table

# The most T, by format, and the most times convert's time on the same input.
MOST_T = {
    "JSON": {"validate": 1.5, "stats": 1.5, "filter": 1.5},
    "FXT": {"convert": 0.5, "validate": 0.75, "stats": 0.4, "filter": 0.6, "merge": 1.5},
}
MOST_CONVERTS = {"validate": 1.0, "info": 1.0, "stats": 1.0, "filter": 1.2, "merge": 2.6}
MERGED_COPIES = 2


def category_filter(workload: Path) -> list[str]:
    """Excludes the commonest category of a sample; where there is no choice, keeps everything."""
    with workload.open("rb") as file:
        file.seek(workload.stat().st_size // 2)
        found = re.findall(rb'"cat" ?: ?"([^",\\]+)', file.read(4 * MIB))
    counts = collections.Counter(found)
    commonest = counts.most_common(1)[0][0].decode() if len(counts) > 1 else "absent"
    return ["--fixed", "--exclude-category", commonest]


def jobs_for(bench: Bench, trace: Path, selection: list[str]) -> dict[str, Job]:
    return {
        "convert": bench.writing(".fxt", "convert", trace),
        "validate": Job([bench.tracekit, "validate", trace], statuses=(0, 1)),
        "info": Job([bench.tracekit, "info", trace]),
        "stats": Job([bench.tracekit, "stats", trace]),
        "stats as a flame graph": Job([bench.tracekit, "stats", trace, "--format", "svg"]),
        "filter": bench.writing(".fxt", "filter", trace, *selection),
        "filter --redact": bench.writing(".fxt", "filter", trace, "--redact", "paths,urls"),
        "merge": bench.writing(".fxt", "merge", *[trace] * MERGED_COPIES),
    }


def run(bench: Bench) -> None:
    times = Table(f"Commands, in T (outputs are FXT; merge takes {MERGED_COPIES} copies)")
    relative = Table("Commands, over convert to FXT of the same input")
    memory = Table("Commands: peak memory in MiB", digits=0)
    for workload in bench.workloads:
        name, t, selection = workload.stem, bench.yardstick(workload), category_filter(workload)
        for kind, trace in (("JSON", workload), ("FXT", bench.as_fxt(workload))):
            samples = bench.compare(jobs_for(bench, trace, selection))
            for job, sample in samples.items():
                row = f"{job}, {kind}"
                seconds = sample.seconds
                times.add(row, name, seconds / t, mean=MOST_T[kind].get(job))
                memory.add(row, name, sample.peak_bytes / MIB, each=128)
                if job in MOST_CONVERTS:
                    ratio = seconds / samples["convert"].seconds
                    relative.add(row, name, ratio, mean=MOST_CONVERTS[job])
        traces = {"JSON": workload, "protobuf": bench.converted(workload, ".pftrace")}
        samples = bench.compare({k: Job([bench.tracekit, "stats", traces[k]]) for k in traces})
        stats = samples["protobuf"]
        times.add("stats on protobuf", name, stats.seconds / t)
        against_json = stats.seconds / samples["JSON"].seconds
        times.add("stats on protobuf, over JSON", name, against_json, each=1)
        memory.add("stats on protobuf", name, stats.peak_bytes / MIB, each=128)
    for table in (times, relative, memory):
        table.print()
