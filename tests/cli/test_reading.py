"""Input as producers really write it: the "Reading" rows of testdata/cases/README.md.

Each case goes to JSON directly and through FXT, and must give the same both ways.
"""

import gzip
import re
from decimal import Decimal

from harness import CASES, CommandTest, span


def chore(name, ts, **more):
    return span(name, ts, more.pop("dur", 5), pid=7, tid=8, **more)


WASH, RINSE, SPIN = chore("wash", 10), chore("rinse", 20), chore("spin", 30)


class ReadingTest(CommandTest):
    def read(self, case, warning=None):
        """The events. `warning` is the place and the cause, as a pattern."""
        path = next(CASES.glob(f"{case}.*"))
        messages = self.tracekit("convert", path, "direct.json").stderr
        self.tracekit("convert", path, "through.fxt")
        self.assertEqual(
            self.tracekit("convert", "--strict", "through.fxt", "back.json").stderr, ""
        )
        self.assertEqual(self.load("back.json", exact=True), self.load("direct.json", exact=True))

        self.tracekit("convert", "--strict", path, "strict.json", status=1 if warning else 0)
        self.assertEqual("strict.json" in self.files(), not warning)
        (self.folder / "strict.json").unlink(missing_ok=True)
        if warning:
            self.assertRegex(messages, f"warning: {re.escape(str(path))}{warning}")
        else:
            self.assertEqual(messages, "")
        return self.events("direct.json", exact=True)

    def names(self, case, warning=None):
        return [event["name"] for event in self.read(case, warning)]

    def test_legal_oddities_pass_in_silence(self):
        for case in ("open-array", "bom-utf8", "bom-utf16", "empty-element", "leading-empty"):
            with self.subTest(case):
                self.assertEqual(self.read(case), [WASH, RINSE])

    def test_json_lines(self):
        self.assertEqual(self.read("json-lines"), [WASH, RINSE, SPIN])

    def test_null_element(self):
        self.assertEqual(self.read("null-element", ":3:1: .*null"), [WASH, RINSE])

    def test_leading_comma(self):
        self.assertEqual(self.read("leading-comma", ":1:2: .*comma"), [WASH, RINSE])

    def test_concatenated(self):
        self.assertEqual(self.read("concatenated", ":4:1: .*another trace"), [WASH, RINSE])

    def test_cut_files_keep_whole_events_and_members(self):
        for case in ("cut-object", "cut-gzip"):
            with self.subTest(case):
                self.assertEqual(self.read(case, r":4:\d+: .*cut short"), [WASH, RINSE])
                self.assertEqual(self.load("direct.json")["otherData"], {"tool": "laundry"})

    def test_windows_path(self):
        self.assertEqual(
            self.names("windows-path", r":2:\d+: .*backslash"),
            [r"D:\work\new\util.py(3): load", r"D:\lib\main.py(9): go", "spin"],
        )

    def test_raw_quote(self):
        self.assertEqual(
            self.read("raw-quote", r":3:\d+: .*quote"),
            [WASH, chore('cfg = {"mode": "fast"}(1): setup', 20), SPIN],
        )

    def test_raw_bytes(self):
        self.assertEqual(
            self.names("raw-bytes", r":2:\d+: .*control"),
            ["step\x01one", "step\ufffdtwo", "step\nthree"],
        )

    def test_decimal_comma(self):
        self.assertEqual(
            self.read("decimal-comma", r":2:\d+: .*locale"), [chore("wash", 10.25, dur=5.5), RINSE]
        )

    def test_nonfinite(self):
        self.assertEqual(
            [event["args"] for event in self.read("nonfinite", r":2:\d+: .*NaN")],
            [
                {"bytes": 64, "rate": "Infinity", "lane": 2},
                {"busy": "NaN"},
                {"loss": "NaN", "floor": "-Infinity"},
            ],
        )

    def test_args_that_are_no_object(self):
        self.assertEqual(self.read("args-array"), [{**WASH, "args": []}, {**RINSE, "args": None}])

    def test_surrogate_pair(self):
        self.assertEqual(self.names("surrogate-pair"), ["brew \U0001f375", "rinse"])
        self.assertIn("brew \U0001f375".encode(), (self.folder / "direct.json").read_bytes())

    def test_numbers_in_strings_sort_as_numbers_and_keep_their_spelling(self):
        late, early, other, name = self.events(CASES / "string-fields.json")
        self.assertEqual(self.read("string-fields"), [name, early, other, late])
        self.tracekit("convert", "--plain", CASES / "string-fields.json", "plain.fxt")
        shown = self.events("plain.fxt")
        thread = [(e["pid"], e["tid"]) for e in shown if e["name"] == "other"]
        named = [(e["pid"], e["tid"]) for e in shown if e.get("args") == {"name": "eight"}]
        self.assertEqual(thread, named)
        self.assertEqual(thread, [(7, 8)])

    def test_fractions_of_unix_times_are_exact(self):
        parent, child, later = self.read("epoch-fraction")
        self.assertEqual(child["ts"] - parent["ts"], Decimal("0.030"))
        self.assertLess(child["ts"] + child["dur"], parent["ts"] + parent["dur"])
        self.assertEqual(later["ts"] - parent["ts"], Decimal("2.400"))

    def test_a_fault_is_mended_deep_in_a_large_file_too(self):
        sound = b'{"ph":"X","name":"wash","pid":7,"tid":8,"ts":1,"dur":0},\n' * 30000
        for case in ("windows-path", "raw-quote", "raw-bytes", "decimal-comma", "nonfinite"):
            with self.subTest(case):
                faulty = b"".join((CASES / f"{case}.json").read_bytes().splitlines(True)[1:-1])
                self.write("large.json", b"[\n" + sound + faulty.rstrip() + b",\n" + sound)
                result = self.tracekit("convert", "large.json", "--format", "jsonl")
                self.assertRegex(result.stderr, r"large.json:3000[23]:\d+: ")
                alone = self.tracekit("convert", CASES / f"{case}.json", "--format", "jsonl")
                self.assertEqual(result.text.splitlines()[60000:], alone.text.splitlines())

    def test_compression_is_found_by_content_and_may_have_several_parts(self):
        text = (CASES / "json-lines.json").read_bytes()
        zstd = b"".join(
            self.run_program("zstd", stdin=part).stdout for part in (text[:9], text[9:])
        )
        for stored in (gzip.compress(text[:70]) + gzip.compress(text[70:]), zstd):
            result = self.tracekit("convert", "-", "--format", "json", stdin=stored)
            self.assertEqual((result.events(), result.stderr), ([WASH, RINSE, SPIN], ""))

    def test_other_files_is_named(self):
        for content, cause in (
            (b"", "empty"),
            (b"<!DOCTYPE html>\n<html><head><title>trace</title>", "HTML"),
            (b"PK\x03\x04" + bytes(60), "(?i)zip"),
            (
                b'{"nodes":[{"id":1,"callFrame":{}}],"startTime":1,"samples":[1]}',
                "(?i)cpu ?profile",
            ),
        ):
            with self.subTest(cause):
                self.write("other", content)
                self.assertRegex(self.tracekit("convert", "other", "o.fxt", status=1).stderr, cause)
                self.assertEqual(self.files(), ["other"])
