"""What recorded events say."""

import signal
import statistics
import time
import unittest
from decimal import Decimal

from recorded import ERROR_LIMIT, FULL, OK, OUTPUTS, PROGRAMS, RecorderTest, status_of

from events import holds, named, only, spans_of
from harness import parse_json


def id_of(event):
    return int(str(event["id"]), 0)


def phases(events, name):
    return "".join(event["ph"] for event in named(events, name))


class EveryMacro(RecorderTest):
    def check_arguments(self, events):
        types = only(events, "types")
        expected = {
            "small": -5,
            "least": -(2**63),
            "most": 2**64 - 1,
            "real": 0.25,
            "yes": True,
            "nothing": None,
            "text": '"quoted"\n',
            "missing": None,
            "part": "a\0b",
        }
        self.assertEqual({key: types["args"][key] for key in expected}, expected)
        self.assertEqual((types["cat"], len(types["args"])), ("a,b", 11))
        rich = only(events, "rich")
        self.assertEqual(rich["args"], {"json": {"k": [1, 2]}, "broken": "{"})
        self.assertEqual(rich["stack"], ["main", "load"])
        self.assertEqual(len(only(spans_of(events), "sixteen")["args"]), 16)
        self.assertEqual(only(events, "memory")["args"], {"used": 3, "free": 1.5})
        self.assertEqual(only(events, "log")["args"], {"priority": 4, "message": "3 left"})
        self.assertEqual(only(events, "build")["args"], {"commit": "abc"})

    def check_spans(self, events):
        spans = spans_of(events)
        self.assertTrue(all("dur" in span for span in spans))
        self.assertTrue(only(spans, "record_spans")["cat"].endswith("every_macro.c"))
        self.assertTrue(holds(only(spans, "record_spans"), only(spans, "from a token")))
        self.assertFalse(named(spans, "too short"))
        self.assertEqual(only(spans, "begun")["args"], {"first": 1, "last": 2})
        titles = {e["args"]["name"]: e["tid"] for e in named(events, "thread_name")}
        self.assertEqual(only(events, "process_name")["args"], {"name": "the process"})
        self.assertEqual(titles["the thread"], only(spans, "begun")["tid"])
        order = only(events, "thread_sort_index")
        self.assertEqual((order["tid"], order["args"]), (titles["GPU"], {"sort_index": -1}))
        on_gpu = [(s["name"], s["ts"], s["dur"]) for s in spans if s["tid"] == titles["GPU"]]
        self.assertEqual(on_gpu[:2], [("given", 1, 2.5), ("elsewhere", 5, 1)])
        self.assertEqual(on_gpu[2][0], "scope elsewhere")
        foreign = only(events, "foreign")
        self.assertEqual((foreign["ts"], foreign["pid"], foreign["tid"]), (7, 7, 2**40))

    def check_links(self, events):
        for name, expected in {
            "async": "bne",
            "flow": "stf",
            "object": "NOD",
            "scoped async": "be",
            "scoped flow": "sf",
            "scoped object": "ND",
        }.items():
            self.assertEqual(phases(events, name), expected)
            self.assertEqual(len({id_of(event) for event in named(events, name)}), 1)
        self.assertEqual(id_of(named(events, "async")[0]), 0xFEDCBA9876543210)
        snapshot = named(events, "object")[1]["args"]
        self.assertEqual(snapshot, {"snapshot": {"size": 2, "state": "1"}})

    def check_tasks(self, events):
        spans = spans_of(events)
        self.assertFalse(named(events, "without a source"))
        source = only(spans, "click")["args"]["task"]
        task = only(spans, "post")["args"]["task"]
        self.assertNotEqual(task, source)
        first = {"task": source, "parent": 0, "source": source}
        second = {"task": task, "parent": source, "source": source}
        for event, role, ids in (
            (only(spans, "click"), "source", first),
            (only(spans, "post"), "dispatch", second),
            (only(spans, "run"), "run", second),
            (only(events, "label 1"), "label", second),
            (only(events, "label of the source"), "label", first),
            (only(events, "label 2"), "label", second),
        ):
            self.assertEqual(event["args"], {"task_role": role, **ids})
        arrow = [(e["ph"], e["ts"], id_of(e)) for e in named(events, "task")]
        times = only(spans, "post")["ts"], only(spans, "run")["ts"]
        self.assertEqual(arrow, [("s", times[0], task), ("f", times[1], task)])

    def check_all(self, name):
        events = self.valid_events(name)
        self.check_arguments(events)
        self.check_spans(events)
        self.check_links(events)
        self.check_tasks(events)
        return events

    def test_in_each_format(self):
        for name in ("a.fxt", "a.json", "a.jsonl", "a.json.gz", "a.fxt.zst"):
            with self.subTest(name):
                self.run_program(PROGRAMS / "every_macro", name)
                self.check_all(name)

    def test_in_a_ring_from_the_environment(self):
        env = {"TRACEKIT_OUTPUT": "a.fxt", "TRACEKIT_RING": "1M"}
        self.run_program(PROGRAMS / "every_macro", env=env)
        self.check_all("a.fxt")

    @unittest.skipUnless((PROGRAMS / "cxx").exists(), "there is no C++ compiler")
    def test_as_cxx(self):
        self.run_program(PROGRAMS / "cxx", "a.fxt")
        events = self.check_all("a.fxt")
        thrown = only(spans_of(events), "a name too long for a short string, 1")
        self.assertEqual(thrown["args"], {"text": "x" * 100, "empty": "", "list": [1]})
        self.assertTrue(holds(only(events, "lambda"), thrown))
        self.assertFalse(holds(only(events, "lambda"), only(events, "caught")))

    def test_nothing_happens_when_off_or_disabled(self):
        self.run_program(PROGRAMS / "every_macro")
        self.run_program(PROGRAMS / "disabled", "a.fxt", env={"TRACEKIT_OUTPUT": "b.fxt"})
        self.assertEqual(self.files(), [])


class Spans(RecorderTest):
    def test_categories(self):
        for globs, expected in {
            "": ["io", "io.debug", "both", "built", "gpu"],
            "io*, -io.debug": ["io", "both"],
            "-net,!gpu": ["io", "io.debug", "built"],
            "d?sk": ["built"],
        }.items():
            env = {"TRACEKIT_OUTPUT": "a.fxt", "TRACEKIT_CATEGORIES": globs}
            self.act("categories", "-", "disk", env=env)
            names = [e["name"] for e in self.events("a.fxt") if e["ph"] == "i"]
            self.assertEqual(names, [*expected, "late"], globs)

    def test_ends_find_their_begins(self):
        for output in OUTPUTS:
            self.act("pairing", output)
            events = self.valid_events(output)
            spans = spans_of(events)
            names = ["outer", "crossed", "scope", "left open", "open at the stop"]
            self.assertEqual([span["name"] for span in spans if "dur" in span], names)
            self.assertEqual(spans[0]["args"], {"result": 7})
            self.assertTrue(holds(spans[0], only(events, "inside")))
            self.assertFalse(holds(spans[0], only(events, "outside")))
            self.assertFalse(holds(spans[1], only(events, "inside")))
            self.assertFalse(named(events, "paused"))

    def test_recursion_is_folded_or_cut_at_the_limit(self):
        for output in OUTPUTS:
            status = status_of(self.act("deep", output, 5000))
            self.assertEqual(status[:2], (ERROR_LIMIT, 5000 - 4095))
            events = self.events(output.removeprefix("ring:"), exact=True)
            spans = spans_of(events)
            self.assertEqual(len(named(spans, "deep")), 4095)
            if not output.startswith("ring:"):
                self.assertTrue(holds(only(spans, "outer"), only(spans, "folded")))
            self.assertTrue(holds(only(spans, "outer"), only(events, "inside")))
            self.assertEqual(only(events, "events lost")["args"], {"count": status.lost})

    def test_minimum_duration_on_a_clock_of_milliseconds(self):
        for output in OUTPUTS:
            self.act("minimum", output)
            spans = [(s["name"], s["ts"], s["dur"], s["args"]) for s in self.spans(output)]
            expected = [("first", 4000, 5000, {"text": "first"}), ("named late", 4000, 5000, {})]
            self.assertEqual(spans, expected)

    def spans(self, output):
        return spans_of(self.valid_events(output))

    def test_strings_around_the_sizes_of_a_page_and_a_record(self):
        for output in ("a.fxt", "a.json"):
            self.assertEqual(
                status_of(self.act("long-strings", output, 4020, 31980, 300000))[0], OK
            )
            events = self.valid_events(output)
            texts = [(s["args"]["text"], s) for s in named(spans_of(events), "long")]
            texts += [(e["name"], e) for e in events if e.get("cat") == "named"]
            self.assertEqual(len(texts), 48)
            self.assertTrue(all(text == "x" * event["args"]["size"] for text, event in texts))

    def test_a_ring_counts_what_is_too_large_for_it(self):
        status = status_of(self.act("long-strings", "ring:a.fxt", 100, 8000, 40000))
        self.assertEqual(status[:2], (ERROR_LIMIT, 32))
        self.assertEqual(len(named(self.events("a.fxt"), "long")), 8)

    def test_names_built_at_run_time(self):
        self.act("names", "a.fxt", 100000)
        found = sorted((e["cat"], e["name"]) for e in self.events("a.fxt") if e["ph"] in "BX")
        self.assertTrue(found == sorted((f"c{i % 5000}", f"n{i}") for i in range(100000)))

    def test_more_sites_than_string_indices(self):
        self.act("sites", "a.fxt", 34000)
        found = [e["name"] for e in self.events("a.fxt") if e["ph"] in "BX"]
        self.assertTrue(found == [f"n{i // 2}" for i in range(68000)])

    def test_open_spans_can_be_read_and_survive_a_longjmp(self):
        self.assertEqual(self.act("context", "a.fxt").text, "a/outer;b/request 7;\n\n")
        spans = self.spans("a.fxt")
        self.assertTrue(holds(only(spans, "request 7"), only(spans, "jumped out of")))

    def test_times_agree_with_the_system(self):
        before = time.time_ns()
        self.act("timing", "a.fxt", 10000 if FULL else 200)
        after = time.time_ns()
        trace = self.load("a.fxt", exact=True)
        marks = named(trace["traceEvents"], "mark")
        errors = [mark["ts"] * 1000 - mark["args"]["monotonic"] for mark in marks]
        drift = statistics.median(errors[100:]) - statistics.median(errors[:100])
        self.assertLess(abs(drift) / ((marks[-1]["ts"] - marks[0]["ts"]) * 1000), Decimal("1e-4"))
        self.assertTrue(before < int(trace["baseTimeNanoseconds"]) + marks[0]["ts"] * 1000 < after)


class Minitrace(RecorderTest):
    def check(self, trace):
        events = trace["traceEvents"]
        spans = spans_of(events)
        self.assertTrue(all("dur" in span for span in spans))
        self.assertEqual(only(spans, 'say "hi"')["args"], {"path": "C:\\new", "result": 5})
        self.assertEqual(len(named(spans, "in_function")), 8)
        self.assertGreaterEqual(only(spans, "over_its_limit")["dur"], 2000)
        self.assertFalse(named(events, "under_its_limit") + named(events, "stopped"))
        self.assertEqual(only(events, "items")["args"], {"items": 42})
        self.assertEqual(only(events, "process_name")["args"], {"name": "the process"})
        self.assertEqual(only(events, "thread_sort_index")["args"], {"sort_index": 3})
        self.assertEqual((phases(events, "job"), phases(events, "flow")), ("bne", "stf"))
        self.assertGreaterEqual(only(spans, "early")["dur"], 1000)
        self.assertTrue(holds(only(spans, "outer"), only(spans, "built early")))
        self.assertEqual(phases(events, "raw"), "ibe")
        self.assertEqual(named(events, "raw")[0]["args"], {"s": "text"})
        self.assertTrue(holds(only(spans, "raw span"), only(events, "expression")))
        self.assertTrue(holds(only(spans, "outer"), only(spans, "raw span")))
        step = named(events, "job")[1]
        self.assertEqual((id_of(step), step["args"]), (0x123456789ABC, {"step": "halfway"}))

    def test_json_unless_the_name_says_otherwise(self):
        self.run_program(PROGRAMS / "minitrace", "trace")
        self.check(parse_json((self.folder / "trace").read_text()))
        self.check(self.run_program(PROGRAMS / "minitrace").json())
        self.run_program(PROGRAMS / "minitrace", "a.fxt")
        self.valid_events("a.fxt")
        self.check(self.load("a.fxt"))

    def test_nothing_is_written_unless_it_is_enabled(self):
        self.write("a.json", "kept")
        for words in (["a.json"], ["b.json"], []):
            self.assertEqual(self.run_program(PROGRAMS / "minitrace_off", *words).text, "")
        self.assertEqual((self.files(), (self.folder / "a.json").read_text()), (["a.json"], "kept"))

    def test_cxx(self):
        for name in ("minitrace_cxx", "minitrace_cxx03"):
            if not (PROGRAMS / name).exists():
                self.skipTest("there is no C++ compiler")
            self.run_program(PROGRAMS / name, "a.json")
            events = self.events("a.json", exact=True)
            self.assertEqual(
                {span["name"]: span["args"] for span in spans_of(events)},
                {"class": {}, "with": {"i": 7}, "macro": {}, "unsigned": {"s": "text"}, "main": {}},
            )
            self.assertEqual(only(events, "step")["args"], {"step": "text"})

    def test_ctrl_c_loses_nothing(self):
        def allow_interrupts():
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        words = (PROGRAMS / "minitrace", "a.json", "interrupt")
        self.run_program(*words, status=1, preexec_fn=allow_interrupts)
        self.check(self.load("a.json"))
