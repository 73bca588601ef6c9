"""Perfetto shows for a cut of a real system trace what it shows for that part of the whole."""

import collections

from harness import CORPUS, SHARED, CommandTest, needs_shared

MORE = CORPUS / "more"
SYSTRACE = MORE / "reported" / "android-systrace.json.gz"
# The rows of sched, slice and counter, and a window in nanoseconds.
TRACES = {
    "android-compactsched": ((24637, 2913, 582), 16_146_000_000_000, 16_150_000_000_000),
    "android-schedswitch": ((27960, 1618, 36054), 791_000_000_000, 793_000_000_000),
}
ROWS = """
select 'sched', ts, dur, cpu || ' ' || tid || ' ' || priority || ' ' || ifnull(end_state, '')
  from sched join thread using (utid)
union all select 'slice', ts, dur, ifnull(s.name, '') || ' ' || ifnull(tid, '') from slice s
  left join thread_track t on t.id = track_id left join thread using (utid)
union all select 'counter', ts, 0, name || ' ' || value from counter
  join counter_track t on t.id = track_id
union all select 'error', 0, 0, name from stats where value > 0 and severity != 'info'
"""


@needs_shared
class SystemTraces(CommandTest):
    def rows(self, trace):
        rows = self.perfetto(ROWS, trace)
        return collections.Counter((kind, int(ts), int(dur), text) for kind, ts, dur, text in rows)

    def counts(self, rows):
        kinds = collections.Counter(row[0] for row in rows.elements())
        return kinds["sched"], kinds["slice"], kinds["counter"]

    def assert_same_inside(self, whole, cut, start, end):
        """Each event is judged by its own time, so a row that ends later may stay open."""
        inside = [row for row in whole.elements() if start <= row[1] <= row[1] + row[2] < end]
        self.assertGreater(len(inside), 4000)
        self.assertEqual(collections.Counter(inside) - cut, {})
        extra = [row for row in cut - whole if row[2] != -1]
        self.assertEqual([row for row in extra if row[1] + row[2] < end - 10**8], [])

    def test_protobuf(self):
        for name, (counts, start, end) in TRACES.items():
            with self.subTest(name):
                trace = MORE / "perfetto" / f"{name}.pftrace.gz"
                self.tracekit("convert", trace, "all.pftrace")
                whole = self.rows(trace)
                self.assertEqual(self.counts(whole), counts)
                self.assertEqual(self.rows("all.pftrace"), whole)
                window = [f"--start={start}ns", f"--end={end}ns"]
                self.tracekit("filter", trace, *window, "-o", "cut.pftrace")
                self.assert_same_inside(whole, self.rows("cut.pftrace"), start, end)

    def test_systrace(self):
        self.tracekit("convert", SYSTRACE, "a.fxt")
        self.tracekit("convert", "a.fxt", "a.json")
        self.run_program(SHARED / "tools" / "same-trace", SYSTRACE, "a.json")
        # Perfetto cuts some names of threads at their first space.
        self.run_program(SHARED / "tools" / "same-view", "--no-names", SYSTRACE, "a.fxt")
        groups = self.tracekit("stats", SYSTRACE, "-f", "json").json()["groups"]
        self.assertEqual(sum(group["count"] for group in groups), 5984)
        samples = self.tracekit("filter", SYSTRACE, "--phase=C", "-f", "jsonl").text
        self.assertEqual(samples.count('"ph":"C"'), 1611)
        whole = self.rows("a.json")
        self.assertEqual(self.counts(whole)[1:], (5984, 1611))
        self.tracekit("convert", SYSTRACE, "a.pftrace")
        shown = self.rows("a.pftrace")
        self.assertEqual(self.counts(shown), (11074, 5984, 1611))
        self.assertEqual([row for row in shown - whole if row[0] in ("sched", "error")], [])
        start, end = 50_263 * 10**9, 50_265 * 10**9
        window = [f"--start={start}ns", f"--end={end}ns"]
        self.tracekit("filter", SYSTRACE, *window, "-o", "cut.json")
        self.assert_same_inside(whole, self.rows("cut.json"), start, end)
