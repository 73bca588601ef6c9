"""stats --gpu over stats, on a made-up trace in the form of PyTorch's profiler."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from measuring import MIB, Bench, Job, Word, flush_to_disk
from tables import Table

NEEDS_WORKLOADS = False
STEPS = 50
LAUNCHES = 1000  # in a step
PERIOD = 100  # microseconds from one launch to the next
HOST: dict[str, object] = {"pid": 4037, "tid": 4037}
STREAM: dict[str, object] = {"pid": 0, "tid": 7}
KERNEL_ARGS: dict[str, object] = {
    "queued": 0,
    "device": 0,
    "context": 1,
    "stream": 7,
    "registers per thread": 32,
    "shared memory": 0,
    "blocks per SM": 1.185185,
    "warps per SM": 4.740741,
    "grid": [128, 1, 1],
    "block": [128, 1, 1],
    "est. achieved occupancy %": 7,
}

Event = dict[str, object]


def span(category: str, name: str, time: float, length: float, **more: object) -> Event:
    return {"ph": "X", "cat": category, "name": name, **HOST, "ts": time, "dur": length, **more}


def flow(phase: str, number: int, time: float, place: Event) -> Event:
    bound = {"bp": "e"} if phase == "f" else {}
    return {"ph": phase, "id": number, **place, "ts": time, "cat": "ac2g", "name": "ac2g", **bound}


def operators(launch: int) -> Iterator[Event]:
    time = launch * PERIOD
    if launch % LAUNCHES == 0:
        yield span("user_annotation", f"ProfilerStep#{launch // LAUNCHES}", time, LAUNCHES * PERIOD)
    for depth in range(4):
        args = {"External id": 4 * launch + depth, "Record function id": 0, "Ev Idx": launch}
        name = f"aten::op{(launch + depth) % 60}"
        yield span("cpu_op", name, time + depth + 0.125, 80.5 - 2 * depth, args=args)


def calls_and_work(launch: int) -> Iterator[Event]:
    """As in real traces, most calls launch nothing, and have the lone end of a flow."""
    time = launch * PERIOD + 10.25
    for at, name in enumerate(("cudaGetDevice", "cudaStreamIsCapturing", "cudaLaunchKernel")):
        number = 9 * launch + 3 * at
        ids: Event = {"External id": 4 * launch, "correlation": number}
        args: Event = {**ids, "cbid": 211}
        yield span("cuda_runtime", name, time + 10 * at, 5.5, args=args)
        yield flow("s" if at == 2 else "f", number, time + 10 * at, HOST)
    name = (
        f"void at::native::elementwise_kernel<{launch % 40}, at::native::AddFunctor<float> >(int)"
    )
    name = name if launch % 100 else "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevComm*)"
    yield span("kernel", name, time + 5000, 60.75, args=ids | KERNEL_ARGS, **STREAM)
    yield flow("f", number, time + 5000, STREAM)


def write_trace(path: Path) -> None:
    launches = range(STEPS * LAUNCHES)
    events = (e for part in (operators, calls_and_work) for at in launches for e in part(at))
    path.write_text('{"traceEvents": [\n' + ",\n".join(map(json.dumps, events)) + "\n]}\n")
    flush_to_disk(path)


def run(bench: Bench) -> None:
    source = bench.scratch / "training.json"
    write_trace(source)
    table = Table(f"GPU time of {STEPS * LAUNCHES:,} kernels")
    traces = {"JSON": source, "FXT": bench.as_fxt(source)}
    for kind, trace in {**traces, "protobuf": bench.converted(source, ".pftrace")}.items():
        stats: list[Word] = [bench.tracekit, "stats", trace]
        samples = bench.compare({"stats": Job(stats), "gpu": Job([*stats, "--gpu"])})
        ratio = samples["gpu"].seconds / samples["stats"].seconds
        table.add("stats --gpu, over stats", kind, ratio, each=2)
        table.add("peak memory in MiB", kind, samples["gpu"].peak_bytes / MIB, each=128)
    table.print()
