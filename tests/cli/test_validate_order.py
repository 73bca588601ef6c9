"""An FXT file may be validated without the sort, and a pipe never is: both must give one report."""

import os
import random

from faults import fxt, fxt_event, record
from harness import CommandTest

INSTANT, BEGIN, END, COMPLETE, ASYNC_BEGIN, ASYNC_END, FLOW_BEGIN, FLOW_END = (
    0, 2, 3, 4, 5, 7, 8, 10,
)  # fmt: skip
UNKNOWN_RECORD = record(13)


def nested_events(rng, start, end, depth):
    """[kind, time, last word] for spans that nest, with many ties, and for what lies in them."""
    events = []
    while depth and start < end and rng.random() < 0.75:
        start += rng.choice((0, 1, 1, 2))
        stop = rng.randint(min(start, end), end)
        start = min(start, stop)
        kind = rng.choice((BEGIN, BEGIN, COMPLETE, COMPLETE, None))
        if kind is None:
            kind = rng.choice((INSTANT, ASYNC_BEGIN, ASYNC_END, FLOW_BEGIN, FLOW_END))
            events.append([kind, start, None if kind == INSTANT else 1])
            continue
        events.append([kind, start, stop if kind == COMPLETE else None])
        events += nested_events(rng, start, stop, depth - 1)
        if kind == BEGIN:
            events.append([END, stop, None])
        start = stop
    return events


def spoil(rng, events):
    at = rng.randrange(len(events))
    how = rng.randrange(4)
    if how == 0:
        events[at - 1], events[at] = events[at], events[at - 1]
    elif how == 1:
        events[at][1] += rng.randint(-2, 3)
    elif how == 2 and events[at][0] == COMPLETE:
        events[at][2] += rng.randint(1, 9)
    else:
        del events[at]


def random_trace(seed):
    rng = random.Random(seed)
    records = [UNKNOWN_RECORD]
    for tid in range(1, rng.choice((2, 2, 3))):
        events = nested_events(rng, 10, 40, 3)
        for _ in range(min(rng.randrange(3), len(events))):
            spoil(rng, events)
        for kind, time, word in events:
            name = rng.choice((b"n",) * 9 + (b"other",))
            records.append(fxt_event(kind, time, name, extra=[word] * bool(word), ids=(1, tid)))
    return fxt(*records)


class FileOrderTest(CommandTest):
    def reports(self, *inputs, **options):
        words = ("validate", "--format", "json", "--max-findings", "0", *inputs)
        files = self.tracekit(*words, status=None, **options).json()["files"]
        return [{**report, "file": None} for report in files]

    def compare(self, seeds):
        traces = [random_trace(seed) for seed in seeds]
        pipes = []
        for trace in traces:
            reading, writing = os.pipe()
            os.write(writing, trace)
            os.close(writing)
            pipes.append(reading)
        piped = self.reports(*(f"/dev/fd/{pipe}" for pipe in pipes), pass_fds=pipes)
        for pipe in pipes:
            os.close(pipe)
        paths = [self.write(f"{at}.fxt", trace) for at, trace in enumerate(traces)]
        self.assertEqual(len(piped), len(seeds))
        for seed, found, expected in zip(seeds, self.reports(*paths), piped):
            self.assertEqual(found, expected, f"seed {seed}")

    def test_random_traces(self):
        for first in range(0, 400, 100):
            self.compare(range(first, first + 100))

    def test_disorder_after_many_batches_counts_nothing_twice(self):
        strays = [fxt_event(END, time) + UNKNOWN_RECORD for time in range(10, 3010)]
        nameless = fxt_event(INSTANT, 5, b"")
        trace = fxt(nameless, *strays, nameless, strays[-1])
        (report,) = self.reports(self.write("late.fxt", trace))
        counts = {rule["rule"]: rule["count"] for rule in report["rules"]}
        expected = {"span-stray-end": 3001, "fxt-unknown-record": 3001, "missing-name": 2}
        self.assertEqual((report["events"], counts), (6004, expected))
