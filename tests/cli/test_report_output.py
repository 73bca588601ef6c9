"""-o of the commands that write reports."""

import gzip
import os
import unittest

from harness import CommandTest, parse_json, span

COMMANDS = (
    ("info", "in.json"),
    ("stats", "in.json"),
    ("diff", "in.json", "in.json"),
    ("validate", "in.json"),
)


class ReportOutputTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.trace = self.write("in.json", [span("a", 1, 5)]).read_bytes()

    def read(self, name):
        return (self.folder / name).read_bytes()

    def test_the_name_chooses_format_and_compression(self):
        for words in COMMANDS:
            with self.subTest(words[0]):
                self.assertEqual(self.tracekit(*words, "-o", "report.json.gz").stdout, b"")
                expected = self.tracekit(*words, "--format", "json").stdout
                self.assertEqual(gzip.decompress(self.read("report.json.gz")), expected)
                self.tracekit(*words, "-q", "-o", "report.json", "--format", "text")
                self.assertEqual(self.read("report.json"), self.tracekit(*words).stdout)

    def test_a_file_is_not_laid_out_for_the_terminal(self):
        self.on_terminal("stats", "in.json", "-o", "report")
        self.assertEqual(self.read("report"), self.tracekit("stats", "in.json").stdout)

    def test_a_failed_check_still_gives_its_report(self):
        self.write("bad.json", [span("a", 1, -5)])
        self.tracekit("validate", "bad.json", "-o", "report.sarif", status=1)
        results = parse_json(self.read("report.sarif"))["runs"][0]["results"]
        self.assertEqual([result["ruleId"] for result in results], ["negative-duration"])

    def test_a_failure_leaves_the_old_file(self):
        self.write("report", "old")
        self.tracekit("stats", "in.json", "absent.json", "-o", "report", status=2)
        self.assertEqual((self.files(), self.read("report")), (["in.json", "report"], b"old"))

    def test_a_report_replaces_no_input(self):
        for words in COMMANDS:
            result = self.tracekit(*words, "-o", "./in.json", status=2)
            self.assertIn("both an input and the output", result.stderr)
        self.assertEqual(self.read("in.json"), self.trace)

    def test_a_name_of_a_format_that_the_report_lacks_is_refused(self):
        result = self.tracekit("info", "in.json", "-o", "report.csv", status=2)
        self.assertIn("asks for csv", result.stderr)
        self.assertEqual(self.files(), ["in.json"])

    @unittest.skipUnless(os.path.exists("/dev/full"), "there is no /dev/full")
    def test_a_failed_write_names_the_file(self):
        for words in COMMANDS:
            result = self.tracekit(*words, "-o", "/dev/full", status=2)
            self.assertIn("cannot write /dev/full", result.stderr)
