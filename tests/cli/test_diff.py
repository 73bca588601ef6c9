"""tracekit diff, and its gate."""

import json

from harness import CommandTest, span

BASE = {"load": 50_000, "draw": 20_000, "tiny": 100}


def run_of(lengths, tid=1):
    """One span after the other; a length is microseconds, or a list of them."""
    events = [{"ph": "M", "name": "thread_name", "pid": 1, "tid": tid, "args": {"name": "main"}}]
    start = 0
    for name, given in lengths.items():
        for length in given if isinstance(given, list) else [given]:
            events.append(span(name, start, length, tid=tid))
            start += length
    return {"traceEvents": events}


class DiffTest(CommandTest):
    def diff(self, after, *options, before=BASE, status=0):
        self.write("a.json", run_of(before))
        self.write("b.json", after if isinstance(after, str) else run_of(after, tid=7))
        return self.tracekit("diff", "a.json", "b.json", *options, status=status)

    def failures(self, after, *options, **more):
        """The reasons for which a 10% gate fails."""
        result = self.diff(
            after, "--fail-above", "10%", "-f", "json", *options, status=None, **more
        )
        gate = result.json()["gate"]
        self.assertEqual(result.status, 0 if gate["passed"] else 1)
        reasons = [reason for reason, count in gate["failures"].items() if count]
        self.assertEqual(gate["passed"], not reasons)
        return reasons


class Report(DiffTest):
    def test_the_largest_change_is_first(self):
        report = self.diff({"load": 52_000, "draw": 5_000, "new": 300}, "-f", "json").json()
        changes = [(g["key"]["name"], g["change"], g["change_percent"]) for g in report["groups"]]
        expected = [("draw", -15_000_000, -75), ("load", 2_000_000, 4), ("new", 300_000, None)]
        self.assertEqual(changes, [*expected, ("tiny", -100_000, -100)])
        self.assertEqual(report["groups"][0]["after"]["self_ns"], 5_000_000)
        self.assertIsNone(report["groups"][2]["before"])
        self.assertIsNone(report["gate"])
        self.assertEqual((report["before"]["spans"], report["group_count"]), (3, 4))

    def test_metric_and_order(self):
        after = {**BASE, "load": 90_000, "tiny": [100, 100, 100]}
        for options, change in ((["--metric", "count"], 2), (["--sort", "count"], 200_000)):
            first = self.diff(after, "-f", "json", *options).json()["groups"][0]
            self.assertEqual((first["key"]["name"], first["change"]), ("tiny", change))

    def test_threads_match_by_name(self):
        groups = self.diff(BASE, "--by", "thread", "-f", "json").json()["groups"]
        self.assertEqual([(g["key"], g["change"]) for g in groups], [({"thread-name": "main"}, 0)])

    def test_text(self):
        after = {"load": 60_000, "tiny": 100}
        self.assertEqual(
            self.diff(after, "--fail-above", "10%", "--width", "60", status=1).text,
            "Change in total from a.json (3 spans) to b.json (2 spans).\n"
            "Percentiles are within 0.8%.\n\n"
            "gate  before   after   change       %   count  name\n"
            "FAIL  20.0ms       -  -20.0ms    gone  1 -> -  draw\n"
            "FAIL  50.0ms  60.0ms  +10.0ms  +20.0%  1 -> 1  load\n"
            "       100us   100us      0ns    0.0%  1 -> 1  tiny\n\n"
            "Failed: 1 group grew in total by more than 10% and 1ms;\n"
            "1 group vanished. If groups are meant to come and go, give\n"
            "--allow-missing.\n",
        )

    def test_markdown(self):
        after = {**BASE, "a|b": 5_000}
        lines = self.diff(after, "-f", "markdown", "--fail-above", "1%", status=1).text.splitlines()
        self.assertRegex(lines[3], r"^(\| (:--|--:) )+\|$")
        self.assertRegex(lines[4], r"^\| \*\*FAIL\*\* \| - \| 5.00ms .* \| `a\\\|b` \|$")
        self.assertEqual(len({line.replace("\\|", "").count("|") for line in lines[2:8]}), 1)

    def test_counters(self):
        for name, values in (("a.json", [1, 5]), ("b.json", [2, 9.5])):
            self.write(name, [{"ph": "C", "name": "q", "ts": v, "args": {"n": v}} for v in values])
        self.assertRegex(self.tracekit("diff", "a.json", "b.json").text, "1 to 5 +2 to 9.5  q n\n")
        (counter,) = self.tracekit("diff", "a.json", "b.json", "-f", "json").json()["counters"]
        self.assertEqual((counter["before"]["max"], counter["after"]["max"]), (5, 9.5))

    def test_wrong_usage(self):
        for value in ("10", "0.1", "-5%", "nan%", "%", "1e3%", "5%%"):
            self.assertIn("such as 10%", self.diff(BASE, "--fail-above", value, status=2).stderr)
        self.tracekit("diff", "-", "-", status=2)
        self.diff(BASE, "--format", "csv", status=2)


class Gate(DiffTest):
    def test_growth(self):
        self.assertEqual(self.failures({**BASE, "load": 55_000, "draw": 2}), [])
        self.assertEqual(self.failures({**BASE, "load": 55_001}), ["grew"])

    def test_noise(self):
        self.assertEqual(self.failures({**BASE, "tiny": 1_100}), [])
        self.assertEqual(self.failures({**BASE, "tiny": 1_101}), ["grew"])
        self.assertEqual(self.failures({**BASE, "tiny": 120}, "--noise", "10us"), ["grew"])

    def test_metric(self):
        split = {**BASE, "load": [25_000, 25_000]}
        self.assertEqual(self.failures(split), [])
        self.assertEqual(self.failures(split, "--metric", "count"), ["grew"])
        self.assertEqual(self.failures({**BASE, "tiny": [1, 1]}, "--metric", "count"), [])
        self.assertEqual(self.failures(BASE, "--metric", "max", before=split), ["grew"])

    def test_groups_that_come_and_go(self):
        renamed = {"load": 50_000, "paint": 20_000}
        self.assertEqual(self.failures(renamed), ["vanished", "appeared"])
        self.assertEqual(self.failures(renamed, "--allow-missing"), [])
        self.assertEqual(self.failures({"load": 50_000, "draw": 20_000, "small": 5}), [])
        many_short = {**BASE, "step": [100] * 20}
        self.assertEqual(self.failures(BASE, "--metric", "p50", before=many_short), ["vanished"])

    def test_a_broken_run_is_no_fast_one(self):
        whole = json.dumps(run_of(BASE))
        self.assertEqual(self.failures(whole), [])
        for options in ([], ["--name", "load"]):
            self.assertEqual(self.failures(whole[:-10], "--allow-missing", *options), ["cut"])
        self.tracekit("diff", "b.json", "a.json", "--fail-above", "10%", status=1)
        self.tracekit("diff", "a.json", "b.json")
        damaged = whole.replace('"name": "tiny"', '"name": : ]')
        self.assertEqual(self.failures(damaged), ["damaged"])
        self.assertEqual(self.failures("[]", "--allow-missing"), ["no-match"])
        self.assertEqual(self.failures(BASE, "--name", "typo", "--allow-empty"), ["no-match"])
        self.diff(BASE, "--name", "typo", status=1)
        self.diff("", "--fail-above", "10%", status=1)

    def test_a_run_killed_between_events(self):
        killed = '[{"ph":"B","name":"load","ts":0},\n{"ph":"i","ts":9000},\n'
        self.assertEqual(self.failures(killed, "--allow-missing"), ["unfinished"])
        self.tracekit("diff", "b.json", "b.json", "--fail-above", "10%")

    def test_a_failure_is_never_left_out(self):
        after = {"load": 1_000, "draw": 1_000, "tiny": 2_000}
        result = self.diff(after, "--fail-above", "10%", "--top", "1", "-f", "json", status=1)
        shown = [(group["key"]["name"], group["failure"]) for group in result.json()["groups"]]
        self.assertEqual(shown, [("load", None), ("tiny", "grew")])
