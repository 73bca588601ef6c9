"""Which slices an arrow joins, in every command and format."""

from answers import AnswerTest, arrows_of, drawn_arrows, each, flow, pair
from harness import ANSWERS, event, span
from timeline_model import Timeline

GPU = {"pid": 2, "tid": 7}
TO_KERNELS = ["launch-a -> kernel-a", "launch-b -> kernel-b"]
LAUNCHES = [span("launch-a", 0, 5), flow("s", 0), span("launch-b", 10, 5), flow("s", 10, id=2)]


def slices_of(events):
    timeline = Timeline(events)
    return sorted((s.name, s.start, s.end) for s in timeline.spans + timeline.instants)


class FlowTest(AnswerTest):
    def assert_arrows(self, trace, expected):
        """What convert, repair and viewers of their FXT make of the trace."""
        converted = self.events(self.output(trace, "convert"))
        self.assertEqual(arrows_of(converted), expected, "convert")
        self.assertEqual(drawn_arrows(self.events(self.plain(trace))), expected, "convert --plain")
        self.assertEqual(self.in_perfetto(trace).arrow_names(), expected, "convert to protobuf")
        for repaired in self.repairs(trace):
            events = self.events(repaired)
            self.assertEqual(arrows_of(events), expected, repaired.name)
            self.assertEqual(slices_of(events), slices_of(converted), repaired.name)
            self.assertEqual(self.findings(repaired), {}, repaired.name)
            shown = self.events(self.plain(repaired))
            self.assertEqual(drawn_arrows(shown), expected, f"{repaired.name}, shown")

    def assert_arrows_go_with_their_slices(self, trace, arrows):
        for name in {name for arrow in arrows for name in arrow.split(" -> ")}:
            rest = [arrow for arrow in arrows if name not in arrow.split(" -> ")]
            self.assertEqual(arrows_of(self.filtered(trace, "--exclude-name", name)), rest, name)

    def arrows_in_pieces(self, trace, *words):
        return [arrows_of(self.events(piece)) for piece in self.pieces(trace, *words)]


class Binding(FlowTest):
    @each(
        "flow-to-overlap.json",
        longer_second=[
            *LAUNCHES,
            span("kernel-a", 20, 30, **GPU),
            flow("f", 20, **GPU),
            span("kernel-b", 48, 200, **GPU),
            flow("f", 48, id=2, **GPU),
        ],
        pairs=[
            *LAUNCHES,
            *pair("kernel-a", 20, 120, **GPU),
            *pair("kernel-b", 118, 178, **GPU),
            flow("f", 117, **GPU),
            flow("f", 119, id=2, **GPU),
        ],
        next_slice=[
            *LAUNCHES,
            event("f", 18, "go", cat="c", id=1, **GPU),
            span("kernel-a", 20, 100, **GPU),
            event("f", 110, "go", cat="c", id=2, **GPU),
            span("kernel-b", 118, 60, **GPU),
        ],
    )
    def test_an_arrow_follows_its_slice_to_a_lane(self, trace):
        self.assert_arrows(trace, TO_KERNELS)
        self.assert_arrows_go_with_their_slices(trace, TO_KERNELS)

    @each(
        "flow-at-end.json",
        complete=[
            span("parse", 100, 10),
            span("compile", 120, 780, tid=2),
            span("link", 950, 550),
            flow("s", 110),
            flow("f", 120, tid=2),
            flow("s", 900, tid=2, id=2),
            flow("f", 950, id=2),
        ],
        steps=[
            *pair("parse", 100, 110, is_named=False),
            flow("s", 110),
            *pair("compile", 120, 900, is_named=False, tid=2),
            flow("t", 900, tid=2),
            *pair("link", 950, 1500, is_named=False),
            flow("f", 1500),
        ],
    )
    def test_a_flow_binds_to_a_span_that_ends_at_its_time(self, trace):
        arrows = ["compile -> link", "parse -> compile"]
        self.assert_arrows(trace, arrows)
        self.assert_arrows_go_with_their_slices(trace, arrows)
        self.assertEqual(arrows_of(self.filtered(trace, "--min-duration=100us")), arrows[:1])

    @each(
        touching=[span("a", 0, 10), span("b", 10, 10), flow("s", 10)]
        + [span("c", 30, 5, tid=2), flow("f", 31, tid=2)],
        in_a_parent=[span("a", 0, 20), *pair("b", 5, 10), flow("s", 10)]
        + [span("c", 30, 5, tid=2), flow("f", 31, tid=2)],
    )
    def test_the_slice_that_started_last_takes_the_flow(self, trace):
        self.assert_arrows(trace, ["b -> c"])
        self.assert_arrows_go_with_their_slices(trace, ["b -> c"])
        self.assertEqual(arrows_of(self.filtered(trace, "--exclude-name=a")), ["b -> c"])

    @each(
        "flow-to-instant.json",
        from_an_instant=[
            event("i", 0, "send"),
            flow("s", 0),
            event("i", 30, "got", tid=2),
            flow("f", 30, tid=2),
            span("other", 40, 10, tid=2),
        ],
    )
    def test_a_flow_binds_to_an_instant(self, trace):
        arrows = ["send -> got"]
        self.assert_arrows(trace, arrows)
        self.assert_arrows_go_with_their_slices(trace, arrows)
        self.assertEqual(arrows_of(self.filtered(trace, "--exclude-name=other")), arrows)
        self.assertEqual(self.arrows_in_pieces(trace, "--every=35us"), [arrows, []])
        self.assertEqual(self.findings(trace), {})


class SharedIds(FlowTest):
    @each("flow-shared-id.json")
    def test_each_launch_keeps_its_kernel(self, trace):
        self.assert_arrows(trace, ["launch -> k100", "launch -> k101"])
        for pid in (100, 101):
            kept = self.filtered(trace, f"--exclude-process={201 - pid}")
            self.assertEqual(arrows_of(kept), [f"launch -> k{pid}"])
        for repaired in self.repairs(trace):
            events = self.events(repaired)
            ids = {event["pid"]: event["id"] for event in events if event["ph"] in "sf"}
            self.assertEqual((ids[0], ids[1]), (ids[100], ids[101]))
            self.assertNotEqual(ids[0], ids[1])

    @each(
        one_thread=[span("launch-a", 0, 5), flow("s", 1), span("launch-b", 10, 5), flow("s", 11)]
        + [span("kernel-a", 20, 5, **GPU), flow("f", 21, **GPU)]
        + [span("kernel-b", 30, 5, **GPU), flow("f", 31, **GPU)],
        own_process_first=[span("launch-a", 0, 5), flow("s", 1)]
        + [span("launch-b", 10, 5, pid=2), flow("s", 11, pid=2)]
        + [span("kernel-b", 20, 5, **GPU), flow("f", 21, **GPU)]
        + [span("kernel-a", 30, 5, **GPU), flow("f", 31, **GPU)],
    )
    def test_an_end_takes_the_oldest_start_of_its_own_process_first(self, trace):
        self.assert_arrows(trace, TO_KERNELS)
        self.assert_arrows_go_with_their_slices(trace, TO_KERNELS)

    @each("flow-two-processes.fxt")
    def test_fxt_matches_an_id_within_its_process(self, trace):
        arrows = ["send1 -> got1", "send2 -> got2"]
        self.assertEqual(self.findings(trace), {})
        self.assert_arrows(trace, arrows)
        self.assert_arrows_go_with_their_slices(trace, arrows)
        self.assertEqual(self.arrows_in_pieces(trace, "--by=process"), [arrows[:1], arrows[1:]])

    def test_a_reused_id_of_fxt_becomes_another_in_json(self):
        converted = self.output(ANSWERS / "flow-two-processes.fxt", "convert")
        flows = [event for event in self.events(converted) if event["ph"] in "sf"]
        ids = [(e["pid"], e["id"] == 7, e.get("fxt_id")) for e in flows]
        self.assertEqual(ids, [(1, True, None), (2, False, 7)] * 2)
        self.assertEqual(flows[1]["id"], flows[3]["id"])
        self.assertEqual(self.findings(converted), {})

    @each(
        "flow-two-ends.json",
        flow_events=[span("a", 0, 5), span("b", 10, 5, tid=2), span("c", 20, 5, tid=3)]
        + [flow("s", 1), flow("f", 11, tid=2), flow("f", 21, tid=3)],
    )
    def test_further_ends_fan_out(self, trace):
        self.assert_arrows(trace, ["a -> b", "a -> c"])
        self.assert_arrows_go_with_their_slices(trace, ["a -> b", "a -> c"])


class Findings(FlowTest):
    @each(
        "flow-backwards.json",
        end_first=[*pair("kernel", 100, 150, **GPU), flow("f", 103, **GPU)]
        + [*pair("launch", 108, 114), flow("s", 112)],
    )
    def test_an_end_before_its_start_is_one_finding_and_stays(self, trace):
        (file,) = self.on(trace, "validate", "-f", "json").json()["files"]
        (finding,) = file["findings"]
        self.assertEqual(finding["rule"], "flow-backwards")
        self.assertRegex(self.on(trace, "validate").text, r"\b9(\.0+)?us")
        slices = slices_of(self.events(self.output(trace, "convert")))
        for repaired in self.repairs(trace):
            events = self.events(repaired)
            self.assertEqual(slices_of(events), slices)
            self.assertEqual(self.lengths(repaired), {"launch": [6], "kernel": [50]})
            halves = {event["ph"]: event for event in events if event["ph"] in "sf"}
            self.assertEqual(sorted(halves), ["f", "s"])
            self.assertEqual(halves["s"]["id"], halves["f"]["id"])
            timeline = Timeline(events)
            bound = [timeline.slice_of(halves[phase]).name for phase in "sf"]
            self.assertEqual(bound, ["launch", "kernel"])

    @each(
        "flow-number-flag.json",
        one_flag=[
            span("a", 0, 5, bind_id=1, flow_out=True),
            event("B", 10, "b", bind_id=1, flow_in=1),
            event("E", 15),
        ],
    )
    def test_a_flag_that_is_a_number(self, trace):
        self.assert_finds_in_json(trace, "flow-number-flag")
        self.assert_arrows(trace, ["a -> b"])
        a, b = (e for e in self.events(self.output(trace, "repair")) if e["ph"] in "BX")
        self.assertIs(a["flow_out"], True)
        self.assertIs(b["flow_in"], True)


class WrittenBeforeAnEnd(FlowTest):
    COMPILE = (span("compile", 120, 180, **GPU), flow("f", 120, **GPU))

    @each(
        next_pair=[
            event("B", 100, "parse"),
            flow("s", 110),
            event("E", 110, "parse"),
            *pair("vet", 110, 200),
            *COMPILE,
        ],
        after_its_child=[
            event("B", 100, "parse"),
            *pair("lex", 105, 110, is_named=False),
            flow("s", 110),
            event("E", 110),
            *pair("vet", 110, 200),
            *COMPILE,
        ],
        without_length=[
            event("B", 110, "parse"),
            flow("s", 110),
            event("E", 110),
            *pair("vet", 110, 200),
            *COMPILE,
        ],
    )
    def test_it_lies_in_that_span(self, trace):
        self.assertNotIn("flow-outside-slice", self.findings(trace))
        self.assert_arrows(trace, ["parse -> compile"])
        self.assert_arrows_go_with_their_slices(trace, ["parse -> compile"])
        self.assertEqual(
            arrows_of(self.filtered(trace, "--exclude-name=vet")), ["parse -> compile"]
        )


class WithoutLatency(FlowTest):
    """With a coarse clock a flow starts and ends at one time, and the longer slice sorts first."""

    @each(
        carried=[
            span("post", 30, 5, bind_id=1, flow_out=True),
            span("run", 30, 20, bind_id=1, flow_in=True, **GPU),
            span("child", 30, 10, **GPU),
        ],
        before_an_end=[
            span("post", 25, 10),
            event("B", 10, "run", **GPU),
            flow("s", 30),
            flow("f", 30, **GPU),
            event("E", 30, "run", **GPU),
        ],
    )
    def test_the_start_stays_before_the_end(self, trace):
        self.assertEqual(self.findings(trace), {})
        self.assertEqual(drawn_arrows(self.events(self.plain(trace))), ["post -> run"])
        self.assertEqual(self.in_perfetto(trace).arrow_names(), ["post -> run"])

    def test_a_child_moves_with_its_parent(self):
        post = span("post", 30, 5, bind_id=1, flow_out=True)
        run = [span("run", 30, 20, bind_id=1, flow_in=True, **GPU), span("child", 30, 10, **GPU)]
        self.assertEqual(
            self.events(self.output(self.write("a", [post, *run]), "convert")), [post, *run]
        )

    def test_an_end_that_is_written_first_is_a_finding(self):
        for length in (2, 20):
            post = span("post", 30, 5, bind_id=1, flow_out=True)
            run = span("run", 30, length, bind_id=1, flow_in=True, **GPU)
            trace = self.write("a", [run, post])
            self.assertEqual(self.findings(trace), {"flow-backwards": 1})
            repaired = self.on(trace, "repair")
            self.assertIn("[flow-backwards]", repaired.stderr)
            self.assertEqual(repaired.events(), [post, run])

    def test_flows_in_a_circle_keep_each_thread_in_order(self):
        def thread(tid):
            child = span("child", 30, 5, tid=tid, bind_id=3 - tid, flow_out=True)
            return [span("parent", 30, 20, tid=tid, bind_id=tid, flow_in=True), child]

        events = self.events(self.output(self.write("a", thread(1) + thread(2)), "convert"))
        self.assertEqual(sorted(events, key=lambda e: e["tid"]), thread(1) + thread(2))

    def test_an_id_that_serves_again_keeps_its_order(self):
        events = [
            span("first", 0, 5, bind_id=1, flow_out=True),
            span("run", 30, 20, bind_id=1, flow_in=True, **GPU),
            span("second", 30, 5, bind_id=1, flow_out=True),
        ]
        self.assertEqual(self.events(self.output(self.write("a", events), "convert")), events)
