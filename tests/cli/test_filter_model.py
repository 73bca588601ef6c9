"""filter on random traces and options, against an in-memory model."""

import math
from fnmatch import fnmatchcase
from random import Random

import cut_model as model
from harness import SANITIZED, CommandTest

PATTERNS = {
    "category": ["io", "hot", "gpu*", "g?u", "none"],
    "name": ["load", "parse", "d*", "gemm<a, b>*", "level", "arrow"],
    "thread": ["1", "2", "2:1", "stream*", "worker[01]"],
    "process": ["1", "app2"],
    "phase": ["X", "B", "i", "C", "b", "f"],
    "arg": ["n=0", "n=[12]"],
}
PHASE_ALIASES = {"B": "BE", "b": "be", "S": "SFbe"}


def values_of(option, events):
    event = events[0]
    pid, tid = model.thread_of(event)
    return {
        "category": event.get("cat", "").split(","),
        "name": [event["name"]],
        "thread": [str(tid), f"{pid}:{tid}", model.thread_name((pid, tid))],
        "process": [str(pid), f"app{pid}"],
        "phase": PHASE_ALIASES.get(event["ph"], event["ph"]),
        "arg": [f"{key}={value}" for e in events for key, value in e.get("args", {}).items()],
    }[option]


def holds(option, patterns, events):
    return any(fnmatchcase(v, p) for v in values_of(option, events) for p in patterns)


class Selection:
    def __init__(self, random, trace):
        self.random = random
        self.trace = trace
        self.words = []
        self.groups = [self.patterns("--", 0.18)]
        if self.groups[0] and random.random() < 0.3:
            self.words.append("--or")
            self.groups.append(self.patterns("--", 0.3) or self.patterns("--", 1))
        self.exclusions = self.patterns("--exclude-", 0.1)
        self.min_duration = self.number("--min-duration", [4, 10, 30], "us") or 0
        self.max_depth = self.number("--max-depth", [1, 2, 3]) or math.inf
        self.windows = self.choose_windows()
        self.max_duration = self.number("--max-duration", [30, 60], "us", 0.15) or math.inf
        self.roots = self.choose_roots()
        self.clip = self.windows != [(-math.inf, math.inf)] and random.random() < 0.4
        self.words += ["--clip"] * self.clip

    def patterns(self, prefix, chance):
        chosen = {}
        for option, patterns in PATTERNS.items():
            if self.random.random() < chance:
                chosen[option] = self.random.sample(patterns, self.random.randint(1, 2))
                lists = chosen[option] if option in ("name", "arg") else [",".join(chosen[option])]
                self.words += [f"{prefix}{option}={text}" for text in lists]
        return chosen

    def number(self, option, choices, unit="", chance=0.2):
        if self.random.random() >= chance:
            return None
        value = self.random.choice(choices)
        self.words.append(f"{option}={value}{unit}")
        return value

    def choose_windows(self):
        start, end = -math.inf, math.inf
        if self.random.random() < 0.35:
            start = self.random.randrange(self.trace.first_time, 300)
            relative = f"+{start - self.trace.first_time}"
            self.words.append(f"--start={self.random.choice([start, relative])}us")
            end = start + (self.number("--duration", range(1, 100), "us", 0.7) or math.inf)
        else:
            end = self.number("--end", range(50, 400), "us", 0.1) or end
        name = self.number("--during", ["load", "draw"])
        if not name:
            return [(start, end)]
        least = self.number("--during-min", [10, 40], "us", 0.6) or 0
        windows = []
        for span in sorted(self.trace.spans, key=lambda span: span.start):
            first, last = max(span.start, start), min(span.end, end)
            if span.head["name"] != name or span.end - span.start < least or first >= last:
                continue
            if windows and first <= windows[-1][1]:
                first, earlier_last = windows.pop()
                last = max(last, earlier_last)
            windows.append((first, last))
        return windows

    def choose_roots(self):
        name = self.number("--under", ["load", "parse"], chance=0.25)
        if not name:
            return None
        least = self.number("--under-min", [10, 40], "us", 0.5) or 0
        spans = self.trace.spans
        return [s for s in spans if s.head["name"] == name and s.end - s.start >= least]

    def is_under(self, event, end, depth=math.inf):
        return self.roots is None or any(
            root.head is event
            or root.head["ph"] in "BX"
            and model.thread_of(root.head) == model.thread_of(event)
            and root.start <= event["ts"] < root.end
            and end <= root.end
            and root.depth < depth
            for root in self.roots
        )

    def excludes(self, events):
        return any(holds(option, patterns, events) for option, patterns in self.exclusions.items())

    def selects(self, events):
        return not self.excludes(events) and any(
            all(holds(option, patterns, events) for option, patterns in group.items())
            for group in self.groups
        )

    def keeps_span(self, span):
        return (
            self.selects(span.events)
            and self.min_duration <= span.end - span.start <= self.max_duration
            and self.is_under(span.head, span.end, math.inf if "id" in span.head else span.depth)
            and span.depth <= self.max_depth
            and model.reaches(self.windows, span.start, span.end)
        )

    def in_window(self, event):
        return model.reaches(self.windows, event["ts"], event["ts"])

    def keeps_point(self, point):
        return (
            self.keeps_span(point.span)
            and not self.excludes([point.event])
            and any(point.event["ph"] in group.get("phase", "stf") for group in self.groups)
            and (not self.clip or self.in_window(point.event))
        )

    def joins(self, first, second):
        return (
            self.keeps_point(first)
            and self.keeps_point(second)
            and model.reaches(self.windows, first.event["ts"], second.event["ts"] + 0.001)
        )

    def expected(self):
        spans = filter(self.keeps_span, self.trace.spans)
        moments = [event for event in self.trace.moments if self.selects([event])]
        moments = [event for event in moments if self.is_under(event, event["ts"])]
        return [
            *model.spans_of(spans, self.windows, self.clip),
            *filter(self.in_window, moments),
            *model.carried_values(moments, self.windows, self.clip),
            *model.arrows_of(self.trace.flows, self.joins),
        ]


class FilterModelTest(CommandTest):
    def check(self, trace, selection, *words):
        result = self.tracekit("filter", *words, *selection.words, "--allow-empty", "-f", "json")
        events = model.parted(result.events(), trace) if selection.clip else result.events()
        expected = selection.expected()
        self.assertEqual(model.by_uid(e for e in events if e["ph"] != "M"), model.by_uid(expected))
        self.assertTrue(model.is_each_flow_whole(events))
        self.assertIn(f"kept {len(events)} of {len(trace.events)} events", result.stderr)

        names = [event for event in events if event["ph"] == "M"]
        needed = model.names_of(trace, expected)
        self.assertEqual([name for name in needed if name not in names], [])
        if "--keep-order" in words:
            order = [event["uid"] for event in trace.events]
            uids = [event["uid"] for event in events]
            self.assertEqual(uids, sorted(uids, key=order.index))
        elif not any(event["ph"] in "eF" for event in trace.events) and selection.words:
            self.assertEqual(model.by_uid(names), model.by_uid(needed))

    def test_filtering_adds_no_finding(self):
        for seed in range(100, 110 if SANITIZED else 125):
            random = Random(seed)
            trace = model.random_trace(random)
            self.tracekit("repair", self.write("in.json", trace.events), "-o", "in.fxt")
            words = Selection(random, trace).words
            with self.subTest(seed=seed, words=words):
                result = self.tracekit("filter", "in.fxt", *words, "-o", "out.fxt", status=None)
                is_empty = "no event is selected" in result.stderr
                self.assertEqual(result.status, int(is_empty), result.stderr)
                if not is_empty:
                    self.tracekit("validate", "--strict", "in.fxt", "out.fxt")

    def test_random_selections(self):
        for seed in range(25 if SANITIZED else 60):
            random = Random(seed)
            trace = model.random_trace(random)
            self.write("in.json", trace.events)
            self.tracekit("convert", "in.json", "in.fxt")
            for words in (["in.json"], ["in.json"], ["in.fxt"], ["in.json", "--keep-order"]):
                selection = Selection(random, trace)
                with self.subTest(seed=seed, words=[*words, *selection.words]):
                    self.check(trace, selection, *words)
