"""What all commands share: options, help, messages and progress."""

import os
import pty
import select
import time

from harness import CASES, TIMEOUT, CommandTest, read_to_end, span

SOUND = CASES / "open-array.json"
MENDED = CASES / "null-element.json"
EVENT = '{"ph":"i","name":"a","ts":1}'


class UsageTest(CommandTest):
    def refusal(self, *words):
        result = self.tracekit(*words, status=2)
        self.assertEqual((result.text, self.files()), ("", []))
        return result.stderr

    def test_version(self):
        self.assertRegex(self.tracekit("--version").text, r"\Atracekit \d+\.\d+\.\d+\n\Z")

    def test_help_is_found_in_every_usual_way(self):
        overview = self.tracekit("--help").text
        self.assertEqual(self.tracekit("help").text, overview)
        self.assertEqual(self.refusal(), overview)
        page = self.tracekit("convert", "--help").text
        self.assertEqual(self.tracekit("help", "convert").text, page)
        self.assertEqual(self.tracekit("convert", "a", "b", "c", "-h", "--absent").text, page)

    def test_a_mistyped_word_gets_a_suggestion(self):
        for words, meant in (
            (["covnert"], "convert"),
            (["conv"], "convert"),
            (["--verison"], "version"),
            (["convert", "--kep-order"], "--keep-order"),
            (["convert", "--fromat=fxt"], "--format"),
            (["convert", "-strict"], "--strict"),
        ):
            self.assertIn(f"did you mean '{meant}'?", self.refusal(*words))
        self.assertNotIn("did you mean", self.refusal("xylophone"))

    def test_options_cannot_be_abbreviated(self):
        for word in ("--keep", "--form=fxt", "--m", "--outpu"):
            self.assertIn("unknown option", self.refusal("convert", SOUND, word, "x.json"))

    def test_wrong_usage_is_explained(self):
        for words, cause in (
            ([], "missing operand"),
            (["a", "b", "c"], "unexpected operand 'c'"),
            (["a", "b.fxt", "-o", "c.fxt"], "named twice"),
            (["a", "-o"], "--output needs a value"),
            (["a", "-o", ""], "empty"),
            (["a", "--strict=yes"], "--strict takes no value"),
            (["a", "-qZ"], "unknown option '-Z'"),
            (["a", "--format", "xml"], "json, "),
            (["a", "-j", "-1"], "whole number"),
            (["a", "-j", "99999999999"], "too large"),
            (["a", "--level", "0"], "1 to 9"),
            (["a", "--memory", "99999999999T"], "too large"),
            *((["a", "--memory", size], "such as") for size in ("", "0", "-1M", "M", "1X", "1.M")),
        ):
            with self.subTest(words):
                message = self.refusal("convert", *words)
                self.assertIn(cause, message)
                self.assertIn("tracekit convert --help", message)

    def test_options_stand_anywhere_up_to_two_dashes(self):
        self.write("-in", SOUND.read_bytes())
        self.tracekit("convert", "-qfjson", "--", "-in", "--out")
        self.tracekit("convert", "./-in", "-o", "late.json", env={"POSIXLY_CORRECT": "1"})
        self.assertEqual(self.files(), ["--out", "-in", "late.json"])

    def test_sizes_count_in_their_units(self):
        self.write("in.json", [span("x" * 2_040_000, 1, 1)])
        for size, status in (("2M", 0), ("2MB", 1), ("1.9MiB", 1), ("2000k", 0), ("2100000", 0)):
            self.tracekit("convert", "in.json", "o.json", "--max-event-size", size, status=status)

    def test_durations_count_in_their_units(self):
        self.write("in.json", [span("a", 0, 0)])
        for text, microseconds in (
            ("250ns", "0.25"),
            ("-5us", "-5"),
            ("1.5ms", "1500"),
            ("0.0000000015s", "0.002"),
            ("1750000000.000000001s", "1750000000000000.001"),
            ("2min", "120000000"),
        ):
            result = self.tracekit("merge", "in.json", "--shift", f"1={text}")
            times = [str(event["ts"]) for event in result.events(True) if event["name"] == "a"]
            self.assertEqual(times, [microseconds])
        for text in ("5", "ms", "1e3ms", "1,5ms", "9999999h"):
            self.tracekit("merge", "in.json", "--shift", f"1={text}", status=2)


class MessageTest(CommandTest):
    def test_repeats_are_counted(self):
        self.write("in.json", "[" + f"{EVENT},null," * 1000 + f"{EVENT}]")
        lines = self.tracekit("convert", "in.json").stderr.splitlines()
        self.assertLessEqual(len(lines), 2)
        self.assertIn("in.json:1:31: ", lines[0])
        self.assertRegex(lines[-1], r"\b(1000 times|999 more)\b.*\[json-null-event\]")

    def test_a_lost_event_gives_status_1_and_the_rest(self):
        self.write("in.json", f'[\n{EVENT},\n{{"ph":"i","na\0\0\0:::]]{{\n{EVENT}\n]')
        result = self.tracekit("convert", "-q", "in.json", "out.json", status=1)
        self.assertRegex(result.stderr, r"in.json:3:\d+: .*zeros")
        self.assertEqual(len(self.events("out.json")), 2)

    def test_quiet_silences_warnings(self):
        self.assertEqual(self.tracekit("convert", "--quiet", MENDED).stderr, "")

    def test_file_names_are_escaped(self):
        name = "a\x1b[2J\n" + "\u20ac" * 60
        shown = r"a\x1b[2J\n" + "\u20ac" * 60
        self.assertIn(shown, self.tracekit("print", name, status=2).stderr)
        self.write(name, MENDED.read_bytes())
        self.assertIn(shown, self.tracekit("print", name).stderr)

    def test_colour_needs_a_terminal_and_consent(self):
        words = ("convert", MENDED, "out.json")
        self.assertIn("33mwarning", self.on_terminal(*words).text)
        self.assertNotIn("\x1b", self.tracekit(*words).stderr)
        for env in ({"NO_COLOR": "1"}, {"TERM": "dumb"}):
            self.assertIn("tracekit: warning: ", self.on_terminal(*words, env=env).text)

    def shown_during_slow_input(self, *options, patience):
        screen, terminal = pty.openpty()
        process = self.start(
            *("convert", "-", "out.fxt", *options),
            stdout=terminal,
            stderr=terminal,
            env={**os.environ, "TERM": "xterm"},
        )
        os.close(terminal)
        end = time.monotonic() + patience
        while time.monotonic() < end and not select.select([screen], [], [], 0.1)[0]:
            process.stdin.write(f"{EVENT}\n".encode() * 10000)
        process.stdin.close()
        shown = read_to_end(screen)
        self.assertEqual(process.wait(TIMEOUT), 0)
        return shown

    def test_long_work_shows_progress_and_takes_it_away(self):
        self.assertRegex(self.shown_during_slow_input(patience=30), rb"reading .* MiB.*\r\x1b\[K\Z")
        self.assertEqual(self.shown_during_slow_input("-q", patience=0.8), b"")
