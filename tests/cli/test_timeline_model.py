"""stats, spans, filter, split and repair on random, untidy traces, against a model of the timeline.

Every event has a key "uid" that tells it from all others.
"""

import functools
import itertools
import math
from collections import Counter
from random import Random

from answers import AnswerTest, flow
from cut_model import reaches, thread_of
from harness import SANITIZED, event
from timeline_model import Timeline, writes_children_first

SEEDS = range(6 if SANITIZED else 40)
NAMES = "abcd"
THREADS = [(1, 1), (1, 2), (2, 3)]
LENGTH = 60
# They start and end the trace, and give each piece of a split an event.
TICKS = range(0, LENGTH + 10, 5)
FIGURES = ("count", "unfinished", "total_ns", "self_ns", "wall_ns", "peak_concurrency")


def halves(random, name, start, end, phases="BE"):
    end_name = random.choice([name, name, None])
    return [event(phases[0], start, name), event(phases[1], end, end_name)]


def untidy(random, times, phases="BE"):
    """Spans between the times, two by two. They cross, and some lose a half or its name."""
    events = []
    for one, other in zip(times[::2], times[1::2]):
        name, start, end = random.choice(NAMES), min(one, other), max(one, other)
        kind = random.random()
        if kind < 0.35 and phases == "BE":
            events.append(event("X", start, name, **({"dur": end - start} if kind > 0.02 else {})))
            continue
        begin, end = halves(random, name, start, end, phases)
        whole, misnamed = [begin, end], [begin, {**end, "name": "typo"}]
        events += random.choices([whole, [begin], [end], misnamed], [16, 2, 1, 1])[0]
    return events


def tree(random, start, end, is_child_first, phases="BE", depth=3):
    """Spans that nest, each written in one go. Many start, end or both with their parent."""
    cuts = sorted({start, end, *random.choices(range(start, end), k=random.randrange(4))})
    events = []
    for first, last in zip(cuts, cuts[1:]):
        if depth and random.random() < 0.7:
            name = random.choice(NAMES)
            own = halves(random, name, first, last, phases)
            if phases == "BE" and random.random() < 0.5:
                own = [event("X", first, name, dur=last - first)]
            inside = tree(random, first, last, is_child_first, phases, depth - 1)
            events += inside + own if is_child_first else own + inside
    return events


def in_time_order(random, phases="BE"):
    times = random.choices(range(0, LENGTH, random.choice([1, 4])), k=2 * random.randint(2, 9))
    return sorted(untidy(random, times, phases), key=lambda event: event["ts"])


def span_by_span(random):
    return untidy(random, random.sample(range(LENGTH), 2 * random.randint(2, 6)))


def shuffled(random):
    events = span_by_span(random)
    return random.sample(events, len(events))


def nested(random, phases="BE"):
    return tree(random, 0, LENGTH, random.random() < 0.5, phases)


def has_one_answer(events):
    """Whether the file settles how its equal spans nest, and any part of it reads as the whole."""
    spans = Timeline([*events, event("i", TICKS[-1])]).spans
    plain = [span for span in spans if span.length and span.is_finished]
    is_child_first = writes_children_first(spans)
    has_stray_end = sum(e["ph"] == "E" for e in events) > sum(bool(s.tail) for s in spans)
    for a, b in itertools.permutations(spans, 2):
        # Sorting puts the end first, and then nothing keeps a stray end from the begin.
        if has_stray_end and a.tail and b.tail and a.end == b.start:
            return False
        if (a.start, a.end) == (b.start, b.end) and (
            is_child_first != writes_children_first(plain)
            or (is_child_first and a.head["ph"] != b.head["ph"])
        ):
            return False
        are_namesakes = a.name == b.name and a.head["ph"] == b.head["ph"] == "B"
        if are_namesakes and a.start < b.start < a.end < b.end:
            return False
    return True


def thread_events(random, thread):
    style = random.choice([in_time_order, in_time_order, span_by_span, shuffled, nested])
    while not has_one_answer(events := style(random)):
        pass
    return [{**event, "pid": thread[0], "tid": thread[1]} for event in events]


def async_events(random, phases, **track):
    while True:
        style = random.choice([in_time_order, nested])
        events = style(random, phases)
        spans = Timeline([*events, event("i", TICKS[-1])]).spans
        # Of async spans, the file settles only the tied starts of those that it writes whole.
        times = [s.end if style is nested else s.start for s in spans]
        if events and len(set(times)) == len(times):
            break
    for half in events:
        half["pid"], half["tid"] = random.choice(THREADS if "id" in track else THREADS[:2])
        half.update(track)
        if half["ph"] == phases[0] or random.random() < 0.7:
            half["cat"] = "job"
    return events


def flow_events(random, timeline, number):
    """Flows of one id, several open at once, at times when it is plain which slice takes them."""
    events, open_count = [], 0
    for time in sorted(random.sample(range(LENGTH), 8)):
        pid, tid = random.choice(THREADS)
        if len(timeline.slices_at((pid, tid), time)) == 1:
            phase = random.choice("sf") if open_count else "s"
            open_count += 1 if phase == "s" else -1
            events.append(flow(phase, time, id=number, pid=pid, tid=tid))
    for count in range(open_count):
        events.append(event("i", TICKS[-1], "sink", pid=9, tid=9 + count))
        events.append(flow("f", TICKS[-1], id=number, pid=9, tid=9 + count))
    return events


@functools.cache
def random_timeline(seed):
    random = Random(seed)
    streams = [thread_events(random, thread) for thread in THREADS]
    streams.append([event("i", time, "tick", pid=8, tid=8) for time in TICKS])
    if seed % 2:
        streams.append(flow_events(random, Timeline(sum(streams, [])), 1))
    tracks = [("be", {"id": 1}), ("be", {"id": 1, "scope": "s"}), ("be", {}), ("SF", {"id": 2})]
    for phases, track in random.sample(tracks, random.randrange(3)):
        streams.append(async_events(random, phases, **track))
    turns = [turn for stream in streams for turn in [iter(stream)] * len(stream)]
    random.shuffle(turns)
    return Timeline([{**next(turn), "uid": uid} for uid, turn in enumerate(turns)])


def uid(span):
    return span.head.get("uid")


def times_of(span, window=(0, math.inf)):
    """Clipped to the window. An unfinished span has no end to write."""
    return max(span.start, window[0]), min(span.end, window[1]) if span.is_finished else None


def written_times(timeline, events):
    """The times that the events give the timeline's spans, however they would pair now."""
    written = {event["uid"]: event for event in events}
    times = {}
    for span in timeline.spans:
        head, tail = written.get(uid(span)), written.get(span.tail and span.tail["uid"])
        if head:
            end = head["ts"] + head["dur"] if "dur" in head else tail and tail["ts"]
            times[uid(span)] = head["ts"], end if span.is_finished else None
    return times


def arrow_uids(timeline):
    return {(uid(start[1]), uid(end[1])) for start, end in timeline.arrows()}


def on_random_traces(test):
    """Runs a test on each trace as JSON, and as protobuf or as FXT from a file or a pipe."""

    @functools.wraps(test)
    def run(self):
        for seed in SEEDS:
            timeline = random_timeline(seed)
            source = self.write("in.json", timeline.events)
            for form in ("json", ("fxt, piped", "fxt", "pftrace")[seed % 3]):
                with self.subTest(seed=seed, form=form):
                    test(self, self.in_form(source, form), timeline, Random(seed))

    return run


class Stats(AnswerTest):
    def figures(self, trace, *words):
        groups = self.groups(trace, *words).items()
        return {key: {figure: group[figure] for figure in FIGURES} for key, group in groups}

    @on_random_traces
    def test_by_name(self, trace, timeline, _):
        self.assertEqual(self.figures(trace), timeline.figures(lambda span: span.name))

    @on_random_traces
    def test_by_thread(self, trace, timeline, _):
        expected = timeline.figures(lambda s: None if s.is_async else "{}:{}".format(*s.track))
        self.assertEqual(self.figures(trace, "--by=thread"), expected)

    @on_random_traces
    def test_folded_stacks(self, trace, timeline, _):
        self.assertEqual(self.folded(trace), timeline.folded())


class Spans(AnswerTest):
    @on_random_traces
    def test_rows(self, trace, timeline, _):
        rows = self.on(trace, "spans", "-f", "json").json()
        keys = {row["id"]: (row["name"], row["start_ns"], row["duration_ns"]) for row in rows}
        found = Counter()
        for row in rows:
            # The model has no rule for the parents of async spans and of empty ones.
            place = row["tid"], row["depth"], keys.get(row["parent"])
            nests = row["duration_ns"] and not row["async"]
            found[keys[row["id"]], row["self_ns"], row["unfinished"], nests and place] += 1

        def key(span):
            return span.name, 1000 * span.start, 1000 * span.length

        expected = Counter()
        for span in timeline.spans:
            stack = timeline.stack(span)
            place = span.head["tid"], len(stack), key(stack[-2]) if stack[1:] else None
            nests = span.length and not span.is_async
            self_ns = 1000 * timeline.self_time(span)
            expected[key(span), self_ns, not span.is_finished, nests and place] += 1
        self.assertEqual(found, expected)


class Cuts(AnswerTest):
    def assert_cut(self, events, timeline, keeps, joins, clip=(0, math.inf), unsure=()):
        """`keeps` judges a span or an instant, and `joins` an arrow's two flow events."""
        spans = [span for span in timeline.spans if keeps(span) and span not in unsure]
        written = written_times(timeline, events)
        for span in unsure:
            written.pop(uid(span), None)
        self.assertEqual(written, {uid(span): times_of(span, clip) for span in spans})

        flows = {event["uid"] for event in events if event["ph"] in "sf"}
        for (start, source), (end, target) in timeline.arrows():
            if source not in unsure and target not in unsure:
                stays = keeps(source) and keeps(target) and joins(start, end)
                self.assertEqual(
                    [half["uid"] in flows for half in (start, end)], [stays] * 2, start
                )

        reread = {uid(span): times_of(span) for span in Timeline(events).spans}
        for span in spans:
            if span.is_finished:
                self.assertEqual(reread[uid(span)], written[uid(span)], "it now has another end")

    @on_random_traces
    def test_filter_by_name(self, trace, timeline, random):
        name = random.choice(NAMES)
        events = self.filtered(trace, "--name", name)
        self.assert_cut(events, timeline, lambda span: span.name == name, lambda *_: True)
        events = self.filtered(trace, "--exclude-name", name)
        self.assert_cut(events, timeline, lambda span: span.name != name, lambda *_: True)

    @on_random_traces
    def test_filter_by_length(self, trace, timeline, random):
        limit = random.randint(1, 24)
        self.assert_cut(
            self.filtered(trace, f"--min-duration={limit}us"),
            timeline,
            lambda span: span.length >= limit or span in timeline.instants,
            lambda *_: True,
            unsure=[s for s in timeline.spans if not s.is_finished and s.length < limit],
        )

    @on_random_traces
    def test_filter_by_depth(self, trace, timeline, random):
        depth = random.randint(1, 3)
        self.assert_cut(
            self.filtered(trace, f"--max-depth={depth}"),
            timeline,
            lambda span: span in timeline.instants or len(timeline.stack(span)) <= depth,
            lambda *_: True,
            unsure=[span for span in timeline.spans if not span.length],
        )

    def window(self, timeline, random):
        """Its options, and the judge of spans. No arrow starts or ends on its edge."""
        flow_times = {event["ts"] for event in timeline.events if event["ph"] in "sf"}
        window = sorted(random.sample([t for t in range(LENGTH) if t not in flow_times], 2))
        words = [f"--start={window[0]}us", f"--end={window[1]}us"]
        return window, words, lambda span: reaches([window], span.start, span.end)

    @on_random_traces
    def test_filter_by_window(self, trace, timeline, random):
        window, words, keeps = self.window(timeline, random)
        events = self.filtered(trace, *words)
        self.assert_cut(events, timeline, keeps, lambda s, f: reaches([window], s["ts"], f["ts"]))

    @on_random_traces
    def test_filter_clips(self, trace, timeline, random):
        window, words, _ = self.window(timeline, random)
        self.assert_piece(self.filtered(trace, *words, "--clip"), timeline, window, clip=window)

    def assert_piece(self, events, timeline, window, **clip):
        self.assert_cut(
            events,
            timeline,
            lambda span: reaches([window], span.start, span.end),
            lambda start, end: window[0] <= start["ts"] and end["ts"] < window[1],
            **clip,
        )

    @on_random_traces
    def test_split_by_time(self, trace, timeline, random):
        every, clips = random.choice([10, 20, 30]), random.random() < 0.5
        pieces = self.pieces(trace, f"--every={every}us", *["--clip"] * clips)
        starts = range(0, TICKS[-1], every)
        self.assertEqual(len(pieces), len(starts))
        for piece, start in zip(pieces, starts):
            window = start, start + every
            clip = {"clip": window} if clips else {}
            self.assert_piece(self.events(piece), timeline, window, **clip)

    def assert_piece_of(self, thread, events, timeline):
        self.assert_cut(events, timeline, lambda s: thread_of(s.head) == thread, lambda *_: True)

    @on_random_traces
    def test_split_by_thread(self, trace, timeline, _):
        threads = set()
        for piece in self.pieces(trace, "--by=thread"):
            thread = tuple(map(int, piece.stem.split("-")[1:3]))
            threads.add(thread)
            self.assert_piece_of(thread, self.events(piece), timeline)
        self.assertLessEqual({thread_of(span.head) for span in timeline.spans}, threads)


class Protobuf(AnswerTest):
    def test_viewers_draw_each_span_and_arrow(self):
        """With steps of 250 ns, three spans in four are split into a begin and an end."""
        for seed, step in itertools.product(SEEDS, (1000, 250)):
            timeline = random_timeline(seed)
            events = [
                {key: value * step if key in ("ts", "dur") else value for key, value in e.items()}
                for e in timeline.events
            ]
            with self.subTest(seed=seed, step=step):
                viewer = self.in_perfetto(self.write("in.json", events), "--time-unit=ns")
                drawn = Counter((s.name, s.start, s.end) for s in viewer.slices)
                spans = [span for span in timeline.spans if span.is_finished]
                missing = Counter((s.name, s.start * step, s.end * step) for s in spans) - drawn
                self.assertEqual(missing, Counter())
                self.assertEqual(len(viewer.slices), len(timeline.spans + timeline.instants))

                # A complete event without a duration is drawn empty, and so takes no flow.
                if all("dur" in e for e in events if e["ph"] == "X"):
                    self.assertEqual(
                        sorted((a.name, a.start, b.name, b.start) for a, b in viewer.arrows),
                        sorted(
                            (a.name, a.start * step, b.name, b.start * step)
                            for (_, a), (_, b) in timeline.arrows()
                        ),
                    )


class Repair(AnswerTest):
    @on_random_traces
    def test_finished_spans_keep_their_times_and_arrows(self, trace, timeline, random):
        name = random.choice(["out.json", "out.fxt"])
        follows_file = "[span-ambiguous-order]" in self.on(trace, "repair", "-o", name).stderr
        repaired = Timeline(self.events(name))
        times = {uid(span): times_of(span) for span in repaired.spans}
        for span in Timeline(timeline.events, follows_file).spans:
            if span.is_finished:
                self.assertEqual(times.get(uid(span)), times_of(span), span.head)
        if not follows_file:
            self.assertEqual(arrow_uids(repaired), arrow_uids(timeline))
        self.assertEqual(self.findings(self.folder / name), {})
