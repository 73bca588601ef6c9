"""Where events go, and what happens when they cannot."""

import os
import re
import signal
import subprocess
import unittest

from recorded import ERROR_CANCELLED, ERROR_IO, FULL, OK, RecorderTest, status_of

from events import holds, named, only, spans_of
from harness import SANITIZED


class Outputs(RecorderTest):
    def size(self, name):
        return (self.folder / name).stat().st_size

    def test_files_are_small(self):
        self.act("flush-and-die", "killed.fxt", 9, "flush", status=-signal.SIGKILL)
        self.act("spans", "ten.fxt", 10)
        self.assertLess(max(self.size("killed.fxt"), self.size("ten.fxt")), 16384)
        self.act("spans", "many.fxt", 200000)
        self.assertEqual(round(self.size("many.fxt") / 200000), 24)

    def test_a_name_with_pid_and_time_in_a_new_folder(self):
        self.act("spans", "-", 3, env={"TRACEKIT_OUTPUT": "new/er/%t-%p-100%%.json.gz"})
        (name,) = os.listdir(self.folder / "new/er")
        pid = re.fullmatch(r"\d{8}T\d{6}Z-(\d+)-100%\.json\.gz", name)[1]
        self.assertEqual(
            [s["pid"] for s in spans_of(self.events(f"new/er/{name}"))], [int(pid)] * 3
        )

    def test_a_link_is_followed(self):
        self.act("spans", "target.fxt", 1)
        (self.folder / "link.fxt").symlink_to("target.fxt")
        self.act("spans", "link.fxt", 2)
        self.assertEqual(self.span_count("target.fxt"), 2)

    def test_streams(self):
        for kind in ("stdout", "memory"):
            for name in ("default", "a.fxt", "a.pftrace"):
                written = self.act("stream", kind, name).stdout
                self.assertEqual(written.startswith(b"{"), name == "default")
                self.assertEqual(written.startswith(b"\n"), name == "a.pftrace")
                self.write(name, written)
                self.assertEqual(self.span_count(name), 7)

    def test_standard_output_by_name(self):
        self.write("piped.fxt", self.act("spans", "/dev/stdout", 5).stdout)
        with open(self.folder / "redirected.fxt", "wb") as file:
            self.act("spans", "/dev/stdout", 5, stdout=file)
        self.assertEqual([self.span_count(name) for name in self.files()], [5, 5])

    def test_a_sink_gets_every_event(self):
        count = 100000 if SANITIZED else 2000000
        self.assertEqual(status_of(self.act("sink", count, count))[:2], (OK, 0))

    def test_a_sink_can_end_the_recording(self):
        status = status_of(self.act("sink", 1000, 400))
        self.assertEqual(status.code, ERROR_CANCELLED)
        self.assertIn(status.lost, range(600, 603))

    def check_ring(self, name):
        events = self.valid_events(name)
        numbers = sorted(event["args"]["number"] for event in named(events, "tick"))
        self.assertEqual(numbers, list(range(numbers[0], 100000)))
        self.assertIn(len(numbers), range(7000, 8192))
        self.assertEqual(only(events, "process_name")["args"], {"name": "the process"})
        self.assertEqual(named(events, "thread_name")[0]["args"], {"name": "the thread"})
        self.assertEqual(only(events, "build")["args"], {"commit": "abc"})
        spans = spans_of(events)
        self.assertEqual(only(spans, "whole run")["args"], {"key": "value"})
        self.assertEqual(spans[-1]["args"], {"number": 99})
        return events

    def test_a_ring_keeps_the_latest_events(self):
        for output, saved in (
            ("memory", "saved.json"),
            ("memory", "saved.pftrace"),
            ("ring:a.fxt", "new/saved.fxt.gz"),
        ):
            self.act("ring", output, saved)
            self.assertFalse(named(self.check_ring(saved), "after the save"))
        self.assertTrue(named(self.check_ring("a.fxt"), "after the save"))
        self.assertLessEqual(self.size("a.fxt"), 256 << 10)

    def test_a_program_that_takes_over_all_descriptors(self):
        for name in ("a.fxt", "a.json"):
            self.act("close-all", name)
            self.assertEqual(self.span_count(name), 20010)


class Failures(RecorderTest):
    def test_paths_that_cannot_be_written(self):
        self.write("file", "")
        (self.folder / "folder").mkdir()
        for path, cause in (
            ("file/a.fxt", "Not a directory"),
            ("folder", "Is a directory"),
            ("x" * 5000, "too long"),
        ):
            status = status_of(self.act("endure", path, 10))
            self.assertEqual(status.code, ERROR_IO)
            self.assertIn(cause, status.message)
            self.act("categories", "-", "a", env={"TRACEKIT_OUTPUT": path})

    def test_a_full_device(self):
        status = status_of(self.act("endure", "/dev/full", 1000))
        self.assertEqual(status.code, ERROR_IO)
        self.assertIn("No space", status.message)
        self.assertGreaterEqual(status.lost, 1000)

    def pipe(self):
        os.mkfifo(self.folder / "pipe")
        return os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK)

    def test_a_pipe_whose_reader_leaves(self):
        os.close(self.pipe())
        reader = subprocess.Popen(
            ["head", "-c", "1", "pipe"], cwd=self.folder, stdout=subprocess.DEVNULL
        )
        self.addCleanup(reader.wait)
        self.addCleanup(reader.kill)
        self.assertIn("Broken pipe", status_of(self.act("endure", "pipe", 100000)).message)

    @unittest.skipUnless(FULL, "it waits for seven seconds")
    def test_a_pipe_that_is_never_read(self):
        self.addCleanup(os.close, self.pipe())
        status = status_of(self.act("endure", "pipe", 2000000))
        self.assertIn("too slow", status.message)
        self.assertGreater(status.lost, 1990000)

    def check_shortage(self, resource, cause):
        status = status_of(self.act("shortage", "a.fxt", resource, 1))
        self.assertIn(cause, status.message)
        events = self.events("a.fxt", exact=True)
        spans = spans_of(events)
        self.assertEqual(len(named(spans, "span")) + status.lost, 101001)
        self.assertEqual(only(events, "events lost")["args"], {"count": status.lost})
        self.assertTrue(holds(only(spans, "outer"), only(events, "recovered")))
        self.assertFalse(holds(only(spans, "ends in the shortage"), only(events, "recovered")))

    def test_no_room_on_disk(self):
        self.check_shortage("disk", "too large")

    @unittest.skipIf(SANITIZED, "a sanitizer needs memory of its own")
    def test_no_memory(self):
        self.check_shortage("memory", "memory")
        self.assertGreater(status_of(self.act("shortage", "a.json", "memory", 1)).lost, 0)

    def test_the_loss_is_in_the_trace_before_the_stop(self):
        self.act("shortage", "a.fxt", "disk", 0)
        events = self.events("a.fxt")
        missing = 101001 - len(named(spans_of(events), "span"))
        self.assertIn(missing - only(events, "events lost")["args"]["count"], range(1024))
