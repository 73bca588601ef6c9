"""Traces as PyTorch's profiler writes them, whose launches are known. Times are microseconds."""

from harness import span

HOST, DEVICE = 100, 0


def step(number, ts, dur, **more):
    return host(f"ProfilerStep#{number}", ts, dur, **{"cat": "user_annotation", **more})


def host(name, ts, dur, **more):
    return span(name, ts, dur, **{"cat": "cpu_op", "pid": HOST, "tid": HOST, **more})


def work(name, ts, dur, correlation=None, args=None, **more):
    linked = {} if correlation is None else {"correlation": correlation}
    more = {"cat": "kernel", "pid": DEVICE, "tid": 7, **more}
    return span(name, ts, dur, args={**linked, **(args or {})}, **more)


def call(ts, correlation, **more):
    more = {"cat": "cuda_runtime", "args": {"correlation": correlation}, **more}
    return host("cudaLaunchKernel", ts, 1, **more)


def point(phase, on, number):
    """The point of a launch's arrow at the start of a span."""
    place = {key: on[key] for key in ("ts", "pid", "tid")}
    bound = {"bp": "e"} if phase == "f" else {}
    return {"ph": phase, "name": "ac2g", "cat": "ac2g", "id": number, **place, **bound}


def launch(ts, number, *pieces, **more):
    """A call, its work, and the arrows between them."""
    start = call(ts, number, **more)
    pieces = [{**piece, "args": {**piece["args"], "correlation": number}} for piece in pieces]
    ends = [point("f", piece, number) for piece in pieces]
    return [start, point("s", start, number), *pieces, *ends]


def without_flows(events):
    return [event for event in events if event["ph"] not in "sf"]


def without_correlations(events):
    return [
        {**event, "args": {k: v for k, v in event.get("args", {}).items() if k != "correlation"}}
        for event in events
    ]


def as_pairs(events):
    """Each complete event becomes a begin and an end."""
    result = []
    for event in events:
        begin = {key: value for key, value in event.items() if key != "dur"}
        if event["ph"] == "X":
            end = {key: event[key] for key in ("name", "pid", "tid")}
            result += [{**begin, "ph": "B"}, {**end, "ph": "E", "ts": event["ts"] + event["dur"]}]
        else:
            result.append(event)
    return result


def of_rank(rank, events, **members):
    return {"distributedInfo": {"rank": rank}, "traceEvents": events, **members}
