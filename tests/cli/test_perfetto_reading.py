"""What the packets of Perfetto's protobuf become."""

import gzip
import json
import zlib

from events import pick
from faults import CheckTest, counts_of
from protobuf import (
    BEGIN,
    BOOTTIME,
    CLEARED,
    COUNTER,
    END,
    INSTANT,
    MONOTONIC,
    NEEDS_STATE,
    REALTIME,
    STATE,
    Fixed,
    annotation,
    clock,
    deflated,
    descriptor,
    entries,
    event,
    field,
    interned,
    legacy,
    message,
    packet,
    process,
    snapshot,
    thread,
    track,
    track_event,
    zstd_stored,
)

START = packet(flags=CLEARED) + thread()
GLOBAL_PID = 10**9


def names_of(events, what="thread"):
    key = "tid" if what == "thread" else "pid"
    return {e[key]: e["args"]["name"] for e in events if e.get("name") == f"{what}_name"}


class ReadingTest(CheckTest):
    def convert(self, *packets, options=(), status=0):
        """The trace as JSON, which must be the same from a pipe. `said` has the messages."""
        data = b"".join(packets)
        result = self.tracekit(
            "convert", self.write("in", data), "-f", "json", *options, status=status
        )
        piped = self.tracekit("convert", "-", "-f", "json", *options, stdin=data, status=status)
        self.assertEqual(piped.stdout, result.stdout)
        self.said = result.stderr
        return result.json()

    def read(self, *packets, warns="", **how):
        events = self.convert(*packets, **how)["traceEvents"]
        self.assertRegex(self.said, rf"\[{warns}\]" if warns else "^$")
        return events

    def times(self, *packets, **how):
        """In nanoseconds."""
        return [round(time * 1000) for (time,) in pick(self.read(*packets, **how), "ts")]

    def arguments(self, *packets, before=b"", **fields):
        (instant,) = pick(
            self.read(START, before, event(INSTANT, 1, "n", **fields), *packets), "args"
        )
        return instant[0]


class Recognition(ReadingTest):
    def test_a_small_trace_byte_for_byte(self):
        data = bytes.fromhex(
            "0a04 5001 6801  0a0b e20308 0801 2204 0807 1008"
            "0a17 40e807 5001 6208 1206 0801 1202 6869 5a06 4801 5801 5001"
            "0a0b 40b817 5001 5a04 4802 5801"
        )
        expected = [
            {"ph": "B", "name": "hi", "pid": 7, "tid": 8, "ts": 1},
            {"ph": "E", "pid": 7, "tid": 8, "ts": 3},
        ]
        self.assertEqual(self.read(data), expected)
        self.assertEqual(self.read(gzip.compress(data)), expected)

    def test_a_first_packet_whose_length_spells_json(self):
        for length in b'[{/ \n"':
            with self.subTest(length):
                first = packet(f35=b"x" * (length - 5))
                self.assertEqual(first[:2], bytes([10, length]))
                self.assertEqual(self.times(first, START, event(INSTANT, 5)), [5])

    def test_json_that_starts_with_a_line_break(self):
        for text in ('\n[{"ph":"i","ts":1}]', '\n{"traceEvents":[{"ph":"i","ts":1}]}' + " " * 200):
            self.assertEqual(self.times(text.encode()), [1000])

    def test_other_protobuf_is_refused(self):
        pprof = field(1, message(f1=1, f2=2)) * 9 + field(6, "samples")
        xspace = field(1, message(f2="/host:CPU", f3=message(f1=1))) * 9
        for data in (pprof, xspace):
            result = self.tracekit("info", self.write("other", data), status=1)
            self.assertIn("not a trace that tracekit reads", result.stderr)

    def test_padded_lengths_and_fields_in_any_order(self):
        content = message(f11=track_event(name_iid=1, track=1, type=INSTANT), f10=1, f8=5)
        content += message(f12=interned(event_names=entries("late")))
        padded = bytes([10, len(content) | 128, 128, 128, 0]) + content
        self.assertEqual(pick(self.read(START, padded), "name"), [("late",)])

    def test_two_files_joined(self):
        other = thread(5, pid=9) + event(INSTANT, 1, "b", track=5, beside={"sequence": 2})
        events = self.read(START, event(INSTANT, 2, "a"), field(1, b""), other)
        self.assertEqual(pick(events, "name", "pid"), [("b", 9), ("a", 7)])


class Sequences(ReadingTest):
    def by_id(self, time, sequence=1, flags=NEEDS_STATE, define=None, **beside):
        data = define and interned(event_names=entries(define))
        beside = {"sequence": sequence, "flags": flags, "interned_data": data, **beside}
        return event(INSTANT, time, name_iid=1, beside=beside)

    def test_each_has_its_own_ids_and_the_first_binding_stands(self):
        events = self.read(
            START,
            self.by_id(1, define="a"),
            self.by_id(2, sequence=2, flags=CLEARED, define="b"),
            self.by_id(3, define="c"),
            self.by_id(4, flags=CLEARED | NEEDS_STATE, define="d"),
            self.by_id(5, sequence=2),
        )
        self.assertEqual([name for (name,) in pick(events, "name")], list("abadb"))

    def test_events_that_need_lost_state_are_skipped_until_a_clear(self):
        events = self.read(
            START,
            self.by_id(1, define="a"),
            self.by_id(2, previous_packet_dropped=1),
            event(INSTANT, 3, "inline"),
            self.by_id(4, flags=CLEARED, define="b"),
            warns="perfetto-no-state",
        )
        self.assertEqual(pick(events, "name"), [("a",), ("inline",), ("b",)])
        self.assertIn("[perfetto-packet-loss]", self.said)

    def test_the_track_is_the_events_then_the_default_then_the_sequences_thread(self):
        events = self.read(
            START + thread(2, tid=9) + thread(3, tid=10),
            event(INSTANT, 1, track=None),
            packet(defaults=message(f11=message(f11=2))),
            event(INSTANT, 2, track=None),
            event(INSTANT, 3, track=1),
            packet(defaults=b""),
            event(INSTANT, 4, track=None),
            event(INSTANT, 5, track=None, beside={"sequence": 2}),
        )
        self.assertEqual(pick(events, "tid")[:4], [(10,), (9,), (8,), (10,)])
        self.assertEqual(events[-1]["pid"], GLOBAL_PID)
        self.assertEqual(names_of(events)[events[-1]["tid"]], "Default track")

    def test_categories_are_joined_with_interned_ones_first(self):
        events = self.read(
            START + packet(interned_data=interned(categories=entries("a", "b"))),
            event(INSTANT, 1, categories=["x", "y"], category_iids=[2, 1]),
            event(INSTANT, 2, category_iids=b"\x01\x02"),
        )
        self.assertEqual(pick(events, "cat"), [("b,a,x,y",), ("a,b",)])

    def test_another_machine_has_its_own_pids_and_sequences(self):
        there = {"machine_id": 2}
        events = self.read(
            START + self.by_id(1, define="here"),
            packet(track_descriptor=descriptor(uuid=1, thread=message(f1=7, f2=8)), **there),
            self.by_id(2, flags=CLEARED, define="there", **there),
        )
        self.assertEqual(pick(events, "name", "pid"), [("here", 7), ("there", 2 * 2**32 + 7)])


def at(time, on=None, **beside):
    return event(INSTANT, time, beside={"clock": on, **beside})


class Clocks(ReadingTest):
    def test_the_latest_snapshot_that_is_not_after_the_time_counts(self):
        snapshots = [snapshot(clock(MONOTONIC, t), clock(BOOTTIME, 10 * t)) for t in (100, 200)]
        instants = [at(time, MONOTONIC) for time in (50, 200, 199, 250)]
        self.assertEqual(self.times(START, *snapshots, *instants), [950, 1099, 2000, 2050])

    def test_the_primary_clock_is_the_traces(self):
        both = snapshot(clock(MONOTONIC, 100), clock(BOOTTIME, 1000), primary=MONOTONIC)
        self.assertEqual(self.times(START, both, at(7), at(1005, BOOTTIME)), [7, 105])

    def test_an_incremental_clock_steps_with_every_packet_on_it(self):
        times = self.times(
            snapshot(clock(MONOTONIC, 0), clock(BOOTTIME, 500)),
            START + packet(defaults=message(f58=64)),
            snapshot(clock(MONOTONIC, 10_000), clock(64, 7, incremental=1, unit=1000), timestamp=9),
            at(1),
            packet(timestamp=2, f35=b""),
            at(77, BOOTTIME),
            at(3),
            at(-4),
        )
        self.assertEqual(times, [77, 11_500, 12_500, 16_500])

    def test_a_clock_of_one_sequence_is_not_anothers(self):
        times = self.times(
            START,
            snapshot(clock(BOOTTIME, 100), clock(64, 0)),
            snapshot(clock(BOOTTIME, 200), clock(64, 0), sequence=2),
            at(1, 64) + at(1, 64, sequence=2) + at(2, 64),
        )
        self.assertEqual(times, [101, 102, 201])

    def test_hops_units_and_snapshots_that_come_later(self):
        times = self.times(
            START + at(3, 128) + at(4, 128),
            snapshot(clock(128, 1, unit=10), clock(MONOTONIC, 100)),
            snapshot(clock(MONOTONIC, 0), clock(BOOTTIME, 1000)),
            at(5, 128),
        )
        self.assertEqual(times, [1120, 1130, 1140])

    def test_a_clock_that_nothing_ties_keeps_its_time(self):
        self.assertEqual(self.times(START, at(5, REALTIME), warns="perfetto-unlinked-clock"), [5])

    def test_real_time_gives_the_base(self):
        both = snapshot(clock(BOOTTIME, 40), clock(REALTIME, 17 * 10**17 + 42))
        self.assertEqual(self.convert(START, both, at(1))["baseTimeNanoseconds"], 17 * 10**17 + 2)

    def test_old_times_in_microseconds(self):
        events = self.read(
            snapshot(clock(MONOTONIC, 0), clock(BOOTTIME, 1000), flags=CLEARED),
            packet(thread_descriptor=message(f1=7, f2=8, f6=100, f7=50)),
            event(INSTANT, 1, track=None, timestamp_delta_us=5, thread_time_delta_us=1),
            event(INSTANT, 1, track=None, timestamp_absolute_us=900, thread_time_absolute_us=70),
            event(INSTANT, 1, track=None, timestamp_delta_us=5, thread_time_delta_us=1),
        )
        self.assertEqual(
            pick(events, "ts", "tts", "tid"), [(106, 51, 8), (111, 52, 8), (901, 70, 8)]
        )


class Tracks(ReadingTest):
    def test_other_tracks_become_threads_of_their_process(self):
        events = self.read(
            START + process(name="app") + track(3, name="queue", parent=2) + track(4, parent=1),
            *(event(BEGIN, uuid, f"on {uuid}", track=uuid) for uuid in (1, 2, 3, 4, 5)),
        )
        names = names_of(events)
        self.assertEqual(
            [(pid, names.get(tid)) for pid, tid in pick(events, "pid", "tid")],
            [(7, None), (7, "on 2"), (7, "queue"), (7, "on 4"), (GLOBAL_PID, "on 5")],
        )
        self.assertEqual(names_of(events, "process"), {7: "app", GLOBAL_PID: "Global tracks"})

    def test_descriptors_may_follow_their_events(self):
        packets = [event(BEGIN, 1, "n", track=3), event(END, 2, track=3)]
        descriptors = [track(3, name="queue", parent=2), process()]
        expected = self.read(*descriptors, *packets)
        self.assertEqual(pick(expected, "pid"), [(7,), (7,)])
        self.assertEqual(self.read(*packets, *descriptors), expected)
        self.assertEqual(self.read(deflated(*packets, descriptors[0]), descriptors[1]), expected)

    def test_looking_ahead_comes_back_to_its_place_in_a_long_file(self):
        filler = [event(INSTANT, time, "x" * 200) for time in range(1500)]
        data = b"".join([START, *filler, event(INSTANT, 9, track=3), *filler, thread(3, tid=9)])
        for stored in (data, gzip.compress(data)):
            tids = [tid for (tid,) in pick(self.read(stored, options=["--memory=64K"]), "tid")]
            self.assertEqual((tids.count(8), tids.count(9)), (3000, 1))

    def test_keeping_the_order_of_a_pipe_does_not_wait_for_them(self):
        with self.start("convert", "--keep-order", "-f", "jsonl", "-") as process:
            process.stdin.write(event(INSTANT, 1, "early", track=3))
            process.stdin.flush()
            lines = [process.stdout.readline() for _ in range(3)]
            process.stdin.close()
        self.assertEqual(json.loads(lines[-1])["name"], "early")

    def test_a_name_is_given_once_for_each_change(self):
        events = self.read(*(thread(name=name) for name in ("a", "a", "b", None, "b")))
        self.assertEqual([e["args"]["name"] for e in events], ["a", "b"])

    def test_a_second_track_with_a_threads_ids_is_another_thread(self):
        events = self.read(
            thread(1, name="old") + thread(2, name="new"),
            event(BEGIN, 1, "a") + event(BEGIN, 2, "b", track=2) + event(END, 3),
        )
        self.assertEqual(
            [names_of(events)[t] for (t,) in pick(events, "tid")], ["old", "new", "old"]
        )

    def test_what_stands_in_for_names_and_the_order_of_threads(self):
        events = self.read(
            track(0, thread_ordering=1),
            thread(1, chrome_thread=message(f1=16), rank=-3),
            track(2, process=message(f1=7, f2=["/bin/app", "-v"], f8=["a", "b"], f3=4)),
            packet(
                process_tree=message(
                    f1=message(f1=20, f3=["init", "2"]), f2=message(f1=21, f2="t", f3=20)
                )
            ),
        )
        self.assertEqual(
            pick([e for e in events if "fxt" not in e], "name", "pid", "tid", "args", ph="M"),
            [
                ("thread_name", 7, 8, {"name": "CrRendererMain"}),
                ("thread_sort_index", 7, 8, {"sort_index": -3}),
                ("process_name", 7, None, {"name": "/bin/app"}),
                ("process_labels", 7, None, {"labels": "a,b"}),
                ("process_sort_index", 7, None, {"sort_index": 4}),
                ("process_name", 20, None, {"name": "init"}),
                ("thread_name", 20, 21, {"name": "t"}),
            ],
        )

    def test_a_loop_of_parents_is_global(self):
        events = self.read(track(1, parent=2), track(2, parent=1), event(INSTANT, 1))
        self.assertEqual(pick(events, "pid"), [(GLOBAL_PID,)])

    def test_a_state_lasts_until_the_next(self):
        states = [
            event(STATE, 1000 * t, name, track=3) for t, name in enumerate(["a", "b", None, "c"])
        ]
        self.assertEqual(
            pick(self.read(START, track(3, parent=1, state=b""), *states), "ph", "ts", "name"),
            [("B", 0, "a"), ("E", 1, None), ("B", 1, "b"), ("E", 2, None), ("B", 3, "c")],
        )

    def test_ends_pair_by_time_and_then_by_position(self):
        """The first end of time 2 follows the begin of b, though a's own begin is before it."""
        data = START + event(BEGIN, 2000, "b") + event(END, 3000)
        data += event(BEGIN, 1000, "a") + event(END, 2000)
        events = pick(self.read(data), "ph", "name", "ts")
        self.assertEqual(events, [("B", "a", 1), ("B", "b", 2), ("E", None, 2), ("E", None, 3)])

    def test_repair_ends_an_open_span_outside_one_that_ends_last(self):
        data = START + event(BEGIN, 1000, "open") + event(BEGIN, 2000, "a") + event(END, 9000)
        data += (
            event(BEGIN, 9000, "b") + event(BEGIN, 3000, "c") + event(END, 4000) + event(END, 9000)
        )
        self.tracekit("repair", self.write("in", data), "-o", "out.json")
        self.assertEqual(counts_of(self.report("out.json")[0]), {})


class Counters(ReadingTest):
    def test_values_are_scaled_and_summed_by_sequence_until_a_clear(self):
        def sample(value, **beside):
            return event(COUNTER, 1, track=3, counter_value=value, beside=beside)

        events = self.read(
            START + track(3, name="c", parent=1, counter=message(f2="mem", f4=10, f5=1)),
            sample(1) + sample(2) + sample(5, sequence=2) + sample(-1) + sample(4, flags=CLEARED),
            event(COUNTER, 1, track=3, double_counter_value=0.25),
        )
        self.assertEqual([a["value"] for (a,) in pick(events, "args")], [10, 30, 50, 20, 40, 42.5])
        self.assertEqual(set(pick(events, "ph", "name", "cat", "pid")), {("C", "c", "mem", 7)})

    def test_tracks_of_one_name_stay_apart(self):
        tracks = [track(uuid, name="c", parent=1, counter=b"") for uuid in (3, 4)]
        samples = [event(COUNTER, 1, track=uuid, counter_value=2**62 + 1) for uuid in (3, 4, 3)]
        events = self.read(START, *tracks, *samples)
        self.assertEqual(pick(events, "id"), [(None,), ("0x4",), (None,)])
        self.assertEqual(events[-1]["args"], {"value": 2**62 + 1})

    def test_extra_values_are_thread_time_instructions_or_samples(self):
        events = self.read(
            START + track(3, parent=1, counter=message(f1=1, f4=1000, f5=1)),
            track(4, parent=1, counter=message(f1=2)) + track(5, name="load", counter=b""),
            packet(defaults=message(f11=message(f31=[3, 4], f45=5))),
            event(BEGIN, 1, "n", extra_values=[7, 100], extra_double_values=0.5),
            event(END, 2, extra_values=2),
            event(INSTANT, 3, extra_values=150, extra_tracks=4),
        )
        self.assertEqual(
            pick(events, "ph", "tts", "ticount", "args"),
            [
                ("B", 7, 100, None),
                ("C", None, None, {"value": 0.5}),
                ("E", 9, None, None),
                ("i", None, 150, None),
            ],
        )


class Flows(ReadingTest):
    def use(self, time, kind=INSTANT, ends=False, **fields):
        key = "terminating_flow_ids" if ends else "flow_ids"
        return event(kind, 1000 * time, f"at {time}", **{key: Fixed(5)}, **fields)

    def test_the_first_use_in_time_starts_a_flow(self):
        uses = [
            self.use(3, ends=True),
            self.use(2),
            self.use(4),
            self.use(1),
            self.use(0, ends=True),
        ]
        flows = pick(self.read(START, *uses, self.use(5)), "ph", "ts", "id", ph="stf")
        again = flows[-1][2]
        self.assertEqual(
            flows, [("s", 1, 5), ("t", 2, 5), ("f", 3, 5), ("s", 4, again), ("f", 5, again)]
        )
        self.assertNotEqual(again, 5)
        self.assertEqual(self.counts(START + b"".join(uses[:2])), {})

    def test_without_a_sort_the_first_use_in_the_file_does(self):
        events = self.read(START, self.use(1), self.use(2), options=["--keep-order"])
        self.assertEqual([phase for (phase,) in pick(events, "ph")], list("isit"))

    def test_a_use_stays_with_its_own_slice_among_ties(self):
        """The other thread's longer span, and its disorder, make the sort move the ties."""
        events = self.read(
            START + thread(2, tid=9),
            self.use(1, BEGIN) + event(BEGIN, 1000, "inner") + event(END, 2000),
            event(END, 2000, flow_ids_old=5),
            event(END, 9000, track=2) + event(BEGIN, 1000, "other", track=2),
        )
        own = [e["ph"] for e in events if e["tid"] == 8]
        self.assertEqual((events[0]["name"], own), ("other", list("BsBEfE")))

    def bound(self, time, direction):
        return event(INSTANT, 1000 * time, legacy=legacy(bind_id=5, flow_direction=direction))

    def test_bind_ids_are_flow_ids_that_never_close(self):
        uses = [self.bound(time, direction) for time, direction in enumerate([2, 3, 1, 2, 1], 1)]
        events = self.read(START, *uses, warns="flow-second-start")
        self.assertIn("left out 1 flow start whose", self.said)
        self.assertEqual(
            pick(events, "ph", "ts", "id", ph="stf"),
            [("s", 1, 5), ("t", 2, 5), ("f", 3, 5), ("f", 5, 5)],
        )

    def test_a_use_that_joins_no_other_is_left_out(self):
        events = self.read(START, self.use(1, ends=True), self.use(2))
        self.assertEqual(pick(events, "ph"), [("i",), ("i",)])

    def test_a_step_without_a_start_gives_way_to_one(self):
        uses = [self.bound(time, direction) for time, direction in enumerate([3, 3, 2, 1])]
        flows = pick(self.read(START, *uses), "ph", "id", ph="stf")
        again = flows[-1][1]
        self.assertEqual(flows, [("s", 5), ("f", 5), ("s", again), ("f", again)])
        self.assertNotEqual(again, 5)

    def test_more_flows_than_fit_in_memory(self):
        ids = b"".join(number.to_bytes(8, "little") for number in range(140_000))
        path = self.write("in", START + b"".join(event(INSTANT, t, flow_ids=ids) for t in (2, 1)))
        lines = self.tracekit("convert", path, "-f", "jsonl", "--memory=1M").stdout
        counts = [lines.count(b'{"ph":"%c"' % phase) for phase in b"stf"]
        self.assertEqual(counts, [140_000, 0, 140_000])
        self.assertLess(lines.rindex(b'{"ph":"s"'), lines.index(b'{"ph":"f"'))


class LegacyEvents(ReadingTest):
    def legacy(self, phase, kind=None, track=None, **fields):
        old = legacy(phase=ord(phase), **fields)
        events = self.read(START, event(kind, 1000, "n", track=track, legacy=old))
        return {k: v for k, v in events[-1].items() if (k, v) not in (("ts", 1), ("name", "n"))}

    def test_the_keys(self):
        own = {"pid": 7, "tid": 8}
        for phase, fields, keys in (
            ("X", {"duration_us": 5, "thread_duration_us": 2}, {"dur": 5, "tdur": 2}),
            ("b", {"id": 2**60, "scope": "s"}, {"id": "0x1000000000000000", "scope": "s"}),
            ("n", {"local_id": 10}, {"id2": {"local": "0xa"}}),
            ("e", {"global_id": 10}, {"id2": {"global": "0xa"}}),
            ("f", {"id": 3, "bind_to_enclosing": 1}, {"id": 3, "bp": "e"}),
            ("I", {"instant_scope": 2}, {"s": "p"}),
            ("O", {"pid": 20, "tid": 21}, {"pid": 20, "tid": 21}),
        ):
            with self.subTest(phase):
                self.assertEqual(self.legacy(phase, **fields), {"ph": phase, **own, **keys})

    def test_the_phase_overrides_the_type_and_track_0_means_the_thread(self):
        self.assertEqual(self.legacy("R", kind=BEGIN)["ph"], "R")
        self.assertEqual(self.legacy("R", track=0), {"ph": "R", "pid": 7, "tid": 8})

    def test_old_async_phases_become_those_that_json_viewers_draw(self):
        got = [self.legacy(phase, id=1) for phase in "STF"]
        self.assertEqual(pick(got, "ph", "scope"), [("b", ":n"), ("n", ":n"), ("e", ":n")])


def described(name, number, kind, type_name=None, repeated=False, extends=None):
    return message(f1=name, f2=extends, f3=number, f4=3 if repeated else 1, f5=kind, f6=type_name)


TASK = message(
    f1="Task",
    f2=[
        described("priority", 1, 14, ".demo.Task.Priority"),
        described("sizes", 2, 18, repeated=True),
        described("label", 3, 9),
        described("next", 4, 11, ".demo.Task"),
        described("source_location_iid", 5, 4),
        described("ratio", 6, 1),
    ],
    f4=message(f1="Priority", f2=[message(f1="LOW", f2=-1), message(f1="HIGH", f2=1)]),
    f6=described("task", 9001, 11, ".demo.Task", extends=".perfetto.protos.TrackEvent"),
)
DESCRIPTOR_SET = message(f1=message(f2="demo", f4=TASK))
EXTENSIONS = packet(extension_descriptor=message(f1=DESCRIPTOR_SET))
LOCATION = message(f1=1, f2="a.c", f3="main", f4=12)
DEFINE_LOCATION = packet(interned_data=interned(source_locations=LOCATION))


class Arguments(ReadingTest):
    def test_every_kind_of_annotation(self):
        old_list = message(f1=2, f4=[message(f5=-1), message(f6=0.5), message(f7=1), b""])
        values = {
            "bool": ({"bool": 1}, True),
            "uint": ({"uint": 2**64 - 1}, 2**64 - 1),
            "int": ({"int": -5}, -5),
            "double": ({"double": 1.5}, 1.5),
            "string": ({"string": 'a"\n'}, 'a"\n'),
            "interned": ({"string_iid": 1}, "kept"),
            "pointer": ({"pointer": 255}, "0xff"),
            "json": ({"json": '{ "a" : [1, null] }'}, {"a": [1, None]}),
            "json scalar": ({"json": '"\\u00e9"'}, "é"),
            "not json": ({"json": "{a"}, "{a"),
            "none": ({}, None),
            "dictionary": (
                {"dictionary": [annotation(name_iid=1, double=float("inf"))]},
                {"k": "Infinity"},
            ),
            "array": (
                {"array": [annotation(array=annotation(string="[")), annotation(int=2)]},
                [["["], 2],
            ),
            "old": (
                {"nested": message(f1=1, f2=["a", "b"], f3=[message(f8="x"), old_list])},
                {"a": "x", "b": [-1, 0.5, True, None]},
            ),
            "message": (
                {"proto_type_name": ".demo.Task", "proto_value": message(f3="t")},
                {"label": "t"},
            ),
        }
        got = self.arguments(
            EXTENSIONS,
            before=packet(
                interned_data=interned(annotation_names=entries("k"), strings=entries("kept"))
            ),
            annotations=[annotation(name=name, **pair[0]) for name, pair in values.items()],
        )
        self.assertEqual(got, {name: pair[1] for name, pair in values.items()})

    def test_locations_logs_and_built_in_types(self):
        texts = interned(log_bodies=entries("disk is full"), histogram_names=entries("Latency"))
        got = self.arguments(
            before=DEFINE_LOCATION + packet(interned_data=texts),
            source_location=message(f2="b.c", f4=3),
            task=message(f1=1),
            correlation_id=4,
            log_message=message(f1=1, f2=1, f3=6),
            f28=message(f3=-2, f4=1),
        )
        place = {"file_name": "a.c", "function_name": "main", "line_number": 12}
        self.assertEqual(
            got,
            {
                **{"file_name": "b.c", "line_number": 3, "correlation_id": 4},
                **{"src_file": "a.c", "src_func": "main", "src_line": 12},
                "log_message": {
                    "source_location": place,
                    "message": "disk is full",
                    "priority": "PRIO_ERROR",
                },
                "chrome_histogram_sample": {"sample": -2, "name": "Latency"},
            },
        )

    def test_extensions_by_name_wherever_their_descriptor_is(self):
        task = message(f2=3, f1=-1, f4=message(f1=7, f5=1), f6=0.5, f9="new") + message(
            f2=b"\x04\x05"
        )
        inner = {
            "priority": 7,
            "source_location": {"file_name": "a.c", "function_name": "main", "line_number": 12},
        }
        expected = {
            "task": {
                "priority": "LOW",
                "sizes": [-2, 2, -3],
                "next": inner,
                "ratio": 0.5,
                "9": "new",
            }
        }
        gzipped = packet(extension_descriptor=message(f2=gzip.compress(DESCRIPTOR_SET)))
        self.assertEqual(self.arguments(before=DEFINE_LOCATION + EXTENSIONS, f9001=task), expected)
        self.assertEqual(
            self.arguments(deflated(gzipped), before=DEFINE_LOCATION, f9001=task), expected
        )

    def test_fields_without_a_descriptor_go_by_number(self):
        got = self.arguments(f9001=message(f1=[1, -2], f2="text", f3=b"\xff\x00"))
        self.assertEqual(got, {"9001": {"1": [1, -2], "2": "text", "3": "/wA="}})

    def test_limits(self):
        deep = annotation(int=1)
        for _ in range(1000):
            deep = annotation(array=deep)
        long = packet(interned_data=interned(strings=entries("x" * 900)))
        many = [annotation(string_iid=1)] * 9
        for data, cause in (
            (event(INSTANT, 1, annotations=deep), "nested deeper"),
            (event(INSTANT, 1, "x" * 5000), "larger than"),
            (deflated(event(INSTANT, 1, "x" * 5000)), "larger than"),
            (long + event(INSTANT, 1, annotations=many), "larger than"),
            (long + event(INSTANT, 1, annotations=annotation(array=many)), "larger than"),
        ):
            path = self.write("in", START + data)
            result = self.tracekit("info", path, "--max-event-size=4K", status=1)
            self.assertIn(cause, result.stderr)


class OtherPayloads(ReadingTest):
    def test_compressed_packets_share_the_state_of_the_rest(self):
        define = packet(interned_data=interned(event_names=entries("n")))
        uses = [event(INSTANT, time, name_iid=1) for time in range(3)]
        gzipped = packet(deflate=gzip.compress(uses[2]))
        expected = self.read(START, define, *uses)
        self.assertEqual(self.read(deflated(START, define, uses[0]), uses[1], gzipped), expected)
        self.assertEqual(self.read(START, zstd_stored(define), zstd_stored(*uses)), expected)

    def test_a_wild_length_in_a_compressed_packet_is_damage_and_no_limit(self):
        wild = b"\x0a\xff\xff\xff\xff\x07rest"
        trace = deflated(START, event(INSTANT, 1, "a"), wild) + event(INSTANT, 2, "b", track=None)
        result = self.tracekit("convert", self.write("in", trace), "-f", "json", status=1)
        self.assertIn("[perfetto-broken-packet]", result.stderr)
        self.assertEqual([e["name"] for e in result.events() if e["ph"] == "i"], ["a", "b"])

    def test_a_compressed_packet_larger_than_the_buffer(self):
        path = self.write("in", deflated(START, event(INSTANT, 1, "x" * 999) * 9000))
        lines = self.tracekit("convert", path, "-f", "jsonl").stdout.splitlines()
        self.assertEqual((len(lines), len(set(lines))), (9000, 1))

    def test_metadata(self):
        entries = [
            message(f1="os", f2="Linux"),
            message(f1="n", f4=-1),
            message(f1="j", f5="[ 1 ]"),
        ]
        trace = self.convert(
            packet(chrome_events=message(f2=entries)),
            packet(chrome_events=message(f2=message(f1="n", f3=1))),
            packet(
                trace_attributes=message(f1=[message(f1="run", f2=3), message(f1="by", f3="me")])
            ),
        )
        self.assertEqual(
            trace["metadata"], {"os": "Linux", "n": True, "j": [1], "run": 3, "by": "me"}
        )

    def test_what_is_not_read_is_counted_by_kind(self):
        beside = event(INSTANT, 1, beside={"f777": b"someone's own"})
        others = (
            packet(f999=b"", interned_data=b"") * 3
            + packet(f37=b"")
            + field(2, b"x")
            + packet(f35=b"")
        )
        self.assertEqual(
            self.times(START, others, beside, warns="perfetto-unread-packets", status=1), [1]
        )
        kinds = self.said.partition("left out: ")[2].partition(" (")[0].split(", ")
        self.assertCountEqual(kinds, ["3 of field 999", "1 heap profile", "1 top-level field"])


STACKS = interned(
    function_names=entries("main", "work"),
    mapping_paths=entries("usr", "libc.so"),
    mappings=message(f1=1, f7=[1, 2]),
    frames=[message(f1=1, f2=1), message(f1=2, f2=2), message(f1=3, f3=1, f4=255)],
    callstacks=[message(f1=1, f2=[1, 2]), message(f1=2, f2=[1, 3])],
)


class Samples(ReadingTest):
    def samples(self, *packets):
        """The time, thread and stack of each."""
        trace = self.convert(START, packet(interned_data=STACKS), *packets)

        def stack(frame_id):
            frame = trace["stackFrames"][str(frame_id)]
            return (stack(frame["parent"]) + ";" if "parent" in frame else "") + frame["name"]

        found = pick(trace["traceEvents"], "ts", "tid", "sf", ph="P")
        return [(time, tid, stack(frame)) for time, tid, frame in found]

    def test_perf_samples(self):
        taken = [
            packet(timestamp=1000 * time, perf_sample=message(f1=0, f2=7, f3=9, f4=iid))
            for time, iid in enumerate([1, 2, None, 1])
        ]
        stacks = ["main;work", "main;libc.so+0xff", "[unknown]", "main;work"]
        self.assertEqual(self.samples(*taken), [(t, 9, stack) for t, stack in enumerate(stacks)])
        folded = self.tracekit("stats", "--samples", "-f", "folded", "in").text.splitlines()
        self.assertCountEqual(folded, ["main;work 2", "main;libc.so+0xff 1", "[unknown] 1"])
        window = ("--start=1us", "--end=2us")
        self.tracekit("split", "in", "--every=1us", "-o", "part.pftrace")
        for words in (("in", *window), ("part-002.pftrace",)):
            folded = self.tracekit("stats", "--samples", "-f", "folded", *words).text
            self.assertEqual(folded, "main;libc.so+0xff 1\n")
        self.assertEqual(self.tracekit("info", "in", "-f", "json").json()["samples"], 4)

    def test_written_samples_are_read_once(self):
        taken = [
            packet(timestamp=1000 * time, perf_sample=message(f1=time, f2=7, f3=9, f4=iid))
            for time, iid in enumerate([1, 2, 1], 1)
        ]
        self.samples(*taken)
        for words in ([], ["--keep-order"], ["--plain"]):
            self.assertEqual(self.tracekit("convert", "in", "out.pftrace", *words).stderr, "")
            folded = self.tracekit("stats", "--samples", "-f", "folded", "out.pftrace").text
            self.assertCountEqual(folded.splitlines(), ["main;work 2", "main;libc.so+0xff 1"])
            self.tracekit("validate", "--strict", "out.pftrace")

    def test_chromes_streaming_profile(self):
        got = self.samples(
            packet(thread_descriptor=message(f1=7, f2=9, f6=100)),
            packet(streaming_profile=message(f1=[1, 2], f2=[5, 10])),
            packet(streaming_profile=message(f1=1, f2=1)),
        )
        self.assertEqual(
            got, [(105, 9, "main;work"), (115, 9, "main;libc.so+0xff"), (116, 9, "main;work")]
        )

    def test_the_stacks_of_events(self):
        inline = message(f1=[message(f1="a"), message(f1="b", f2="b.c", f3=2)])
        got = self.samples(
            event(INSTANT, 1000, callstack_iid=1),
            event(BEGIN, 2000, callstack=inline, callstack_weight=3.0),
        )
        self.assertEqual(got, [(1, 8, "main;work"), (2, 8, "a;b")])
        folded = self.tracekit("stats", "--samples", "-f", "folded", "in").text.splitlines()
        self.assertCountEqual(folded, ["main;work 1", "a;b 3"])

    def test_more_frames_than_one_piece_holds(self):
        names = [f"{'é' * 100}{at}" for at in range(2000)]
        events = [event(INSTANT, 0, callstack=message(f1=message(f1=name))) for name in names]
        self.assertEqual([stack for _, _, stack in self.samples(*events)], names)


def marks(*times, **beside):
    return b"".join(event(INSTANT, time, f"mark {time}", beside=beside) for time in times)


class Damage(ReadingTest):
    def test_a_cut_file_gives_every_whole_event(self):
        data = START + marks(1, 2, 3)
        self.assertEqual(self.times(data[:-1], warns="truncated"), [1, 2])
        self.tracekit("convert", "--strict", "in", "-o", "out.json", status=1)

    def test_zeros_after_the_last_packet_are_no_damage(self):
        data = START + marks(1, 2)
        self.assertEqual(self.times(data, bytes(300_000), warns="truncated"), [1, 2])
        self.assertIn(f"byte {len(data)}:", self.said)

    def test_looking_ahead_from_the_last_packet_before_a_gap(self):
        first = gzip.compress(START + event(INSTANT, 1, track=3))
        data = first + first[:10] + b"\xff" * 20 + gzip.compress(thread(3, tid=9) + marks(4, 5))
        events = self.read(data, warns="compression-damaged", status=1)
        self.assertEqual(pick(events, "tid"), [(9,), (8,), (8,)])

    def test_a_cut_compressed_packet_does_too(self):
        codec = zlib.compressobj()
        kept = codec.compress(START + marks(1, 2, 3)[:-1]) + codec.flush(zlib.Z_SYNC_FLUSH)
        data = packet(sequence=None, deflate=kept + bytes(9))
        self.assertEqual(self.times(data[:-9], warns="truncated"), [1, 2])

    def test_reading_goes_on_at_the_next_packets(self):
        before, after = START + marks(1, 2), marks(4, 5, 6)
        for rule, middle in (
            ("hole", bytes(30)),
            ("hole", marks(3)[:-3] + bytes(30)),
            ("perfetto-broken-packet", marks(3)[:8]),
            ("perfetto-broken-packet", b"\x0a\xff\xff\x7f" + marks(3)[2:]),
            ("perfetto-broken-packet", b"\x0a\xff\xff\xff\x7f" + marks(3)[2:]),
            ("perfetto-broken-packet", packet(timestamp=3, track_event=b"\x48\x03\x22\x05")),
            ("perfetto-broken-packet", deflated(marks(3))[:-1] + b"?"),
        ):
            with self.subTest(middle):
                self.assertEqual(
                    self.times(before, middle, after, warns=rule, status=1), [1, 2, 4, 5, 6]
                )

    def test_a_lost_start(self):
        data = START + marks(*range(9))
        for rule, damaged in (("hole", bytes(9) + data[9:]), ("perfetto-broken-packet", data[3:])):
            self.assertEqual(self.times(damaged, warns=rule, status=1), list(range(9)))

    def test_steps_of_a_clock_are_in_doubt_until_its_next_snapshot(self):
        def tie(time):
            return snapshot(clock(BOOTTIME, time), clock(64, 0, incremental=1))

        steps = marks(1, 1, clock=64)
        times = self.times(
            START + tie(100) + steps + bytes(30) + steps + marks(7) + tie(200) + steps,
            warns="perfetto-lost-definition",
            status=1,
        )
        self.assertEqual(times, [7, 101, 102, 201, 202])

    def test_names_are_in_doubt_only_where_a_gap_may_hide_a_clear(self):
        def define(name):
            return packet(interned_data=interned(event_names=entries(name)))

        use = event(INSTANT, 1, name_iid=1, beside={"flags": NEEDS_STATE})
        gap = packet(f35=b"x") + bytes(30)
        for data, count in (
            (define("a") + use + gap + use * 3, 4),
            (define("a") + use + gap + define("b") + use * 3, 1),
            (packet(flags=CLEARED) + define("a") + use + gap + use * 3, 1),
        ):
            events = self.read(START, data, warns="hole", status=1)
            self.assertEqual(pick(events, "name"), [("a",)] * count)

    def test_a_gap_in_gzip_while_looking_ahead(self):
        members = [event(INSTANT, 1, track=3) + START, marks(2, 3), thread(3, tid=9) + marks(4, 5)]
        first, second, third = map(gzip.compress, members)
        data = first + second[:10] + b"\xff" * 20 + third
        events = self.read(data, warns="compression-damaged", status=1)
        self.assertEqual(pick(events, "name", "tid"), [(None, 9), ("mark 4", 8), ("mark 5", 8)])
        self.assertEqual(counts_of(self.report("in")[0])["compression-damaged"], 1)
