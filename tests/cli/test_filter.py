"""tracekit filter."""

import json

from events import spans_of
from harness import CASES, CommandTest, event, span, thread_name


def joined(events):
    spans = [{**span, "ph": "X"} for span in spans_of(events)]
    return spans + [event for event in events if event["ph"] not in "BEX"]


def flow(phase, ts, tid, **more):
    return event(phase, ts, "arrow", **{"cat": "flow", "id": 1, "tid": tid, **more})


def outline(events):
    """Such as "X:load B:draw E"."""
    return " ".join(":".join(filter(None, [e["ph"], e.get("name")])) for e in events)


class FilterTest(CommandTest):
    def filter(self, trace, *words, **options):
        return self.tracekit("filter", self.write("in.json", trace), *words, **options)

    def expect(self, trace, words, expected):
        self.assertEqual(outline(self.filter(trace, *words).events()), expected)


class CasesTest(FilterTest):
    def case(self, name, *words):
        """The same events must come through either format, and from a pipe."""
        events = self.tracekit("filter", CASES / name, *words).events()
        self.tracekit("convert", CASES / name, "in.fxt")
        self.tracekit("filter", "in.fxt", *words, "-o", "out.fxt")
        self.assertEqual(self.events("out.fxt"), events)
        piped = self.tracekit("filter", "-", *words, stdin=(CASES / name).read_bytes())
        self.assertEqual(piped.events(), events)
        kept = self.tracekit("filter", CASES / name, *words, "--keep-order").events()
        # Only sorted output joins a clipped begin and end into a complete event.
        self.assertCountEqual(joined(kept), joined(events))
        return events

    def test_window(self):
        events = self.case("window.json", "--start", "100us", "--end", "200us")
        self.assertEqual(outline(events), "M:thread_name B:whole_run C:queue X:straddle X:inside E")
        self.assertEqual([e["ts"] for e in events[1:]], [0, 5, 90, 130, 1000])
        self.assertEqual(events[2]["args"], {"size": 4})

    def test_clipped_window(self):
        events = self.case("window.json", "--start", "100us", "--duration", "100us", "--clip")
        self.assertEqual(
            [(e.get("name"), e["ts"], e.get("dur")) for e in events[1:]],
            [
                ("whole_run", 100, 100),
                ("straddle", 100, 20),
                ("queue", 100, None),
                ("inside", 130, 20),
            ],
        )

    def test_exclude_category(self):
        events = self.case("shrink.json", "--exclude-category", "script")
        self.assertEqual(outline(events), "M:thread_name B:multiply X:blip E")
        self.assertEqual(events[-1]["ts"], 60)

    def test_category(self):
        events = self.case("shrink.json", "--category", "hot")
        self.assertEqual(outline(events), "M:thread_name B:multiply E")
        self.assertEqual(events[-1]["ts"], 60)

    def test_min_duration(self):
        events = self.case("shrink.json", "--min-duration", "5us")
        self.assertEqual(outline(events), "M:thread_name X:helper B:multiply E")
        self.assertEqual(events[-1]["ts"], 60)

    def test_without_options_it_converts(self):
        converted = self.tracekit("convert", CASES / "shrink.json")
        filtered = self.tracekit("filter", CASES / "shrink.json")
        self.assertEqual(filtered.stdout, converted.stdout)
        self.assertIn("kept 7 of 7 events", filtered.stderr)


class PatternsTest(FilterTest):
    KERNELS = (span("gemm<a, b>[0]", 0, 1), span("gemm", 2, 1, cat="aa"), span("copy", 4, 1))

    def test_names_are_whole_and_no_lists(self):
        self.expect(self.KERNELS, ["--name", "gemm"], "X:gemm")
        self.expect(self.KERNELS, ["--name", "gemm<a, b>*"], "X:gemm<a, b>[0]")
        self.expect(self.KERNELS, ["--name", "gemm", "--name", "c?py"], "X:gemm X:copy")

    def test_fixed_and_regex_hold_wherever_they_stand(self):
        self.expect(self.KERNELS, ["--name", "gemm<a, b>[0]", "--fixed"], "X:gemm<a, b>[0]")
        self.expect(self.KERNELS, ["--regex", "--name", "mm$|op"], "X:gemm X:copy")
        self.expect(self.KERNELS, ["--category", "^a{1,2}$,x", "--regex"], "X:gemm")

    def test_the_empty_pattern_takes_events_without_a_category(self):
        self.expect(self.KERNELS, ["--category", ""], "X:gemm<a, b>[0] X:copy")

    def test_threads_and_processes(self):
        trace = [
            span("a", 0, 1, pid=10, tid=1),
            span("b", 1, 1, pid=10, tid="12"),
            span("c", 2, 1, pid=20, tid=12),
            {"ph": "M", "name": "thread_sort_index", "pid": 10, "tid": 12, "args": {}},
            {"ph": "M", "name": "process_labels", "pid": 20, "args": {"labels": "x,GPU 0"}},
            {"ph": "M", "name": "num_cpus", "pid": 20, "args": {"number": 2}},
            thread_name(12, "io, slow", pid=10),
        ]
        of_b = "M:thread_sort_index M:num_cpus M:thread_name X:b"
        self.expect(trace, ["--thread", "10:12"], of_b)
        self.expect(trace, ["--thread", r"io\, slow"], of_b)
        self.expect(trace, ["--thread", "1*", "--exclude-thread", "12"], "M:num_cpus X:a")
        self.expect(trace, ["--process", "GPU*"], "M:process_labels M:num_cpus X:c")
        self.expect(trace, ["--process", "10", "--exclude-phase", "M"], "X:a X:b")
        self.expect(trace, ["--process", "20", "--phase", "M"], "M:process_labels M:num_cpus")

    def test_arguments(self):
        trace = [
            span("a", 0, 1, args={"data": {"url": "x=1"}, "ok": True}),
            event("B", 2, "b"),
            event("E", 3, args={"size": 1.5}),
        ]
        self.expect(trace, ["--arg", "data.url=x=*"], "X:a")
        self.expect(trace, ["--arg", "ok=true"], "X:a")
        self.expect(trace, ["--arg", "size=1.5"], "B:b E")
        self.expect(trace, ["--exclude-arg", "size"], "X:a")


class SoundnessTest(FilterTest):
    SLICES = (
        span("all", 0, 100),
        span("a", 10, 10),
        span("b", 30, 10, tid=2),
        span("c", 50, 10, tid=3),
    )

    def arrows(self, flows, *words):
        events = self.filter([*self.SLICES, *flows], *words).events()
        return [(e["ph"], e["ts"], e.get("bp")) for e in events if e["ph"] in "stf"]

    def test_async_ends_without_name_or_category(self):
        trace = [
            event("b", 0, "outer", cat="net", id=1),
            event("b", 1, "other", cat="disk", id=1),
            event("b", 2, "inner", cat="net", id=1),
            event("e", 3, id=1),
            event("e", 4, cat="net", id=1, tid=2),
            event("e", 5, id=1),
            thread_name(2, "ender"),
        ]
        events = self.filter(trace, "--name", "outer").events()
        self.assertEqual(
            [(e["ph"], e.get("ts")) for e in events], [("M", None), ("b", 0), ("e", 4)]
        )
        events = self.filter(trace, "--category", "net", "--max-depth", "1").events()
        self.assertEqual([e.get("ts") for e in events], [None, 0, 4])

    def test_old_async_steps_follow_their_span(self):
        trace = [
            *(event(phase, ts, "short", id=1) for ts, phase in enumerate("STF")),
            *(event(phase, ts * 10, "long", id=1) for ts, phase in enumerate("STF")),
        ]
        self.expect(trace, ["--min-duration", "5us"], "S:long T:long F:long")
        self.expect(trace, ["--name", "short"], "S:short T:short F:short")

    def test_an_arrow_does_not_move_to_the_parent_of_its_slice(self):
        flows = [flow("s", 15, 1), flow("f", 35, 2, bp="e")]
        self.assertEqual(self.arrows(flows, "--exclude-name", "a"), [])
        self.assertEqual(self.arrows(flows, "--exclude-category", "flow"), [])
        self.assertEqual(len(self.arrows(flows, "--name", "a", "--name", "b")), 2)

    def test_a_cut_flow_starts_and_ends_properly(self):
        flows = [flow("s", 15, 1), flow("t", 35, 2), flow("f", 55, 3, bp="e")]
        self.assertEqual(self.arrows(flows, "--exclude-name=a"), [("s", 35, None), ("f", 55, "e")])
        self.assertEqual(self.arrows(flows, "--exclude-name=c"), [("s", 15, None), ("f", 35, "e")])
        self.assertEqual(self.arrows(flows, "--exclude-name=b"), [])

    def test_the_parts_of_a_flow_have_their_own_ids(self):
        names = enumerate("ab-cd")
        trace = [
            span(name, 2 * n, 1, bind_id=1, flow_in=n > 0, flow_out=n < 4) for n, name in names
        ]
        ids = [event["bind_id"] for event in self.filter(trace, "--exclude-name=-").events()]
        self.assertEqual(ids, [1, 1, ids[2], ids[2]])
        self.assertNotEqual(ids[2], 1)

    def test_several_ends_of_one_flow(self):
        flows = [flow("s", 15, 1), flow("f", 35, 2, bp="e"), flow("f", 55, 3, bp="e")]
        self.assertEqual(self.arrows(flows, "--exclude-name=a"), [])
        self.assertEqual(self.arrows(flows, "--exclude-name=b"), [("s", 15, None), ("f", 55, "e")])

    def test_an_end_that_binds_to_the_next_slice(self):
        flows = [flow("s", 15, 1), flow("f", 25, 2)]
        self.assertEqual(self.arrows(flows, "--exclude-name", "b"), [])
        self.assertEqual(len(self.arrows(flows, "--exclude-name", "c")), 2)

    def test_an_end_that_comes_before_its_start(self):
        flows = [flow("f", 35, 2, bp="e"), flow("s", 55, 3)]
        self.assertEqual(self.arrows(flows, "--exclude-name", "b"), [])
        self.assertEqual(self.arrows(flows, "--exclude-name", "c"), [])
        self.assertEqual(len(self.arrows(flows, "--exclude-name", "a")), 2)

    def test_arrows_that_slices_carry(self):
        trace = [
            span("a", 0, 1, bind_id="0x1", flow_out=True),
            span("b", 2, 1, bind_id="0x1", flow_in=True),
            span("c", 4, 1, bind_id="0x1", flow_in=True),
        ]
        for removed, bound in (("a", ""), ("b", "ac"), ("[bc]", "")):
            events = self.filter(trace, "--exclude-name", removed).events()
            keys = {"bind_id", "flow_in", "flow_out"}
            self.assertEqual("".join(e["name"] for e in events if keys & e.keys()), bound)

    def test_overlapping_spans_are_not_nested(self):
        trace = [span(str(n), n * 10, 15) for n in range(3)] + [span("child", 26, 2)]
        self.expect(trace, ["--max-depth", "1"], "X:0 X:1 X:2")

    def test_window_edges(self):
        trace = [span("ended", 0, 10), span("blink", 10, 0), span("late", 20, 5), {"ph": "i"}]
        self.expect(trace, ["--start", "10us", "--end", "20us"], "X:blink")
        self.expect(trace, ["--end", "+21us", "--duration", "2us"], "X:late")
        self.expect(trace, ["--duration", "10us"], "X:ended")

    def test_clipping_forgets_cpu_time(self):
        trace = [span("cut", 0, 10, tts=1, tdur=8), span("whole", 6, 1, tts=5, tdur=1)]
        events = self.filter(trace, "--start", "5us", "--clip").events()
        self.assertEqual(events, [span("cut", 5, 5), trace[1]])

    def test_a_causal_chain(self):
        trace = [
            span("click", 0, 10, args={"source": 7}),
            flow("s", 5, 1, args={"source": 7}),
            span("loop", 0, 100, tid=2),
            event("B", 20, "task", tid=2, args={"source": 7}),
            flow("f", 20, 2, bp="e", args={"source": 7}),
            span("work", 22, 4, tid=2),
            event("i", 23, "mark", tid=2),
            span("foreign", 27, 2, tid=2, args={"source": 8}),
            event("E", 30, tid=2),
            event("i", 31, "later", tid=2),
        ]
        self.expect(trace, ["--source", "7"], "X:click s:arrow B:task f:arrow X:work i:mark E")
        self.expect(trace, ["--source", "8"], "X:foreign")

    def test_it_can_replace_its_input(self):
        self.filter([span("a", 0, 1), span("b", 1, 1)], "--name", "b", "-o", "in.json")
        self.assertEqual(outline(self.events("in.json")), "X:b")


class TrimmingTest(FilterTest):
    def test_drop_args_spares_names_and_counters(self):
        trace = [
            thread_name(1, "main"),
            span("a", 0, 1, args={"name": 1, "big": 2, "bigger": 3}),
            event("C", 1, "level", args={"big": 4}),
        ]
        for option, left in (("--drop-args", None), ("--drop-args=big*,x", {"name": 1})):
            args = [e.get("args") for e in self.filter(trace, option).events()]
            self.assertEqual(args, [{"name": "main"}, left, {"big": 4}])

    def test_members_stay_unless_dropped(self):
        trace = {"traceEvents": [span("a", 0, 1)], "otherData": {"a": 1}, "ftrace": "x" * 900000}
        self.assertEqual(self.filter(trace, "--name", "a").json(), trace)
        del (lighter := dict(trace))["ftrace"]
        self.assertEqual(self.filter(trace, "--drop-members=f*").json(), lighter)


class MessagesTest(FilterTest):
    TRACE = (span("a[0]", 0, 1, cat="math,hot"), span("b", 5, 1, cat="io"), thread_name(1, "main"))

    def test_nothing_matches(self):
        for words, hint in (
            (["--category", "hoot"], "no category matches 'hoot'; the nearest: 'hot', "),
            (["--thread", "mian"], "'1:1 (main)'"),
            (["--name", "a[0]"], "--fixed"),
            (["--start", "1s"], "from 0ns to 6us"),
            (["--during", "b", "--during-min", "1s"], "lasts 1s"),
            (["--name", "b", "--category", "hot"], "all the conditions"),
        ):
            with self.subTest(words=words):
                self.assertIn(hint, self.filter(self.TRACE, *words, "-o", "x.fxt", status=1).stderr)
                self.assertEqual(self.files(), ["in.json"])
                allowed = self.filter(self.TRACE, *words, "--allow-empty")
                self.assertEqual(allowed.events(), [])
                self.assertIn(hint, allowed.stderr)

    def test_one_mistyped_value_among_others_is_named(self):
        result = self.filter(self.TRACE, "--category", "io,maths")
        self.assertIn("no category matches 'maths'; the nearest: 'math'", result.stderr)
        self.assertIn("kept 2 of 3 events", result.stderr)
        self.assertEqual(self.filter(self.TRACE, "--category", "io,maths", "-q").stderr, "")

    def test_wrong_usage(self):
        for words, cause in (
            (["--start", "5"], "unit"),
            (["--start", "2s", "--end", "1s"], "end after"),
            (["--start", "1s", "--end", "2s", "--duration", "1s"], "only two"),
            (["--duration", "0"], "above 0"),
            (["--regex", "--name", "("], "not a regular expression"),
            (["--regex", "--fixed"], "exclude each other"),
            (["--during-min", "1s"], "needs --during"),
            (["--clip"], "needs a window"),
            (["--name", "a", "--or"], "each side"),
            (["--max-depth", "0"], "outermost"),
            (["--source", "x"], "number of a source"),
            (["--name", "a", "--or"] * 63 + ["--name", "b"], "63 groups"),
        ):
            with self.subTest(words=words):
                self.assertIn(cause, self.filter(self.TRACE, *words, status=2).stderr)


class KeepOrderTest(FilterTest):
    def piped(self, trace, *words, **options):
        return self.tracekit("filter", "-", "--keep-order", *words, stdin=trace, **options)

    def test_a_pipe_serves_while_nothing_needs_a_look_ahead(self):
        trace = (CASES / "shrink.json").read_text()
        events = self.piped(trace, "--category", "hot", "--thread", "7:8").events()
        self.assertEqual(outline(events), "B:multiply E M:thread_name")
        spans = json.dumps([span("b", 9, 7), span("a", 0, 1)])
        self.assertEqual(outline(self.piped(spans, "--min-duration", "5us").events()), "X:b")

    def test_a_pipe_is_refused_otherwise(self):
        trace = (CASES / "shrink.json").read_text()
        flows = json.dumps([span("a", 0, 9), flow("s", 1, 1)])
        for text, words in (
            (trace, ["--min-duration", "5us"]),
            (trace, ["--thread", "worker"]),
            (trace, ["--start", "+1us"]),
            (trace, ["--max-depth", "1"]),
            (flows, ["--name", "a"]),
        ):
            with self.subTest(words=words):
                result = self.piped(text, *words, "-o", "out.json", status=2)
                self.assertIn("must look ahead", result.stderr)
                self.assertEqual(self.files(), [])

    def test_a_file_is_reread_when_a_flow_turns_up_late(self):
        spans = [span("ab"[n % 2], n * 10, 5) for n in range(40000)]
        trace = [*spans, flow("s", 1, 1), flow("f", 11, 1, bp="e")]
        result = self.filter(trace, "--keep-order", "--exclude-name", "b")
        self.assertEqual(result.events(), spans[::2])
        self.assertIn("kept 20000 of 40002 events", result.stderr)

    def test_ends_before_their_begins(self):
        trace = [event("E", 5), event("E", 9), event("B", 0, "outer"), event("B", 1, "inner")]
        events = self.filter(trace, "--keep-order", "--name", "inner").events()
        self.assertEqual(events, [trace[0], trace[3]])
