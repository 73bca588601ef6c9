"""Reading gzip and zstd, against decompressing and the plain file; writing gzip, against pigz."""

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


def add_gzip(bench: Bench, table: Table, workload: Path, gz: Path) -> None:
    fxt, json = bench.as_fxt(workload), bench.scratch / "written.json"
    execute(bench.tracekit, "convert", fxt, json)
    flush_to_disk(json)
    samples = bench.compare(
        {
            "write": bench.writing(".json.gz", "convert", fxt),
            "pigz": Job(["pigz", "-6", "--keep", json], json.with_suffix(".json.gz")),
            "read": Job([bench.tracekit, "stats", gz]),
            "plain": Job([bench.tracekit, "stats", workload]),
        }
    )
    write, pigz, read, plain = samples.values()
    name = workload.stem
    table.add("FXT to .json.gz, over pigz -6", name, write.seconds / pigz.seconds, mean=1.2)
    table.add("its size, over pigz's", name, write.output_bytes / pigz.output_bytes)
    table.add("stats on .json.gz, over .json", name, read.seconds / plain.seconds, mean=1.5)


def run(bench: Bench) -> None:
    times = Table("Compressed input, in T")
    ratios = Table("Compressed input, over the slower of decompressing and converting alone")
    gzip = Table("gzip, over pigz on the JSON and over the plain file")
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
        add_gzip(bench, gzip, workload, gz)
    for table in (times, ratios, gzip):
        table.print()
