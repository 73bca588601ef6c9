"""What the tests of the timeline share: one trace in each form, and what commands say of it.

Times are microseconds.
"""

import functools
import itertools
import shutil
from collections import defaultdict

from cut_model import thread_of
from events import end_of, spans_of
from faults import counts_of
from harness import ANSWERS, SANITIZED, CommandTest, event
from perfetto_viewer import Viewer
from timeline_model import Timeline

# A file of FXT has a seal that saves the sort. On a pipe the seal does not count.
FORMS = ("as given", "as given, piped", "fxt", "fxt, piped", "pftrace")
FILE_ORDER = ("as given", "as given, piped", "unsorted fxt", "unsorted pftrace")


def pair(name, start, end, phases="BE", is_named=True, **more):
    """A begin, directly followed by its end."""
    end_name = name if is_named else None
    return [event(phases[0], start, name, **more), event(phases[1], end, end_name, **more)]


def flow(phase, ts, **more):
    bound = {"bp": "e"} if phase == "f" else {}
    return event(phase, ts, "go", **{"cat": "c", "id": 1, **bound, **more})


def interleaved(*threads):
    return [event for row in itertools.zip_longest(*threads) for event in row if event]


def each(*files, forms=FORMS, **variants):
    """Runs a test for each of these files of ANSWERS and lists of events, in each form."""

    def decorate(test):
        @functools.wraps(test)
        def run(self):
            sources = {name: ANSWERS / name for name in files}
            sources.update({name: self.write(f"{name}.json", variants[name]) for name in variants})
            runs = itertools.product(sources.items(), forms)
            if SANITIZED:  # where each run is ten times slower, the forms take turns
                turns = itertools.islice(itertools.cycle(forms), len(test.__name__), None)
                runs = zip(sources.items(), turns)
            for (name, source), form in runs:
                with self.subTest(name, form=form):
                    test(self, self.in_form(source, form))

        return run

    return decorate


def lengths_of(spans):
    """Sorted lengths by name, from (name, length)."""
    lengths = defaultdict(list)
    for name, length in sorted(spans):
        lengths[name].append(length)
    return dict(lengths)


def finished_lengths(events):
    return lengths_of((s.name, s.length) for s in Timeline(events).spans if s.is_finished)


def arrows_of(events):
    """Each arrow as "FROM -> TO", with "?" for a missing end or slice."""

    def name(point):
        return point[1].name if point and point[1] else "?"

    return sorted(f"{name(start)} -> {name(end)}" for start, end in Timeline(events).arrows())


def drawn_arrows(events):
    """As a viewer reads FXT: by time, by id alone, from the top of the thread's stack."""
    stacks, starts, arrows = defaultdict(list), {}, []
    for e in sorted((e for e in events if e["ph"] in "BEXistf"), key=lambda e: e["ts"]):
        stack = stacks[thread_of(e)]
        while stack and stack[-1]["ph"] != "B":
            end = stack[-1]["ts"] + stack[-1].get("dur", 0)
            if end > e["ts"] or (end == e["ts"] and e["ph"] in "stf"):
                break
            stack.pop()
        top = stack[-1]["name"] if stack else "?"
        if e["ph"] in "BXi":
            stack.append(e)
        elif e["ph"] == "E":
            stack.pop()
        if e["ph"] in "tf":
            arrows.append(f"{starts.pop(e['id'], '?')} -> {top}")
        if e["ph"] in "st":
            starts.setdefault(e["id"], top)
    return sorted(arrows + [f"{start} -> ?" for start in starts.values()])


def thread_names(events):
    return {thread_of(e): e["args"]["name"] for e in events if e.get("name") == "thread_name"}


class AnswerTest(CommandTest):
    """A `trace` is a path, or the bytes to send through a pipe."""

    def in_form(self, source, form):
        if "fxt" in form or "pftrace" in form:
            order = ["--keep-order"] if "unsorted" in form else []
            name = "form.fxt" if "fxt" in form else "form.pftrace"
            source = self.output(source, "convert", *order, name=name)
        return source.read_bytes() if "piped" in form else source

    def on(self, trace, command, *words, **options):
        if isinstance(trace, bytes):
            return self.tracekit(command, "-", *words, stdin=trace, **options)
        return self.tracekit(command, trace, *words, **options)

    def output(self, trace, command, *words, name="out.json"):
        """The path of the trace that a command writes."""
        self.on(trace, command, *words, "-o", name)
        return self.folder / name

    def filtered(self, trace, *words):
        return self.on(trace, "filter", *words, "--allow-empty", "-f", "json").events()

    def pieces(self, trace, *words):
        shutil.rmtree(self.folder / "pieces", ignore_errors=True)
        (self.folder / "pieces").mkdir()
        self.on(trace, "split", *words, "-f", "json", "-o", "pieces/")
        return sorted((self.folder / "pieces").iterdir())

    def repairs(self, trace):
        """The paths of the trace repaired to each format."""
        return [self.output(trace, "repair", name=f"repaired.{to}") for to in ("json", "fxt")]

    def plain(self, trace):
        return self.output(trace, "convert", "--plain", name="plain.fxt")

    def in_perfetto(self, trace, *words):
        return Viewer(self.on(trace, "convert", *words, "-f", "perfetto").stdout)

    def groups(self, trace, *words):
        groups = self.on(trace, "stats", *words, "-f", "json").json()["groups"]
        return {" ".join(group["key"].values()): group for group in groups}

    def figure(self, trace, metric, *words):
        groups = self.groups(trace, *words)
        return {key: group[f"{metric}_ns"] / 1000 for key, group in groups.items()}

    def lengths_in(self, group):
        self.assertLessEqual(group["count"], 3)
        metrics = [["min"], ["min", "max"], ["min", "p50", "max"]][group["count"] - 1]
        return [group[f"{metric}_ns"] / 1000 for metric in metrics]

    def lengths(self, trace, *words):
        return {key: self.lengths_in(group) for key, group in self.groups(trace, *words).items()}

    def folded(self, trace, *words):
        """The self time of each stack that has any."""
        lines = self.on(trace, "stats", *words, "-f", "folded").text.splitlines()
        stacks = (line.rsplit(" ", 1) for line in lines)
        return {stack: int(time) / 1000 for stack, time in stacks if int(time)}

    def findings(self, trace):
        """The count of each rule that is an error or a warning."""
        (file,) = self.on(trace, "validate", "-f", "json", status=None).json()["files"]
        notes = {rule["rule"] for rule in file["rules"] if rule["severity"] == "note"}
        return {rule: count for rule, count in counts_of(file).items() if rule not in notes}

    def assert_finds_in_json(self, trace, rule):
        """A binary form shows what Perfetto misreads in JSON, so it has no fault."""
        content = trace if isinstance(trace, bytes) else trace.read_bytes()
        is_json = content[:1] in b"[{"
        self.assertEqual(list(self.findings(trace)), [rule] * is_json)
        self.on(trace, "validate", "--strict", status=int(is_json))

    def drawn_spans(self, events):
        """As a viewer reads FXT: an end closes the innermost begin, and spans must nest."""
        spans = [span for span in spans_of(events) if "dur" in span]
        for a, b in itertools.combinations(spans, 2):
            if thread_of(a) == thread_of(b):
                self.assertFalse(b["ts"] < end_of(a) < end_of(b), f"{b} is not drawn inside {a}")
        return spans

    def assert_lengths(self, trace, expected, unfinished=()):
        """Every command but repair finds these lengths. `unfinished` names spans with no end."""
        groups = self.groups(trace)
        self.assertEqual({name: self.lengths_in(groups[name]) for name in groups}, expected)
        self.assertEqual({name for name in groups if groups[name]["unfinished"]}, set(unfinished))

        converted = self.output(trace, "convert")
        for group in self.on(trace, "diff", converted, "-f", "json").json()["groups"]:
            for side in ("before", "after"):
                self.assertEqual(self.lengths_in(group[side]), expected[group["key"]["name"]])

        spans = [(name, n) for name in expected if name not in unfinished for n in expected[name]]
        finished = lengths_of(spans)
        for name in finished:
            kept = self.filtered(trace, "--name", name)
            self.assertEqual(finished_lengths(kept), {name: finished[name]}, f"--name {name}")
        for limit in {length + more for _, length in spans for more in (0, 1)}:
            kept = self.filtered(trace, f"--min-duration={limit}us")
            long = lengths_of(span for span in spans if span[1] >= limit)
            self.assertEqual(finished_lengths(kept), long, f"--min-duration {limit}us")

        pieces = [Timeline(self.events(piece)) for piece in self.pieces(trace, "--by=thread")]
        split = [(s.name, s.length) for piece in pieces for s in piece.spans if s.is_finished]
        self.assertEqual(lengths_of(split), finished, "split --by thread")

        shown = self.events(self.plain(trace))
        drawn = [(span["name"], span["dur"]) for span in self.drawn_spans(shown)]
        drawn += [(s.name, s.length) for s in Timeline(shown).spans if s.is_async and s.tail]
        drawn = [span for span in drawn if span[0] not in unfinished]
        self.assertEqual(lengths_of(drawn), finished, "convert --plain")

        slices = [s for s in self.in_perfetto(trace).slices if s.name in finished]
        drawn = [(s.name, (s.end - s.start) / 1000) for s in slices]
        self.assertEqual(lengths_of(drawn), finished, "convert to protobuf")

    def assert_repaired_lengths(self, trace, expected):
        for repaired in self.repairs(trace):
            self.assertEqual(self.lengths(repaired), expected, repaired.name)
            self.assertEqual(finished_lengths(self.events(repaired)), expected, repaired.name)
            self.assertEqual(self.findings(repaired), {}, repaired.name)

    def assert_lengths_everywhere(self, trace, expected, unfinished=()):
        self.assert_lengths(trace, expected, unfinished)
        self.assert_repaired_lengths(trace, expected)
