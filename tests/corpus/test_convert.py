"""What Perfetto shows of the FXT that convert writes, beyond times and names."""

import json

from harness import CASES, CORPUS, CommandTest, needs_shared, span

ERRORS = "select 'error', name from stats where value > 0 and severity != 'info'"
SLICES = """
select s.name, (s.ts / 1000) || '+' || (s.dur / 1000) || ' depth ' || depth || ' on ' ||
  coalesce(t.name, t.tid, 'async') from slice s
  left join thread_track k on s.track_id = k.id left join thread t using (utid)
union all select 'arrow', a.name || ' to ' || b.name from flow
  join slice a on slice_out = a.id join slice b on slice_in = b.id
"""


@needs_shared
class InPerfetto(CommandTest):
    def query(self, trace, sql, *options):
        self.tracekit("convert", trace, "out.fxt", *options)
        return self.perfetto(f"{sql} union all {ERRORS}", "out.fxt")

    def test_the_cases(self):
        """They are put side by side, since the engine is slow to start."""
        events = []
        names = "same-timestamp overlap wide-tid tid-zero text-flow-id legacy-async negative-ts"
        for number, name in enumerate(names.split()):
            for event in self.events(CASES / f"{name}.json"):
                events.append({**event, "pid": event["pid"] + 100 * number})
        self.assertCountEqual(
            self.query(self.write("in.json", events), SLICES),
            {
                "outer": "10+20 depth 0 on 8",
                "inner": "10+5 depth 1 on 8",
                "blink": "40+0 depth 0 on 8",
                "first": "50+10 depth 0 on 8",
                "second": "60+10 depth 0 on 8",
                "kernel_a": "100+50 depth 0 on 8",
                "kernel_b": "140+50 depth 0 on 8 (lane 1)",
                "kernel_c": "190+10 depth 0 on 8",
                "read": "10+30 depth 0 on reader",
                "write": "20+30 depth 0 on writer",
                "left": "10+20 depth 0 on first",
                "right": "20+20 depth 0 on second",
                "send": "10+10 depth 0 on 8",
                "receive": "30+10 depth 0 on 9",
                "arrow": "send to receive",
                "boot": "0+0 depth 0 on 8",
                "wash": "10+5 depth 0 on 8",
            }.items()
            | {("job", "10+20 depth 0 on async"), ("job", "20+0 depth 1 on async")},
        )

    def test_plain_output_has_typed_arguments_on_the_right_threads(self):
        args = {"int": -3, "wide": 2**40, "real": 0.5, "text": "x", "bool": True, "list": [1]}
        trace = [span("a", 1, 2, pid="host", tid="gpu", args=args), span("b", 1, 2, pid=5, tid=6)]
        sql = """
        select key, value_type || ' ' || display_value from slice join args using (arg_set_id)
        union all select s.name, coalesce(p.name, pid) || ':' || coalesce(t.name, tid) from slice s
          join thread_track k on track_id = k.id join thread t using (utid)
          join process p using (upid)
        """
        self.assertEqual(
            dict(self.query(self.write("in.json", json.dumps(trace)), sql, "--plain")),
            {
                "int": "int -3",
                "wide": f"int {2**40}",
                "real": "real 0.5",
                "text": "string x",
                "bool": "bool true",
                "list": "string [1]",
                "a": "host:gpu",
                "b": "5:6",
            },
        )

    def test_ftr_counters_get_their_values_back(self):
        trace = CORPUS / "fxt" / "ftr-counters.fxt"
        rows = self.query(trace, "select ts, cast(value as int) from counter")
        self.assertEqual([int(value) for _, value in rows], list(range(0, 200, 10)))
