"""print."""

import json
import select

from harness import TIMEOUT, CommandTest, span


def line_of(event):
    return json.dumps(event).encode() + b",\n"


class PrintTest(CommandTest):
    def lines(self, trace, *options):
        return self.tracekit("print", self.write("in.json", trace), *options).text.splitlines()

    def next_line(self, process):
        self.assertTrue(select.select([process.stdout], [], [], TIMEOUT / 10)[0], "no line came")
        return process.stdout.readline().decode()

    def test_a_line_has_all_of_its_event(self):
        event = span("load", 1000.25, 2.5, cat="io", tid=7, args={"bytes": 4096}, cname="good")
        self.assertEqual(
            [line.strip() for line in self.lines([event])],
            ['1000.250us 1:7 X [io] load (2.5us) bytes=4096 .cname="good"'],
        )

    def test_order(self):
        trace = [span("late", 20, 1), span("early", 10, 1)]
        self.assertRegex(" ".join(self.lines(trace)), "early.*late")
        self.assertRegex(" ".join(self.lines(trace, "--keep-order")), "late.*early")

    def test_both_formats_print_alike(self):
        lines = self.lines({"traceEvents": [span("a", 1, 2, args={"k": [1]})], "note": "kept"})
        self.tracekit("convert", "in.json", "in.fxt.gz")
        self.assertEqual(self.tracekit("print", "in.fxt.gz").text.splitlines(), lines)
        self.assertEqual(len(lines), 2)

    def test_text_stays_text_and_whole(self):
        long_name = "\u00e9" * 100000
        hostile, long = self.lines([span("a\nb\x1b[2J\x9b\0", 1, 1), span(long_name, 5, 1)])
        self.assertIn(r"a\nb\x1b[2J\xc2\x9b\x00", hostile)
        self.assertIn(long_name, long)

    def test_a_pipe_is_printed_while_it_is_open(self):
        process = self.start("print", "--keep-order", "-", bufsize=0)
        process.stdin.write(b"[\n")
        for name in ("first", "second"):
            process.stdin.write(line_of(span(name, 1, 1)))
            self.assertIn(name, self.next_line(process))
        process.stdin.close()
        self.assertEqual(process.wait(TIMEOUT), 0)

    def test_follow_waits_for_more_until_nobody_reads(self):
        second = line_of(span("second", 2, 1))
        path = self.write("live.json", b"[\n" + line_of(span("first", 1, 1)) + second[:20])
        process = self.start("print", "--follow", path, bufsize=0)
        self.assertIn("first", self.next_line(process))
        with path.open("ab") as file:
            file.write(second[20:])
        self.assertIn("second", self.next_line(process))
        process.stdout.close()
        self.assertEqual(process.wait(TIMEOUT), 0)

    def test_a_missing_input(self):
        for options in ([], ["--keep-order"], ["--follow"]):
            result = self.tracekit("print", "absent", *options, status=2)
            self.assertIn("cannot open absent: No such file", result.stderr)
