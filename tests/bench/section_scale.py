"""convert on ten times the input: time and memory."""

from __future__ import annotations

from measuring import MIB, Bench
from tables import Table


def run(bench: Bench) -> None:
    times = Table("Ten times the input, over the time for it once", digits=1)
    memory = Table("Ten times the input: peak memory in MiB", digits=0)
    for workload in bench.workloads:
        once, tenfold = bench.repeated(workload, 1), bench.repeated(workload, 10)
        for words in (["convert"], ["convert", "--keep-order"]):
            row = " ".join(words)
            jobs = {
                "once": bench.writing(".fxt", *words, once),
                "tenfold": bench.writing(".fxt", *words, tenfold),
            }
            samples = bench.compare(jobs, rounds=min(bench.rounds, 3))
            ratio = samples["tenfold"].seconds / samples["once"].seconds
            times.add(row, workload.stem, ratio, mean=12)
            for size, sample in samples.items():
                memory.add(f"{row}, {size}", workload.stem, sample.peak_bytes / MIB)
        tenfold.unlink()
    times.print()
    memory.print()
