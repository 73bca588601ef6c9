"""Each command beside the same command of another build, such as the last release."""

from __future__ import annotations

from dataclasses import replace

from measuring import Bench, Job
from section_commands import category_filter, jobs_for
from tables import Table

MOST = 1.05
COMMANDS = ("convert", "validate", "info", "stats", "filter", "merge")  # that every release has


def run(bench: Bench) -> None:
    if not bench.baseline:
        print("\nThe section baseline needs --baseline: skipped.")
        return
    wall = Table("Time over the baseline's")
    cpu = Table("CPU time over the baseline's")
    old = replace(bench, build=bench.baseline, scratch=bench.scratch / "baseline")
    old.scratch.mkdir()
    for workload in bench.workloads:
        selection = category_filter(workload)
        rows: dict[str, dict[str, Job]] = {}
        # Each build reads the FXT that it wrote, since it trusts only its own seal.
        for side, build in (("new", bench), ("old", old)):
            fxt = build.as_fxt(workload)
            jobs = {
                "convert --keep-order, JSON": build.writing(
                    ".fxt", "convert", "--keep-order", workload
                ),
                "convert, FXT to JSON": build.writing(".json", "convert", fxt),
            }
            for kind, trace in (("JSON", workload), ("FXT", fxt)):
                known = jobs_for(build, trace, selection)
                jobs.update({f"{name}, {kind}": known[name] for name in COMMANDS})
            for row, job in jobs.items():
                rows.setdefault(row, {})[side] = job
        for row, sides in rows.items():
            new, before = bench.compare(sides).values()
            wall.add(row, workload.stem, new.seconds / before.seconds, mean=MOST)
            cpu.add(row, workload.stem, new.cpu_seconds / before.cpu_seconds)
    wall.print()
    cpu.print()
