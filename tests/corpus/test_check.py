"""validate and repair on other people's traces, against what Perfetto makes of them.

Perfetto is slow to start, so it loads only the repairs of the traces that it had import errors for.
With TRACEKIT_WHOLE_CORPUS=1 it loads every repair, which takes some minutes.
"""

import gzip
import os
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

from faults import CheckTest, counts_of
from harness import CASES, SHARED, needs_shared

# The rules that explain each of Perfetto's import errors, and whether their counts must agree.
EXPLANATIONS = {
    "trace_sorter_negative_timestamp_dropped": (["negative-time"], True),
    "json_parser_failure": (["metadata-value", "missing-duration", "legacy-phase"], False),
    "slice_spill_overlapping_complete_event": (["span-overlap", "tid-zero"], True),
    "slice_drop_overlapping_complete_event": (["span-overlap", "fxt-tie-order"], True),
    "misplaced_end_event": (["json-tie-order"], False),
    "flow_duplicate_id": (["flow-duplicate-id"], True),
    "fuchsia_record_read_error": (["fxt-wrong-size"], True),
    "fuchsia_timestamp_overflow": (["negative-duration"], True),
}
ERRORS = "select name, value from stats where value > 0 and severity != 'info'"
SLICES = """
select s.name, s.ts / 1000, s.dur / 1000, s.depth, ifnull(t.name, '') from slice s
left join thread_track k on k.id = s.track_id left join thread t using (utid) order by 2, 4"""
ARROWS = """
select o.name, i.name from flow join slice o on o.id = slice_out join slice i on i.id = slice_in"""


def corpus():
    return sorted(path for path in SHARED.glob("corpus/*/*.*") if path.suffix != ".tsv")


def import_errors(trace):
    view = trace.parent / "views" / (trace.name.removesuffix(".gz") + ".gz")
    rows = gzip.decompress(view.read_bytes()).decode(errors="replace") if view.exists() else ""
    errors = re.findall(r'^"errors (\d+) 0 (\w+)"$', rows, re.MULTILINE)
    return {name: int(count) for count, name in errors if int(count) and "v8" not in name}


@needs_shared
class Validate(CheckTest):
    def test_no_false_alarms(self):
        failed = [path for path, file in zip(corpus(), self.report(*corpus())) if file["errors"]]
        self.assertEqual(
            [
                path.name
                for path in failed
                if path.parent.name == "json" or "magictrace" in path.name
            ],
            ["cuik-compiler.json", "dftracer-io.json"],
        )

    def test_every_import_error_is_explained(self):
        met = set()
        for path, file in zip(corpus(), self.report(*corpus())):
            for error, count in import_errors(path).items():
                with self.subTest(path.name, error=error):
                    met.add(error)
                    rules, is_exact = EXPLANATIONS[error]
                    found = sum(counts_of(file).get(rule, 0) for rule in rules)
                    (self.assertEqual if is_exact else self.assertGreaterEqual)(found, count)
        self.assertEqual(met, set(EXPLANATIONS))


@needs_shared
class Repair(CheckTest):
    def repaired(self, path, kind):
        output = self.folder / f"{path.parent.name}-{path.name}.{kind}"
        self.tracekit("repair", path, "-o", output)
        return output

    def assert_displayable(self, events):
        """What the engine at hand overlooks: negative times, fused ids and overlaps."""
        threads = defaultdict(list)
        for event in events:
            self.assertGreaterEqual(Decimal(event.get("ts", 0)), 0)
            if event.get("ph") in ("X", "B", "E"):
                pid = event.get("pid", 0)
                threads[pid, event.get("tid", pid)].append(event)
        for (pid, tid), spans in threads.items():
            self.assertTrue(
                all(isinstance(n, str) or 0 <= n < 2**32 for n in (pid, tid)), (pid, tid)
            )
            self.assertFalse(tid == 0 and pid != 0 and (pid, pid) in threads, pid)
            self.assert_nested(spans)

    def assert_nested(self, events):
        spans, begins, ends = [], [], []
        for event in events:
            time = Decimal(event["ts"])
            if event["ph"] == "B":
                begins.append(time)
            elif event["ph"] == "E":
                spans.append((begins.pop(), -time))
            else:
                spans.append((time, -time - Decimal(event["dur"])))
        self.assertEqual(begins, [])
        for start, minus_end in sorted(spans):
            while ends and ends[-1] <= start:
                ends.pop()
            self.assertTrue(not ends or -minus_end <= ends[-1], start)
            ends.append(-minus_end)

    def repair_all(self, inputs):
        return [self.repaired(path, kind) for path in inputs for kind in ("json", "fxt")]

    def test_every_repair_is_clean_and_final(self):
        outputs = self.repair_all(corpus())
        files = self.report("--strict", "--ignore=stray-time", *outputs)
        self.assertEqual({f["file"]: counts_of(f) for f in files if not f["passed"]}, {})
        for output in outputs:
            with self.subTest(output.name):
                again = self.tracekit("repair", output)
                self.assertIn("nothing to repair", again.stderr)
                # A pair of length 0 that was joined may change places among the events of its time.
                once, twice = output.read_bytes(), again.stdout
                if output.suffix == ".json":
                    once, twice = (
                        sorted(t.replace(b",\n", b"\n").splitlines()) for t in (once, twice)
                    )
                self.assertTrue(once == twice)

    def test_repairs_load_without_an_error(self):
        inputs = [*corpus(), *sorted(CASES.glob("*.json*"))]
        if not os.environ.get("TRACEKIT_WHOLE_CORPUS"):
            inputs = filter(import_errors, inputs)
        outputs = self.repair_all(inputs)
        with ThreadPoolExecutor(2) as pool:
            errors = pool.map(lambda output: self.perfetto(ERRORS, output), outputs)
            for output, rows in zip(outputs, errors):
                with self.subTest(output.name):
                    self.assertEqual(rows, [])
                    self.assert_displayable(self.events(output, exact=True))

    def test_perfetto_shows_the_repaired_cases(self):
        for case, slices in {
            "same-timestamp": [
                "outer 10 20 0",
                "inner 10 5 1",
                "blink 40 0 0",
                "first 50 10 0",
                "second 60 10 0",
            ],
            "overlap": [
                "kernel_a 100 50 0",
                "kernel_b 140 50 0 8 (lane 1)",
                "kernel_c 190 10 0",
            ],
            "wide-tid": ["read 10 30 0 reader", "write 20 30 0 writer"],
            "tid-zero": ["left 10 20 0 first", "right 20 20 0 second"],
            "legacy-async": ["job 10 20 0", "job 20 0 1"],
            "negative-ts": ["boot 0 500 0", "wash 510 5 0"],
        }.items():
            with self.subTest(case):
                rows = self.perfetto(SLICES, self.repaired(CASES / f"{case}.json", "json"))
                self.assertEqual([" ".join(row).strip() for row in rows], slices)
        arrows = self.perfetto(ARROWS, self.repaired(CASES / "text-flow-id.json", "json"))
        self.assertEqual(arrows, [("send", "receive")])
