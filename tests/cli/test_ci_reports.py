"""What CI systems require of reports, and what must never reach them or a terminal."""

import gzip
import json
import re
from xml.etree import ElementTree

from harness import ANSWERS, CommandTest, span


def regions(run):
    return [result["locations"][0]["physicalLocation"]["region"] for result in run["results"]]


class Sarif(CommandTest):
    def sarif(self, *words, status=1, **options):
        log = self.tracekit("validate", "-f", "sarif", *words, status=status, **options).json()
        self.assertIn("sarif-schema-2.1.0.json", log["$schema"])
        (run,) = log["runs"]
        return run

    def test_a_file_named_twice_appears_once(self):
        self.write("a.json", [span("a", 1, -1)])
        run = self.sarif("a.json", "a.json", "./a.json")
        self.assertEqual([item["location"] for item in run["artifacts"]], [{"uri": "a.json"}])
        self.assertEqual(len(run["results"]), 1)

    def test_columns_count_characters(self):
        events = [span("é日\U0001f600" * 9000, 1, 1), span("bad", 5, -1), span("ü", 9, -1)]
        text = json.dumps(events, ensure_ascii=False)
        columns = [text.index(f'{{"ph": "X", "name": "{name}"') + 1 for name in ("bad", "ü")]
        files = {
            "a.json": (text.encode(), 1),
            "b.json.gz": (gzip.compress(f"\n\n{text}".encode()), 3),
            "marked.json": (text.encode("utf-8-sig"), 1),
            "wide.json": (text.encode("utf-16"), 1),
        }
        for name, (content, line) in files.items():
            with self.subTest(name):
                run = self.sarif("--ignore=json-byte-order-mark", self.write(name, content).name)
                self.assertEqual(run["columnKind"], "unicodeCodePoints")
                lines = {"startLine": line, "endLine": line}
                expected = [{**lines, "startColumn": at, "endColumn": at + 1} for at in columns]
                self.assertEqual(regions(run), expected)
        self.assertEqual(regions(self.sarif("-", stdin=text))[0], {"startLine": 1, "endLine": 1})

    def test_every_result_has_a_start_and_an_end(self):
        self.write("a.json", [span("a", 1, 1), {"ph": "E", "ts": 9, "pid": 1, "tid": 1}])
        self.tracekit("convert", "a.json", "a.fxt")
        self.write("empty.json", "")
        in_fxt, nowhere = regions(self.sarif("a.fxt", "empty.json"))
        first = {"startLine": 1, "endLine": 1, "startColumn": 1, "endColumn": 2}
        self.assertEqual(nowhere, first)
        self.assertEqual(in_fxt, {**first, "byteOffset": in_fxt["byteOffset"], "byteLength": 1})

    def test_messages_hold_no_placeholder_or_link(self):
        run = self.sarif(self.write("a.json", [span("{0} [x](y)", 1, -1)]))
        self.assertIn('"{{0}} [x] (y)"', run["results"][0]["message"]["text"])
        for rule in run["tool"]["driver"]["rules"]:
            for key in ("shortDescription", "fullDescription", "help"):
                self.assertRegex(rule[key]["text"], r"^([^{}]|\{\{|\}\})+$")

    def test_fingerprints_are_distinct_and_outlast_a_new_run(self):
        def fingerprints(*events):
            results = self.sarif(self.write("a.json", events).name)["results"]
            return [result["partialFingerprints"]["primaryLocationLineHash"] for result in results]

        first = fingerprints(span("a", 1, -1), span("a", 2, -1), span("b", 3, -1))
        self.assertEqual(len(set(first)), 3)
        later = [span(name, 50 + at, -7, pid=9) for at, name in enumerate("aab")]
        self.assertEqual(fingerprints(span("fine", 1, 1), *later), first)

    def test_the_gravest_25000_results_are_kept(self):
        overlaps = [span("a", at * 100 + start, 10) for at in range(20) for start in (0, 5)]
        self.write("a.json", overlaps + [span("b", 9000 + at, -1, tid=2) for at in range(24995)])
        run = self.sarif("--max-findings=0", "a.json")
        levels = [result["level"] for result in run["results"]]
        self.assertEqual((levels.count("error"), levels.count("warning")), (24995, 5))
        self.assertEqual(run["properties"]["omittedResults"], 15)


class JenkinsAndGitHub(CommandTest):
    def test_jenkins_tells_the_files_apart(self):
        self.write("bad.json", [span("a", 1, -1)])
        self.write("v1.2/good.json", [span("a", 1, 1)])
        words = ("validate", "-f", "junit", "bad.json", "v1.2/good.json")
        cases = ElementTree.fromstring(self.tracekit(*words, status=1).stdout).iter("testcase")
        self.assertEqual(
            [(case.get("classname").rsplit(".", 1)[1], case.get("file")) for case in cases],
            [("bad_json", "bad.json"), ("v1_2/good_json", "v1.2/good.json")],
        )

    def test_a_selection_of_nothing_fails_in_the_report_too(self):
        words = ("validate", self.write("a.json", [span("a", 1, 1)]), "--name=typo")
        for options, failures in (([], 1), (["--allow-empty"], 0)):
            junit, github = (
                self.tracekit(*words, *options, "-f", form, status=failures)
                for form in ("junit", "github")
            )
            suites = ElementTree.fromstring(junit.stdout)
            self.assertEqual(len(suites.findall(".//failure")), failures)
            self.assertEqual(sum(int(suite.get("failures")) for suite in suites), failures)
            self.assertEqual(github.text.count("::error "), failures)

    def test_each_failing_file_is_among_the_first_annotations(self):
        names = [f"{number}.json" for number in range(8)]
        for name in names:
            self.write(name, [span("a", at, -1) for at in range(6)])
        self.write("good.json", [span("a", 1, 1)])
        text = self.tracekit("validate", "-f", "github", "good.json", *names, status=1).text
        verdict = "title=tracekit validate::{} failed: 6 events, 6 errors; see negative-duration"
        expected = [f"::error file={name},{verdict.format(name)}" for name in names]
        self.assertEqual(text.splitlines()[:8], expected)
        self.assertNotIn("good.json", text)


class UnsafeNames(CommandTest):
    NAMES = (
        "::error::a",
        "  ::stop-commands::b",
        "\u3000::warning::c",
        "d##[error]d",
        "###vso[task.complete]",
        "e" * 191 + "##[error]",
        "f\x9b2J\x7f",
        "g\u202eg\u2066\u200f\u061c\u2028",
    )
    UNSAFE = re.compile(r"^\s*::|##[a-z]*\[|[\x7f-\x9f\u061c\u200f\u2028-\u202e\u2066]", re.M)

    def setUp(self):
        super().setUp()
        events = [span(name, at * 10, 5, cat=name) for at, name in enumerate(self.NAMES)]
        for at, name in enumerate(self.NAMES):
            events.append({"ph": "P", "ts": at, "pid": 1, "tid": 1, "stack": [name]})
            events.append(span(name, at, 1, tid=at + 2, args={"text": name}))
            events.append({"ph": "E", "name": name, "ts": 99, "pid": 1, "tid": at + 2})
        events.append({"ph": "C", "name": "##", "id": "error", "ts": 1, "args": {"value": 1}})
        self.file = self.write("::error::##[error]\u202e.json", events).name

    def test_no_report_passes_them_on(self):
        reports = {
            "stats": "text json csv folded markdown",
            "stats --samples": "text json folded",
            f"diff {self.file}": "text json markdown",
            "info": "text json",
            "validate --max-findings=0": "text json sarif junit",
        }
        commands = [f"{words} -f {form}" for words in reports for form in reports[words].split()]
        for command in [*commands, "print", "filter --name nothing"]:
            with self.subTest(command):
                result = self.tracekit(*command.split(), self.file, status=None)
                self.assertIn(result.status, (0, 1), result.stderr)
                self.assertIn("error", result.text + result.stderr)
                self.assertNotRegex(result.text + result.stderr, self.UNSAFE)

    def test_json_still_gives_the_names(self):
        groups = self.tracekit("stats", "-f", "json", self.file).json()["groups"]
        self.assertCountEqual([group["key"]["name"] for group in groups], self.NAMES)

    def test_a_trace_on_a_terminal_has_no_controls(self):
        name = "é\x9b\u202e\U0001f600"
        self.write("a.json", [span(name, 1, 1)])
        shown = self.on_terminal("convert", "-q", "a.json")
        self.assertIn("é\\u009b\\u202e\U0001f600", shown.text)

    def test_ordinary_names_stay(self):
        names = ["C#", "a[0]", "std::map", "日本::語", "# [x]", "## b[1]"]
        self.write("a.json", [span(name, at * 10, 5) for at, name in enumerate(names)])
        text = self.tracekit("stats", "-f", "folded", "a.json").text
        self.assertCountEqual(text.splitlines(), [f"{name} 5000" for name in names])


class Figures(CommandTest):
    def test_no_frame_ends_in_what_looks_like_a_count(self):
        text = self.tracekit("stats", "-f", "folded", ANSWERS / "folded-number.json").text
        expected = ["main 200000", "main;frame_1 300000", "main;frame_2 400000"]
        self.assertCountEqual(text.splitlines(), [*expected, "main;frame_2;draw 100000"])

        self.write("a.json", [span("step", 0, 1, args={"n": 2.5}), span("a 1 b", 5, 1)])
        text = self.tracekit("stats", "-f", "folded", "--by=name", "--by=arg:n", "a.json").text
        self.assertCountEqual(text.splitlines(), ["step_2.5 1000", "a 1 b 1000"])

        self.write("b.json", [{"ph": "P", "ts": 1, "stack": ["worker 7"]}])
        self.assertEqual(
            self.tracekit("stats", "--samples", "-f", "folded", "b.json").text, "worker_7 1\n"
        )

    def test_short_spans_fail_the_gate_if_their_total_matters(self):
        runs = [ANSWERS / f"gate-short-{run}.json" for run in ("before", "after")]
        for metric in ("mean", "p50", "p99", "min", "max"):
            with self.subTest(metric):
                words = ("diff", "--metric", metric, "--fail-above=10%", "-f", "json", *runs)
                (group,) = self.tracekit(*words, status=1).json()["groups"]
                self.assertEqual((group["failure"], group["change_percent"]), ("grew", 125))
                self.tracekit(*words, "--noise=11ms")  # twelve spans of 900us take 10.8ms
