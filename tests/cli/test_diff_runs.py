"""tracekit diff with several runs a side, limits, counters, samples and JUnit."""

import json
import shutil
import xml.etree.ElementTree as ET

from harness import CommandTest, span
from svg import Graph
from v8 import cpuprofile

# Both have a variance of 2.5, so the standard error of their difference is 1.
STEADY = [100, 102, 98, 101, 99]
SLOWER = [130, 132, 128, 131, 129]
GATE = ("--fail-above", "10%")


class RunsTest(CommandTest):
    def write_side(self, side, groups):
        """Milliseconds by run, or None where a run lacks the group. "#name" is a counter."""
        shutil.rmtree(self.folder / side, ignore_errors=True)
        for run, values in enumerate(zip(*groups.values())):
            events = [
                {"ph": "C", "name": name[1:], "ts": 0, "pid": 1, "args": {"value": value}}
                if name.startswith("#")
                else span(name, 0, round(value * 1000), tid=tid)
                for tid, (name, value) in enumerate(zip(groups, values))
                if value is not None
            ]
            self.write(f"{side}/{run}.json", events)

    def diff(self, before, after, *options, status=None):
        self.write_side("a", before)
        self.write_side("b", after)
        return self.tracekit("diff", "--before", "a", "--after", "b", *options, status=status)

    def judge(self, before, after, *options):
        """The reasons for which the gate fails, and "unsure"."""
        result = self.diff(before, after, "-f", "json", *options)
        self.report, self.stderr = result.json(), result.stderr
        gate = self.report["gate"]
        reasons = [reason for reason, count in gate["failures"].items() if count]
        self.assertEqual((result.status, gate["passed"]), (1 if reasons else 0, not reasons))
        return reasons + ["unsure"] * bool(gate["unsure"])

    def row(self, name):
        (row,) = (row for row in self.report["groups"] if row["key"]["name"] == name)
        return row


class Spread(RunsTest):
    def test_median_spread_and_margin(self):
        self.assertEqual(self.judge({"a": STEADY}, {"a": SLOWER}, *GATE), ["grew"])
        row = self.row("a")
        self.assertEqual((row["change"], row["before"]["total_ns"]), (30_000_000, 100_000_000))
        values = [value * 1_000_000 for value in SLOWER]
        self.assertEqual(
            row["runs"]["after"],
            {"median": 130_000_000, "spread": 1_581_139, "outliers": 0, "values": values},
        )
        # From a table of Student's t for 8 degrees of freedom: 2.449 at 2%, and 4.501 at 0.1%.
        self.assertAlmostEqual(row["margin"] / 1e6, 2.449, 3)
        others = {f"g{at}": [5] * 5 for at in range(19)}
        others["below the noise"] = [0.5] * 5
        self.judge({"a": STEADY, **others}, {"a": SLOWER, **others}, *GATE)
        self.assertAlmostEqual(self.row("a")["margin"] / 1e6, 4.501, 3)
        self.assertEqual(self.report["method"]["rows"], 20)

    def test_text(self):
        self.assertEqual(
            self.diff({"a": STEADY}, {"a": SLOWER}, *GATE, "--width", "70", status=1).text,
            "Change in total from 5 runs (5 spans) to 5 runs (5 spans). Percentiles\n"
            "are within 0.8%.\n\n"
            "gate  before  spread  after  spread   change       %  margin  name\n"
            "FAIL   100ms    1.6%  130ms    1.2%  +30.0ms  +30.0%    2.4%  a\n\n"
            "Figures are medians, and the spread is the standard deviation without\n"
            "outliers. The margin is the growth that the spread explains: a\n"
            "one-sided moderated t-test at 2%, divided among 1 row (Bonferroni).\n"
            "These runs typically show growth from 2.4% up.\n\n"
            "Failed: 1 group grew in total by more than 10% and 1ms, beyond the\n"
            "margin.\n",
        )

    def test_sure_growth_within_the_limit_passes(self):
        self.assertEqual(self.judge({"a": STEADY}, {"a": [x + 9 for x in STEADY]}, *GATE), [])
        self.assertEqual(self.stderr, "")

    def test_growth_that_the_spread_explains_passes_aloud(self):
        before, after = {"a": [70, 85, 100, 115, 130]}, {"a": [85, 100, 115, 130, 145]}
        self.assertEqual(self.judge(before, after, *GATE), ["unsure"])
        self.assertIn("unsure of 1 row", self.stderr)

    def test_outliers_neither_fail_nor_hide(self):
        cold = [400, *STEADY[1:]]
        self.assertEqual(self.judge({"a": STEADY}, {"a": cold}, *GATE), [])
        self.assertEqual(self.judge({"a": cold}, {"a": [500, *SLOWER[1:]]}, *GATE), ["grew"])
        self.assertEqual([side["outliers"] for side in self.row("a")["runs"].values()], [1, 1])

    def test_few_and_unequal_runs(self):
        for before, after in ((2, 2), (3, 3), (1, 5), (5, 1), (2, 5)):
            with self.subTest(before=before, after=after):
                base = {"a": STEADY[:before]}
                self.assertEqual(self.judge(base, {"a": SLOWER[:after]}, *GATE), ["grew"])
                self.assertEqual(self.judge(base, {"a": STEADY[-after:]}, *GATE), [])

    def test_one_run_a_side_is_the_plain_gate(self):
        self.assertEqual(self.judge({"a": [100]}, {"a": [110.001]}, *GATE), ["grew"])
        self.assertIsNone(self.report["method"])

    def test_a_blind_gate_is_not_silent(self):
        before = {"a": [90, 110]}
        self.assertEqual(self.judge(before, {"a": [250]}, *GATE), ["too-few-runs", "unsure"])
        self.assertEqual(self.judge(before, {"a": [100]}, *GATE), [])
        self.assertIn("could not have told even a doubling", self.stderr)

    def test_groups_that_some_runs_lack(self):
        base = {"a": STEADY}
        rare, often = [None, None, 50, None, None], [50, None, 50, 51, None]
        most, every = [None, *STEADY[1:]], {**base, "b": STEADY}
        for before, after, expected in (
            (every, {**base, "b": most}, []),
            (every, {**base, "b": [None, *SLOWER[1:]]}, ["grew"]),
            (base, {**base, "b": rare}, []),
            ({**base, "b": rare}, {**base, "b": often}, ["unsure"]),
            ({**base, "b": rare}, {**base, "b": [50, 51, 52, 49, 50]}, ["grew"]),
            (base, {**base, "b": often}, ["unsure"]),
            (base, every, ["appeared"]),
            (every, base, ["vanished"]),
            ({"a": [90, 100, 110], "b": [50] * 3}, {"a": [100] * 3}, ["vanished"]),
            ({"a": [90, 100, 110], "b": [4] * 3}, {"a": [100] * 3}, ["unsure"]),
            ({"a": [90, 100, 110, 100], "b": [4] * 4}, {"a": [100] * 4}, ["vanished"]),
            ({"a": STEADY * 2, "b": most * 2}, {"a": STEADY * 2}, ["vanished"]),
        ):
            with self.subTest(before=before, after=after):
                self.assertEqual(self.judge(before, after, *GATE), expected)

    def test_a_window_that_misses_the_runs_fails(self):
        runs = {"a": STEADY, "#heap": STEADY}
        self.assertEqual(self.judge(runs, runs, *GATE, "--start", "1ms"), [])
        self.assertEqual(self.judge(runs, runs, *GATE, "--start", "10s"), ["no-match"])

    def test_one_broken_run_fails(self):
        self.assertEqual(self.judge({"a": STEADY}, {"a": [*STEADY, None]}, *GATE), ["no-match"])
        words = ("diff", "--before", "a", "--after", "b", *GATE)
        self.write("b/5.json", json.dumps([span("a", 0, 100_000), span("b", 0, 1)])[:-9])
        self.assertIn("1 input is cut short", self.tracekit(*words, status=1).text)
        self.write("b/5.json", "")
        result = self.tracekit(*words, status=1)
        self.assertEqual(result.text, "")
        self.assertIn("b/5.json", result.stderr)


class Inputs(RunsTest):
    def test_files_lists_and_formats(self):
        self.judge({"a": STEADY}, {"a": SLOWER}, *GATE)
        self.tracekit("convert", "a/0.json", "-o", "0.fxt")
        self.tracekit("convert", "a/1.json", "-o", "1.pftrace.gz")
        self.write("list", "a/2.json\na/3.json\n")
        words = [f"--before={name}" for name in ("0.fxt", "1.pftrace.gz", "@list", "-")]
        last = (self.folder / "a/4.json").read_bytes()
        result = self.tracekit("diff", *words, "--after=b", *GATE, "-fjson", stdin=last, status=1)
        self.assertEqual(result.json()["groups"], self.report["groups"])

    def test_a_folder_as_an_operand_is_one_run(self):
        self.diff({"a": STEADY}, {"a": SLOWER})
        result = self.tracekit("diff", "a", "b", "-f", "json")
        self.assertEqual(result.json()["groups"][0]["change"], 150_000_000)
        self.assertIn("summed as one run", result.stderr)

    def test_wrong_usage(self):
        self.diff({"a": STEADY}, {"a": SLOWER})
        for words, message in (
            ("--before a", "both --before and --after"),
            ("a", "give two traces"),
            ("--before a/0.json a/1.json --after b", "repeat"),
            ("--before a --after b/0.json -o b/0.json", "both an input and the output"),
            ("a b -o gate.xml", "give --fail-above"),
            ("a b --limit a=off", "only limits are off"),
            *(
                (f"a b --limit {limit}", "such as")
                for limit in ("a", "=5%", "a=", "a=-1ms", "a=5x")
            ),
        ):
            self.assertIn(message, self.tracekit("diff", *words.split(), status=2).stderr)


class Limits(RunsTest):
    def failing(self, *limits, options=GATE):
        before = {"draw a": [100], "draw b": [100], "x[k=1]": [0.2]}
        after = {"draw a": [115], "draw b": [104], "x[k=1]": [0.5]}
        reasons = self.judge(before, after, *options, *(f"--limit={limit}" for limit in limits))
        names = sorted(row["key"]["name"] for row in self.report["groups"] if row["failure"])
        return names + [reason for reason in reasons if reason != "grew"]

    def test_the_last_that_fits_holds(self):
        self.assertEqual(self.failing(), ["draw a"])
        self.assertEqual(self.failing("draw*=20%"), [])
        self.assertEqual(self.failing("draw*=3%", "* a=off"), ["draw b"])
        self.assertEqual(self.failing("* a=off", "draw*=3%"), ["draw a", "draw b"])
        self.assertEqual(self.failing("* b=0", options=()), ["draw b"])

    def test_a_duration_is_growth_and_overrides_the_noise(self):
        self.assertEqual(self.failing("draw*=15ms"), [])
        self.assertEqual(self.failing("draw*=14.999ms", "x[k=1]=200us"), ["draw a", "x[k=1]"])
        self.assertEqual(self.row("x[k=1]")["limit"], {"ns": 200_000})

    def test_one_that_fits_nothing_fails(self):
        self.assertEqual(self.failing("darw*=5%", options=()), ["unused-limit"])
        self.assertEqual(self.failing("draw*=5", options=()), ["unused-limit"])
        self.assertEqual(self.failing("draw*=20%", "absent=off"), [])


class Counters(RunsTest):
    BEFORE = {"a": STEADY, "#heap": STEADY}
    AFTER = {"a": STEADY, "#heap": SLOWER}

    def test_they_are_gated_with_runs(self):
        self.assertEqual(self.judge(self.BEFORE, self.AFTER, *GATE), ["grew"])
        (counter,) = self.report["counters"]
        self.assertEqual((counter["failure"], counter["change"]), ("grew", 30))
        for limit, expected in (("off", []), ("30", []), ("29", ["grew"]), ("1K", [])):
            options = (*GATE, f"--limit=heap={limit}")
            self.assertEqual(self.judge(self.BEFORE, self.AFTER, *options), expected)
        self.assertEqual(self.judge(self.BEFORE, {"a": STEADY}, *GATE), ["vanished"])
        self.assertEqual(self.judge({"#n": [-100] * 2}, {"#n": [-95] * 2}, *GATE), [])
        self.assertEqual(self.judge({"#n": [-100] * 2}, {"#n": [-80] * 2}, *GATE), ["grew"])

    def test_two_operands_gate_them_only_on_request(self):
        self.diff(self.BEFORE, self.AFTER)
        words = ("diff", "a/0.json", "b/0.json")
        self.tracekit(*words, *GATE)
        self.tracekit(*words, "--limit", "heap=10%", status=1)
        text = self.tracekit(*words, *GATE, "--counters", "max", status=1).text
        self.assertRegex(text, r"FAIL +100 +130 +\+30 +\+30.0% +heap\n")
        self.assertIn("1 counter grew in max", text)

    def test_the_figure_can_be_chosen(self):
        for name, values in (("a.json", [10, 50, 10, 90]), ("b.json", [40, 50, 40, 20])):
            samples = [
                {"ph": "C", "name": "q", "ts": t, "args": {"n": v}} for t, v in enumerate(values)
            ]
            self.write(name, samples)
        grows = {"samples": 0, "min": 1, "mean": 0, "time-mean": 1, "max": 0, "last": 0}
        for figure, status in grows.items():
            self.tracekit("diff", "a.json", "b.json", *GATE, "--counters", figure, status=status)


class JUnit(RunsTest):
    def test_cases_and_counts(self):
        name = '<a href="x">&\x1b]]>'
        before = {name: STEADY, "fine": STEADY, "noisy": [70, 85, 100, 115, 130], "#heap": STEADY}
        after = {**before, name: SLOWER, "noisy": [85, 100, 115, 130, 145]}
        self.diff(before, after, *GATE, "--limit", "<typo>=1%", "-o", "gate.xml", status=1)
        outcomes = {}
        for suite in ET.parse(self.folder / "gate.xml").getroot():
            for count, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped",) * 2):
                self.assertEqual(int(suite.get(count)), len(list(suite.iter(tag))))
            for case in suite.iter("testcase"):
                outcomes[case.get("name")] = [(part.tag, part.get("message")) for part in case]
        ((tag, message),) = outcomes['<a href="x">&\\x1b]]>']
        self.assertEqual(tag, "failure")
        self.assertIn("grew: total from 100ms to 130ms: +30.0ms +30.0%; limit 10%", message)
        self.assertEqual(outcomes["fine"] + outcomes["heap"], [("system-out", None)] * 2)
        self.assertEqual((outcomes["noisy"][0][0], outcomes["cut"]), ("skipped", []))
        self.assertIn("'<typo>'", outcomes["unused-limit"][0][1])


class Samples(CommandTest):
    def write_profile(self, name, counts, line=1):
        """A sample each millisecond, and a last one that has no length."""
        stacks = [stack for stack, count in counts.items() for _ in range(count)] + ["main"]
        frames = {"work": {"url": "a.js", "lineNumber": line, "columnNumber": 0}}
        return self.write(name, cpuprofile(stacks, [1000] * len(stacks), frames=frames))

    def diff(self, *options, status=0):
        return self.tracekit("diff", "a.json", "b.json", "--samples", *options, status=status)

    def test_functions_match_though_their_lines_move(self):
        self.write_profile("a.json", {"main;work": 200, "main;io;work": 100, "main;io": 100})
        self.write_profile("b.json", {"main;work": 400, "main;io;work": 100, "main;io": 100}, 7)
        report = self.diff(*GATE, "--metric", "self", "-f", "json", status=1).json()
        rows = {row["key"]["function"]: row for row in report["groups"]}
        self.assertEqual(
            {name: (row["change"], row["failure"]) for name, row in rows.items()},
            {"work a.js": (200_000_000, "grew"), "io": (0, None), "main": (0, None)},
        )
        self.assertEqual(rows["io"]["after"], {"total_ns": 200_000_000, "self_ns": 100_000_000})
        self.assertEqual(report["before"]["samples"], 401)
        graph = Graph(self.diff("-f", "svg").stdout)
        self.assertEqual(graph.boxes["main;work a.js"].label, "work a.js +100%")

    def test_a_files_anonymous_functions_count_once(self):
        for name, line in (("a.json", 1), ("b.json", 2)):
            frames = {
                key: {"functionName": "", "url": "a.js", "lineNumber": line + 10 * at}
                for at, key in enumerate("fg")
            }
            self.write(name, cpuprofile(["f;g"] * 101, [1000] * 101, frames=frames))
        (row,) = self.diff(*GATE, "-f", "json").json()["groups"]
        self.assertEqual(row["key"], {"function": "(anonymous) a.js"})
        self.assertEqual(row["after"], {"total_ns": 100_000_000, "self_ns": 100_000_000})

    def test_the_chance_of_sampling_fails_no_gate(self):
        self.write_profile("a.json", {"main": 500, "main;rare": 3, "main;old": 4})
        self.write_profile("b.json", {"main": 500, "main;rare": 8, "main;young": 4})
        self.assertEqual(self.diff(*GATE).stderr, "")
        self.write_profile("b.json", {"main": 460, "main;young": 50})
        self.assertRegex(self.diff(*GATE, status=1).text, r"FAIL +- +50.0ms .* young\n")

    def test_counted_samples(self):
        sample = {"ph": "i", "cat": "tracekit.sample", "name": "f", "ts": 1, "pid": 1, "tid": 1}
        for name, weight in (("a.json", 400), ("b.json", 600)):
            self.write(name, [{**sample, "args": {"weight": weight}}])
        self.assertRegex(self.diff(*GATE, status=1).text, r"FAIL +400 +600 +\+200 +\+50.0%")
        self.diff("--limit", "f=200")
        self.write("b.json", json.dumps([{**sample, "args": {"weight": 400}}, sample])[:-9])
        self.assertIn("cut short", self.diff(*GATE, status=1).text)
        self.assertIn("total and self", self.diff("--metric", "p50", status=2).stderr)
        self.assertIn("--by", self.diff("--by", "thread", status=2).stderr)
        self.write_profile("b.json", {"f": 5})
        self.assertIn("one profiler", self.diff(status=2).stderr)
        self.write("b.json", [span("a", 0, 1)])
        self.assertIn("no samples", self.diff(status=1).stderr)
