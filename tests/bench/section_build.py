"""What tracekit record adds to this project's own build, and to each process."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from measuring import ROOT, Bench, Failed, Job, Word, execute
from tables import print_table

NEEDS_WORKLOADS = False
PROCESSES = 1000
NO_CACHE = {"CCACHE_DISABLE": "1"}


def check_trace(bench: Bench, trace: Path, build: Path) -> int:
    """Returns the count of compiler runs, each of which must have exactly one span."""
    execute(bench.tracekit, "validate", trace)
    events = json.loads(execute(bench.tracekit, "convert", trace, "-f", "json"))["traceEvents"]
    compiler = json.loads((build / "compile_commands.json").read_text())[0]["command"].split()[0]
    commands = [e.get("args", {}).get("command", "").split() for e in events]
    runs = [w[w.index("-o") + 1] for w in commands if w[:1] == [compiler] and "-c" in w]
    objects = [str(path.relative_to(build)) for path in build.rglob("*.c.o")]
    if sorted(runs) != sorted(objects):
        raise Failed(f"{len(runs)} spans of the compiler for {len(objects)} objects")
    return len(runs)


def time_both(
    bench: Bench, words: Sequence[Word], prepare: Callable[[], object] | None = None
) -> tuple[float, float]:
    trace = bench.scratch / "timed.fxt"
    recorded: list[Word] = [bench.tracekit, "record", "-o", trace, *words]
    samples = bench.compare(
        {
            "alone": Job(words, env=NO_CACHE, prepare=prepare),
            "recorded": Job(recorded, trace, env=NO_CACHE, prepare=prepare),
        }
    )
    return samples["alone"].seconds, samples["recorded"].seconds


def run(bench: Bench) -> None:
    # A debug build has the shortest compiler runs, and so the largest share of overhead.
    build, trace = bench.scratch / "build", bench.scratch / "build.fxt"
    options = ("-DCMAKE_BUILD_TYPE=Debug", "-DTRACEKIT_TESTS=OFF", "-DCMAKE_C_COMPILER_LAUNCHER=")
    execute("cmake", "-S", ROOT, "-B", build, "-G", "Ninja", *options)
    make: list[Word] = ["cmake", "--build", build, "-j2"]
    execute(bench.tracekit, "record", "-o", trace, *make, env=NO_CACHE)
    runs = check_trace(bench, trace, build)

    loop = f"for i in $(seq {PROCESSES}); do /bin/true; done"
    times = {
        f"cmake --build -j2, {runs} compiler runs": time_both(
            bench, make, lambda: execute(*make, "--target", "clean")
        ),
        f"{PROCESSES} runs of /bin/true": time_both(bench, ["sh", "-c", loop]),
    }
    print_table(
        "Seconds without and with tracekit record (target for the build: at most 1.03)",
        ["", "alone", "recorded", "ratio"],
        [[name, f"{a:.3f}", f"{b:.3f}", f"{b / a:.3f}"] for name, (a, b) in times.items()],
    )
