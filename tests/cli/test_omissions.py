"""What figures leave out is counted, said, and fails the gate; repair admits what it cannot do."""

from answers import AnswerTest, each, pair
from faults import WRAPPED, fxt, fxt_span, provider, record, without
from harness import ANSWERS, event, span

NOTHING = {
    "without_time": 0,
    "without_length": 0,
    "lost_events": 0,
    "overflowed": False,
    "ring_wrapped": False,
}
STEP = span("step", 0, 9000)
LOSS = event("i", 5, "events lost", cat="tracekit", args={"count": 970})
OVERFLOW = event("M", 0, "trace_buffer_overflowed", args={"overflowed_at_ts": 7})
HINT = "--time-unit ns"

# Each takes another way through the filter.
SELECTIONS = (
    [],
    ["--name", "step"],
    ["--start", "0", "--end", "1700000000s"],
    ["--thread", "1", "--min-duration", "1ms"],
    ["--max-depth", "1"],
)


class OmissionTest(AnswerTest):
    def assert_left_out(self, trace, reason, words, status=0, **counts):
        """In each command that gives figures, and whatever is selected."""
        expected = {**NOTHING, **counts}
        info = self.on(trace, "info", "-f", "json", status=status)
        self.assertEqual(info.json()["left_out"], expected)
        self.assertIn(words, info.stderr)
        self.assertRegex(self.on(trace, "info", status=status).text, f"left out .*{words}")
        self.assertRegex(self.on(trace, "stats", status=status).text, f"Left out: .*{words}")
        self.assertIn(words, self.on(trace, "stats", "-f", "csv", status=status).stderr)
        for selection in SELECTIONS:
            report = self.on(trace, "stats", "-f", "json", *selection, status=status).json()
            self.assertEqual(report["left_out"], expected, selection)
            self.assertEqual(report["inputs"][0]["left_out"], expected)
            steps = [g for g in report["groups"] if g["key"]["name"] == "step"]
            self.assertEqual([(g["count"], g["total_ns"]) for g in steps], [(1, 9000000)])
        gate = [self.write("sound.json", [STEP]), "--fail-above", "10%", "--allow-missing"]
        report = self.on(trace, "diff", *gate, "-f", "json", status=1).json()
        self.assertEqual(report["before"]["left_out"], expected)
        self.assertEqual([k for k, n in report["gate"]["failures"].items() if n], [reason])
        self.assertIn(words, self.on(trace, "diff", *gate, status=1).text)


class Spans(OmissionTest):
    @each(
        "duration-negative.json",
        text=[STEP, span("step", 10000, "soon")],
        forms=("as given", "fxt", "fxt, piped"),
    )
    def test_an_invalid_length(self, trace):
        self.assert_left_out(trace, "invalid-spans", "1 span with a negative", without_length=1)

    def test_a_negative_length_does_not_pass_as_a_gain(self):
        runs = [ANSWERS / f"duration-negative{end}.json" for end in ("-before", "")]
        text = self.tracekit("diff", *runs, "--fail-above", "10%", status=1).text
        self.assertIn("Failed: 1 input has spans without a valid time or length.", text)

    def test_an_fxt_span_that_ends_before_it_starts(self):
        trace = self.write("a.fxt", fxt(fxt_span(0, 9000000, b"step"), fxt_span(9, 1, b"step")))
        self.assert_left_out(trace, "invalid-spans", "negative", without_length=1)

    def test_no_time(self):
        halves = [*pair("step", 1, 2), *pair("step", 1, 2, "be", id=1)]
        trace = self.write("a.json", [STEP, *(without(e, "ts") for e in [STEP, *halves])])
        self.assert_left_out(trace, "invalid-spans", "3 spans", without_time=3)

    @each(mixed=[STEP, span("step", 17 * 10**17, 5)], forms=("as given, piped", "fxt"))
    def test_a_time_that_cannot_be_read(self, trace):
        self.assert_left_out(trace, "invalid-spans", "valid time", status=1, without_time=1)

    @each("time-in-ns.json")
    def test_nanoseconds(self, trace):
        for words in (["stats"], ["info"], ["diff", ANSWERS / "time-in-ns.json"], ["repair"]):
            self.assertRegex(self.on(trace, *words, status=1).stderr, f"error: .* 3 .*{HINT}")

    def test_nanoseconds_with_their_unit(self):
        self.tracekit("repair", ANSWERS / "time-in-ns.json", "--time-unit=ns", "-o", "a.fxt")
        (group,) = self.tracekit("stats", "a.fxt", "-f", "json").json()["groups"]
        self.assertEqual((group["count"], group["min_ns"], group["max_ns"]), (3, 1500000, 1500000))

    def test_a_span_that_is_excluded_by_name_is_not_missed(self):
        trace = self.write("a.json", [STEP, span("junk", 1, -1)])
        result = self.tracekit("diff", trace, trace, "--fail-above", "1%", "--exclude-name", "junk")
        self.assertEqual(result.stderr, "")

    def test_a_second_pass_counts_nothing_twice(self):
        flow = [event(ph, 1, "go", id=1, bp="e") for ph in "sf"]
        late = [span("n", ts, 1, tid=2) for ts in (*range(3000), 0)]
        self.write("a.json", [span("step", 1, -1), STEP, *flow, *late, LOSS])
        self.tracekit("convert", "a.json", "a.fxt")
        for words in (["info", "a.json"], ["stats", "a.json"], ["stats", "a.fxt", "--name=step"]):
            left_out = self.tracekit(*words, "-f", "json").json()["left_out"]
            self.assertEqual((left_out["without_length"], left_out["lost_events"]), (1, 970))

    def test_ends_without_begins_are_counted(self):
        trace = self.write("a.json", [STEP, event("E", 1), event("e", 2, id=1)])
        self.assertEqual(self.tracekit("stats", trace, "-f", "json").json()["stray_ends"], 2)
        self.assertIn("Left out: 2 ends without a begin.", self.tracekit("stats", trace).text)


class Losses(OmissionTest):
    @each(counted=[STEP, LOSS], forms=("as given", "fxt"))
    def test_the_recorder_counts_them(self, trace):
        self.assert_left_out(trace, "lost-events", "970 events", lost_events=970, overflowed=True)

    def test_a_full_buffer_also_after_repair(self):
        full = fxt(provider(), fxt_span(0, 9000000, b"step"), record(0, 3 << 16 | 1 << 20))
        for trace in (self.write("a.fxt", full), self.write("a.json", [STEP, OVERFLOW])):
            self.tracekit("repair", trace, "-o", "repaired.json")
            for each_trace in (trace, self.folder / "repaired.json"):
                self.assert_left_out(each_trace, "lost-events", "did not count", overflowed=True)

    def test_a_ring_that_wrapped(self):
        trace = self.write("a.json", [WRAPPED, STEP])
        self.assert_left_out(trace, "lost-events", "oldest events", ring_wrapped=True)

    def test_samples_and_tasks(self):
        sample = event("i", 1, "f", cat="tracekit.sample")
        task = span("job", 0, 9, args={"task": 1, "source": 1, "task_role": "run"})
        trace = self.write("a.json", [sample, task, LOSS])
        for words in (["--samples"], ["--tasks"], ["--samples", "--name=f"]):
            result = self.tracekit("stats", trace, "-f", "json", *words)
            self.assertEqual(result.json()["left_out"]["lost_events"], 970)
            self.assertIn("970 events", result.stderr)

    def test_the_losses_of_inputs_add_up(self):
        traces = [self.write(name, [STEP, LOSS]) for name in ("a.json", "b.json")]
        report = self.tracekit("stats", *traces, "-f", "json").json()
        self.assertEqual(report["left_out"]["lost_events"], 1940)


class Repair(OmissionTest):
    def test_an_input_whose_times_are_unreadable_is_not_replaced(self):
        for name, events in {
            "clock.json": [STEP, span("n", "12:00:01", 1)],
            "other-key.json": [{**without(STEP, "ts"), "time": 5}],
        }.items():
            with self.subTest(name):
                path = self.write(name, events)
                before = path.read_bytes()
                result = self.tracekit("repair", path, "-o", path, status=1)
                self.assertIn("could not repair 1 event without a valid time", result.stderr)
                self.assertEqual(path.read_bytes(), before)

    def test_the_rest_is_written_to_a_new_name(self):
        path = self.write("a.json", [STEP, span("n", 10**18, 1)])
        self.assertEqual(self.tracekit("repair", path, status=1).events(), [STEP])
