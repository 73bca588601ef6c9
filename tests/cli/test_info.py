"""tracekit info."""

import collections
import gzip
import json
import random
import re
import shlex

from harness import CASES, CommandTest, span


def lines_of(events):
    return "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events)


def random_events(seed, count):
    """Each event, with the begin that it ends or else itself."""
    pick = random.Random(seed)
    stacks = collections.defaultdict(list)
    for step in range(count):
        ids = {"pid": pick.choice([1, "gpu"]), "tid": pick.randrange(3), "ts": step * 7}
        stack = stacks[ids["pid"], ids["tid"]]
        phase = pick.choice("BEXi")
        if phase == "E" and stack:
            yield {"ph": "E", **ids}, stack.pop()
            continue
        event = {"ph": phase, "name": pick.choice(["a", "b c", "d"]), **ids}
        event |= {"cat": pick.choice(["x", "x,y", "z"]), "args": {"pad": "." * pick.randrange(40)}}
        if phase == "X":
            event["dur"] = pick.choice([0, 0, 0, 5])
        if phase == "B":
            stack.append(event)
        yield event, event


class Info(CommandTest):
    def report(self, content, *options, name="in.json"):
        self.write(name, content)
        return self.tracekit("info", name, "-f", "json", *options).json()

    def test_shares_match_a_model(self):
        for seed in range(3):
            pairs = list(random_events(seed, 6000))
            report = self.report(lines_of(event for event, _ in pairs))
            events, sizes = collections.Counter(), collections.Counter()
            for event, owner in pairs:
                keys = [("categories", part) for part in owner["cat"].split(",")]
                keys += [("names", owner["name"]), ("processes", event["pid"], "")]
                for key in [*keys, ("threads", event["pid"], event["tid"], "")]:
                    events[key] += 1
                    sizes[key] += len(lines_of([event]))
            found = {
                (kind, *list(row.values())[:-2]): (row["events"], row["bytes"])
                for kind in ("categories", "names", "processes", "threads")
                for row in report[kind]
            }
            self.assertEqual(found, {key: (events[key], sizes[key]) for key in events})
            self.assertEqual(sum(kind["bytes"] for kind in report["kinds"]), report["bytes"])

    def test_summary(self):
        names = [("thread_name", "late"), ("process_name", "cc")]
        events = [span("b", 20, 1500), span("a", -5.5, 1)]
        events += [
            {"ph": "M", "name": n, "pid": 1, "tid": 1, "args": {"name": v}} for n, v in names
        ]
        text = json.dumps({"traceEvents": events, "beginningOfTime": 1700000000000000})
        packed = gzip.compress(text.encode())
        report = self.report(packed, name="in.gz")
        expected = {"format": "json", "compression": "gzip", "producer": "clang -ftime-trace"}
        expected |= {"cut": False, "events": 4, "bytes": len(text), "stored_bytes": len(packed)}
        expected["members"] = [{"name": "beginningOfTime", "bytes": 16}]
        expected["time"] = {"start": "-5.5us", "start_ns": -5500, "end": "1.52ms"}
        expected["time"] |= {"end_ns": 1520000, "duration": "1.5255ms", "duration_ns": 1525500}
        expected["time"] |= {
            "unix_base_ns": 1700000000000000000,
            "in_order": False,
            "stray_events": 0,
        }
        self.assertEqual({key: report[key] for key in expected}, expected)
        shown = self.tracekit("info", "in.gz").text
        self.assertIn("events    4: 2 complete, 2 metadata\n", shown)
        self.assertIn("time      -5.5us to 1.52ms, lasting 1.53ms; not in time order\n", shown)
        self.assertIn("started   2023-11-14 22:13:19 UTC\n", shown)
        self.assertRegex(shown, r"(?s)1 +cc\n.*1:1 +late\n")

    def test_fxt_from_a_pipe(self):
        trace = self.tracekit("convert", CASES / "window.json", "-f", "fxt").stdout
        report = self.tracekit("info", "-", "-f", "json", stdin=trace).json()
        original = self.tracekit("info", CASES / "window.json", "-f", "json").json()
        self.assertEqual((report["format"], report["bytes"]), ("fxt", len(trace)))
        self.assertEqual(report["events"], original["events"])
        self.assertEqual(report["time"]["end"], original["time"]["end"])

    def test_empty_and_broken_input(self):
        empty = self.report("[]")
        self.assertEqual((empty["events"], empty["time"], empty["density"]), (0, None, []))
        self.assertIn("events    0\n", self.tracekit("info", "in.json").text)
        self.assertIn("cut short", self.tracekit("info", CASES / "cut-object.json").text)
        self.assertEqual(self.tracekit("info", self.write("a", "hello"), status=1).text, "")
        self.tracekit("info", "absent.json", status=2)

    def test_filter_takes_the_periods(self):
        base = 1_700_000_000_000_000
        events = [{"ph": "i", "name": "i", "ts": base + step**2} for step in range(300)]
        periods = self.report(events)["density"]
        self.assertGreater(len(periods), 5)
        for period in periods[:: len(periods) // 3]:
            window = ("--start", period["start"], "--end", period["end"])
            kept = self.tracekit("filter", "in.json", *window).events()
            self.assertEqual(len(kept), period["events"])

    def test_advice_leaves_about_what_it_says(self):
        events = [event for event, _ in random_events(1, 20_000)]
        self.write("in.jsonl", lines_of(events))
        advice = re.findall(
            r"(?m)^ +([\d.]+)([KM])  (--.*)$", self.tracekit("info", "in.jsonl").text
        )
        self.assertGreaterEqual(len(advice), 5)
        for number, unit, options in advice:
            size = len(self.tracekit("filter", "in.jsonl", *shlex.split(options)).stdout)
            promised = float(number) * {"K": 2**10, "M": 2**20}[unit]
            self.assertAlmostEqual(size / promised, 1, delta=0.2, msg=options)

    def test_advice_finds_a_window_of_20_megabytes(self):
        event = {"ph": "i", "args": {"pad": "." * 10_000}}
        steps = [*range(0, 3000), *range(3000, 100_000, 100)]
        self.write("in.jsonl", lines_of({**event, "ts": step} for step in steps))
        self.assertIn("19.1M  --start 0ns --duration 2ms\n", self.tracekit("info", "in.jsonl").text)

    def test_full_lists_keep_their_totals(self):
        line = '{"ph":"B","ts":1,"pid":5,"tid":%d,"name":"n%d"}\n'
        report = self.report("".join(line % (number, number) for number in range(150_000)))
        self.assertEqual(report["processes"][0]["bytes"], report["bytes"])
        for kind in ("names", "threads"):
            listed = sum(row["bytes"] for row in report[kind])
            self.assertLess(listed, report["bytes"])
            self.assertEqual(listed + report["unlisted_bytes"][kind], report["bytes"])
        self.assertIn("later ones take", self.tracekit("info", "in.json").text)

    def test_text_fits_a_terminal_and_stays_text(self):
        odd = "\x1b[2J" + "x" * 200
        self.write("in.json", [span(odd, step, 1, cat=odd, tid=odd) for step in range(3000)])
        for width in (40, 80):
            env = {"COLUMNS": str(width), "NO_COLOR": "1"}
            text = self.on_terminal("info", "in.json", "-q", env=env).text
            self.assertNotIn("\x1b", text)
            self.assertLessEqual(max(len(line) for line in text.splitlines()), width)
