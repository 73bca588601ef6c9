"""tracekit stats. tests/unit/test_stats.c checks the figures on random traces."""

import csv
import io
import json

from harness import CASES, CommandTest, event, span, thread_name

HOSTILE = '=cmd|\x1b[2J"a,b;c\n`<b>'


PROGRAM = [
    span("parse", 10, 30, cat="front", args={"file": {"path": "a.c"}}),
    span("parse", 15, 10, cat="front", args={"file": {"path": "b.h"}}),
    span("emit", 50, 40, cat="back"),
    span("main", 0, 100),
    span("emit", 20, 60, cat="back", tid=2),
    event("i", 5, "tick"),
    thread_name(2, "worker"),
]


class StatsTest(CommandTest):
    def report(self, events, *options):
        return self.tracekit("stats", self.write("in.json", events), "-f", "json", *options).json()

    def figures(self, events, *options):
        """For each key in order: count, total and self time in microseconds."""
        return [
            (
                *group["key"].values(),
                group["count"],
                group["total_ns"] / 1e3,
                group["self_ns"] / 1e3,
            )
            for group in self.report(events, *options)["groups"]
        ]


class Figures(StatsTest):
    def test_fields(self):
        report = self.report(PROGRAM, "--top", "1")
        path = str(self.folder / "in.json")
        longest = {"start": "20us", "start_ns": 20000, "pid": 1, "tid": 2, "thread": "worker"}
        lengths = {"mean_ns": 50000, "p50_ns": 40000, "p99_ns": 60000, "max_ns": 60000}
        group = {"key": {"name": "emit"}, "total_ns": 100000, "self_ns": 100000, "count": 2}
        group |= {"unfinished": 0, "async_count": 0, "cpu_ns": None, "cpu_count": 0}
        group |= {"wall_ns": 70000, "mean_concurrency": 10 / 7, "peak_concurrency": 2}
        group |= {**lengths, "min_ns": 40000, "longest": {**longest, "file": path}}
        expected = {"by": ["name"], "sort": "total", "percentile_error": 1 / 128}
        left_out = {"without_time": 0, "without_length": 0, "lost_events": 0}
        left_out |= {"overflowed": False, "ring_wrapped": False}
        inputs = [{"file": path, "cut": False, "damaged": False, "left_out": left_out}]
        expected |= {"inputs": inputs, "left_out": left_out, "stray_ends": 0, "spans": 5}
        expected |= {
            "unfinished": 0,
            "async_left_out": 0,
            "group_count": 3,
            "groups": [group],
            "counters": [],
        }
        self.assertEqual(report, expected)

    def test_keys(self):
        expected = {
            "name": [("emit", 2, 100, 100), ("main", 1, 100, 30), ("parse", 2, 30, 30)],
            "category": [("", 1, 100, 30), ("back", 2, 100, 100), ("front", 2, 30, 30)],
            "thread": [("1:1", 4, 100, 100), ("worker (1:2)", 1, 60, 60)],
            "thread-name": [("1", 4, 100, 100), ("worker", 1, 60, 60)],
            "process": [("1", 5, 160, 160)],
            "arg:file.path": [("", 3, 160, 130), ("a.c", 1, 30, 20), ("b.h", 1, 10, 10)],
        }
        for key, groups in expected.items():
            self.assertEqual(self.figures(PROGRAM, "--by", key), groups)
        both = self.figures(PROGRAM, "--by", "thread-name", "--by", "name", "--sort", "self")
        self.assertEqual(both[:2], [("worker", "emit", 1, 60, 60), ("1", "emit", 1, 40, 40)])

    def test_inputs_are_summed_whatever_their_format(self):
        self.tracekit("convert", self.write("a.json", PROGRAM), "a.fxt.gz")
        other = json.dumps([span("parse", 12, 31)])
        report = self.tracekit("stats", "a.fxt.gz", "-", "-f", "json", stdin=other).json()
        parse = report["groups"][2]
        self.assertEqual((parse["count"], parse["total_ns"]), (3, 61000))
        self.assertEqual(parse["longest"]["file"], "standard input")

    def test_disorder_at_the_end_counts_and_warns_once(self):
        events = [span("step", start, 1) for start in range(20_000)]
        events += [event("C", 20_000, "n", args={"n": 1}), span("all", 0, 30_000)]
        self.write("in.json", json.dumps(events).replace("}, {", "} {", 1))
        result = self.tracekit("stats", "in.json", "-f", "json")
        figures = [(group["count"], group["self_ns"]) for group in result.json()["groups"]]
        self.assertEqual(figures, [(1, 10_000_000), (20_000, 20_000_000)])
        self.assertEqual(result.json()["counters"][0]["samples"], 1)
        self.assertEqual(
            result.stderr.count("comma"), self.tracekit("info", "in.json").stderr.count("comma")
        )

    def test_ties_and_overlaps(self):
        ties = self.tracekit("stats", CASES / "same-timestamp.json", "-f", "json").json()
        groups = {group["key"]["name"]: group for group in ties["groups"]}
        self.assertEqual(ties["unfinished"], 0)
        self.assertEqual(
            groups["outer"]["self_ns"], groups["outer"]["total_ns"] - groups["inner"]["total_ns"]
        )
        overlap = [span("kernel", 0, 20), span("kernel", 10, 20), span("host", 0, 40)]
        self.assertEqual(self.figures(overlap), [("host", 1, 40, 10), ("kernel", 2, 40, 30)])

    def test_broken_spans(self):
        events = [event("E", 1), event("B", 2, "open"), span("back", 5, -3), event("i", 50, "last")]
        events += [event("X", 40, "no_dur", tid=2), event("b", 3, "no_id")]
        expected = [
            ("open", 1, 48, 48),
            ("no_id", 1, 47, 47),
            ("no_dur", 1, 10, 10),
        ]
        self.assertEqual(self.figures(events), expected)
        self.assertEqual(self.figures(events, "--name", "open"), expected[:1])
        self.assertEqual(self.figures(events, "--end", "12us")[0], ("open", 1, 10, 10))
        self.assertIn("3 spans are unfinished", self.tracekit("stats", "in.json").text)

    def test_async_spans_end_by_name_in_any_order(self):
        steps = [("b", 0, "a"), ("b", 10, "b"), ("e", 20, "a"), ("e", 50, "b")]
        events = [event(*step, id=1, cat="c", tid=step[1]) for step in steps]
        self.assertEqual(self.figures(events), [("b", 1, 40, 40), ("a", 1, 20, 10)])
        self.assertEqual(self.figures(events, "--by", "category"), [("c", 2, 50, 50)])
        legacy = [event("S", 1, "job", id="0x1"), event("F", 4, "job", id="0x1")]
        self.assertEqual(self.figures(legacy), [("job", 1, 3, 3)])

    def test_sums_stop_at_the_end_of_the_range(self):
        far = 9 * 10**15
        events = [event(ph, ts, "a", tid=t) for t in (1, 2) for ph, ts in (("B", -far), ("E", far))]
        self.assertEqual(self.report(events)["groups"][0]["total_ns"], 2**63 - 1)

    def test_counters(self):
        samples = [(3, 4), (1, "2.5"), (2, 10), (4, "NaN"), (5, "text")]
        events = [event("C", ts, "heap", args={"used": value}) for ts, value in samples]
        events.append(event("C", 9, "heap", id="x", pid=2, args={"used": -1}))
        plain, with_id = self.report(events)["counters"]
        key = {"name": "heap", "id": "", "series": "used", "process": "", "file": "", "rank": ""}
        values = {"samples": 3, "min": 2.5, "mean": 5.5, "max": 10, "last": 4}
        values["time_mean"] = (2.5 + 10 + 4 * 6) / 8
        self.assertEqual(plain, {**key, **values, "max_time": "2us", "max_time_ns": 2000})
        self.assertEqual((with_id["id"], with_id["max"]), ("x", -1))
        text = self.tracekit("stats", "in.json", "--by", "process").text
        self.assertRegex(text, r"3 +2\.5 +5\.5 +4\.5625 +10 +2us +4  heap used in 1\n")

    def test_too_many_open_spans_meet_the_limit(self):
        self.write("open.jsonl", b'{"ph":"B","ts":1}\n' * 300_000)
        refused = self.tracekit("stats", "open.jsonl", "--memory=16M", status=1)
        self.assertIn("more than the limit of 16M", refused.stderr)
        self.assertEqual(refused.text, "")


class Selection(StatsTest):
    def test_a_window_clips(self):
        expected = [("main", 1, 40, 10), ("emit", 2, 50, 50), ("parse", 2, 20, 20)]
        clipped = self.figures(PROGRAM, "--start", "20us", "--end", "60us")
        self.assertCountEqual(clipped, expected)

    def test_what_is_left_out_is_self_time(self):
        self.assertEqual(self.figures(PROGRAM, "--name", "main"), [("main", 1, 100, 100)])

    def test_nothing_matches(self):
        self.write("in.json", PROGRAM)
        self.write("other.json", [span("x", 1, 1)])
        missed = self.tracekit("stats", "in.json", "--category", "fron", status=1)
        self.assertIn("front", missed.stderr)
        self.tracekit("stats", "in.json", "other.json", "--category", "front")
        self.assertEqual(self.figures(PROGRAM, "--category", "fron", "--allow-empty"), [])

    def test_wrong_usage(self):
        self.write("in.json", PROGRAM)
        for options in (["--by", "nam"], ["--by", "arg:"], ["--by", "name"] * 2, ["--sort", "x"]):
            self.assertIn(options[1], self.tracekit("stats", "in.json", *options, status=2).stderr)
        self.assertEqual(self.tracekit("stats", "in.json", "absent.json", status=2).text, "")


class Formats(StatsTest):
    def text(self, events, *options):
        self.write("in.json", events)
        return self.tracekit("stats", "in.json", *options).text

    def test_text(self):
        self.assertEqual(
            self.text([*PROGRAM[:4], span("emit", 90, 60, tid=2), PROGRAM[-1]], "--top", "2"),
            "5 spans in 3 groups, from in.json. Percentiles are exact.\n\n"
            "total    self  count    mean     p50     p99     max  max at  on thread     name\n"
            "100us   100us      2  50.0us  40.0us  60.0us  60.0us    90us  worker (1:2)  emit\n"
            "100us  30.0us      1   100us   100us   100us   100us     0ns  1:1           main\n"
            "and 1 more (--top 0 shows all)\n",
        )
        many = [span("a", start, 1) for start in range(300)]
        self.assertIn("Percentiles are within 0.8%", self.text(many))

    def test_text_fits_a_terminal(self):
        self.write("in.json", [*PROGRAM, span("start" + "-" * 300 + "end", 200, 500)])
        for width in (40, 80, 200):
            env = {"COLUMNS": str(width), "NO_COLOR": "1", "LC_ALL": "C.UTF-8"}
            text = self.on_terminal("stats", "in.json", "-q", env=env).text
            self.assertLessEqual(max(len(line) for line in text.splitlines()), width)
            self.assertRegex(text, "start-*…-*end")
            self.assertIn("on thread", text)
            self.assertEqual("█" in text, width > 40)
        plain = self.on_terminal("stats", "in.json", env={"COLUMNS": "80", "LC_ALL": "C"}).text
        self.assertTrue(plain.isascii() and "####" in plain and "\x1b[1m" in plain)

    def test_csv(self):
        titles, first, *_ = csv.reader(io.StringIO(self.text(PROGRAM, "-f", "csv")))
        self.assertEqual(
            ",".join(titles),
            "name,total_ns,self_ns,count,mean_ns,p50_ns,p99_ns,max_ns,min_ns,unfinished,"
            "longest_start_ns,longest_pid,longest_tid,longest_thread,longest_file,"
            "cpu_ns,cpu_count,wall_ns,mean_concurrency,peak_concurrency",
        )
        self.assertEqual(
            ",".join(first),
            "emit,100000,100000,2,50000,40000,60000,60000,40000,0,20000,1,2,worker,in.json,"
            ",0,70000,1.4285714285714286,2",
        )

    def test_folded(self):
        self.assertEqual(
            self.text(PROGRAM, "-f", "folded"),
            "main 30000\nmain;parse 20000\nmain;parse;parse 10000\nemit 60000\nmain;emit 40000\n",
        )
        by_thread = self.text(PROGRAM, "-f", "folded", "--by", "name", "--by", "thread-name")
        self.assertIn("\nworker;emit 60000\n1;main;emit 40000\n", by_thread)

    def test_deep_stacks_are_folded_at_a_limit(self):
        deep = [span("f", level, 2 * (1500 - level)) for level in range(1500)]
        lines = self.text(deep, "-f", "folded").splitlines()
        self.assertEqual(lines[-1], ";".join(["f"] * 1000) + " 1002000")
        self.assertEqual(sum(int(line.split()[1]) for line in lines), 3000000)

    def test_text_from_a_trace_stays_text(self):
        events = [span(HOSTILE, 1, 2, tid=HOSTILE), event("C", 1, HOSTILE, args={HOSTILE: 1})]
        shown = HOSTILE.replace("\x1b", r"\x1b").replace("\n", r"\n")
        self.assertEqual(self.report(events)["groups"][0]["key"]["name"], HOSTILE)
        self.assertEqual(self.text(events).count(shown), 3)
        self.assertEqual(self.text(events, "-f", "folded"), shown.replace(";", ",") + " 2000\n")
        row = list(csv.reader(io.StringIO(self.text(events, "-f", "csv"))))[1]
        self.assertEqual((row[0], row[-8]), ("'" + shown, "'" + shown))
        code = shown.replace("|", r"\|").replace("`", r"\x60")
        self.assertIn(f"| `{code}` |\n", self.text(events, "-f", "markdown"))

    def test_a_full_disk(self):
        self.write("in.json", [span(str(number), number, 1) for number in range(3000)])
        with open("/dev/full", "wb") as full:
            failed = self.tracekit("stats", "in.json", stdout=full, status=2)
        self.assertEqual(failed.stderr.count("No space left"), 1)
