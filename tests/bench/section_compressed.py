"""convert from gzip and zstd, against decompressing alone and converting the plain file."""

from __future__ import annotations

from pathlib import Path

from measuring import PROGRAMS, Bench, Job, execute, flush_to_disk, is_stale
from tables import Table


def compressed(bench: Bench, workload: Path, program: str, suffix: str) -> Path:
    made = bench.cache / f"{workload.stem}-{workload.stat().st_size}.json{suffix}"
    if is_stale(made, workload):
        partial = made.with_suffix(".partial")
        execute("sh", "-c", '"$0" -c <"$1" >"$2"', program, workload, partial)
        flush_to_disk(partial)
        partial.replace(made)
    return made


def run(bench: Bench) -> None:
    times = Table("Compressed input, in T")
    ratios = Table("Compressed input, over the slower of decompressing and converting alone")
    for workload in bench.workloads:
        name, t = workload.stem, bench.yardstick(workload)
        gz, zst = (compressed(bench, workload, *how) for how in (("gzip", ".gz"), ("zstd", ".zst")))
        samples = bench.compare(
            {
                "convert .json": bench.writing(".fxt", "convert", workload),
                "decompress .gz": Job([bench.compile(PROGRAMS / "inflate.c", "-lz"), gz]),
                "convert .json.gz": bench.writing(".fxt", "convert", gz),
                "decompress .zst": Job(["zstd", "--quiet", "--test", zst]),
                "convert .json.zst": bench.writing(".fxt", "convert", zst),
            }
        )
        seconds = {job: sample.seconds for job, sample in samples.items()}
        for job, value in seconds.items():
            times.add(job, name, value / t)
        for suffix in (".gz", ".zst"):
            slower = max(seconds["convert .json"], seconds[f"decompress {suffix}"])
            row = f"convert .json{suffix}"
            ratios.add(row, name, seconds[row] / slower, mean=1.2)
    times.print()
    ratios.print()
