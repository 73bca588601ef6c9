"""Which end closes which begin, and which span is whose parent, in every command and format."""

import json

from answers import FILE_ORDER, AnswerTest, each, finished_lengths, interleaved, pair, thread_names
from cut_model import thread_of
from events import named, only
from harness import TESTDATA, event, span, thread_name

AMBIGUOUS = "span-ambiguous-order"
WARNING = r"(?s)warning.*order"
EMPTY_LAST_CHILD = [
    event("B", 0, "parent"),
    *pair("empty", 10, 10),
    event("E", 10, "parent"),
    *pair("next", 10, 30),
]


def in_time_order(events):
    return sorted(events, key=lambda event: event["ts"])


class Ties(AnswerTest):
    @each(
        "pair-tie.json",
        nameless=pair("inner", 100, 150, is_named=False) + pair("outer", 100, 900, is_named=False),
        outer_first=pair("outer", 100, 900, is_named=False) + pair("inner", 100, 150),
        tied_ends=pair("inner", 850, 900, is_named=False) + pair("outer", 100, 900, is_named=False),
        complete_child=[span("inner", 100, 50), *pair("outer", 100, 900)],
        complete_parent=[*pair("inner", 100, 150), span("outer", 100, 800)],
        in_time_order=in_time_order(pair("inner", 100, 150) + pair("outer", 100, 900)),
    )
    def test_a_begin_keeps_its_own_end(self, trace):
        self.assert_lengths_everywhere(trace, {"inner": [50], "outer": [800]})
        self.assertEqual(self.folded(trace), {"outer": 750, "outer;inner": 50})
        self.assertEqual(finished_lengths(self.filtered(trace, "--max-depth=1")), {"outer": [800]})
        self.assertNotIn(AMBIGUOUS, self.findings(trace))
        self.assertEqual(self.on(trace, "stats").stderr, "")

    @each(
        two_threads=interleaved(
            [event("B", 0, "main")]
            + pair("a", 100, 150, is_named=False)
            + pair("b", 100, 900, is_named=False)
            + [event("E", 1000)],
            pair("c", 100, 120, is_named=False, tid=2) + pair("d", 100, 500, is_named=False, tid=2),
        )
    )
    def test_in_a_parent_and_among_other_threads(self, trace):
        lengths = {"main": [1000], "a": [50], "b": [800], "c": [20], "d": [400]}
        self.assert_lengths_everywhere(trace, lengths)
        stacks = {"main": 200, "main;b": 750, "main;b;a": 50, "d": 380, "d;c": 20}
        self.assertEqual(self.folded(trace), stacks)


class EndsByName(AnswerTest):
    @each(
        "pair-by-name.json",
        in_time_order=in_time_order(pair("dma-in", 100, 400) + pair("dma-out", 370, 440)),
        later_first=pair("dma-out", 370, 440) + pair("dma-in", 100, 400),
        other_categories=[
            event("B", 100, "dma-in", cat="a"),
            event("B", 370, "dma-out", cat="b"),
            event("E", 400, "dma-in", cat="b"),
            event("E", 440, "dma-out"),
        ],
    )
    def test_crossing_spans(self, trace):
        self.assert_lengths_everywhere(trace, {"dma-in": [300], "dma-out": [70]})
        self.assertEqual(self.folded(trace), {"dma-in": 270, "dma-out": 70})
        self.assertNotIn(AMBIGUOUS, self.findings(trace))
        late = self.filtered(trace, "--start=410us")
        self.assertEqual(finished_lengths(late), {"dma-out": [70]})

    @each(
        passed_over=[
            event("B", 0, "main"),
            event("B", 10, "a"),
            event("B", 20, "b"),
            event("E", 30, "a"),
            event("E", 50),
            event("E", 90, "b"),
        ]
    )
    def test_only_its_own_name_closes_a_begin_that_was_passed_over(self, trace):
        self.assertEqual(self.lengths(trace), {"main": [50], "a": [20], "b": [70]})
        self.assert_repaired_lengths(trace, {"main": [50], "a": [20], "b": [70]})

    @each(
        typo=[event("B", 0, "a"), event("B", 10, "b"), event("E", 30, "typo"), event("E", 90, "a")]
    )
    def test_an_unknown_name_closes_the_innermost(self, trace):
        self.assert_lengths_everywhere(trace, {"a": [90], "b": [20]})

    @each(
        "end-missing.json",
        nameless=[
            event("B", 0, "frame"),
            event("B", 100, "draw"),
            event("B", 200, "upload"),
            event("E", 300, "draw"),
            event("E", 400),
            *pair("frame", 1000, 1400, is_named=False),
        ],
    )
    def test_a_lost_end_stretches_no_parent(self, trace):
        lengths = {"frame": [400, 400], "draw": [200], "upload": [100]}
        self.assert_lengths_everywhere(trace, lengths, unfinished=["upload"])
        stacks = {"frame": 600, "frame;draw": 100, "frame;draw;upload": 100}
        self.assertEqual(self.folded(trace), stacks)
        self.assertEqual(self.findings(trace).get("span-unclosed"), 1)
        top = self.filtered(trace, "--max-depth=1")
        self.assertEqual(finished_lengths(top), {"frame": [400, 400]})
        second_frame = [("B", 1000), ("E", 1400)]
        for events in (
            self.filtered(trace, "--start=500us"),
            self.events(self.pieces(trace, "--every=1ms")[1]),
        ):
            self.assertEqual([(event["ph"], event["ts"]) for event in events], second_frame)

    @each(
        two_lost=[
            event("B", 0, "main"),
            event("B", 10, "task"),
            event("B", 20, "a"),
            event("B", 30, "b"),
            event("E", 50, "task"),
            span("next", 60, 10),
            event("E", 80, "main"),
            event("B", 90, "last"),
            span("other", 0, 200, tid=2),
        ]
    )
    def test_unfinished_spans_last_to_the_end_that_passed_them_or_to_that_of_the_trace(self, trace):
        lengths = {"main": 80, "task": 40, "a": 30, "b": 20, "next": 10, "last": 110, "other": 200}
        lengths = {name: [length] for name, length in lengths.items()}
        self.assert_lengths_everywhere(trace, lengths, unfinished=["a", "b", "last"])
        self.assertEqual(self.folded(trace)["main;next"], 10)

    @each(
        "unsorted-ends.json",
        backwards=(
            pair("a", 0, 100, is_named=False, cat="k")
            + pair("b", 200, 300, is_named=False, cat="k")
        )[::-1],
    )
    def test_info_charges_an_end_to_its_begin(self, trace):
        report = self.on(trace, "info", "-f", "json").json()
        self.assertEqual({row["name"]: row["events"] for row in report["names"]}, {"a": 2, "b": 2})
        self.assertEqual({row["name"]: row["events"] for row in report["categories"]}, {"k": 4})
        self.assert_lengths_everywhere(trace, {"a": [100], "b": [100]})


class TwoReadings(AnswerTest):
    def assert_warns(self, trace):
        self.assertIn(AMBIGUOUS, self.findings(trace))
        self.on(trace, "validate")
        self.assertRegex(self.on(trace, "stats").stderr, WARNING)
        sound = self.write("sound.json", [span("dma-in", 0, 1)])
        self.assertRegex(self.on(trace, "diff", sound).stderr, WARNING)
        self.assertIn(f"[{AMBIGUOUS}]", self.on(trace, "repair", "-o", "out.json").stderr)

    @each(
        "pair-nameless.json",
        later_first=pair("dma-out", 370, 440, is_named=False)
        + pair("dma-in", 100, 400, is_named=False),
        forms=FILE_ORDER,
    )
    def test_nameless_ends(self, trace):
        self.assert_warns(trace)
        self.assert_lengths(trace, {"dma-in": [340], "dma-out": [30]})
        self.assert_repaired_lengths(trace, {"dma-in": [300], "dma-out": [70]})

    @each("pair-same-name.json", forms=FILE_ORDER)
    def test_ends_of_one_name(self, trace):
        self.assert_warns(trace)
        self.assert_lengths(trace, {"build": [1200], "module": [800, 1000]})
        self.assert_repaired_lengths(trace, {"build": [1200], "module": [900, 900]})

    @each("pair-nameless.json", forms=("fxt", "fxt, piped"))
    def test_sorted_fxt_reads_by_time(self, trace):
        self.assert_lengths(trace, {"dma-in": [340], "dma-out": [30]})

    @each(nested=pair("b", 20, 30, is_named=False) + pair("a", 10, 40, is_named=False))
    def test_no_warning_where_both_orders_agree(self, trace):
        self.assertEqual(self.findings(trace), {})
        self.assertEqual(self.on(trace, "stats").stderr, "")


class Parents(AnswerTest):
    @each(
        alone=EMPTY_LAST_CHILD,
        beside_a_complete_event=[*EMPTY_LAST_CHILD, span("later", 50, 3)],
    )
    def test_a_pair_without_length_stays_in_the_parent_that_ends_with_it(self, trace):
        rows = map(json.loads, self.on(trace, "spans", "-f", "jsonl").text.splitlines())
        depths = {row["name"]: row["depth"] for row in rows if row["name"] != "later"}
        self.assertEqual(depths, {"parent": 1, "empty": 2, "next": 1})
        under = finished_lengths(self.filtered(trace, "--under=parent"))
        self.assertEqual(under, {"parent": [10], "empty": [0]})

    LOOKUPS = [("decode", 10, 50), ("lookup", 10, 50), ("decode", 61, 81), ("lookup", 60, 82)]
    CHILD_FIRST = [*LOOKUPS, ("resolve", 0, 100)]
    PARENT_FIRST = [CHILD_FIRST[-1], LOOKUPS[1], LOOKUPS[0], LOOKUPS[3], LOOKUPS[2]]

    @each(
        "equal-child-first.json",
        pairs=[half for times in CHILD_FIRST for half in pair(*times)],
        parent_first=[span(name, start, end - start) for name, start, end in PARENT_FIRST],
    )
    def test_equal_spans_nest_as_their_thread_writes_others(self, trace):
        stacks = {"resolve": 38, "resolve;lookup": 2, "resolve;lookup;decode": 60}
        self.assertEqual(self.folded(trace), stacks)
        for written in (self.output(trace, "convert"), self.plain(trace), *self.repairs(trace)):
            self.assertEqual(self.folded(written), stacks, written.name)
        self.assertEqual(self.folded(self.pieces(trace, "--by=thread")[0]), stacks)
        kept = finished_lengths(self.filtered(trace, "--max-depth=2"))
        self.assertEqual(kept, {"resolve": [100], "lookup": [22, 40]})
        self.assertEqual(self.folded(trace, "--end=50us")["resolve;lookup;decode"], 40)

    @each(
        two_threads=interleaved(
            [span("c", 0, 5), span("b", 0, 5), span("a", 0, 9)],
            [span("x", 0, 9, tid=2), span("y", 0, 5, tid=2), span("z", 0, 5, tid=2)],
            [span("p", 0, 5, tid=3), span("q", 0, 5, tid=3)],
        )
    )
    def test_each_thread_has_its_own_habit(self, trace):
        self.assertEqual(self.folded(trace), {"a": 4, "a;b;c": 5, "x": 4, "x;y;z": 5, "p;q": 5})

    @each(
        "clip-nesting.json",
        complete_parent=[span("parent", 0, 100), *pair("child", 10, 90)],
        child_first=[span("child", 10, 80), span("parent", 0, 100)],
        pairs=pair("child", 10, 90) + pair("parent", 0, 100),
    )
    def test_clipping_keeps_the_parent(self, trace):
        window = ["--start=20us", "--end=40us"]
        self.assertEqual(self.folded(trace, *window), {"parent;child": 20})
        for name in ("clipped.json", "clipped.fxt"):
            clipped = self.output(trace, "filter", *window, "--clip", name=name)
            self.assertEqual(self.folded(clipped), {"parent;child": 20}, name)
            self.assertEqual(self.findings(clipped), {}, name)
        pieces = self.pieces(trace, "--every=10us", "--clip")
        stacks = [{"parent": 10}, {"parent": 10, "parent;child": 80}]
        self.assertEqual([self.folded(piece) for piece in pieces], stacks)
        self.assertEqual([self.findings(piece) for piece in pieces], [{}, {}])

    @each("clip-nesting.json")
    def test_clipping_writes_a_tie_that_perfetto_would_misorder_as_a_complete_event(self, trace):
        clipped = self.filtered(trace, "--start=20us", "--end=40us", "--clip")
        written = [(event["ph"], event.get("name"), event.get("dur")) for event in clipped]
        self.assertEqual(written, [("X", "parent", 20), ("X", "child", 20)])


class Overlaps(AnswerTest):
    STEP = [
        ("main", 0, 1000),
        ("__enter__", 10, 15),
        ("step", 12, 912),
        ("forward", 20, 900),
        ("__exit__", 910, 915),
    ]

    def laid_out(self, trace):
        return [self.plain(trace), *self.repairs(trace)]

    @each(
        "overlap-short.json",
        pairs=in_time_order(half for times in STEP for half in pair(*times)),
        backwards=[span(name, start, end - start) for name, start, end in STEP[::-1]],
    )
    def test_the_shorter_span_moves(self, trace):
        self.assert_lengths_everywhere(trace, {name: [end - at] for name, at, end in self.STEP})
        before = {"main": 95, "__enter__": 2, "step": 18, "forward": 880, "__exit__": 5}
        self.assertEqual(self.figure(trace, "self"), before)
        after = {"main": 100, "main;step": 20, "main;step;forward": 880}
        for path in self.laid_out(trace):
            self.assertEqual(self.folded(path), {**after, "__enter__": 5, "__exit__": 5}, path.name)
            (lane,) = thread_names(self.events(path)).values()
            self.assertRegex(lane, r"^(tid )?1 \(lane 1\)$")

    @each(
        short_first=[span("short", 0, 20), span("held", 2, 4), span("long", 10, 100)],
        short_last=[span("long", 0, 100), span("short", 90, 20), span("held", 92, 4)],
    )
    def test_a_span_moves_with_what_it_holds(self, trace):
        for path in self.laid_out(trace):
            self.assertEqual(self.folded(path), {"long": 100, "short": 16, "short;held": 4})
            self.assertEqual(thread_of(only(self.events(path), "long")), (1, 1), path.name)

    @each(
        "overlap-child.json",
        pairs=[
            thread_name(1, "old"),
            *in_time_order(pair("a", 0, 10) + pair("b", 5, 15) + pair("c", 6, 8)),
            thread_name(1, "new"),
        ],
    )
    def test_a_child_stays_in_its_parent_and_the_last_name_holds(self, trace):
        self.assertEqual(self.folded(trace), {"a": 5, "b": 8, "b;c": 2})
        for path in self.laid_out(trace):
            self.assertEqual(self.folded(path), {"a": 10, "b": 8, "b;c": 2}, path.name)
            names = sorted(thread_names(self.events(path)).values())
            self.assertEqual(names, ["new", "new (lane 1)"], path.name)
        top = finished_lengths(self.filtered(trace, "--max-depth=1", "--thread=new"))
        self.assertEqual(top, {"a": [10], "b": [10]})
        self.assertEqual(list(self.groups(trace, "--by=thread-name")), ["new"])
        threads = self.on(trace, "info", "-f", "json").json()["threads"]
        self.assertEqual([thread["name"] for thread in threads], ["new"])
        (piece,) = self.pieces(trace, "--by=thread")
        self.assertRegex(piece.name, r"-new\.json$")

    @each(three=[thread_name(1, "gpu"), span("a", 0, 30), span("b", 10, 25), span("c", 20, 20)])
    def test_lanes_count_from_one(self, trace):
        for path in self.laid_out(trace):
            names = sorted(thread_names(self.events(path)).values())
            self.assertEqual(names, ["gpu", "gpu (lane 1)", "gpu (lane 2)"], path.name)

    @each(one_name=[span("k", 0, 10), span("k", 5, 10), span("k", 6, 2)])
    def test_overlapping_spans_count_in_full_and_one_inside_adds_nothing(self, trace):
        self.assertEqual(self.figure(trace, "total"), {"k": 20})
        self.assertEqual(self.figure(trace, "self"), {"k": 15})


class ReleasedSeal(AnswerTest):
    """Its lengths were paired innermost first. Never write 1-crossing.fxt anew."""

    def test_its_lengths_change_no_answer(self):
        lengths = {"frame": [400, 400], "draw": [200], "upload": [100], "copy": [30], "swap": [60]}
        lengths.update({"idle": [400], "wait": [320], "flush": [10]})
        lengths.update({"dma-in": [300], "dma-out": [70]})
        stacks = {"frame": 540, "frame;draw": 100, "frame;draw;upload": 70, "frame;swap": 60}
        stacks.update({"frame;draw;upload;copy": 30, "idle": 400})
        stacks.update({"wait;dma-in": 270, "dma-out": 60, "dma-out;flush": 10})
        sealed = TESTDATA / "released" / "1-crossing.fxt"
        traces = {"json": sealed.with_suffix(".json"), "fxt": sealed, "pipe": sealed.read_bytes()}
        for form, trace in traces.items():
            with self.subTest(form):
                self.assert_lengths_everywhere(trace, lengths, unfinished=["upload"])
                self.assertEqual(self.folded(trace), stacks)
                self.assertEqual(self.folded(self.output(trace, "convert", name="new.fxt")), stacks)
                top = finished_lengths(self.filtered(trace, "--max-depth=1"))
                self.assertEqual(sorted(top), ["dma-out", "frame", "idle", "wait"])
                late = self.filtered(trace, "--start=450us")
                self.assertEqual(finished_lengths(late), {"idle": [400], "frame": [400]})
                self.assertEqual(named(late, "upload"), [])


class CutsOfUnfinishedSpans(AnswerTest):
    @each(
        lost_end=[
            event("B", 100, "draw"),
            event("B", 200, "upload"),
            event("E", 300, "draw"),
            span("later", 1000, 400),
        ]
    )
    def test_it_keeps_its_length_without_the_end_that_passed_it(self, trace):
        stacks = {"upload": 100, "later": 400}
        for name in ("out.json", "out.fxt"):
            cut = self.output(trace, "filter", "--exclude-name=draw", name=name)
            self.assertEqual(self.folded(cut), stacks)
            self.assertEqual(self.folded(cut.read_bytes()), stacks)
        self.assertEqual(self.groups(trace, "--exclude-name=draw")["upload"]["unfinished"], 1)
        (upload,) = named(self.filtered(trace, "--name=upload"), "upload")
        self.assertEqual((upload["dur"], upload["args"]), (100, {"unfinished": True}))
