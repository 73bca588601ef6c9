"""Random traces whose structure is known, and what cutting them must give.

The generator builds spans as trees and ties each flow to its slices, so the model never has to
pair or nest events as tracekit does. Every event has a key "uid" that tells it from all others.
Spans start and end at even microseconds, and all else happens at odd ones.
"""

import itertools
import math
import re
from dataclasses import dataclass, field

NAMES = ["load", "parse", "draw", "gemm<a, b>[0]"]
CATEGORIES = ["io", "gpu", "io,hot", "gpu.copy", None]
THREADS = [(1, 1), (1, 2), (2, 1), (2, "stream 7")]
LENGTH = 400


def thread_of(event):
    return event["pid"], event["tid"]


def thread_name(thread):
    return f"worker{THREADS.index(thread)}"


@dataclass(eq=False)
class Span:
    events: list  # a complete event, or a begin and its end if it has one
    start: int
    end: float
    depth: int

    @property
    def head(self):
        return self.events[0]


@dataclass(eq=False)
class Point:
    event: dict
    span: Span


@dataclass
class Trace:
    """`events` is in file order. `moments` are instants and counters."""

    events: list = field(default_factory=list)
    spans: list = field(default_factory=list)
    moments: list = field(default_factory=list)
    flows: list = field(default_factory=list)

    @property
    def first_time(self):
        return min(event["ts"] for event in self.events if "ts" in event)


class Generator:
    def __init__(self, random):
        self.random = random
        self.trace = Trace()
        self.places = []

    def add(self, phase, thread, time, **more):
        event = {"ph": phase, "pid": thread[0], "tid": thread[1], "ts": time, **more}
        event = {key: value for key, value in event.items() if value is not None}
        event["uid"] = len(self.trace.events)
        self.trace.events.append(event)
        return event

    def labels(self):
        choice = self.random.choice
        return {"name": choice(NAMES), "cat": choice(CATEGORIES), "args": {"n": choice(range(3))}}

    def add_span(self, thread, start, end, depth, may_stay_open):
        labels = self.labels()
        if self.random.random() < 0.5:
            span = Span(
                [self.add("X", thread, start, dur=end - start, **labels)], start, end, depth
            )
        else:
            args = labels.pop("args") if self.random.random() < 0.2 else None
            span = Span([self.add("B", thread, start, **labels)], start, end, depth)
        self.trace.spans.append(span)
        self.fill(thread, start, end, span)
        if span.head["ph"] == "B" and may_stay_open:
            span.end = math.inf
        elif span.head["ph"] == "B":
            name = self.random.choice([None, labels["name"]])
            span.events.append(self.add("E", thread, end, name=name, args=args))

    def fill(self, thread, start, end, parent):
        depth = parent.depth + 1 if parent else 1
        time = start
        while time < end:
            length = 2 * self.random.randint(1, max(1, (end - start) // 3))
            if depth < 5 and length < end - start and time + length <= end:
                is_last = not parent and time + length > end - 40
                self.add_span(thread, time, time + length, depth, is_last)
                time = end if is_last else time + length
                continue
            if self.random.random() < 0.2:
                self.trace.moments.append(self.add("i", thread, time + 1, **self.labels()))
            elif parent:
                self.places.append((time + 1, thread, parent))
            time += 2 * self.random.randint(1, 12)

    def add_async(self, number):
        start = 2 * self.random.randrange(LENGTH // 2 - 1)
        end = 2 * self.random.randrange(start // 2 + 1, LENGTH // 2)
        labels = self.labels()
        phases = self.random.choice(["be", "SF"])
        first, last = self.random.choices(THREADS, k=2)
        begin = self.add(phases[0], first, start, id=number, **labels)
        repeated = {key: labels[key] for key in ("name", "cat") if self.random.random() < 0.6}
        events = [begin, self.add(phases[1], last, end, id=number, **repeated)]
        self.trace.spans.append(Span(events, start, end, 1))

    def add_flow(self, number):
        places = {place[0]: place for place in self.random.choices(self.places, k=6)}
        places = [places[time] for time in sorted(places)][: self.random.randint(2, 6)]
        if len(places) < 2:
            return
        flow = []
        for phase, (time, thread, span) in zip("s" + "t" * (len(places) - 2) + "f", places):
            labels = {"name": "arrow", "cat": "flow", "bp": "e" if phase == "f" else None}
            flow.append(Point(self.add(phase, thread, time, id=number, **labels), span))
        self.trace.flows.append(flow)

    def add_counters(self):
        for time in sorted(self.random.sample(range(1, LENGTH, 2), 12)):
            series = self.random.choice(["a", "b", "ab"])
            labels = {**self.labels(), "name": "level", "args": dict.fromkeys(series, time)}
            self.trace.moments.append(self.add("C", self.random.choice(THREADS), time, **labels))

    def shuffle(self):
        """Times come in any order, but the events of one time keep theirs."""
        rank = list(range(LENGTH + 1))
        if self.random.random() < 0.5:
            self.random.shuffle(rank)
        self.trace.events.sort(key=lambda event: rank[event["ts"]])


def random_trace(random):
    generator = Generator(random)
    for thread in THREADS:
        generator.fill(thread, 2 * random.randrange(20), LENGTH, None)
    for number in range(random.choice([0, 8])):
        generator.add_async(number)
    for number in range(random.choice([0, 30])):
        generator.add_flow(number)
    generator.add_counters()
    generator.shuffle()
    for thread in THREADS:
        generator.add("M", thread, None, name="thread_name", args={"name": thread_name(thread)})
    for pid in (1, 2):
        generator.add("M", (pid, None), None, name="process_name", args={"name": f"app{pid}"})
    return generator.trace


def reaches(windows, start, end):
    return any(start < last and (end > first or start >= first) for first, last in windows)


def clipped(event, span, windows):
    reached = [window for window in windows if reaches([window], span.start, span.end)]
    start = max(span.start, reached[0][0])
    end = min(span.end, reached[-1][1])
    if span.end in (window[0] for window in windows):
        end = span.end
    if event["ph"] == "X":
        return {**event, "ts": start, "dur": end - start}
    return {**event, "ts": start if event is span.head else end}


def spans_of(spans, windows, clip):
    return [
        clipped(event, span, windows) if clip else event for span in spans for event in span.events
    ]


def carried_values(moments, windows, clip):
    """The last value of each counter series before each window."""
    carried = {}
    for start, _ in windows:
        latest = {}
        for event in sorted(moments, key=lambda event: event["ts"]):
            if event["ph"] == "C" and event["ts"] < start:
                series = [(event["pid"], key) for key in event["args"]]
                if not reaches(windows, event["ts"], event["ts"]):
                    latest.update(dict.fromkeys(series, event))
        for event in latest.values():
            carried.setdefault(event["uid"], {**event, "ts": start} if clip else event)
    return list(carried.values())


def arrows_of(flows, joins):
    """The flow events of the arrows that `joins` allows, each run of them as a whole flow."""
    events = []
    for flow in flows:
        joined = [False, *itertools.starmap(joins, zip(flow, flow[1:])), False]
        for point, arrives, leaves in zip(flow, joined, joined[1:]):
            if arrives and not leaves:
                events.append({**point.event, "ph": "f", "bp": "e"})
            elif leaves:
                events.append({**point.event, "ph": "t" if arrives else "s"})
    return events


def names_of(trace, events):
    threads = {thread_of(event) for event in events}
    threads |= {(pid, None) for pid, _ in threads}
    return [e for e in trace.events if e["ph"] == "M" and (e["pid"], e.get("tid")) in threads]


def parted(events, trace):
    """Undoes what --clip does to a begin and its end that would tie with a complete event."""
    pairs = {span.head["uid"]: span for span in trace.spans if span.head["ph"] == "B"}
    result = []
    for event in events:
        span = pairs.get(event["uid"])
        if not span or event["ph"] != "X":
            result.append(event)
            continue
        args = {key: value for half in span.events for key, value in half.get("args", {}).items()}
        args |= {"unfinished": True} if span.end == math.inf else {}
        assert event == {
            **span.head,
            "ph": "X",
            "ts": event["ts"],
            "dur": event["dur"],
            "args": args,
        }
        times = event["ts"], event["ts"] + event["dur"]
        result += [{**half, "ts": time} for half, time in zip(span.events, times)]
    return result


def by_uid(events):
    """Without the ids of flows, since one that falls into parts gets new ones."""
    events = [{**event, "id": None} if event["ph"] in "stf" else event for event in events]
    return sorted(events, key=lambda event: event["uid"])


def is_each_flow_whole(events):
    phases = {}
    for event in sorted((e for e in events if e["ph"] in "stf"), key=lambda e: e["ts"]):
        phases[event["id"]] = phases.get(event["id"], "") + event["ph"]
    return all(re.fullmatch("st*f", flow) for flow in phases.values())
