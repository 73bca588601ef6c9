"""The recorder: the cost of a span, beside two reads of the time-stamp counter and uftrace."""

from __future__ import annotations

import shutil
import statistics
from collections import defaultdict
from dataclasses import dataclass

from measuring import PROGRAMS, Bench, Job, execute
from tables import Table

NEEDS_WORKLOADS = False

SPANS = 3_000_000
FLOOR = "two rdtsc"
SCOPE = "scope"
WITH_ARGUMENT = "scope with an argument"


@dataclass(frozen=True)
class Case:
    kind: str
    output: str | None
    count: int = SPANS
    most_ratio: float | None = None
    most_nanoseconds: float | None = None


CASES = {
    FLOOR: Case("counters", None),
    "two rdtsc, a buffer and write()": Case("buffered", "spans.raw"),
    SCOPE: Case("scopes", "spans.fxt", most_ratio=1.75),
    "begin and end": Case("pairs", "spans.fxt"),
    WITH_ARGUMENT: Case("arguments", "spans.fxt", SPANS // 2),
    "scope, flight recorder": Case("ring", "spans.fxt"),
    "scope, JSON": Case("scopes", "spans.json", SPANS // 6),
    "recording off": Case("scopes", None, 30 * SPANS, most_nanoseconds=1),
    "category off": Case("excluded", "spans.fxt", 30 * SPANS, most_nanoseconds=1),
}


@dataclass(frozen=True)
class Run:
    nanoseconds: float
    start_nanoseconds: float
    bytes_a_span: float


def run_case(bench: Bench, case: Case, threads: int) -> Run:
    # A loop of a few instructions takes twice as long if it happens to cross a cache line.
    flags = ["-pthread", "-falign-loops=64", *bench.library_flags()]
    program = bench.compile(PROGRAMS / "spans.c", *flags)
    outputs = [bench.scratch / case.output] if case.output else []
    printed = execute(program, case.kind, str(threads), str(case.count), *outputs)
    size = sum(output.stat().st_size for output in outputs)
    for output in outputs:
        output.unlink()
    each, start = map(float, printed.split())
    return Run(each, start, size / case.count / threads)


def uftrace_nanoseconds(bench: Bench, threads: int) -> float:
    """The whole command's time for a call, less its time for no calls."""
    program = bench.compile(PROGRAMS / "empty_calls.c", "-pthread", "-finstrument-functions")
    data = bench.scratch / "uftrace.data"
    record = ["uftrace", "record", "--no-libcall", "--no-event", "-d", str(data), str(program)]
    jobs = {
        str(count): Job(
            [*record, str(threads), str(count)],
            prepare=lambda: shutil.rmtree(data, ignore_errors=True),
        )
        for count in (0, SPANS)
    }
    idle, busy = bench.compare(jobs, rounds=min(bench.rounds, 3)).values()
    return (busy.seconds - idle.seconds) * 1e9 / SPANS


def run(bench: Bench) -> None:
    costs = Table("Recorder: wall nanoseconds a span, through the shared library, file included")
    ratios = Table("Recorder: the same, over two rdtsc")
    others = Table("Recorder: arguments, size and start")
    for threads, column in ((1, "1 thread"), (2, "2 threads")):
        runs: dict[str, list[Run]] = defaultdict(list)
        for _ in range(bench.rounds):
            for name, case in CASES.items():
                if case.output and not case.most_nanoseconds:
                    # A virtual machine hands idle memory back to its host, and getting it again
                    # costs more than the spans. A first run leaves its memory to the second.
                    run_case(bench, case, threads)
                runs[name].append(run_case(bench, case, threads))
        medians = {name: statistics.median(r.nanoseconds for r in runs[name]) for name in CASES}
        for name, case in CASES.items():
            costs.add(name, column, medians[name], each=case.most_nanoseconds)
            if name != FLOOR and not case.most_nanoseconds:
                ratios.add(name, column, medians[name] / medians[FLOOR], each=case.most_ratio)
        if shutil.which("uftrace"):
            peer = uftrace_nanoseconds(bench, threads)
            costs.add("uftrace", column, peer)
            ratios.add("uftrace", column, peer / medians[FLOOR])
        with_argument = medians[WITH_ARGUMENT] / medians[SCOPE]
        others.add("with an argument, over without", column, with_argument, each=1.4)
        others.add("bytes a span", column, runs[SCOPE][0].bytes_a_span, digits=1)
        start = statistics.median(r.start_nanoseconds for r in runs[SCOPE])
        others.add("milliseconds to start", column, start / 1e6, each=5)
    for table in (costs, ratios, others):
        table.print()
