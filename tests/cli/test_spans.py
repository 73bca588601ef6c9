"""tracekit spans. test_timeline_model.py checks its rows on random traces."""

import csv
import io
import json

from harness import CommandTest, event, parse_json, span, thread_name
from test_stats import HOSTILE, PROGRAM

COLUMNS = [
    "file",
    "pid",
    "tid",
    "process",
    "thread",
    "name",
    "category",
    "start_ns",
    "duration_ns",
    "self_ns",
    "depth",
    "id",
    "parent",
    "async",
    "unfinished",
    "cpu_ns",
    "rank",
]


class SpansTest(CommandTest):
    def rows(self, *words, **options):
        text = self.tracekit("spans", "-f", "jsonl", *words, **options).text
        return [parse_json(line) for line in text.splitlines()]

    def columns(self, events, names, *options):
        self.write("in.json", events)
        rows = self.rows("in.json", *options)
        return [tuple(row[name] for name in names.split()) for row in rows]

    def csv_rows(self, *words):
        return list(csv.reader(io.StringIO(self.tracekit("spans", "-f", "csv", *words).text)))


class Rows(SpansTest):
    def test_every_column(self):
        events = [
            event("B", -5, "outer", cat="c", tts=100, pid=-1, tid="gpu"),
            span("inner", 0, 2, tdur=1.5, pid=-1, tid="gpu"),
            event("E", 5, tts=104, pid=-1, tid="gpu"),
            event("b", 1, "job", id=1, cat="c", tts=7),
            thread_name("gpu", "stream", pid=-1),
            {"ph": "M", "name": "process_name", "pid": -1, "args": {"name": "app"}},
        ]
        self.write("in.json", {"traceEvents": events, "distributedInfo": {"rank": 3}})
        place = ["in.json", -1, "gpu", "app", "stream"]
        expected = [
            [*place, "outer", "c", -5000, 10000, 8000, 1, 1, None, False, False, 4000, 3],
            [*place, "inner", "", 0, 2000, 2000, 2, 2, 1, False, False, 1500, 3],
            [
                "in.json",
                1,
                1,
                "",
                "",
                "job",
                "c",
                1000,
                4000,
                4000,
                1,
                3,
                None,
                True,
                True,
                None,
                3,
            ],
        ]
        rows = self.rows("in.json")
        self.assertEqual(
            [list(row.items()) for row in rows], [list(zip(COLUMNS, r)) for r in expected]
        )
        self.assertEqual(self.tracekit("spans", "in.json", "-f", "json").json(), rows)
        cells = {None: "", True: "1", False: "0"}
        as_csv = [
            [cells.get(v, str(v)) if type(v) is not int else str(v) for v in r] for r in expected
        ]
        self.assertEqual(self.csv_rows("in.json"), [COLUMNS, *as_csv])
        for name in ("out.fxt", "out.pftrace", "out.jsonl.zst"):
            self.tracekit("convert", "in.json", name)
            self.assertEqual(self.rows(name), [{**row, "file": name} for row in rows])
        piped = self.rows("-", stdin=(self.folder / "out.fxt").read_bytes())
        self.assertEqual([{**row, "file": "in.json"} for row in piped], rows)

    def test_ids_run_through_folders_and_lists(self):
        for name in ("runs/a.json", "runs/b.json", "c.json"):
            self.write(name, [span("outer", 0, 9), span("inner", 1, 1)])
        self.write("list", "c.json\n")
        rows = self.rows("runs", "@list")
        self.assertEqual(
            [row["file"] for row in rows[::2]], ["runs/a.json", "runs/b.json", "c.json"]
        )
        self.assertEqual([row["id"] for row in rows], [1, 2, 3, 4, 5, 6])
        self.assertEqual([row["parent"] for row in rows], [None, 1, None, 3, None, 5])

    def test_order_and_top(self):
        for options, expected in (
            ((), "main 0, parse 10, parse 15, emit 20, emit 50"),
            (("--top", "2"), "main 0, emit 20"),
            (("--top", "2", "--sort", "start"), "main 0, parse 10"),
            (("--sort", "self"), "emit 20, emit 50, main 0, parse 10, parse 15"),
        ):
            rows = self.columns(PROGRAM, "name start_ns", *options)
            self.assertEqual(", ".join(f"{name} {ns // 1000}" for name, ns in rows), expected)
        timed = [span("none", 0, 9), span("idle", 10, 9, tdur=0), span("busy", 20, 2, tdur=2)]
        self.assertEqual(
            self.columns(timed, "name", "--sort=cpu"), [("busy",), ("idle",), ("none",)]
        )

    def test_selection_cuts_and_nests_again(self):
        options = ("--start", "12us", "--end", "60us", "--exclude-name", "parse", "--thread", "1")
        rows = self.columns(PROGRAM, "name start_ns duration_ns self_ns parent", *options)
        self.assertEqual(
            rows, [("main", 12000, 48000, 38000, None), ("emit", 50000, 10000, 10000, 1)]
        )
        self.tracekit("spans", "in.json", "--name", "absent", status=1)
        self.assertEqual(self.csv_rows("in.json", "--name", "absent", "--allow-empty"), [COLUMNS])
        self.write("none.json", [event("i", 1, "tick")])
        self.assertEqual(self.tracekit("spans", "none.json", "-f", "json").json(), [])

    def test_arguments_keep_their_types_and_the_end_wins(self):
        events = [
            event("B", 0, "a", args={"n": 1, "s": "x", "data": {"url": "u\n", "size": -2.5}}),
            event("E", 5, args={"n": -7, "ok": True}),
            span("b", 6, 1),
        ]
        keys = ("n", "data.url", "data.size", "ok", "*")
        options = [word for key in keys for word in ("--show-arg", key)]
        joined = {"s": "x", "data": {"url": "u\n", "size": -2.5}, "n": -7, "ok": True}
        rows = self.columns(events, "arg:n arg:data.url arg:data.size arg:ok args", *options)
        self.assertEqual(rows, [(-7, "u\n", -2.5, True, joined), (None,) * 5])
        titles, first, second = (row[len(COLUMNS) :] for row in self.csv_rows("in.json", *options))
        self.assertEqual(titles, ["arg:n", "arg:data.url", "arg:data.size", "arg:ok", "args"])
        self.assertEqual(
            (first[:4], json.loads(first[4])), (["-7", "u\\n", "-2.5", "true"], joined)
        )
        self.assertEqual(second, [""] * 5)

    def test_an_overlapped_span_gets_what_its_end_says(self):
        events = [
            event("B", 0, "first", tts=10),
            span("second", 5, 10),
            event("E", 10, "first", tts=13, args={"n": 1}),
        ]
        rows = self.columns(events, "name self_ns cpu_ns arg:n parent", "--show-arg", "n")
        self.assertEqual(
            rows, [("first", 5000, 3000, 1, None), ("second", 10000, None, None, None)]
        )

    def test_cpu_time_of_pairs_that_tie_with_complete_events(self):
        events = [span("outer", 0, 9), event("B", 0, "empty", tts=50), event("E", 0, tts=52)]
        events += [span("next", 10, 9), event("B", 10, "half", tts=70), event("E", 10)]
        expected = {"outer": None, "empty": 2000, "next": None, "half": None}
        self.assertEqual(dict(self.columns(events, "name cpu_ns")), expected)

    def test_numbers_of_every_size(self):
        sizes = [10**power + step for power in range(19) for step in (-1, 0, 1)]
        events = ",".join(
            f'{{"ph":"X","tid":{n},"ts":{sign}{ns}e-3,"dur":{ns}e-3}}'
            for n, (sign, ns) in enumerate((sign, ns) for sign in ("-", "") for ns in sizes)
        )
        expected = sorted((sign * ns, ns, ns) for sign in (-1, 1) for ns in sizes)
        found = self.columns(f"[{events}]", "start_ns duration_ns self_ns")
        self.assertEqual(sorted(found), expected)
        cells = [tuple(map(int, row[7:10])) for row in self.csv_rows("in.json")[1:]]
        self.assertEqual(cells, found)

    def test_more_than_fits_in_memory(self):
        count = 12000
        events = [span("all", 0, 10 * count, tdur=1)]
        for at in range(count):
            name = f"name {at} {'x' * 40}"
            events += [event("B", 10 * at, name), event("E", 10 * at + at % 9, args={"n": at})]
        options = ("--memory", "1M", "--show-arg", "n")
        names = "name duration_ns arg:n"
        expected = [(e["name"], n % 9 * 1000, n) for n, e in enumerate(events[1::2])]
        self.assertEqual(self.columns(events, names, *options)[1:], expected)
        serial, threaded = (self.csv_rows("in.json", "-j", jobs) for jobs in (1, 3))
        self.assertEqual(serial, threaded)
        self.assertEqual(
            [row[11:13] for row in serial[2:]], [[str(n + 2), "1"] for n in range(count)]
        )
        expected.sort(key=lambda row: -row[1])
        self.assertEqual(self.columns(events, names, *options, "--sort=duration")[1:], expected)
        self.assertEqual(self.columns(events, names, *options, "--top=9")[1:], expected[:8])

    def test_what_is_left_out_is_said(self):
        self.write("in.json", [span("good", 0, 1), span("bad", 2, -1)])
        result = self.tracekit("spans", "in.json")
        self.assertIn("1 span with a negative", result.stderr)
        self.assertNotIn("bad", result.text)


class Forms(SpansTest):
    def test_text(self):
        self.write("in.json", [*PROGRAM, event("b", 60, "job", id=1)])
        lines = self.tracekit("spans", "in.json", "--show-arg", "file.path").text.splitlines()
        self.assertEqual(lines[0].split(), ["start", "duration", "self", "depth", "thread", "name"])
        self.assertEqual(
            lines[2].split(), ["10us", "30.0us", "20.0us", "2", "1:1", "parse", "file.path=a.c"]
        )
        self.assertTrue(lines[-1].endswith("job (async) (unfinished)"))
        self.assertEqual(
            {line[lines[0].index("name") - 1 :][1].isalpha() for line in lines}, {True}
        )
        self.assertIn("and 4 more", self.tracekit("spans", "in.json", "--top", "2").text)

    def test_text_fits_the_width(self):
        self.write("in.json", [span("n" * 200, 0, 1), thread_name(1, "t" * 200)])
        lines = self.tracekit("spans", "in.json", "--width", "70").text.splitlines()
        self.assertEqual(len(lines[1]), 70)
        self.assertRegex(lines[1], r"n{10}\.\.n{10}")

    def test_text_from_a_trace_stays_text(self):
        name = f"{HOSTILE}##[error]\u202e"
        self.write("::a.json", [span(name, 0, 1, cat=name, args={"a": name}), thread_name(1, name)])
        for form in ("text", "csv", "jsonl"):
            text = self.tracekit("spans", "::a.json", "-f", form, "--show-arg=a").text
            self.assertNotRegex(text, r"\x1b|\u202e|##\[|(^|\n)::")
        row = self.rows("::a.json", "--show-arg=a")[0]
        self.assertEqual([row[key] for key in ("name", "category", "thread", "arg:a")], [name] * 4)
        _, cells = self.csv_rows("::a.json", "--show-arg=a")
        self.assertEqual([cell[:5] for cell in (*cells[4:7], cells[-1])], ["'=cmd"] * 4)

    def test_the_name_of_the_output_chooses(self):
        self.write("in.json", PROGRAM)
        for form in ("csv", "jsonl", "json"):
            self.tracekit("spans", "in.json", "-o", f"out.{form}")
            written = (self.folder / f"out.{form}").read_bytes()
            self.assertEqual(written, self.tracekit("spans", "in.json", "-f", form).stdout)

    def test_wrong_usage(self):
        self.write("in.json", PROGRAM)
        for words in (["--show-arg="], ["--show-arg=a"] * 2, ["--fold=nothing"], ["-o", "out.md"]):
            self.assertEqual(self.tracekit("spans", "in.json", *words, status=2).text, "")
