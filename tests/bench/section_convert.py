"""convert in both directions: time, memory and output sizes."""

from __future__ import annotations

from measuring import MIB, Bench, Job
from tables import Table

STREAMED = "convert --keep-order, JSON to FXT"
SORTED = "convert, JSON to FXT"
PROTOBUF = "convert, JSON to protobuf"
BACK = "convert, FXT to JSON"
PEER = "simdjson, load and parse"

# The most T for the mean and for each workload, and the most MiB.
TARGETS = {
    STREAMED: (1.0, None, 32),
    SORTED: (1.1, 2.5, 128),
    PROTOBUF: (None, None, 128),
    BACK: (0.9, None, 128),
}


def run(bench: Bench) -> None:
    inputs = Table("Workloads", digits=0)
    times = Table("Converting, in T")
    cpu = Table("Converting: CPU time of all threads, in T")
    memory = Table("Converting: peak memory in MiB", digits=0)
    sizes = Table("Output size, as a share of the JSON input", digits=3)
    for workload in bench.workloads:
        name, size, t = workload.stem, workload.stat().st_size, bench.yardstick(workload)
        inputs.add("size, MB", name, size / 1e6)
        inputs.add("T, ms", name, t * 1e3)
        inputs.add("simdjson, MB/s", name, size / 1e6 / t)
        samples = bench.compare(
            {
                STREAMED: bench.writing(".fxt", "convert", "--keep-order", workload),
                SORTED: bench.writing(".fxt", "convert", workload),
                PROTOBUF: bench.writing(".pftrace", "convert", workload),
                BACK: bench.writing(".json", "convert", bench.as_fxt(workload)),
                PEER: Job([bench.simdjson(), workload]),
            }
        )
        for job, sample in samples.items():
            mean, each, most_memory = TARGETS.get(job, (None, None, None))
            times.add(job, name, sample.seconds / t, mean=mean, each=each)
            cpu.add(job, name, sample.cpu_seconds / t)
            memory.add(job, name, sample.peak_bytes / MIB, each=most_memory)
        against_peer = samples[SORTED].seconds / samples[PEER].seconds
        times.add("convert over simdjson's process", name, against_peer, each=1)
        against_fxt = samples[PROTOBUF].seconds / samples[SORTED].seconds
        times.add("JSON to protobuf, over JSON to FXT", name, against_fxt, each=1.3)

        sizes.add("FXT", name, samples[SORTED].output_bytes / size, mean=0.5)
        for row, smaller in {
            "FXT, --plain": bench.writing(".fxt", "convert", "--plain", workload),
            "FXT, zstd": bench.writing(".fxt.zst", "convert", workload),
        }.items():
            sizes.add(row, name, bench.run_once(smaller).output_bytes / size)
        sizes.add("protobuf", name, samples[PROTOBUF].output_bytes / size)
        sizes.add("JSON", name, samples[BACK].output_bytes / size)
    for table in (inputs, times, cpu, memory, sizes):
        table.print()
