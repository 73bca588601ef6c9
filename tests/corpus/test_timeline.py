"""Which events belong together, as Perfetto shows it, and in traces that users reported."""

from collections import defaultdict
from decimal import ROUND_HALF_UP, Decimal
from random import Random

from answers import AnswerTest, flow
from harness import ANSWERS, SHARED, needs_shared, span

REPORTED = SHARED / "corpus/more/reported"
ARROWS = """
    select {} from flow join slice a on a.id = slice_out join slice b on b.id = slice_in
    order by 1"""
CPU_TIMES = """
    select t.name, sum(dur) from sched join thread t using (utid)
    where dur > 0 and t.name in ({}) group by utid order by 1"""
THREADS = """
    select s.name, s.depth, ifnull(t.name, '') from slice s
    join thread_track k on k.id = s.track_id join thread t using (utid) order by s.ts"""
DRAWN = {
    "flow-to-overlap.json": ["launch-a 1 -> kernel-a", "launch-b 1 -> kernel-b"],
    "flow-at-end.json": ["compile 1 -> link", "parse 1 -> compile"],
    "flow-two-processes.fxt": ["send1 1 -> got1", "send2 2 -> got2"],
    "flow-to-instant.json": ["send 1 -> got"],
    "flow-shared-id.json": ["launch 100 -> k100", "launch 101 -> k101"],
    "flow-two-ends.json": ["a 1 -> b", "a 1 -> c"],
    "flow-number-flag.json": ["a 1 -> b"],
}
# The pid tells apart launches that have one name.
SOURCE_PID = """(
    select pid from thread_track k join thread using (utid) join process using (upid)
    where k.id = a.track_id)"""


def overlapping_kernels(count):
    """As on Blackwell GPUs, a kernel can start before the one ahead of it on its stream ends."""
    random, events, end = Random(0), [], 100
    for number in range(1, count + 1):
        start = end + random.choice([-2, -1, 0, 3])
        end = start + random.randint(5, 40)
        labels, stream = {"args": {"correlation": number}}, {"pid": 2, "tid": 7}
        events += [
            span("kernel", start, end - start, **labels, **stream),
            flow("f", start, id=number, **stream),
            span("launch", 3 * number, 2, **labels),
            flow("s", 3 * number, id=number),
        ]
    return events


def nanoseconds(time):
    return Decimal(1000 * time).to_integral_value(ROUND_HALF_UP)


def flows_of(events):
    """The sorted phases of each flow."""
    phases = defaultdict(list)
    for event in events:
        if event["ph"] in "stf":
            phases[event.get("cat"), event["name"], event["id"]].append(event["ph"])
    return ["".join(sorted(flow)) for flow in phases.values()]


@needs_shared
class InPerfetto(AnswerTest):
    def converted(self, trace, suffix="fxt"):
        return self.output(trace, "convert", name=f"converted.{suffix}")

    def test_arrows_after_convert_and_repair(self):
        query = ARROWS.format(f"a.name || ' ' || {SOURCE_PID} || ' -> ' || b.name")
        for name, arrows in DRAWN.items():
            converted = [self.converted(ANSWERS / name, to) for to in ("fxt", "pftrace")]
            for path in (*converted, *self.repairs(ANSWERS / name)):
                with self.subTest(name, written=path.name):
                    self.assertEqual([arrow for (arrow,) in self.perfetto(query, path)], arrows)

    def assert_arrows_join_equal_correlations(self, trace, count):
        ids = ", ".join(f"extract_arg({side}.arg_set_id, 'correlation')" for side in "ab")
        arrows = self.perfetto(ARROWS.format(ids), self.converted(trace))
        # Arrows from the forward pass to the backward pass have no correlation at either end.
        arrows = [arrow for arrow in arrows if arrow != ("[NULL]", "[NULL]")]
        self.assertEqual([(a, b) for a, b in arrows if a != b], [])
        self.assertEqual(len(set(arrows)), count)

    def test_every_arrow_hits_its_kernel_where_kernels_overlap(self):
        trace = self.write("kernels.json", overlapping_kernels(929))
        self.assert_arrows_join_equal_correlations(trace, 929)

    def test_every_arrow_hits_its_kernel_in_protobuf(self):
        """Read as nanoseconds, each span is split into a begin and an end."""
        trace = self.write("kernels.json", overlapping_kernels(929))
        written = self.output(trace, "convert", "--time-unit=ns", name="kernels.pftrace")
        ids = ", ".join(f"extract_arg({side}.arg_set_id, 'debug.correlation')" for side in "ab")
        arrows = self.perfetto(ARROWS.format(ids), written)
        self.assertEqual(arrows, [(str(number), str(number)) for number in range(1, 930)])
        spans = [(e["ts"], e["dur"]) for e in self.events(trace) if e["ph"] == "X"]
        drawn = self.perfetto("select ts, dur from slice", written)
        self.assertEqual(sorted((int(ts), int(dur)) for ts, dur in drawn), sorted(spans))

    def test_every_arrow_hits_its_kernel_in_a_trace_of_kineto(self):
        trace = SHARED / "corpus/json/kineto-nccl.json.gz"
        count = flows_of(e for e in self.events(trace) if e.get("cat") == "ac2g").count("fs")
        self.assertGreater(count, 3000)
        self.assert_arrows_join_equal_correlations(trace, count)

    def test_convert_moves_the_later_span_with_what_it_holds(self):
        rows = self.perfetto(THREADS, self.converted(ANSWERS / "overlap-short.json"))
        self.assertEqual(
            [(name, int(depth), thread.endswith("(lane 1)")) for name, depth, thread in rows],
            [
                ("main", 0, False),
                ("__enter__", 1, False),
                ("step", 0, True),
                ("forward", 1, True),
                ("__exit__", 1, False),
            ],
        )

    def test_scopes_are_apart_after_repair(self):
        repaired = self.output(ANSWERS / "async-scope.json", "repair")
        rows = self.perfetto("select ts, dur from slice order by ts", repaired)
        self.assertEqual(rows, [("0", "20000"), ("10000", "90000")])

    def test_threads_with_wide_ids_keep_their_cpu_time(self):
        real = REPORTED / "fuchsia-bench.fxt.gz"
        for trace, names, expected in (
            (ANSWERS / "scheduling.fxt", "'app', 'dpc'", [("app", "200000"), ("dpc", "200000")]),
            (real, "'dpc-0'", [("dpc-0", "35448073")]),
        ):
            for path in (self.converted(trace), self.output(trace, "repair", name="repaired.fxt")):
                with self.subTest(trace.name, written=path.name):
                    rows = self.perfetto(CPU_TIMES.format(names), path)
                    self.assertEqual([row[0] for row in rows], [row[0] for row in expected])
                    for (_, time), (_, right) in zip(rows, expected):
                        # Ticks become whole nanoseconds, which Perfetto rounds its own way.
                        self.assertAlmostEqual(int(time) / int(right), 1, places=3)


@needs_shared
class Reported(AnswerTest):
    def test_flows_that_end_before_they_start_stay(self):
        trace = REPORTED / "ascend.json.gz"
        findings = self.findings(trace)
        flow_findings = {rule: findings[rule] for rule in findings if rule.startswith("flow-")}
        self.assertEqual(flow_findings, {"flow-backwards": 220})

        def slices(events):
            spans = [event for event in events if event["ph"] == "X"]
            first = min(Decimal(span["ts"]) for span in spans)
            return sorted(
                (Decimal(s["ts"]) - first, nanoseconds(s["dur"]), s["name"]) for s in spans
            )

        before = self.events(trace, exact=True)
        self.assertEqual(flows_of(before), ["fs"] * 713)
        for repaired in self.repairs(trace):
            after = self.events(repaired, exact=True)
            self.assertEqual(flows_of(after).count("fs"), 713, repaired.name)
            self.assertTrue(slices(after) == slices(before), "a slice has moved")

    def test_a_long_span_keeps_its_children(self):
        for name, annotation, limit in (
            ("jax.json.gz", "train", 1000),
            ("sglang-decode.json.gz", "step[DECODE bs=32]", 100),
        ):
            trace = REPORTED / name
            total = self.figure(trace, "total")[annotation]
            for path in (self.plain(trace), *self.repairs(trace)):
                with self.subTest(name, written=path.name):
                    self.assertLess(self.figure(path, "self")[annotation], limit)
                    self.assertEqual(self.figure(path, "total")[annotation], total)
