"""Input as producers really write it: the "Reading" rows of testdata/cases/README.md.

Each case goes to JSON directly and through FXT, and must give the same both ways.
"""

import gzip
import json
import re
from decimal import Decimal

from harness import CASES, TESTDATA, CommandTest, span


def chore(name, ts, **more):
    return span(name, ts, more.pop("dur", 5), pid=7, tid=8, **more)


WASH, RINSE, SPIN = chore("wash", 10), chore("rinse", 20), chore("spin", 30)


class ReadingTest(CommandTest):
    def read(self, case, warning=None):
        """The events. `warning` is the place and the cause, as a pattern."""
        path = next(TESTDATA.glob(f"*/{case}.*"))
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

    def test_backslashes_are_literal_among_raw_quotes(self):
        self.assertEqual(
            self.names("path-in-quotes", r":1:\d+: .*quote"), [r'Args: "D:\tools\bin\run.exe"']
        )

    def test_missing_brackets_are_one_finding(self):
        self.assertEqual(self.names("no-brackets", r":1:\d+: .*brackets.*\n$"), ["build"] * 3)

    def test_key_with_one_quote(self):
        events = self.read("key-half-quoted", r":3:\d+: .*one of its quotes")
        self.assertEqual([event["tid"] for event in events], [1, 1, 7, 7])

    def test_missing_bytes_that_fuse_two_events_are_no_slip_of_the_producer(self):
        text = json.dumps([WASH, RINSE, SPIN])
        text = text[: text.index('"pid"')] + text[text.index('name": "rinse') :]
        result = self.tracekit("convert", self.write("a.json", text), status=1)
        self.assertEqual(result.events(), [SPIN])

    def test_zeros_at_the_end_of_a_gzip_member_are_damage(self):
        whole = gzip.compress(json.dumps([chore("n", ts) for ts in range(3000)]).encode())
        self.tracekit("info", self.write("cut.json.gz", whole[:-1000]))
        path = self.write("zeroed.json.gz", whole[:-1000] + bytes(1000))
        self.assertTrue(self.tracekit("info", path, "-f", "json", status=1).json()["damaged"])

    def test_trace_wrapped_twice(self):
        self.assertEqual(self.names("nested-events", r":1:16: .*traceEvents"), ["a", "b"])

    def test_no_fraction_is_written_that_perfetto_misreads(self):
        (given,) = self.events(TESTDATA / "answers/number-long-fraction.json")
        self.read("number-long-fraction")
        self.assertEqual(self.events("direct.json"), [given])
        self.assertIn('"a":1.2345678901234567e-04', (self.folder / "direct.json").read_text())
        nested = (
            '[{"ph":"i","ts":1,"args":{"a":[-0.00012345678901234567,"0.00012345678901234567"]}}]'
        )
        written = self.tracekit("convert", "-", stdin=nested).text
        self.assertIn('[-1.2345678901234567e-04,"0.00012345678901234567"]', written)

    def test_times_in_nanoseconds_get_a_hint_and_an_option(self):
        path = TESTDATA / "answers/time-in-ns.json"
        self.assertRegex(self.tracekit("convert", path, "t.fxt").stderr, ":2:1: .*--time-unit ns")
        result = self.tracekit("convert", "--time-unit", "ns", path)
        self.assertEqual(
            ([(event["ts"], event["dur"]) for event in result.events()], result.stderr),
            ([(1700000000000000 + 2000 * index, 1500) for index in range(3)], ""),
        )
        for command in ("info", "print", "stats", "validate", "repair", "filter", "merge"):
            result = self.tracekit(command, "--time-unit", "ns", path)
            self.assertNotIn("json-time-range", result.stderr + result.text)

    def test_each_unit_keeps_the_nanosecond(self):
        event = '{"ph":"X","ts":12.345678912,"dur":"2.0","tts":3,"tdur":4e0,"args":{"ts":5}}'
        for unit, scale in (("ns", Decimal("0.001")), ("us", 1), ("ms", 1000), ("s", 10**6)):
            result = self.tracekit("convert", "--time-unit", unit, "-", stdin=f"[{event},{event}]")
            start = round(Decimal("12.345678912") * scale, 3)
            for got in result.events(exact=True):
                times = [Decimal(got[key]) for key in ("ts", "dur", "tts", "tdur")]
                self.assertEqual(times, [start, 2 * scale, 3 * scale, 4 * scale])
                self.assertEqual(got["args"], {"ts": 5})

    def test_damage_is_told_by_every_report(self):
        line = b'{"ph":"X","name":"wash","pid":7,"tid":8,"ts":1,"dur":1}\n'
        member = gzip.compress(line)
        for name, content in (
            ("t.json", line + line[:19] + bytes(len(line)) + line[19:] + line),
            ("t.json.gz", member + bytes(10) + member[10:] + member),
            ("first.json.gz", bytes(10) + member[10:] + member * 2),
        ):
            with self.subTest(name):
                self.write(name, content)
                self.assertEqual(len(self.tracekit("print", name, status=1).text.splitlines()), 2)
                for command in ("info", "stats"):
                    report = self.tracekit(command, name, "--format", "json", status=1).text
                    self.assertRegex(report, r'"damaged": ?true')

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

    def test_a_fault_is_recovered_deep_in_a_large_file_too(self):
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

    def test_other_kinds_of_file_are_named(self):
        for content, cause in (
            (b"", "empty"),
            (b"<!DOCTYPE html>\n<html><head><title>trace</title>", "HTML"),
            (b"PK\x03\x04" + bytes(60), "(?i)zip"),
            (b'{"snapshot":{"meta":{}},"nodes":[1]}', "heap snapshot"),
        ):
            with self.subTest(cause):
                self.write("other", content)
                self.assertRegex(self.tracekit("convert", "other", "o.fxt", status=1).stderr, cause)
                self.assertEqual(self.files(), ["other"])
