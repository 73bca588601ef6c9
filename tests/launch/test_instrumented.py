"""Programs that use libtracekit: one trace on one clock, samples and tasks."""

import re

from recording import INSTRUMENTED, UNMODIFIED, RecordTest


class Events(RecordTest):
    def instants(self):
        return [event for event in self.trace if event["ph"] == "i"]

    def test_through_fork_and_exec(self):
        self.record(INSTRUMENTED, "generations")
        self.assertEqual([e["name"] for e in self.instants()], ["detail", "fork", "detail"])
        self.assertEqual(self.only("parent")["stack"], "instrumented;parent")
        self.assertEqual(self.only("exec")["pid"], self.instants()[1]["pid"])
        self.assertEqual(self.names("process"), ["instrumented", "renamed"])
        self.assertEqual(self.names("thread"), ["instrumented", "instrumented", "silent"])
        self.assertEqual(self.files(), ["trace.fxt"])

    def test_categories(self):
        self.record("--category", "*", "--category", "-deb*", INSTRUMENTED, "generations")
        self.assertEqual([event["name"] for event in self.instants()], ["fork"])

    def test_ring_keeps_the_latest_events_and_the_process(self):
        self.record("--ring", "256K", INSTRUMENTED, "count", "100000")
        kept = [event["args"]["n"] for event in self.instants()]
        self.assertTrue(1000 < len(kept) < 20000, len(kept))
        self.assertEqual(kept, list(range(100000 - len(kept), 100000)))
        self.assertEqual(self.only("instrumented")["args"]["exit_status"], 0)

    def test_lost_events_are_reported(self):
        result = self.record("sh", "-c", f"ulimit -f 200; '{INSTRUMENTED}' count 50000")
        self.assertIn("instrumented: the recording is incomplete", result.stderr)

    def test_a_file_that_could_not_be_opened_is_reported(self):
        result = self.record(INSTRUMENTED, "cramped", "1")
        self.assertIn("instrumented: the recording is incomplete", result.stderr)

    def test_order_across_a_pipe_in_10000_rounds(self):
        self.record(INSTRUMENTED, "rally", "10000")
        strokes = sorted(self.instants(), key=lambda event: (event["ts"], -event["args"]["n"]))
        self.assertEqual(len({event["pid"] for event in strokes}), 2)
        self.assertTrue([event["args"]["n"] for event in strokes] == list(range(20000)))

    def test_task_shows_its_time_in_the_queue(self):
        least, most = map(int, self.record(INSTRUMENTED, "queue").text.split())
        report = self.tracekit("stats", "--tasks", "--format", "json", "trace.fxt").json()
        click, job = report["tasks"]
        self.assertEqual(
            (job["name"], job["parent"], job["labels"]), ("job", click["id"], ["item 7"])
        )
        self.assertGreater(job["queued_ns"], max(least, 50e6) * 0.999)
        self.assertLess(job["queued_ns"], most * 1.001)


class Samples(RecordTest):
    def folded(self):
        lines = self.tracekit("stats", "--samples", "--format", "folded", "trace.fxt").text
        return {line.rsplit(" ", 1)[0]: int(line.rsplit(" ", 1)[1]) for line in lines.splitlines()}

    def burnt(self, text):
        """The milliseconds, and so the samples, that the program says each part took."""
        return [int(word) / 1000 for word in text.splitlines()[0].split()]

    def test_seventy_and_thirty(self):
        result = self.record("--sample", "1000", INSTRUMENTED, "shares")
        self.assertIn("stats --samples", result.stderr)
        report = self.tracekit("stats", "--samples", "--format", "json", "trace.fxt").json()
        shares = {row["name"]: row["total"] / report["weight"] for row in report["frames"]}
        seventy, thirty = self.burnt(result.text)
        self.assertAlmostEqual(shares["seventy"], seventy / (seventy + thirty), delta=0.05)
        self.assertAlmostEqual(shares["thirty"], thirty / (seventy + thirty), delta=0.05)
        self.assertLess(shares.get("asleep", 0), 0.03)
        self.assertEqual(report["hits"], [{"name": "rounds", "total": 5}])
        stacks = self.folded()
        self.assertCountEqual(
            sorted(stacks, key=stacks.get)[-2:],
            ["instrumented;thirty;<allocating>;burn", "instrumented;seventy;burn"],
        )

    def test_library_calls_need_no_recording(self):
        text = self.run_program(INSTRUMENTED, "self-sampled").text
        seventy, thirty = self.burnt(text)
        for name, part in (("seventy", seventy), ("thirty", thirty), ("allocating", thirty)):
            share = re.search(rf"^ *([\d.]+)%.* {name}$", text, re.MULTILINE)
            self.assertAlmostEqual(
                float(share[1]), 100 * part / (seventy + thirty), delta=5, msg=text
            )
        self.assertRegex(text, r"\d    burn\n")
        self.assertRegex(text, r"5 +rounds\n")

    def test_threads_and_forks_of_an_unmodified_program(self):
        parent, child = map(int, self.record("--sample", "1000", UNMODIFIED, "busy").text.split())
        burnt = (parent + child) / 1000
        self.assertAlmostEqual(self.folded()["burn_in_thread;burn"], burnt, delta=burnt / 10)

    def test_program_that_sets_the_signal_keeps_it(self):
        result = self.record("--sample", "1000", UNMODIFIED, "own-signal")
        self.assertIn("it took SIGPROF", result.stderr)

    def test_resetting_all_signals_leaves_the_sampler_alone(self):
        self.assertNotIn(
            "warning", self.record("--sample", "1000", UNMODIFIED, "reset-signals").stderr
        )
        self.assertGreater(self.folded()["unmodified;burn"], 30)

    def test_blocking_the_signal_gives_a_warning(self):
        result = self.record("--sample", "1000", UNMODIFIED, "reset-signals", "blocked")
        self.assertIn("a thread blocked SIGPROF", result.stderr)

    def test_a_thread_that_blocks_the_signal_cuts_no_sleep_short(self):
        self.run_program(INSTRUMENTED, "blocked-signals")

    def test_a_thread_without_spans_is_found(self):
        self.assertRegex(self.run_program(INSTRUMENTED, "spanless").text, r"\d +burn\n")
