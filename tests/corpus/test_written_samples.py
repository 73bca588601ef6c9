"""Stack samples are still stack samples to Perfetto after tracekit has written them."""

from harness import CommandTest, needs_shared, span
from protobuf import CLEARED, entries, interned, message, packet

STACKS = """
    with recursive stack(id, text) as (
        select c.id, f.name from stack_profile_callsite c
            join stack_profile_frame f on f.id = frame_id where parent_id is null
        union all
        select c.id, text || ';' || f.name from stack join stack_profile_callsite c
            on c.parent_id = stack.id join stack_profile_frame f on f.id = frame_id)
    select ts, pid, tid, text from perf_sample join stack on stack.id = callsite_id
        join thread using (utid) join process using (upid) order by ts"""
ERRORS = "select 0, 0, value, name from stats where value and severity in ('error', 'data_loss')"


@needs_shared
class WrittenSamples(CommandTest):
    def shown(self, *words):
        self.tracekit(*words, "-o", "out.pftrace")
        rows = self.perfetto(f"select * from ({STACKS}) union all {ERRORS}", "out.pftrace")
        return [(int(ts), int(pid), int(tid), text) for ts, pid, tid, text in rows]

    def test_protobuf_to_protobuf(self):
        stacks = interned(
            function_names=entries("main", "work", "rest"),
            mapping_paths=entries("libc.so"),
            mappings=message(f1=1, f7=1),
            frames=[message(f1=iid, f2=iid, f3=1) for iid in (1, 2, 3)],
            callstacks=[message(f1=1, f2=[1, 2]), message(f1=2, f2=[1, 3])],
        )
        taken = [
            packet(timestamp=1000 * at, perf_sample=message(f1=at, f2=7, f3=9, f4=iid))
            for at, iid in enumerate([1, 2, 1], 1)
        ]
        self.write("in.pftrace", packet(flags=CLEARED, interned_data=stacks) + b"".join(taken))
        rows = [(1000, 7, 9, "main;work"), (2000, 7, 9, "main;rest"), (3000, 7, 9, "main;work")]
        self.assertEqual(self.shown("convert", "in.pftrace"), rows)
        cut = self.shown("filter", "in.pftrace", "--start", "2us", "--keep-order", "--plain")
        self.assertEqual(cut, rows[1:])

    def test_the_forms_of_json(self):
        inline = {"ph": "P", "name": "s", "ts": 2, "pid": 3, "tid": 4, "stack": ["a", "c"]}
        trace = {
            "traceEvents": [span("s", 0, 5, pid=3, tid=4), inline],
            "samples": [{"ts": 1, "tid": 4, "sf": 2}, {"ts": 3, "tid": 4, "sf": "absent"}],
            "stackFrames": {"2": {"name": "b", "parent": 1}, "1": {"name": "a"}},
        }
        self.assertEqual(
            self.shown("convert", self.write("in.json", trace)),
            [(1000, 3, 4, "a;b"), (2000, 3, 4, "a;c"), (3000, 3, 4, "[unknown]")],
        )
