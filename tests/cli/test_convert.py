"""convert, and through it the rules for output that all commands share."""

import gzip
import json
import os
import random
import resource
import signal
import subprocess

from harness import CASES, TIMEOUT, CommandTest, span

FXT_MAGIC = bytes.fromhex("1000044678541600")
LATE, EARLY = span("late", 20, 5), span("early", 10, 5, args={"size": 3})
TRACE = {"traceEvents": [LATE, EARLY], "otherData": {"tool": "test"}}


def many_events(count=40000):
    times = random.Random(1).sample(range(count), count)
    return [span(f"event {time % 97}", time * 10, 5, args={"time": time}) for time in times]


def limit_file_size():
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))


class ConvertTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.input = self.write("in.json", TRACE)

    def bytes_of(self, name):
        return (self.folder / name).read_bytes()

    def test_the_name_chooses_format_and_compression(self):
        unpack = {
            "": bytes,
            ".gz": gzip.decompress,
            ".zst": lambda data: self.run_program("zstd", "-d", stdin=data).stdout,
        }
        for suffix, decompress in unpack.items():
            for extension, start in ((".json", b"{"), (".jsonl", b"{"), (".fxt", FXT_MAGIC)):
                name = f"out{extension}{suffix}"
                with self.subTest(name):
                    self.assertEqual(self.tracekit("convert", "in.json", name).stderr, "")
                    self.assertTrue(decompress(self.bytes_of(name)).startswith(start))
                    self.assertEqual(self.load(name), {**TRACE, "traceEvents": [EARLY, LATE]})
                    piped = self.tracekit("convert", "in.json", "-f", extension[1:] + suffix)
                    self.assertEqual(piped.stdout, self.bytes_of(name))

    def test_format_wins_over_the_name(self):
        self.tracekit("convert", CASES / "json-lines.json", "-o", "out.fxt", "--format=json-array")
        self.assertIsInstance(json.loads(self.bytes_of("out.fxt")), list)

    def test_streams_get_the_format_of_the_input(self):
        fxt = self.tracekit("convert", "-", "-f", "fxt", stdin=self.input.read_bytes()).stdout
        for output in ([], ["-"], ["-o", "-"], ["/dev/stdout"]):
            self.assertEqual(self.tracekit("convert", "-", *output, stdin=fxt).stdout, fxt)
        self.tracekit("convert", "in.json", "/dev/null")
        self.assertTrue(os.path.exists("/dev/null") and not os.path.isfile("/dev/null"))

    def test_dev_stdout_keeps_what_the_shell_appends_to(self):
        with self.write("log", "before\n").open("ab") as log:
            self.tracekit("convert", "in.json", "/dev/stdout", stdout=log)
        self.assertRegex(self.bytes_of("log"), rb"^before\n\{")

    def test_a_name_without_a_format_is_refused(self):
        self.assertIn("--format", self.tracekit("convert", "in.json", "out.txt", status=2).stderr)
        self.assertEqual(self.files(), ["in.json"])

    def test_keep_order(self):
        self.tracekit("convert", "--keep-order", "in.json", "out.fxt")
        self.assertEqual(self.load("out.fxt"), TRACE)

    def test_plain_leaves_out_what_viewers_skip(self):
        self.tracekit("convert", "--plain", "in.json", "out.fxt")
        self.assertNotIn(b"otherData", self.bytes_of("out.fxt"))
        self.assertEqual([e["name"] for e in self.events("out.fxt")], ["early", "late"])

    def test_levels(self):
        self.write("in.json", many_events(3000))
        for codec in ("json.gz", "json.zst"):
            fast, small = (
                self.tracekit("convert", "in.json", "-f", codec, "--level", level).stdout
                for level in (1, 9)
            )
            self.assertLess(len(small), len(fast))
        refusal = self.tracekit("convert", "in.json", "o.json.gz", "--level", 10, status=2)
        self.assertIn("1 to 9", refusal.stderr)
        self.assertIn("no effect", self.tracekit("convert", "in.json", "--level", 3).stderr)

    def test_the_bytes_depend_on_neither_jobs_nor_memory(self):
        self.write("in.json", many_events())
        (self.folder / "spill").mkdir()
        for format in ("fxt", "perfetto", "json.zst"):
            outputs = {
                self.tracekit("convert", "in.json", "-f", format, *options).stdout
                for options in (["-j1"], ["-j", "5"], ["--memory", "256K", "--temp-dir", "spill"])
            }
            self.assertEqual(len(outputs), 1)
        self.assertEqual(os.listdir(self.folder / "spill"), [])

    def test_a_missing_temporary_folder_is_named(self):
        self.write("in.json", many_events())
        words = ("convert", "in.json", "out.fxt", "--memory", "256K")
        self.assertIn("absent", self.tracekit(*words, "--temp-dir", "absent", status=2).stderr)
        self.assertIn("gone", self.tracekit(*words, env={"TMPDIR": "gone"}, status=2).stderr)
        self.assertEqual(self.files(), ["in.json"])

    def test_a_key_that_comes_twice_keeps_each_type(self):
        members = '"args":{"d":5,"d":6},"fxt_types":{"d":null,"d":"koid"}'
        self.write("in.json", '[{"ph":"i","name":"a","ts":1,"pid":1,"tid":1,' + members + "}]")
        self.tracekit("convert", "--plain", "in.json", "out.fxt")
        self.assertIn(members, self.tracekit("convert", "out.fxt", "-f", "json").text)

    def test_max_event_size(self):
        self.write("in.json", [span("x" * 5000, 1, 1)])
        result = self.tracekit("convert", "in.json", "o.fxt", "--max-event-size", "4K", status=1)
        self.assertIn("--max-event-size", result.stderr)
        self.tracekit("convert", "in.json", "o.fxt", "--max-event-size", "6K")

    def test_the_output_may_be_the_input(self):
        events = many_events()
        for options in (["--keep-order"], []):
            self.write("in.json", events)
            self.tracekit("convert", *options, "in.json", "in.json")
            expected = events if options else sorted(events, key=lambda event: event["ts"])
            self.assertTrue(self.events("in.json") == expected)
            self.assertEqual(self.files(), ["in.json"])

    def test_an_input_is_not_appended_to(self):
        with self.input.open("ab") as same:
            self.tracekit("convert", "--keep-order", "in.json", stdout=same, status=2)
        self.assertEqual(self.load("in.json"), TRACE)

    def test_a_failure_leaves_the_old_output(self):
        self.write("large.json", many_events())
        self.write("out.json", "old")
        for words, status, cause in (
            (["absent.json"], 2, "absent.json: No such file"),
            (["."], 2, "out.json is both an input and the output"),
            (["--strict", "--keep-order", CASES / "cut-object.json"], 1, "cut short"),
            (["--keep-order", "large.json"], 2, "cannot write out.json: File too large"),
        ):
            with self.subTest(cause):
                result = self.tracekit(
                    "convert", *words, "out.json", status=status, preexec_fn=limit_file_size
                )
                self.assertIn(cause, result.stderr)
                self.assertEqual(self.bytes_of("out.json"), b"old")
                self.assertEqual(self.files(), ["in.json", "large.json", "out.json"])

    def test_a_signal_leaves_nothing(self):
        start = json.dumps(many_events(10000))[:-1].encode()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            process = self.start(
                *("convert", "--keep-order", "-", "out.fxt"),
                preexec_fn=lambda number=number: signal.signal(number, signal.SIG_DFL),
            )
            process.stdin.write(start)  # more than a pipe holds, so the command is at work
            process.send_signal(number)
            self.assertEqual(process.wait(TIMEOUT), -number)
            self.assertEqual(self.files(), ["in.json"])

    def test_a_closed_pipe_ends_it_quietly(self):
        self.write("in.json", many_events())
        for jobs in (1, 2):
            process = self.start("convert", "in.json", "-j", jobs)
            process.stdout.read(10)
            process.stdout.close()
            self.assertEqual(process.wait(TIMEOUT), -signal.SIGPIPE)
            self.assertEqual(process.stderr.read(), b"")

    def test_a_full_or_closed_standard_output_is_an_error(self):
        for words in (["convert", "in.json"], ["print", "in.json"], ["--help"]):
            with open("/dev/full", "wb") as full:
                result = self.tracekit(*words, stdout=full, status=2)
            self.assertRegex(result.stderr, r"\A.*standard output: No space left on device\n\Z")
            self.tracekit(*words, status=2, preexec_fn=lambda: os.close(1))

    def test_warnings_stay_out_of_the_output_when_standard_error_is_closed(self):
        with (CASES / "null-element.json").open("rb") as faulty:
            self.tracekit(
                *("convert", "--keep-order", "-", "out.json"),
                stdin=faulty,
                stderr=subprocess.DEVNULL,
                preexec_fn=lambda: os.close(2),
            )
        self.assertEqual(len(self.events("out.json")), 2)

    def test_binary_never_reaches_a_terminal(self):
        self.tracekit("convert", "in.json", "in.fxt")
        for words in (["in.fxt"], ["in.json", "-f", "json.gz"], ["in.fxt", "/dev/stdout"]):
            self.assertIn("-o", self.on_terminal("convert", *words, status=2).text)
        self.assertEqual(
            self.on_terminal("convert", "in.fxt", "-f", "json").events(), [EARLY, LATE]
        )

    def test_json_on_a_terminal_holds_no_control_characters(self):
        name = "\x1b[2J\x9b2J\xe9\xa9"
        self.write("in.json", [span(name, 1, 1)])
        result = self.on_terminal("convert", "in.json")
        self.assertEqual(result.events()[0]["name"], name)
        self.assertNotRegex(result.text, "[\x1b\x9b]")
