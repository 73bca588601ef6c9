"""A full disk, a full temporary folder, a closed pipe and signals, for each command."""

import json
import os
import resource
import signal
from pathlib import Path

from jobs import JobTest, long_trace

from harness import TIMEOUT, span

WRITERS = (
    ("convert",),
    ("merge", "features.json"),
    ("filter", "--category", "a"),
    ("repair",),
)
SPLIT = ("split", "--by", "thread")
REPORTERS = (
    ("print",),
    ("validate", "--format", "json"),
    ("info",),
    ("stats",),
    ("spans",),
    ("diff", "features.json"),
)


def file_size_limit(size):
    """No file may grow beyond the size, which is a full disk to all but pipes and devices."""
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def open_files(process):
    links = Path(f"/proc/{process.pid}/fd").iterdir()
    return [os.path.realpath(link) for link in links]


class Environment(JobTest):
    def setUp(self):
        super().setUp()
        self.add_input("long.json", long_trace(20_000))

    def test_a_full_disk_leaves_the_old_output(self):
        self.add_input("out.json", b"what was there")
        for words in (*WRITERS, SPLIT):
            with self.subTest(words):
                limit = file_size_limit(100_000)
                result = self.tracekit(
                    *words, "long.json", "-o", "out.json", status=2, preexec_fn=limit
                )
                self.assertRegex(result.stderr, "out.*File too large")
                self.assert_nothing_left()

    def test_a_full_standard_output(self):
        for words in (*WRITERS, *REPORTERS):
            for name in ("features.json", "long.json"):
                with self.subTest(words, input=name), open("/dev/full", "wb") as full:
                    result = self.tracekit(*words, name, status=2, stdout=full)
                    self.assertIn("standard output", result.stderr)

    def test_a_full_or_missing_temporary_folder(self):
        for words in (*WRITERS, ("print",)):
            words = (*words, "long.json", "--memory", "64K", "--temp-dir")
            with self.subTest(words):
                result = self.tracekit(*words, "temp", status=2, preexec_fn=file_size_limit(4096))
                self.assertRegex(result.stderr, "temp.*File too large")
                self.assertIn("absent", self.tracekit(*words, "absent", status=2).stderr)
                self.assert_nothing_left()

    def test_a_closed_pipe_ends_it_quietly(self):
        for words in (*WRITERS, *REPORTERS):
            with self.subTest(words):
                reading, writing = os.pipe()
                os.close(reading)
                result = self.tracekit(
                    *words, "long.json", "-q", status=-signal.SIGPIPE, stdout=writing
                )
                os.close(writing)
                self.assertEqual(result.stderr, "")

    def test_a_signal_leaves_nothing_behind(self):
        self.add_input("out.fxt", b"what was there")
        for words in (*WRITERS, SPLIT):
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                with self.subTest(words, signal=number):
                    process = self.start(
                        *(*words, "-", "-o", "out.fxt", "--memory", "64K", "--temp-dir", "temp"),
                        preexec_fn=lambda number=number: signal.signal(number, signal.SIG_DFL),
                    )
                    self.feed_until_it_spills(process)
                    process.send_signal(number)
                    self.assertEqual(process.wait(TIMEOUT), -number)
                    self.assert_nothing_left()

    def feed_until_it_spills(self, process):
        lines = (json.dumps(span("work", 1, 1, cat="a", args={"n": "x" * 200})) + "\n").encode()
        for _ in range(1000):
            process.stdin.write(lines * 500)
            if any("/temp/" in path for path in open_files(process)):
                return
        self.fail("it made no temporary file")
