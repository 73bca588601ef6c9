"""info and stats on real traces, with Perfetto's slice table as the judge of the figures.

Where TRACEKIT_WORKLOADS names a folder of make-workloads, its clang, CMake and uftrace traces are
compared too.
"""

import json
import os
import unittest
from pathlib import Path

from harness import CORPUS, CommandTest, needs_shared

WORKLOADS = os.environ.get("TRACEKIT_WORKLOADS")

# Names go as hex, since the engine's CSV has no escapes.
QUERY = """
with inside as (select parent_id as id, sum(dur) as dur from slice group by parent_id)
select hex(name), count(*), sum(slice.dur - coalesce(inside.dur, 0)), max(slice.dur)
from slice left join inside using (id) group by name
"""


@needs_shared
class Reports(CommandTest):
    def ask_perfetto(self, query, trace):
        """The rows of a query whose first column is a text in hex, and the others integers."""
        rows = self.perfetto(query, trace)
        self.assertTrue(rows)
        return {bytes.fromhex(row[0]).decode(): tuple(map(int, row[1:])) for row in rows}

    def with_parents_first(self, trace):
        """At equal times the engine (v47) keeps file order, so it puts a parent that comes after
        its child inside that child, whose self time is then negative. Later versions put the
        longer span first, as this copy does."""
        if b'"dur"' not in trace.read_bytes():
            return trace
        events = json.loads(trace.read_bytes())["traceEvents"]
        events.sort(key=lambda event: (event.get("ts", 0), -event.get("dur", 0)))
        return self.write("sorted.json", events)

    def assert_same_as_perfetto(self, trace):
        self.maxDiff = 2000
        groups = self.tracekit("stats", trace, "-f", "json").json()["groups"]
        found = {g["key"]["name"]: (g["count"], g["self_ns"], g["max_ns"]) for g in groups}
        self.assertEqual(found, self.ask_perfetto(QUERY, self.with_parents_first(trace)))

    def test_counts_and_self_times(self):
        for name in ("json/clang-9.json", "json/clang-19.json", "json/hazel-runtime.json"):
            with self.subTest(name):
                self.assert_same_as_perfetto(CORPUS / name)

    @unittest.skipUnless(WORKLOADS, "TRACEKIT_WORKLOADS is not set")
    def test_workloads(self):
        for name in ("clang", "cmake", "uftrace"):
            with self.subTest(name):
                self.assert_same_as_perfetto(Path(WORKLOADS).resolve() / f"{name}.json")

    def test_slow_headers(self):
        query = """select hex(extract_arg(arg_set_id, 'args.detail')), sum(dur) from slice
                   where name = 'Source' group by 1 order by 2 desc limit 5"""
        options = ("--name", "Source", "--by", "arg:detail", "--top", "5", "-f", "json")
        for trace in (CORPUS / "json/clang-9.json", CORPUS / "json/clang-19.json"):
            groups = self.tracekit("stats", trace, *options).json()["groups"]
            found = {group["key"]["arg:detail"]: (group["total_ns"],) for group in groups}
            self.assertEqual(found, self.ask_perfetto(query, trace))

    def test_producers(self):
        expected = {
            "json/bazel-queuing.json.gz": "Bazel",
            "json/chrome-webview.json.gz": "Chrome",
            "json/clang-9.json": "clang -ftime-trace",
            "json/devtools-141.json": "Chrome DevTools",
            "json/hazel-runtime.json": None,
            "json/kineto-rocm.json.gz": "PyTorch profiler (Kineto)",
            "json/ray-timeline.json": "Ray timeline",
            "json/tensorflow-timeline.json": "TensorFlow timeline",
            "fxt/magictrace-c-hello-world.fxt": "Jane Street's tracing library (magic-trace)",
            "fxt/ocamltrace-t1.fxt": "ocaml-trace",
        }
        found = {
            name: self.tracekit("info", CORPUS / name, "-f", "json").json()["producer"]
            for name in expected
        }
        self.assertEqual(found, expected)

    def test_no_trace_differs_from_its_conversion(self):
        for trace in sorted((CORPUS / "json").glob("*.json*")):
            with self.subTest(trace.name):
                self.tracekit("convert", trace, "out.fxt", status=None)
                report = self.tracekit("diff", trace, "out.fxt", "-f", "json", status=None).json()
                for group in report["groups"]:
                    del group["before"]["longest"], group["after"]["longest"]
                    self.assertEqual(group["before"], group["after"])
