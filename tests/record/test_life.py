"""Threads, signals and children."""

import unittest

from recorded import FULL, OUTPUTS, RecorderTest

from events import named, only, spans_of
from harness import SANITIZED


class Threads(RecorderTest):
    def test_a_thousand_short_threads(self):
        for name in ("a.fxt", "a.json"):
            self.act("threads", name, 1000)
            events = self.valid_events(name)
            spans = spans_of(events)
            self.assertEqual(len([span for span in spans if "dur" in span]), 3000)
            tids = {event["tid"] for event in named(events, "thread_name")}
            self.assertEqual({span["tid"] for span in spans}, tids)
            self.assertGreater(len(tids), 255)

    def test_threads_record_while_another_stops_flushes_and_forks(self):
        for output in ("a-%p.fxt", "b-%p.json", "ring:c-%p.fxt"):
            self.act("turmoil", output, 100 if FULL else 4)
        for name in self.files():
            with self.subTest(name):
                self.assertTrue(self.valid_events(name))

    def test_events_from_a_signal_handler(self):
        for name in ("a.fxt", "a.json"):
            count, handled = map(int, self.act("signals", name, 60).text.split())
            spans = spans_of(self.valid_events(name))
            self.assertEqual(len(named(spans, "span")), count)
            numbers = [span["args"]["number"] for span in named(spans, "handler")]
            self.assertEqual(numbers, list(range(handled)))
            instants = named(self.events(name), "instant")
            self.assertEqual([event["args"] for event in instants], [{"nested": [1]}] * handled)

    @unittest.skipIf(SANITIZED, "a sanitizer has threads of its own, or needs the main one")
    def test_the_relay_does_not_keep_a_program_alive(self):
        self.act("main-leaves", "a.json")
        self.assertEqual(self.span_count("a.json"), 3)


class Children(RecorderTest):
    def check_family(self, name):
        stem, ending = name.split(".")
        (child,) = (file for file in self.files() if file != name)
        self.assertEqual((self.span_count(name), self.span_count(child)), (20, 5))
        pid = named(self.events(child), "span")[0]["pid"]
        self.assertEqual(child, f"{stem}.{pid}.{ending}")
        self.assertNotEqual(named(self.events(name), "span")[0]["pid"], pid)
        for file in self.folder.iterdir():
            file.unlink()

    def test_a_child_records_beside_its_parent(self):
        cases = [(output, "exec") for output in OUTPUTS]
        cases += [("a.fxt", "fork"), ("ring:a.fxt", "fork")]
        if not SANITIZED:
            # They cope neither with _Fork nor with a thread in the child of a threaded program.
            cases += [("a.fxt", "bare"), ("ring:a.fxt", "bare"), ("a.json", "fork")]
        for output, how in cases:
            with self.subTest(output=output, how=how):
                self.act("family", output, how)
                name = output.removeprefix("ring:")
                self.assertIn("dur", only(spans_of(self.events(name)), "parent"))
                self.check_family(name)

    def test_a_child_that_follows_the_environment(self):
        for scene in ("family", "late-child"):
            self.act(scene, "-", "exec", env={"TRACEKIT_OUTPUT": "a.fxt"})
            self.check_family("a.fxt")

    def test_a_launchers_folder_overrides_the_program(self):
        self.act("family", "own.json", "exec", env={"TRACEKIT_RECORD_DIR": str(self.folder)})
        self.assertEqual(sorted(self.span_count(name) for name in self.files()), [5, 20])
        self.assertNotIn("own.json", self.files())
