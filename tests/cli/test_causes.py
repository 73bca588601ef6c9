"""Selecting by cause: --under, --launched-during and split --each; and comparisons in --arg."""

import json

import kineto as k
from answers import AnswerTest, each, pair
from harness import ANSWERS, event, span

LAGS = json.loads((ANSWERS / "gpu-lags.json").read_text())["traceEvents"]
LAGGING = {
    "by_flows": k.without_correlations(LAGS),
    "by_correlations": k.without_flows(LAGS),
    "in_pairs": k.as_pairs(LAGS),
}
TWO_FORMS = ("as given", "fxt")


def names(events, phases="XBbi"):
    return sorted(event["name"] for event in events if event["ph"] in phases)


class UnderTest(AnswerTest):
    @each("during-thread.json")
    def test_a_long_task_on_another_thread_does_not_count(self, trace):
        kept = self.filtered(trace, "--thread=Main", "--under=RunTask", "--under-min=50ms")
        spans = [(event["name"], event["dur"]) for event in kept if event["ph"] == "X"]
        self.assertEqual(spans, [("RunTask", 60000), ("guilty", 59000)])

    def test_what_a_span_holds(self):
        trace = self.write(
            "in.json",
            [
                span("outer", 0, 100),
                *pair("task", 10, 50),
                span("child", 10, 20),
                event("i", 49, "inside"),
                event("i", 50, "at its end"),
                event("i", 20, "elsewhere", tid=2),
                *pair("held", 12, 50, "be", id=1, cat="c"),
                *pair("outlasts", 14, 51, "be", id=2, cat="c"),
                span("next", 50, 5),
                {"ph": "i", "name": "timeless", "pid": 1, "tid": 1},
            ],
        )
        for words in ([], ["--keep-order"], ["--under-min=40us"]):
            kept = self.filtered(trace, "--under=task", *words)
            self.assertEqual(names(kept), ["child", "held", "inside", "task"])
        self.assertEqual(names(self.filtered(trace, "--under=task", "--name=child")), ["child"])
        result = self.tracekit("filter", trace, "--under=task", "--under-min=41us", status=1)
        self.assertIn("no matching span lasts 41us", result.stderr)
        result = self.tracekit("filter", trace, "--under=tusk", status=1)
        self.assertIn("no span's name matches 'tusk'; the nearest: 'task'", result.stderr)
        self.tracekit("filter", trace, "--under-min=1us", status=2)

    def test_an_async_span_holds_those_of_its_id(self):
        link = {"id": 1, "cat": "c"}
        events = [*pair("load", 0, 50, "be", **link), *pair("part", 10, 20, "be", **link)]
        events += [event("n", 30, "mark", **link), span("work", 5, 5)]
        kept = self.filtered(self.write("in.json", events), "--under=load")
        self.assertEqual(names(kept, "Xbn"), ["load", "mark", "part"])

    def test_samples_go_with_the_span_around_them(self):
        samples = [{"ts": ts, "tid": 1, "sf": ts, "weight": 1} for ts in (5, 15)]
        frames = {"5": {"name": "before"}, "15": {"name": "within"}}
        trace = {"traceEvents": [span("task", 10, 10)], "samples": samples, "stackFrames": frames}
        self.write("in.json", trace)
        self.tracekit("filter", "in.json", "--under=task", "-o", "out.json")
        self.tracekit("split", "in.json", "--each=task", "-o", "piece")
        for name in ("out.json", "piece-001-task.json"):
            self.assertEqual(self.load(name)["samples"], samples[1:])


class LaunchedTest(AnswerTest):
    def launched(self, events, pattern, *words):
        trace = self.write("in.json", events)
        return names(self.filtered(trace, "--launched-during", pattern, *words))

    @each("gpu-lags.json", **LAGGING)
    def test_work_belongs_to_the_step_of_its_launch(self, trace):
        kept = self.filtered(trace, "--launched-during=ProfilerStep#7")
        self.assertEqual(names(kept, "XBsf"), ["k7a", "k7b"])

    @each("gpu-lags.json", forms=TWO_FORMS)
    def test_with_other_conditions(self, trace):
        launched = "--launched-during=ProfilerStep#7"
        self.assertEqual(names(self.filtered(trace, launched, "--category=kernel")), ["k7a", "k7b"])
        self.assertEqual(names(self.filtered(trace, launched, "--start=245us")), ["k7b"])
        self.assertEqual(names(self.filtered(trace, launched, "--keep-order")), ["k7a", "k7b"])
        self.assertEqual(self.filtered(trace, launched, "--during-min=101us"), [])
        both = self.filtered(trace, launched, "--under=ProfilerStep#7")
        self.assertEqual(names(both), ["ProfilerStep#7", *["cudaLaunchKernel"] * 2, "k7a", "k7b"])
        self.assertEqual(len(names(both, "sf")), 4)

    def test_graphs_other_threads_and_skewed_clocks(self):
        events = [
            k.step(1, 100, 100),
            *k.launch(99, 1, k.work("too early", 300, 100)),
            *k.launch(100, 2, k.work("node a", 310, 5), k.work("node b", 420, 5, tid=8)),
            *k.launch(150, 3, k.work("backward", 500, 5, cat="gpu_memcpy"), tid=101),
            *k.launch(160, 4, k.work("before its launch", 158, 5)),
            *k.launch(170, 5, k.work("other process", 600, 5, pid=1), pid=200),
            *k.launch(180, 6, k.work("wait", 700, 5, cat="cuda_sync")),
            *k.launch(200, 7, k.work("too late", 800, 5)),
            k.work("never launched", 120, 5, correlation=99),
        ]
        expected = ["backward", "before its launch", "node a", "node b"]
        for variant in (events, k.without_flows(events), k.without_correlations(events)):
            self.assertEqual(self.launched(variant, "ProfilerStep#1"), expected)

    def test_a_range_on_a_stream_is_not_a_step(self):
        """In a container the host may have the pid of a device."""
        events = [k.step(1, 0, 10), k.step(1, 20, 50, cat="gpu_user_annotation", tid=7)]
        events += k.launch(5, 1, k.work("own", 20, 50, pid=k.HOST))
        events += k.launch(30, 2, k.work("next", 80, 5, pid=k.HOST))
        self.assertEqual(self.launched(events, "ProfilerStep#1"), ["own"])

    def test_work_without_a_category_is_known_by_its_flow(self):
        events = [k.step(1, 0, 10), *k.launch(5, 1, k.work("there", 20, 5, cat=""))]
        events += k.launch(7, 2, k.work("same process", 30, 5, cat="", pid=k.HOST))
        self.assertEqual(self.launched(k.without_correlations(events), "Prof*"), ["there"])

    def test_correlations_count_within_each_rank(self):
        ranks = [
            [k.host("first", 0, 10), *k.launch(1, 1, k.work("a", 50, 5))],
            [k.host("second", 0, 10, pid=200), *k.launch(2, 1, k.work("b", 60, 5, pid=1), pid=200)],
        ]
        for rank, events in enumerate(ranks):
            self.write(f"{rank}.json", k.of_rank(rank, k.without_flows(events)))
        self.tracekit("merge", "0.json", "1.json", "-o", "job.fxt")
        for name, expected in (("first", ["a"]), ("second", ["b"])):
            self.assertEqual(names(self.filtered("job.fxt", "--launched-during", name)), expected)
            self.assertEqual(self.launched(ranks[0] + ranks[1], name), expected)
        self.write("in.json", k.without_flows(ranks[0] + ranks[1]))
        result = self.tracekit("filter", "in.json", "--launched-during=second")
        self.assertIn("several processes have the correlation of 2 GPU events", result.stderr)

    def test_it_says_when_nothing_is_launched(self):
        trace = ANSWERS / "during-thread.json"
        result = self.tracekit("filter", trace, "--launched-during=RunTask", status=1)
        self.assertIn("no GPU work is launched during those spans", result.stderr)


class EachTest(AnswerTest):
    @each("gpu-lags.json", forms=TWO_FORMS, **LAGGING)
    def test_a_step_has_the_work_that_it_launched(self, trace):
        for clip in ([], ["--clip"]):
            paths = self.pieces(trace, "--each=ProfilerStep#*", *clip)
            files = [path.name for path in paths]
            self.assertEqual(files, ["001-ProfilerStep-6.json", "002-ProfilerStep-7.json"])
            for path, number in zip(paths, (6, 7)):
                groups = self.tracekit("stats", path, "-f", "json").json()["groups"]
                self.assertEqual(
                    {group["key"]["name"]: group["total_ns"] // 1000 for group in groups},
                    {f"ProfilerStep#{number}": 100, "cudaLaunchKernel": 10}
                    | {f"k{number}a": 30, f"k{number}b": 30},
                )

    def test_arrows_ranges_and_work_without_a_launch(self):
        annotation = k.step(6, 109, 72, cat="gpu_user_annotation", pid=0, tid=7)
        trace = self.write("in.json", [*LAGS, annotation, k.work("stray", 190, 5)])
        paths = self.pieces(trace, "--regex", "--each=^Prof")
        self.tracekit("validate", "--strict", *paths)
        six, seven = map(self.events, paths)
        self.assertIn(annotation, six)
        self.assertNotIn(annotation, seven)
        self.assertIn("stray", names(seven))
        self.assertEqual([e["id"] for e in six if e["ph"] in "sf"], [1, 2, 1, 2])

    def test_what_cannot_be_repeated_is_in_the_first_piece(self):
        events = [span("a", 10, 10), span("a", 12, 2), span("a", 30, 1)]
        trace = self.write("in.json", {"traceEvents": events, "small": 1, "big": "x" * 300_000})
        members = [sorted(self.load(path)) for path in self.pieces(trace, "--each=a")]
        self.assertEqual([m[:-1] for m in members], [["big", "small"], ["small"], ["small"]])

    def test_refusals(self):
        trace = self.write("in.json", [span("a", ts, 1000 - 2 * ts) for ts in range(300)])
        for words, status, message in (
            (["--each=b"], 1, "no span's name matches 'b'"),
            (["--each=a"], 1, "over 256 matching spans run at once"),
            (["--each=(", "--regex"], 2, "not a regular expression"),
            (["--each=a", "--every=1s"], 2, "give one of"),
        ):
            result = self.tracekit("split", trace, "-o", "piece", *words, status=status)
            self.assertIn(message, result.stderr)
        self.assertEqual(self.files(), ["in.json"])


class NumbersTest(AnswerTest):
    VALUES = (-3, 2.5, 5, "7", "0x10", 2**53, 2**53 + 1, 2**64 - 1, "many", True, None)

    def test_comparisons(self):
        events = [span("a", 0, 1, args={"n": n, "in": {"n": n}}) for n in self.VALUES]
        trace = self.write("in.json", events)
        for words, expected in (
            (["--arg=n<5"], [-3, 2.5]),
            (["--arg=in.n <= 5"], [-3, 2.5, 5]),
            (["--arg=n<-2.5"], [-3]),
            ([f"--arg=n>{2**53}"], [2**53 + 1, 2**64 - 1]),
            (["--arg=n>=1e19", "--regex"], [2**64 - 1]),
            (["--arg=n>=5", "--arg=n<=16"], [5, "7", "0x10"]),
            (["--arg=n<0", "--arg=n>1e19"], [-3, 2**64 - 1]),
            (["--exclude-arg=n>0"], [-3, "many", True, None]),
        ):
            with self.subTest(words):
                self.assertEqual([e["args"]["n"] for e in self.filtered(trace, *words)], expected)

    def test_other_keys_may_hold_the_signs(self):
        trace = self.write("in.json", [span("a", 0, 1, args={"set<int>": 4, "cmd": "x>5"})])
        for pattern in ("set<int>", "set<int>=?*", "set<int>>3", "cmd=x>5"):
            self.assertEqual(len(self.filtered(trace, "--arg", pattern)), 1, pattern)

    def test_the_greatest_duration(self):
        events = [*pair("long", 0, 11), *pair("just", 20, 30), span("none", 40, 0)]
        trace = self.write("in.json", [*events, event("i", 41, "tick"), event("B", 50, "open")])
        for words in ([], ["--keep-order"]):
            kept = self.filtered(trace, "--max-duration=10us", *words)
            self.assertEqual(names(kept), ["just", "none", "tick"])
        self.assertEqual(names(self.filtered(trace, "--max-duration=0")), ["none", "tick"])
        self.tracekit("filter", trace, "--max-duration=1us", "--min-duration=2us", status=2)
