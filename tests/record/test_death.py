"""What a program leaves when it dies. TRACEKIT_FULL_TESTS=1 asks for 300 deaths of each kind."""

import random
import signal
import struct
import time

from recorded import FULL, RecorderTest

from events import named, only, spans_of
from harness import wait_until

FOR_EVER = 10**8
ENDINGS = {"kill": -signal.SIGKILL, "crash": -signal.SIGSEGV, "exit": 0}


class DeathTest(RecorderTest):
    def die(self, output, how, microseconds):
        """Returns the rounds that each thread, by its tid, had ended."""
        for file in self.folder.iterdir():
            file.unlink()
        process = self.launch("doomed", output, how, microseconds, 200)
        process.stdout.readline()
        if how == "kill":
            time.sleep(microseconds / 1e6)
            process.kill()
        self.assertEqual(process.wait(), ENDINGS[how])
        process.communicate()
        return dict(struct.iter_unpack("=QQ", (self.folder / "progress").read_bytes()))


class Death(DeathTest):
    def check_thread(self, spans, ended, is_ring):
        still_open = [span["name"] for span in spans if "dur" not in span]
        if is_ring:
            # A begin that was on its way to the next chunk is there twice.
            still_open = list(dict.fromkeys(still_open))
        self.assertIn(still_open, (["worker"], ["worker", "round"], ["worker", "round", "span"]))
        numbers = [s["args"]["number"] for s in named(spans, "round") if "dur" in s]
        first = numbers[0] if is_ring and numbers else 0
        self.assertEqual(numbers, list(range(first, first + len(numbers))))
        if not is_ring:
            self.assertIn(len(numbers), (ended, ended + 1))
            self.assertIn(len(named(spans, "span")) - 3 * ended, range(4))
        elif numbers:
            self.assertIn(numbers[-1], (ended - 1, ended))

    def check_deaths(self, output, how, count):
        moments = random.Random(1)
        for _ in range(300 if FULL else count):
            progress = self.die(output, how, moments.randrange(8000))
            spans = spans_of(self.valid_events(output))
            for tid, ended in progress.items():
                own = [span for span in spans if span["tid"] == tid]
                self.check_thread(own, ended, output.startswith("ring:"))

    def test_kill(self):
        self.check_deaths("a.fxt", "kill", 6)

    def test_crash(self):
        self.check_deaths("a.fxt", "crash", 2)

    def test_exit_without_handlers(self):
        self.check_deaths("a.fxt", "exit", 2)

    def test_kill_of_a_flight_recorder(self):
        self.check_deaths("ring:a.fxt", "kill", 4)

    def test_print_reads_the_growing_file(self):
        def rounds():
            return self.tracekit("print", "a.fxt").text.count("round")

        # With long pauses, or a slow reader would never reach the end.
        process = self.launch("doomed", "a.fxt", "kill", FOR_EVER, 100_000)
        process.stdout.readline()
        wait_until(rounds)
        earlier = rounds()
        wait_until(lambda: rounds() > earlier)
        self.assertIsNone(process.poll())

    def check_buffered(self, name):
        spans = spans_of(self.tracekit("convert", name, "--format", "json").events(exact=True))
        self.assertEqual(len(named(spans, "span")), 1000)
        self.assertNotIn("dur", only(spans, "open"))

    def test_a_buffered_output_has_all_that_was_flushed(self):
        for name in ("a.json", "a.json.gz", "a.fxt.zst", "a.pftrace"):
            self.act("flush-and-die", name, 1000, "flush", status=-signal.SIGKILL)
            self.check_buffered(name)

    def test_a_buffered_output_is_flushed_unasked(self):
        process = self.launch("flush-and-die", "a.json", 1000, "wait")
        path = self.folder / "a.json"
        wait_until(lambda: path.exists() and path.read_text().count('"span"') >= 1000)
        process.communicate()
        self.check_buffered("a.json")

    def test_a_restart_keeps_the_evidence(self):
        for stem, ending in (("a", ".fxt"), ("b", ".json"), ("c", ".json.zst")):
            name, evidence = stem + ending, []
            for count in (1, 2):
                self.act("flush-and-die", name, count, "flush", status=-signal.SIGKILL)
                evidence.append((self.folder / name).read_bytes())
            self.act("spans", name, 3)
            self.act("spans", name, 4)
            kept = [f"{stem}.unclosed-{number}{ending}" for number in (1, 2)]
            self.assertEqual([f for f in self.files() if f[0] == stem], [name, *kept])
            self.assertEqual([(self.folder / file).read_bytes() for file in kept], evidence)
            self.assertEqual(self.span_count(name), 4)
