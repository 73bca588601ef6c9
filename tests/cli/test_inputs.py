"""Folders, lists and selections in every command that reads."""

import json

from harness import CommandTest, span

WRITERS = ("convert", "filter", "repair", "merge")
READERS = (*WRITERS, "print", "info", "validate", "stats", "spans", "split")


def names(events):
    return [event["name"] for event in events if event["ph"] != "M"]


def flow(phase, ts, tid, flow_id):
    event = {"ph": phase, "name": "go", "cat": "c", "id": flow_id, "bp": "e"}
    return {**event, "ts": ts, "pid": 1, "tid": tid}


class InputTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("run/rank10.json", [span("c", 30, 5), span("d", 40, 5)])
        self.write("run/deep/rank2.json", [span("a", 10, 5), span("b", 20, 5)])
        self.write("run/notes.txt", "hello")
        self.write("run/commands.json", [{"file": "a.c"}])
        self.write("list", b"\xef\xbb\xbfrun/deep\r\n\r\nrun/rank10.json\r\n")

    def read_with(self, command, *words, **options):
        more = ["--by", "thread", "-o", "piece"] if command == "split" else []
        return self.tracekit(command, *words, *more, **options)


class Folders(InputTest):
    def test_commands_that_need_one_trace_merge(self):
        merged = self.tracekit("merge", "run").json()
        self.assertEqual(names(merged["traceEvents"]), list("abcd"))
        for operand in ("run", "@list"):
            for command in ("convert", "filter", "repair"):
                self.assertEqual(self.tracekit(command, operand).json(), merged)
            self.assertEqual(self.tracekit("print", operand).text.count(" X "), 4)
            info = self.tracekit("info", operand, "-f", "json").json()
            self.assertEqual(info["events"], len(merged["traceEvents"]))
        self.tracekit("split", "run", "--by", "process", "-o", "piece")
        pieces = [names(self.events(name)) for name in self.files() if name.startswith("piece")]
        self.assertEqual(sorted(pieces), [["a", "b"], ["c", "d"]])

    def test_a_list_as_editors_save_it(self):
        for name in ("a", "b", "b "):
            self.write(name, [span(name, 1, 1)])
        for lines in ("a\nb ", "a\rb \r", "\ufeffa\r\nb \r\n", "a \t\n  \n\nb  \n"):
            self.write("saved", lines)
            self.assertEqual(names(self.tracekit("merge", "@saved").events()), ["a", "b "], lines)

    def test_one_trace_in_a_folder_is_read_as_it_is(self):
        self.write("run/deep/README", "hello")
        result = self.tracekit("convert", "run/deep")
        self.assertEqual(result.events(), [span("a", 10, 5), span("b", 20, 5)])
        self.assertIn("skipped 1 file that is not a trace", result.stderr)

    def test_validate_checks_each_trace(self):
        self.write("run/rank3.fxt", b"")
        self.write("run/.ninja_log", "# ninja log v5\n1\t2\t0\ta.o\tff\n")
        files = self.tracekit("validate", "run", "-f", "json", status=1).json()["files"]
        self.assertEqual(
            [(file["file"], file["passed"]) for file in files],
            [("run/deep/rank2.json", True), ("run/rank3.fxt", False), ("run/rank10.json", True)],
        )

    def test_a_lost_trace_fails_every_command(self):
        for lost in ("run/rank3.json", "run/deep/rank3.json"):
            self.write(lost, b"")
            for command in READERS:
                with self.subTest(command):
                    result = self.read_with(command, lost.rsplit("/", 1)[0], status=1)
                    self.assertIn(f"{lost}: ", result.stderr)
        self.tracekit("convert", "run/deep", "out.json", "--strict", status=1)
        self.assertNotIn("out.json", self.files())

    def test_inputs_without_a_trace(self):
        self.write("junk/notes.txt", "hello")
        self.write("wide", "run".encode("utf-16"))
        self.write("@odd.json", [span("a", 1, 1)])
        for command in ("filter", "validate"):
            self.assertIn("no trace in junk", self.tracekit(command, "junk", status=1).stderr)
            self.assertIn("UTF-16", self.tracekit(command, "@wide", status=2).stderr)
            self.assertIn("./@odd.json", self.tracekit(command, "@odd.json", status=2).stderr)
            self.assertIn("only once", self.tracekit(command, "-", "-", status=2).stderr)
        self.tracekit("print", "--follow", "run", status=2)

    def test_samples_of_several_profiles(self):
        for name, count in (("f", 2), ("g", 3)):
            nodes = [
                {"id": 1, "callFrame": {"functionName": "(root)"}, "children": [2]},
                {"id": 2, "callFrame": {"functionName": name}},
            ]
            profile = {"nodes": nodes, "startTime": 0, "endTime": 10}
            profile.update(samples=[2] * count, timeDeltas=[1] * count)
            self.write(f"profiles/{name}.cpuprofile", profile)
        folded = self.tracekit("stats", "--samples", "profiles", "-f", "folded").text
        self.assertEqual(sorted(line[-3:] for line in folded.splitlines()), ["f 2", "g 3"])


class Outputs(InputTest):
    def test_no_input_is_replaced(self):
        before = {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
        one, other = "run/rank10.json", "run/deep/rank2.json"
        for words in (
            ["convert", "run", one],
            ["convert", "@list", one],
            ["convert", "@list", "list", "-f", "json"],
            ["convert", one, other, "-o", "new.json"],
            ["convert", one, other, "new.json"],
            ["filter", one, other, "-o", other],
            ["filter", "run", "-o", one],
            ["repair", "@list", "-o", one],
            ["info", "run", "-o", one],
            ["validate", "run", "-o", one],
            ["stats", "run", "-o", one],
            ["diff", "run", other, "-o", one],
            ["validate", "@list", "-o", "list"],
        ):
            with self.subTest(words):
                self.tracekit(*words, status=2)
        self.assertEqual(names(self.tracekit("filter", one, other).events()), list("abcd"))
        after = {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}
        self.assertEqual(after, before)

    def test_a_piece_replaces_no_input(self):
        path = self.write("run/part-001.json", [span("e", 1, 1)])
        self.tracekit("split", "run", "--every", "1s", "-o", "run/part", status=2)
        self.assertEqual(json.loads(path.read_text()), [span("e", 1, 1)])

    def test_an_output_in_the_folder_that_is_no_trace(self):
        for _ in range(2):
            self.tracekit("info", "run", "-o", "run/info.json")
        with open(self.folder / "run/all.json", "wb") as output:
            self.tracekit("filter", "run", stdout=output)
        self.assertEqual(names(self.events("run/all.json")), list("abcd"))


class Selections(InputTest):
    def test_every_command_selects(self):
        window = ["--start", "18us", "--end", "32us"]
        for command in WRITERS:
            self.assertEqual(names(self.tracekit(command, "run", *window).events()), ["b", "c"])
            clipped = self.tracekit(command, "run", *window, "--clip").events()
            self.assertEqual(clipped[-1]["dur"], 2)
        self.assertEqual(self.tracekit("print", "run", *window).text.count(" X "), 2)
        for command in READERS:
            with self.subTest(command):
                result = self.read_with(command, "run", "--name", "absent", status=1)
                self.assertIn("no event is selected", result.stderr)

    def test_a_window_reads_only_its_part_of_an_indexed_file(self):
        line = '{"ph":"X","name":"s","ts":%d,"dur":1,"pid":1,"tid":1}\n'
        self.write("long.jsonl", "".join(line % time for time in range(200_000)))
        data = bytearray(self.tracekit("convert", "long.jsonl", "-f", "fxt").stdout)
        data[len(data) // 2 : len(data) // 2 + 4096] = bytes(4096)
        self.write("one/long.fxt", bytes(data))
        self.tracekit("stats", "one/long.fxt", status=1)
        for command in READERS:
            if command != "validate":
                self.read_with(command, "one", "--start", "199999us")
        lines = self.tracekit("print", "one", "one", "--start", "199999us").text
        self.assertEqual(lines.count(" X "), 2)

    def test_info_describes_what_filter_writes(self):
        self.tracekit("convert", "run/rank10.json", "one.fxt")
        for trace in ("run/rank10.json", "one.fxt"):
            part = self.tracekit("filter", trace, "--name", "d").stdout
            info = self.tracekit("info", trace, "--name", "d", "-f", "json").json()
            self.assertEqual((info["file"], info["events"], info["bytes"]), (trace, 1, len(part)))

    def test_repair_goes_by_the_input(self):
        begin = {"ph": "B", "name": "open", "ts": -10, "pid": 1, "tid": 1}
        self.write("in.json", [begin, span("early", -5, 1), span("late", 90, 10, tid=2)])
        result = self.tracekit("repair", "in.json", "--end", "0")
        self.assertEqual(
            [(event["ph"], event["ts"]) for event in result.events()],
            [("B", 0), ("X", 5), ("E", 110)],
        )
        self.assertIn("kept 2 of 3 events; the others were not checked", result.stderr)


class Validation(CommandTest):
    EVENTS = (
        span("sound", 0, 10),
        span("sound", 20, 10, tid=2),
        flow("s", 1, 1, 7),
        flow("f", 21, 2, 7),
        span("backward", 40, -1, tid=2),
        span("outer", 50, 10, tid=3),
        span("overlapping", 55, 10, tid=3),
        flow("s", 70, 4, 8),
        span("sound", 80, 10),
        flow("f", 81, 1, 8),
        span("wide", 90, 1, tid=2**40),
    )

    def setUp(self):
        super().setUp()
        self.text = "[" + ",\n".join(map(json.dumps, self.EVENTS)) + "]"
        self.write("in.json", self.text)

    def check(self, *words, trace="in.json", **options):
        self.result = self.tracekit("validate", trace, "-f", "json", "--strict", *words, **options)
        self.report = self.result.json()["files"][0]
        return [(finding["rule"], finding["line"]) for finding in self.report["findings"]]

    def test_findings_go_with_their_events(self):
        expected = {
            2: ("negative-duration", 5),
            3: ("span-overlap", 7),
            4: ("flow-outside-slice", 8),
            2**40: ("wide-id", 11),
        }
        self.assertEqual(self.check(status=1), list(expected.values()))
        for tid, finding in expected.items():
            self.assertEqual(self.check("--thread", tid, status=1), [finding])
        self.assertEqual(self.check("--name", "overlapping", status=1), [expected[3]])
        self.assertEqual(self.check("--start", "62us", "--end", "63us", status=1), [expected[3]])

    def test_what_lies_outside_is_counted(self):
        self.assertEqual(self.check("--thread", "1"), [])
        outside = dict(self.report["selection"])
        self.assertEqual((outside.pop("events"), sum(outside.values())), (4, 4))
        self.assertIn("the whole trace would fail on 4 findings", self.result.stderr)
        text = self.tracekit("validate", "in.json", "--thread", "1").text
        self.assertIn("passed: 4 of 11 events; outside the selection: ", text)

    def test_faults_of_the_file_always_count(self):
        broken = self.text.replace('"tid": 3},\n', '"tid": 3}\n', 1)
        found = self.check("--thread", "1", trace="-", stdin=broken, status=1)
        self.assertEqual([rule for rule, _ in found], ["json-missing-comma"])

    def test_binary_formats(self):
        begins = [{"ph": "B", "name": name, "ts": 1, "pid": 1, "tid": ord(name)} for name in "ab"]
        self.write("open.json", begins)
        for trace in ("open.fxt", "open.pftrace"):
            self.tracekit("convert", "open.json", trace)
            self.check(trace=trace, status=1)
            second = self.report["findings"][1:]
            self.check("--name", "b", trace=trace, status=1)
            self.assertEqual(self.report["findings"], second)
            self.assertEqual(second[0]["event"]["name"], "b")

    def test_selecting_by_cause(self):
        self.write("in.json", [span("step", 0, 9), span("a", 1, -1), span("b", 20, -1)])
        self.check("--under", "step", status=1)
        self.assertEqual([each["event"]["name"] for each in self.report["findings"]], ["a"])

    def test_what_every_cut_keeps_is_no_match(self):
        counter = {"ph": "C", "name": "heap", "ts": 1, "pid": 1, "args": {"value": 5}}
        self.write("in.json", [counter, span("a", 1, 9)])
        self.tracekit("validate", "in.json", "--start", "5us")
        result = self.tracekit("validate", "in.json", "--start", "1s", status=1)
        self.assertIn("failed: no event is selected", result.text)

    def test_one_input_must_match(self):
        self.write("other.json", [span("other", 1, 1)])
        self.tracekit("validate", "other.json", "in.json", "--name", "other")
        self.tracekit("validate", "other.json", "--name", "absent", "--allow-empty")
