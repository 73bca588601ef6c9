"""tracekit record beside uftrace record, on a program built with -finstrument-functions."""

from __future__ import annotations

import json
import shutil

from measuring import MIB, PROGRAMS, Bench, Failed, Job, execute
from tables import print_table

NEEDS_WORKLOADS = False
ARGUMENT = "31"


def run(bench: Bench) -> None:
    program = bench.compile(PROGRAMS / "calls.c", "-finstrument-functions")
    calls = int(execute(program, ARGUMENT))
    trace, data = bench.scratch / "calls.fxt", bench.scratch / "uftrace.data"
    ours = Job([bench.tracekit, "record", "-o", trace, program, ARGUMENT], trace)
    execute(*ours.words)
    groups = json.loads(execute(bench.tracekit, "stats", "--format", "json", trace))["groups"]
    if calls not in (group["count"] for group in groups):
        raise Failed(f"the trace does not have the {calls} calls")

    peer = Job(
        ["uftrace", "record", "--no-libcall", "--no-event", "-d", data, program, ARGUMENT],
        prepare=lambda: shutil.rmtree(data, ignore_errors=True),
    )
    jobs = {"alone": Job([program, ARGUMENT]), "tracekit record": ours, "uftrace record": peer}
    samples = bench.compare(jobs)
    print_table(
        f"Recording {calls:,} calls, until the trace is written (target: below uftrace)",
        ["", "seconds", "ns a call", "CPU ns a call", "peak MiB", "over uftrace"],
        [
            [
                name,
                f"{sample.seconds:.3f}",
                f"{sample.seconds / calls * 1e9:.0f}",
                f"{sample.cpu_seconds / calls * 1e9:.0f}",
                f"{sample.peak_bytes / MIB:.0f}",
                f"{sample.seconds / samples['uftrace record'].seconds:.2f}",
            ]
            for name, sample in samples.items()
        ],
    )
