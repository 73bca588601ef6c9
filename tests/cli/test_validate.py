"""tracekit validate: its rules, its findings and its reports."""

import json
import re
from xml.etree import ElementTree

from faults import (
    BEGIN,
    END,
    EVENT_FAULTS,
    INSTANT,
    READING_FAULTS,
    RING_FAULTS,
    ROOM,
    CheckTest,
    counts_of,
    event,
    flow,
    fxt,
    fxt_arg,
    fxt_event,
    fxt_span,
    metadata,
    nested,
    with_name,
    without,
)
from harness import CASES, ROOT, span

OVERLAPS = [ROOM, *(span(f"late {at}", 90 - at, 20 + 2 * at) for at in range(8))]


def lines_of(events):
    return "[\n" + ",\n".join(map(json.dumps, events)) + "\n]\n"


class Rules(CheckTest):
    def listed(self):
        text = self.tracekit("validate", "--list-rules").text
        return re.findall(r"^(\S+) \((\w+)\)\n    cause: (.+)\n    cure: (.+)$", text, re.MULTILINE)

    def test_every_rule_has_an_input_that_trips_it_and_a_near_miss(self):
        inputs = {**READING_FAULTS, **EVENT_FAULTS, **RING_FAULTS}
        self.assertCountEqual([rule[0] for rule in self.listed()], inputs)
        trips = self.report(*(self.write(rule, pair[0]) for rule, pair in inputs.items()))
        misses = self.report(*(self.write(rule, pair[1]) for rule, pair in inputs.items()))
        for rule, trip, miss in zip(inputs, trips, misses):
            with self.subTest(rule):
                self.assertIn(rule, counts_of(trip))
                self.assertEqual(counts_of(miss), {})
                if rule in EVENT_FAULTS:
                    self.assertEqual(list(counts_of(trip)), [rule])

    def test_the_manual_gives_each_rule_as_the_command_does(self):
        page = (ROOT / "man" / "tracekit-rules.7").read_text()
        page = " ".join(page.replace("\\(dq", '"').replace("\\&", "").lower().split())
        entries = re.findall(r"\.it cm (\S+) pq (\w+) .*? \.pp cure: (.*?)\. (?=\.it |\.el )", page)
        listed = [(name, severity, cure.lower()) for name, severity, _, cure in self.listed()]
        self.assertEqual(entries, listed)

    def test_each_mistyped_field_is_named(self):
        for key, value in {
            "ph": "XX", "ts": "soon", "dur": [], "cat": 1, "pid": {}, "tid": True, "tts": "x",
            "id": [1], "id2": 1, "bp": 1, "scope": 2,
        }.items():  # fmt: skip
            with self.subTest(key):
                (file,) = self.report(self.write("a", [span("ok", 200, 1), {**ROOM, key: value}]))
                self.assertEqual(counts_of(file), {"field-type": 1})
                self.assertIn(f'"{key}" must be', file["findings"][0]["message"])

    def test_begins_overlap_complete_events_either_way(self):
        self.assertEqual(self.counts([ROOM, event("B", 50), event("E", 150)]), {"span-overlap": 1})
        inside = [event("B", 0), span("n", 50, 100), event("E", 100)]
        self.assertEqual(self.counts(inside), {"span-overlap": 1})

    def test_begins_lie_too_deep_as_complete_events_do(self):
        events = [event("B", at) for at in range(514)] + [event("E", 600)] * 514
        self.assertEqual(self.counts(events), {"span-too-deep": 2})
        self.assertEqual(self.counts(nested(514)), {"span-too-deep": 2})

    def test_an_empty_pair_matters_only_beside_a_complete_event(self):
        pair = [event("B", 200), event("E", 200)]
        self.assertEqual(self.counts(pair), {})
        self.assertEqual(self.counts([*pair, ROOM]), {"json-tie-order": 1})

    def test_order_at_equal_times_matters_in_fxt(self):
        self.assertEqual(self.counts([span("child", 0, 5), ROOM]), {})
        self.assertEqual(self.counts(fxt(fxt_span(1, 5), BEGIN, END)), {"fxt-tie-order": 1})
        self.assertEqual(self.counts(fxt(BEGIN, fxt_span(9, 12), END)), {"fxt-tie-order": 1})
        self.assertEqual(self.counts(fxt(BEGIN, fxt_span(1, 5), END, fxt_span(9, 12))), {})
        start, end = (fxt_event(kind, time, extra=[7]) for kind, time in ((8, 1), (10, 9)))
        self.assertEqual(self.counts(fxt(BEGIN, start, end, END)), {})
        self.assertEqual(self.counts(fxt(start, BEGIN, END, end)), {"flow-outside-slice": 2})

    def test_an_end_frees_a_flow_id_in_fxt(self):
        start, end = (fxt_event(kind, 5, extra=[7]) for kind in (8, 10))
        self.assertEqual(self.counts(fxt(BEGIN, start, end, start, end, END)), {})
        self.assertEqual(self.counts(fxt(BEGIN, start, end, end, END)), {"flow-no-start": 1})

    def test_a_flow_end_without_bp_needs_a_next_slice(self):
        events = [ROOM, *flow("s"), event("f", 150, "arrow", id=1)]
        self.assertEqual(self.counts(events), {"flow-outside-slice": 1})
        self.assertEqual(self.counts([*events, span("next", 160, 1)]), {})
        self.assertEqual(self.counts([*events, event("B", 150), event("E", 160)]), {})

    def test_fxt_counters_take_numbers_only(self):
        digits = fxt_arg(6, b"k", 0x8001 << 32, b"5" + bytes(7))
        self.assertEqual(
            self.counts(fxt(fxt_event(1, 5, args=[digits], extra=[0]))), {"counter-value": 1}
        )

    def test_chromes_full_buffer_is_lost_events(self):
        events = [ROOM, metadata("trace_buffer_overflowed", overflowed_at_ts=50)]
        self.assertEqual(self.counts(events), {"lost-events": 1})

    def test_what_producers_normally_write_is_no_error(self):
        events = [
            span("late", "900", "5", pid="host", tid="stream 7"),
            without(span("early", 1, 2), "pid", "tid"),
            without(span("running", 950, 0), "dur"),
            event("B", 960),
            *flow("f", start=970),
        ]
        text = lines_of(events)[:-3] + ',\n{"ph":"i","name":"a","name":"b","ts":1,"s":"g"},\n'
        (file,) = self.report(self.write("a.json", text), status=0)
        self.assertEqual((file["events"], file["errors"]), (6, 0))


class Cases(CheckTest):
    def test_each_case_gets_its_verdict(self):
        verdicts = {
            None: {
                "open-array": None, "json-lines": None, "empty-element": None,
            },
            "note": {"string-fields": "id-spelling", "epoch-fraction": "fractional-unix-time"},
            "warning": {
                "bom-utf8": "json-byte-order-mark", "bom-utf16": "json-byte-order-mark",
                "leading-empty": "json-leading-empty", "args-array": "args-not-object",
                "surrogate-pair": "json-surrogate-pair", "same-timestamp": "json-tie-order",
                "overlap": "span-overlap", "wide-tid": "wide-id", "tid-zero": "tid-zero",
                "text-flow-id": "flow-unreadable-id", "legacy-async": "legacy-phase",
                "negative-ts": "negative-time",
            },
            "error": {
                "null-element": "json-null-event", "leading-comma": "json-stray-comma",
                "concatenated": "json-concatenated", "cut-object": "truncated",
                "cut-gzip": "truncated", "windows-path": "json-bad-escape",
                "raw-quote": "json-raw-quote", "raw-bytes": "invalid-utf8",
                "decimal-comma": "json-decimal-comma", "nonfinite": "json-nonfinite",
            },
        }  # fmt: skip
        for severity, cases in verdicts.items():
            for case, rule in cases.items():
                with self.subTest(case):
                    (path,) = CASES.glob(case + ".json*")
                    (file,) = self.report(path, status=int(severity == "error"))
                    self.report("--strict", path, status=int(severity in ("error", "warning")))
                    gravest = [(total["severity"], total["rule"]) for total in file["rules"][:1]]
                    self.assertEqual(gravest, [(severity, rule)] if rule else [])

    def test_the_overlap_is_one_warning_of_10us(self):
        (finding,) = self.report(CASES / "overlap.json")[0]["findings"]
        self.assertIn("an overlap of 10us", finding["message"])
        self.assertEqual(finding["event"], {"phase": "X", "name": "kernel_b", "time_ns": 140000})

    def test_the_raw_quote_is_at_line_3(self):
        findings = self.report(CASES / "raw-quote.json")[0]["findings"]
        self.assertEqual({finding["line"] for finding in findings}, {3})


class Findings(CheckTest):
    def test_text_gives_place_rule_event_and_thread(self):
        self.write("a.json", lines_of([ROOM, event("E", 7.5), metadata("thread_name", name="io")]))
        self.assertEqual(
            self.tracekit("validate", "a.json").text.splitlines()[:4],
            [
                "a.json:3:1: warning: an end has no open begin on its thread [span-stray-end]",
                '    E event "n" at 7.5us; pid 1, tid 1 (io)',
                "a.json: passed: 3 events, 1 warning",
                "    span-stray-end: 1 warning",
            ],
        )

    def test_fxt_findings_have_the_records_offset(self):
        self.write("a.fxt", fxt(INSTANT, END))
        self.assertIn(
            f"a.fxt: byte {8 + len(INSTANT)}: warning", self.tracekit("validate", "a.fxt").text
        )

    def test_a_syntax_fault_names_its_event(self):
        (finding,) = self.report(self.write("a", with_name(rb"C:\Users")))[0]["findings"]
        self.assertEqual(finding["event"]["name"], r"C:\Users")
        self.assertEqual(finding["thread"], {"pid": "1", "tid": "1", "name": ""})

    def test_the_first_in_the_file_are_shown_and_the_rest_counted(self):
        path = self.write("a.json", lines_of(OVERLAPS))
        for words, shown in ((), 5), (("--max-findings", 2), 2), (("--max-findings", 0), 8):
            (file,) = self.report(path, *words)
            self.assertEqual([f["line"] for f in file["findings"]], list(range(3, 3 + shown)))
            self.assertEqual(counts_of(file), {"span-overlap": 8})
        self.assertIn("8 warnings (3 not shown)", self.tracekit("validate", path).text)

    def test_repeats_of_a_syntax_fault_are_all_counted(self):
        text = "[" + "\n".join(json.dumps(span("n", at, 1)) for at in range(3000)) + "]"
        self.assertEqual(self.counts(text), {"json-missing-comma": 2999})

    def test_findings_are_the_same_when_the_sort_spills(self):
        events = [span("n", at * 7919 % 40000, 1.5 if at % 1000 == 0 else 1) for at in range(40000)]
        path = self.write("a.json", lines_of(events))
        expected = self.report(path)
        self.assertEqual(counts_of(expected[0]), {"span-overlap": 40})
        self.assertEqual(self.report(path, "--memory", "256K", "-j2"), expected)


class Statuses(CheckTest):
    def test_severities_can_be_changed(self):
        self.write("a.json", [*OVERLAPS, without(span("n", 500, 1), "name")])
        for words, status in {
            "": 0,
            "--strict": 1,
            "--strict --ignore wide-id,span-overlap": 0,
            "--error missing-name": 1,
            "--error span-overlap --ignore span-overlap": 1,
        }.items():
            self.tracekit("validate", *words.split(), "a.json", status=status)

    def test_a_wrong_rule_is_wrong_usage(self):
        result = self.tracekit("validate", "--ignore", "span-overlaps", "a.json", status=2)
        self.assertIn("did you mean 'span-overlap'", result.stderr)
        self.tracekit("validate", "--ignore", "unreadable", "a.json", status=2)

    def test_no_input_fails(self):
        self.tracekit("validate", status=2)
        self.tracekit("validate", self.write("empty.json", ""), status=1)
        self.tracekit("validate", "-", status=1)

    def test_other_inputs_are_checked_after_a_missing_one(self):
        self.write("good.json", [ROOM])
        result = self.tracekit("validate", "-f", "json", "absent.json", "good.json", status=2)
        self.assertIn("absent.json", result.stderr)
        self.assertEqual([file["passed"] for file in result.json()["files"]], [False, True])

    def test_a_report_that_cannot_be_written_names_the_cause(self):
        path = self.write("good.json", [ROOM])
        with open("/dev/full", "wb") as full:
            result = self.tracekit("validate", "-f", "sarif", path, stdout=full, status=2)
        self.assertIn("No space left", result.stderr)

    def test_quiet_reports_only_a_failure(self):
        trace = json.dumps(OVERLAPS)
        self.assertEqual(self.tracekit("validate", "-q", "-", stdin=trace).text, "")
        result = self.tracekit("validate", "-q", "--strict", "-", stdin=trace, status=1)
        self.assertIn("standard input: failed", result.text)


class Reports(CheckTest):
    NAME = '</failure>&"\x1b[2J\n::error::100%\uffff'
    FILE = "a,b: <c>.json"

    def run_format(self, name):
        self.write(self.FILE, lines_of([span(self.NAME, 1, -1), *OVERLAPS]))
        self.write("good.fxt", fxt(INSTANT))
        return self.tracekit("validate", "--format", name, self.FILE, "good.fxt", status=1)

    def test_text_holds_no_control_character(self):
        self.assertIn(r"\x1b[2J\n::error", self.run_format("text").text)

    def test_json(self):
        report = self.run_format("json").json()
        self.assertFalse(report["passed"])
        bad, good = report["files"]
        self.assertEqual((bad["errors"], bad["warnings"], bad["notes"]), (1, 8, 0))
        self.assertEqual(
            [bad["findings"][0][key] for key in ("offset", "line", "column")], [2, 2, 1]
        )
        self.assertEqual((good["file"], good["passed"], good["findings"]), ("good.fxt", True, []))

    def test_sarif(self):
        report = self.run_format("sarif").json()
        self.assertEqual(report["version"], "2.1.0")
        (run,) = report["runs"]
        self.assertEqual(
            [result["level"] for result in run["results"]], ["error"] + ["warning"] * 5
        )
        for result in run["results"]:
            self.assertEqual(
                run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"], result["ruleId"]
            )
        self.assertEqual(
            run["results"][0]["locations"][0]["physicalLocation"],
            {
                "artifactLocation": {"uri": "a%2Cb%3A%20%3Cc%3E.json"},
                "region": {"startLine": 2, "endLine": 2, "startColumn": 1, "endColumn": 2},
            },
        )

    def test_junit(self):
        bad, good = ElementTree.fromstring(self.run_format("junit").stdout)
        self.assertEqual(
            [bad.get(key) for key in ("name", "tests", "failures")], [self.FILE, "2", "1"]
        )
        self.assertIn('</failure>&"', bad.find("testcase[@name='negative-duration']/failure").text)
        self.assertIn("3 not shown", bad.find("testcase[@name='span-overlap']/system-out").text)
        self.assertEqual([len(case) for case in good], [0])

    def test_github(self):
        _verdict, *lines = self.run_format("github").text.splitlines()
        self.assertEqual(
            [line.split()[0] for line in lines], ["::error"] + ["::warning"] * 5 + ["::notice"]
        )
        self.assertTrue(
            lines[0].startswith(
                "::error file=a%2Cb%3A <c>.json,line=2,col=1,title=negative-duration::"
            )
        )
        self.assertIn("100%25", lines[0])
