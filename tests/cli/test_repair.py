"""tracekit repair: what each fix gives, and that the result is clean and stays as it is."""

import random
import re
from decimal import Decimal

import protobuf
from events import pick
from faults import (
    EVENT_FAULTS,
    READING_FAULTS,
    ROOM,
    CheckTest,
    counts_of,
    event,
    flow,
    metadata,
    nested,
    without,
)
from harness import CASES, SANITIZED, span

# Sanitizers make each run slow, so there the long lists of inputs are sampled.
SAMPLE = slice(None, None, 4 if SANITIZED else 1)
HARMLESS = ("no-events", "stray-time", "missing-name", "ignored-phase")


def thread_names(events):
    return {e["tid"]: e["args"]["name"] for e in events if e.get("name") == "thread_name"}


class RepairTest(CheckTest):
    def repair(self, content, *words, to="out.json"):
        """The repaired events. `changes` then holds the rules that were listed."""
        path = content if hasattr(content, "exists") else self.write("input", content)
        self.said = self.tracekit("repair", path, "-o", to, *words).stderr
        self.changes = set(re.findall(r"\[(\S+)\]$", self.said, re.MULTILINE))
        return self.events(to, exact=True)

    def lines_of(self, path):
        """Events of one time may change places between threads."""
        return sorted(self.tracekit("convert", path, "-f", "jsonl").stdout.splitlines())

    def assert_repairs_for_good(self, paths):
        outputs = []
        for path in paths[SAMPLE]:
            for kind in ("json", "fxt"):
                with self.subTest(path.name, format=kind):
                    once = self.folder / f"{path.name}.repaired.{kind}"
                    result = self.tracekit("repair", path, "-o", once, status=None)
                    self.assertEqual(result.status, "error:" in result.stderr, result.stderr)
                    again = once.with_suffix(f".again.{kind}")
                    twice = self.tracekit("repair", once, "-o", again, "--ignore=flow-backwards")
                    self.assertIn("nothing to repair", twice.stderr)
                    self.assertEqual(self.lines_of(again), self.lines_of(once))
                    outputs.append(once)
        files = self.report("--strict", "--ignore=flow-backwards,stray-time", *outputs)
        self.assertEqual({f["file"]: counts_of(f) for f in files if not f["passed"]}, {})


class Promises(RepairTest):
    def test_every_case(self):
        self.assert_repairs_for_good(sorted(CASES.glob("*.json*")))

    def test_every_fault(self):
        faults = without({**READING_FAULTS, **EVENT_FAULTS}, "unreadable")
        self.assert_repairs_for_good([self.write(rule, pair[0]) for rule, pair in faults.items()])

    def test_counter_values_in_strings_stay_as_they_are(self):
        counter = event("C", 1, args={"plain": "2.5", "odd": "NaN"})
        self.assert_repairs_for_good([self.write("counter", [counter])])

    def test_random_traces(self):
        self.assert_repairs_for_good(
            [self.write(f"seed-{seed}", random_trace(seed)) for seed in range(30)]
        )

    def test_each_fix_is_listed_and_can_be_switched_off(self):
        for rule, (trip, _) in list(without(EVENT_FAULTS, *HARMLESS).items())[SAMPLE]:
            with self.subTest(rule):
                self.repair(trip)
                # Spans that the file pairs otherwise than time order does overlap.
                also = {"span-overlap"} if rule == "span-ambiguous-order" else set()
                self.assertEqual(self.changes, {rule.replace("fxt-mis", "span-mis"), *also})
                self.assertEqual(counts_of(self.report("out.json")[0]), {})
                if rule not in ("fxt-tie-order", "span-ambiguous-order"):
                    to = "kept.fxt" if isinstance(trip, bytes) else "kept.json"
                    self.repair(trip, "--ignore", rule, to=to)
                    self.assertEqual(list(counts_of(self.report(to)[0])), [rule])

    def test_a_sound_trace_is_only_converted(self):
        for rule, (_, miss) in list(EVENT_FAULTS.items())[SAMPLE]:
            with self.subTest(rule):
                path = self.write("sound", miss)
                self.assertEqual(
                    self.tracekit("repair", path).stdout, self.tracekit("convert", path).stdout
                )

    def test_reading_faults_cannot_be_kept(self):
        result = self.tracekit(
            "repair", CASES / "raw-quote.json", "--ignore", "json-raw-quote", status=2
        )
        self.assertIn("json-raw-quote", result.stderr)

    def test_a_fault_that_needs_no_fix_is_listed_too(self):
        self.repair(CASES / "bom-utf16.json")
        self.assertEqual(self.changes, {"json-byte-order-mark"})

    def test_the_result_is_the_same_from_a_pipe_that_spills(self):
        path = self.write("big.json", random_trace(1, count=20000, times=30000))
        piped = self.tracekit("repair", "-", "--memory", "256K", "-j2", stdin=path.read_bytes())
        self.assertEqual(piped.stdout, self.tracekit("repair", path, "-j1").stdout)
        self.tracekit("validate", "--strict", "-", stdin=piped.stdout)


class Cases(RepairTest):
    def test_same_timestamp(self):
        self.assertEqual(
            pick(self.repair(CASES / "same-timestamp.json"), "ph", "name", "ts", "dur"),
            [
                ("X", "outer", 10, 20),
                ("X", "inner", 10, 5),
                ("X", "blink", 40, 0),
                ("B", "first", 50, None),
                ("E", None, 60, None),
                ("B", "second", 60, None),
                ("E", None, 70, None),
            ],
        )

    def test_overlap(self):
        events = self.repair(CASES / "overlap.json")
        self.assertEqual(
            pick(events, "name", "ts", "dur", "tid"),
            [("kernel_a", 100, 50, 8), ("kernel_b", 140, 50, 9), ("kernel_c", 190, 10, 8)],
        )
        self.assertEqual(thread_names(events), {9: "8 (lane 1)"})

    def test_wide_tid(self):
        events = self.repair(CASES / "wide-tid.json")
        self.assertEqual(thread_names(events), {8: "reader", 9: "writer"})
        self.assertEqual(pick(events, "name", "tid"), [("read", 8), ("write", 9)])

    def test_tid_zero(self):
        events = self.repair(CASES / "tid-zero.json")
        self.assertEqual(thread_names(events), {2: "first", 1: "second"})
        self.assertEqual(
            pick(events, "name", "ts", "tid"),
            [("left", 10, 2), ("right", 20, 1), ("left", 30, 2), ("right", 40, 1)],
        )

    def test_text_flow_id(self):
        (start,), (end,) = pick(self.repair(CASES / "text-flow-id.json"), "id", ph="sf")
        self.assertIsInstance(start, int)
        self.assertEqual(start, end)

    def test_legacy_async(self):
        self.assertEqual(
            pick(self.repair(CASES / "legacy-async.json"), "ph", "name", "ts", "args"),
            [("b", "job", 10, None), ("n", "job", 20, {"step": "half"}), ("e", "job", 30, None)],
        )

    def test_an_old_async_end_without_a_name_gets_the_category_of_its_begin(self):
        end = {"ph": "F", "cat": "other", "id": 1, "ts": 2, "pid": 1, "tid": 1}
        begin = {"ph": "S", "name": "job", "id": 1, "ts": 1, "pid": 1, "tid": 1}
        for more in ({}, {"cat": "net"}):
            events = self.repair([{**begin, **more}, end])
            self.assertEqual(pick(events, "ph", "cat"), [(ph, more.get("cat")) for ph in "be"])

    def test_open_async_spans_end_from_the_inside(self):
        outer = {"ph": "b", "cat": "net", "id": 1, "ts": 1, "pid": 1, "tid": 1}
        inner = {**outer, "name": "inner", "ts": 2}
        for last in ({**inner, "ph": "n", "ts": 3}, {**inner, "ph": "e", "ts": 3}):
            ends = [e for e in self.repair([outer, inner, last]) if e["ph"] == "e"]
            self.assertEqual(pick(ends, "name", "ts"), [("inner", 3), (None, 3)])

    def test_a_flow_stays_before_the_end_that_a_parent_of_its_slice_gains(self):
        flow = [event("s", 1, "go", id=1), event("f", 9, "go", id=1, bp="e")]
        events = self.repair([*flow, event("B", 0, "open"), event("X", 5, "last")])
        self.assertEqual([e["ts"] for e in events if e["ph"] == "f"], [Decimal("8.999")])

    def test_a_slice_added_for_one_flow_does_not_take_another(self):
        start = span("from", 1, 3, bind_id=5, flow_out=True), event("s", 2, "go", id=1)
        tied = event("i", 21, "tick", bind_id=5, flow_in=True), event("f", 21, "go", id=1)
        events = self.repair([*start, *tied, span("next", 24, 1)])
        self.assertEqual(pick([e for e in events if e["ph"] == "f"], "ts", "bp"), [(24, "e")])

    def test_a_backwards_end_does_not_move_past_the_slice_that_it_waits_for(self):
        start, end = event("s", 30, "go", id=1), event("f", 10, "go", id=1)
        events = self.repair([start, event("i", 30, "next"), end])
        self.assertEqual([e["ts"] for e in events if e["ph"] == "f"], [10])
        self.assertIn("kept 1 flow", self.said)

    def test_a_flow_of_protobuf_follows_the_instant_that_it_gets(self):
        begins = [protobuf.event(protobuf.BEGIN, 5, "open", flow_ids=protobuf.Fixed(3))] * 2
        events = self.repair(b"".join([protobuf.thread(), *begins]))
        self.assertEqual("".join(e["ph"] for e in events if e["ph"] in "isf"), "isif")

    def test_a_span_at_the_last_possible_time_ends_after_it_begins(self):
        last = '{"ph":"b","name":"a","id":1,"pid":1,"tid":1,"ts":9223372036854775.807}'
        events = self.repair(f'[{{"ph":"i","name":"a","pid":1,"tid":1,"ts":0}},{last}]')
        self.assertEqual([e["ph"] for e in events], ["i", "b", "e"])

    def test_a_local_id_is_no_global_one(self):
        begin = {"ph": "b", "name": "a", "id2": {"local": 1}, "ts": 1, "pid": 1, "tid": 1}
        self.repair([begin, {"ph": "e", "name": "a", "id": "0x1", "ts": 2, "pid": 1, "tid": 1}])
        self.assertEqual(self.changes, {"async-unclosed", "async-stray-end"})

    def test_negative_ts(self):
        self.assertEqual(
            pick(self.repair(CASES / "negative-ts.json"), "ts", "dur"), [(0, 500), (510, 5)]
        )
        self.assertIn("+500us", self.said)

    def test_epoch_fraction(self):
        events = self.repair(CASES / "epoch-fraction.json")
        self.assertEqual(
            pick(events, "ts"), [(Decimal("0.1"),), (Decimal("0.13"),), (Decimal("2.5"),)]
        )
        self.assertEqual(self.load("out.json")["baseTimeNanoseconds"], 1750000000 * 10**9)
        kept = self.repair(CASES / "epoch-fraction.json", to="out.fxt")
        self.assertEqual(kept[0]["ts"], Decimal("1750000000000000.1"))


class Fixes(RepairTest):
    def test_open_spans_last_to_the_end(self):
        events = self.repair(
            [
                event("B", 1),
                without(span("x", 2, 0), "dur"),
                event("b", 3, id="a", cat="c"),
                span("last", 5, 4, tid=2),
            ]
        )
        self.assertEqual(pick(events, "ts", "dur", ph="X"), [(2, 7), (5, 4)])
        self.assertEqual(
            pick(events, "ph", "ts", "id", "cat", ph="Ee"),
            [("E", 9, None, None), ("e", 9, "a", "c")],
        )

    def test_a_joined_pair_keeps_both_halves_and_its_place(self):
        begin = event("B", 0, "outer", tts=10, args={"a": 1, "b": 1})
        end = event("E", 100, "other", tts=17, sf=4, args={"b": 2})
        outer, inner = self.repair([begin, span("inner", 0, 5), end])
        args = {"a": 1, "b": 2, "end_name": "other"}
        self.assertEqual(outer, span("outer", 0, 100, tts=10, tdur=7, esf=4, args=args))
        self.assertEqual(inner, span("inner", 0, 5))

    def test_pairs_stay_pairs_in_fxt(self):
        events = self.repair([event("B", 0), span("inside", 0, 5), event("E", 9)], to="out.fxt")
        self.assertEqual(pick(events, "ph"), [("B",), ("X",), ("E",)])

    def test_flows_move_with_their_slices(self):
        events = self.repair(
            [
                metadata("thread_name", name="gpu"),
                ROOM,
                span("moved", 90, 20),
                span("moved too", 95, 20),
                *flow("s", start=91),
                event("f", 92, "arrow", id=1),
            ]
        )
        self.assertEqual(thread_names(events), {1: "gpu", 2: "gpu (lane 1)", 3: "gpu (lane 2)"})
        self.assertEqual(pick(events, "ph", "tid", ph="sf"), [("s", 2), ("f", 3)])

    def test_deep_spans_go_on_in_lanes(self):
        tids = [tid for (tid,) in pick(self.repair([*nested(1100), span("after", 5000, 1)]), "tid")]
        self.assertEqual(tids, [1] * 512 + [2] * 512 + [3] * 76 + [1])

    def test_too_many_overlaps_are_admitted(self):
        path = self.write("a.json", [span("n", at, 2000) for at in range(1025)])
        self.assertIn("too-many-lanes", self.tracekit("repair", path, "-o", path, status=1).stderr)
        self.tracekit("repair", path, "-o", path)
        self.tracekit("validate", "--strict", path)

    def test_a_flow_without_its_start_keeps_its_later_arrows(self):
        self.assertEqual(
            pick(self.repair([ROOM, *flow("ttf")]), "ph", ph="stf"), [("s",), ("t",), ("f",)]
        )

    def test_flows_that_shared_an_id_part(self):
        first, second, *ends = pick(self.repair([ROOM, *flow("ssff")]), "id", ph="stf")
        self.assertEqual(([first, second], first), (ends, (1,)))
        self.assertNotEqual(first, second)

    def test_a_slice_outlives_the_flow_that_it_carried(self):
        self.assertEqual(self.repair([{**ROOM, "bind_id": "0x1", "flow_out": True}]), [ROOM])

    def test_a_flow_outside_slices_gets_an_instant(self):
        events = self.repair([ROOM, *flow("s"), event("f", 150, "arrow", id=1)])
        self.assertEqual(
            pick(events, "ph", "name", "ts", "bp")[2:],
            [("i", "arrow", 150, None), ("f", "arrow", 150, "e")],
        )

    def test_a_flow_end_keeps_the_begin_that_it_preceded(self):
        events = [
            ROOM,
            *flow("s"),
            event("f", 150, "arrow", id=1),
            event("B", 150),
            event("E", 160),
        ]
        self.assertEqual(pick(self.repair(events), "ph", "bp")[2:4], [("B", None), ("f", "e")])

    def test_fxt_draws_the_flow_of_an_async_event_from_its_thread(self):
        events = [
            event("n", 1, id=1, bind_id=5, flow_out=True),
            span("to", 2, 1, bind_id=5, flow_in=True),
        ]
        self.assertEqual(
            pick(self.repair(events, to="out.fxt"), "ph", "ts", "bind_id"),
            [("X", 1, 5), ("n", 1, None), ("X", 2, 5)],
        )

    def test_new_ids_keep_the_old_as_names_and_meet_no_other(self):
        events = self.repair([span("a", 0, 1, pid=-1, tid=2**40), span("b", 0, 1, pid=3, tid=4)])
        self.assertEqual(pick(events, "pid", "tid"), [(5, 6), (3, 4)])
        self.assertEqual(
            pick(events, "args", ph="M"), [({"name": "pid -1"},), ({"name": f"tid {2**40}"},)]
        )

    def test_a_shift_keeps_the_wall_clock_time(self):
        self.repair({"traceEvents": [span("n", -2, 1)], "baseTimeNanoseconds": 10**18})
        self.assertEqual(self.load("out.json")["baseTimeNanoseconds"], 10**18 - 2000)

    def test_a_shift_reaches_the_times_among_arguments(self):
        profile = event("P", -2, "Profile", args={"data": {"startTime": -3}})
        events = self.repair([profile, event("c", 5, args={"issue_ts": 4})])
        self.assertEqual(
            pick(events, "ts", "args"), [(0, {"data": {"startTime": -1}}), (7, {"issue_ts": 6})]
        )

    def test_a_wild_negative_time_does_not_move_the_others(self):
        self.assertEqual(
            pick(self.repair([event("i", -(10**15)), span("n", 7, 1)]), "ts"), [(0,), (7,)]
        )

    def test_an_event_with_too_many_arguments_gets_its_true_name(self):
        (instant,) = self.repair(READING_FAULTS["fxt-too-many-arguments"][0])
        self.assertEqual((instant["name"], len(instant["args"])), ("n", 16))

    def test_mistyped_values_are_kept(self):
        (mended,) = self.repair([span(5, 0, 1, cat=True, tts="soon", args=[1])])
        self.assertEqual(mended, span("5", 0, 1, cat="true", args={"args": [1], "tts": "soon"}))

    def test_counters_keep_what_stands_for_a_number(self):
        (counter,) = self.repair(
            [event("C", 1, args={"on": True, "text": "x", "n": "2", "none": None})]
        )
        self.assertEqual(counter["args"], {"on": 1, "n": "2"})


def random_trace(seed, count=60, times=25):
    """Events that tie, overlap and pair badly, on threads whose ids are troublesome."""
    pick_one = random.Random(seed).choice
    threads = [
        {},
        {"tid": 0},
        {"tid": 2**40},
        {"tid": "1"},
        {"pid": -1},
        {"pid": "host", "tid": "t"},
    ]
    threads = [pick_one(threads) for _ in range(2)]
    phases = pick_one(["XXXBBEEi", "BEi", "XXBEistff", "bbeenSTF", "XXXBBEEibenSTFsstffCQ"])
    events = []
    for _ in range(count):
        ph = pick_one(phases)
        new = event(ph, pick_one(range(-1, times)), pick_one("aab"), **pick_one(threads))
        if pick_one(range(6)) == 0:
            del new["name"]
        if ph in "benSTF":
            new.update(pick_one([{}, {}, {"cat": "net"}]))
        if ph == "X":
            new.update(pick_one([{}, *({"dur": dur} for dur in (-1, 0, 0, 1, 1, 2, 3, 5, 8, 13))]))
        if ph in "XBbi" and "s" in phases:
            ways = [{"flow_in": True}, {"flow_out": True}, {"flow_in": True, "flow_out": True}, {}]
            new.update(pick_one([{}, {"bind_id": pick_one([1, "text"]), **pick_one(ways)}]))
        if ph in "benSTFstf":
            new.update(pick_one([{"id": 1}, {"id": 1}, {"id": "text"}, {"id2": {"local": 1}}, {}]))
        if ph in "fiEC":
            new.update(pick_one([{}, {"bp": "e"}, {"s": "p"}, {"args": {"v": 1, "w": None}}]))
        events.append(new)
    return events


class CounterKeys(CheckTest):
    def test_a_replaced_key_stays_replaced(self):
        text = b'[{"ph":"C","ts":1,"pid":1,"name":"c","args":{"u":5,"u":null,"v":2}}]'
        (counter,) = self.tracekit("repair", "-", stdin=text).events()
        self.assertEqual(counter["args"], {"v": 2})
