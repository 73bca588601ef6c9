"""A plain copy, Python's json, jansson and jq on the same files (slow; one run each)."""

from __future__ import annotations

import sys

from measuring import MIB, PROGRAMS, Bench, Job
from tables import Table

PYTHON_LOAD = "import json, os, sys; trace = json.load(open(sys.argv[1], 'rb')); os._exit(0)"
JQ_FILTER = '(.traceEvents? // .) | map(select(.cat == "absent"))'


def run(bench: Bench) -> None:
    times = Table("Peers, in T", digits=1)
    memory = Table("Peers: peak memory in MiB", digits=0)
    jansson = bench.compile(PROGRAMS / "jansson.c", "-ljansson")
    copy = bench.scratch / "copy"
    for workload in bench.workloads:
        t = bench.yardstick(workload)
        quick = {
            "tracekit convert": bench.writing(".fxt", "convert", workload),
            "a plain copy": Job(["dd", f"if={workload}", f"of={copy}", "bs=1M"], copy),
            "simdjson, load and parse": Job([bench.simdjson(), workload]),
        }
        slow = {
            "Python's json, load": Job([sys.executable, "-c", PYTHON_LOAD, workload]),
            "jansson, load": Job([jansson, workload]),
            "jq, filter": Job(["jq", JQ_FILTER, workload]),
        }
        for job, sample in {**bench.compare(quick), **bench.compare(slow, rounds=1)}.items():
            times.add(job, workload.stem, sample.seconds / t)
            memory.add(job, workload.stem, sample.peak_bytes / MIB)
    times.print()
    memory.print()
