"""Ftrace and other packets pass through, and atrace marks are slices, in protobuf and in JSON."""

import json
import re

from ftrace import (
    SYSTEM,
    TEXT,
    UNIX,
    bundle,
    compact,
    ftrace,
    ftrace_of,
    line,
    mark,
    switch,
    switch_line,
    tree,
)
from harness import ANSWERS, FUZZ_SEEDS, CommandTest, span
from perfetto_viewer import PRIVATE, fields, last, packets
from protobuf import (
    BOOTTIME,
    CLEARED,
    INSTANT,
    NEEDS_STATE,
    REALTIME,
    clock,
    entries,
    event,
    message,
    packet,
    snapshot,
    thread,
)

PRINT, SWITCH = 3, 4
# The phase, name and arguments of each of MARKS but the last.
READ_MARKS = [
    ("B", "a|b", None),
    ("C", "n", {"value": -3}),
    ("C", "x", {"value": 1.5}),
    ("i", "now", None),
    ("i", "tick", {"track": "lane"}),
    ("b", "load", {"cookie": 4}),
    ("b", "job", {"track": "lane", "cookie": 4}),
    ("e", "load", {"cookie": 4}),
    ("e", None, {"track": "lane", "cookie": 4}),
    ("E", None, None),
]


class SystemTest(CommandTest):
    def read(self, source, *words):
        self.write("in", source)
        return self.tracekit("convert", "in", "-f", "jsonl", *words).text

    def events_in(self, source):
        return [json.loads(text) for text in self.read(source).splitlines()]

    def assert_marks(self, source):
        marks = [e for e in self.events_in(source) if e["ph"] != "M" and "fxt" not in e]
        self.assertEqual([(e["ph"], e.get("name"), e.get("args")) for e in marks], READ_MARKS)
        self.assertEqual({(e["pid"], e["tid"]) for e in marks}, {(7, 8)})
        ids = [e["id2"] for e in marks if "id2" in e]
        self.assertEqual(ids[:2], ids[2:])
        self.assertNotEqual(ids[0], ids[1])


class Protobuf(SystemTest):
    def cut(self, source, command, *words):
        self.write("in", source)
        return self.tracekit(command, "in", "-f", "perfetto", *words).stdout

    def args(self, source, name):
        return [e["args"] for e in self.events_in(source) if e.get("name") == name]

    def payloads(self, data, number):
        return [(p.get(8), p[number]) for p in packets(data) if number in p]

    def test_the_seed_is_this_trace(self):
        self.assertEqual((FUZZ_SEEDS / "system.pftrace").read_bytes(), SYSTEM)

    def test_marks_are_slices_and_counters(self):
        self.assert_marks(SYSTEM)
        self.assertEqual(self.args(SYSTEM, "print"), [{"cpu": 1, "tid": 8, "buf": "hello\n"}])

    def test_an_end_finds_the_process_of_a_begin_further_on(self):
        data = bundle(0, mark(9000, 8, "E")) + bundle(1, mark(2000, 8, "B|7|a"))
        for name, stdin in ((self.write("in", data), b""), ("-", data)):
            events = self.tracekit("convert", name, "-f", "json", stdin=stdin).events()
            self.assertEqual([(e["ph"], e["pid"]) for e in events], [("B", 7), ("E", 7)])

    def test_an_end_keeps_its_process_where_a_sort_puts_another_before_it(self):
        data = bundle(1, mark(20, 8, "I|9|x")) + bundle(1, mark(10, 8, "B|7|a"), mark(30, 8, "E"))
        self.assertEqual((FUZZ_SEEDS / "tid-in-two-processes.pftrace").read_bytes(), data)
        events = self.events_in(self.cut(data, "convert"))
        self.assertEqual([(e["ph"], e["pid"]) for e in events], [("B", 7), ("i", 9), ("E", 7)])

    def test_marks_of_one_thread_and_time_keep_their_cpus(self):
        data = bundle(0, mark(10, 0, "I|7|a")) + bundle(1, mark(10, 0, "I|7|b"))
        events = self.events_in(self.cut(data, "convert"))
        self.assertEqual([(e["name"], e["atrace"]) for e in events], [("a", 0), ("b", 1)])

    def test_compact_events_get_the_thread_that_ran(self):
        switches = [a for a in self.args(SYSTEM, "sched_switch") if a["cpu"] == 0]
        pairs = [(a.get("prev_pid"), a.get("prev_comm"), a["next_pid"]) for a in switches]
        self.assertEqual(pairs, [(None, None, 8), (8, "t8", 9), (9, "t9", 8), (8, "t8", 0)])
        self.assertEqual(
            [(a["tid"], a["pid"]) for a in self.args(SYSTEM, "sched_waking")], [(9, 8)]
        )

    def test_every_ftrace_event_is_written_back_once(self):
        for words in ([], ["--keep-order"], ["--plain"]):
            written = self.cut(SYSTEM, "convert", *words)
            got, wanted = ftrace_of(written), ftrace_of(SYSTEM)
            # The kernel symbol has a new id.
            self.assertEqual(got.pop()[3], {**wanted.pop()[3], 2: 1})
            pids = [values.pop(PRIVATE) for *_, values in got if values == {2: b"E\n", PRIVATE: 7}]
            self.assertEqual(pids, [] if "--plain" in words else [7])
            self.assertEqual(got, wanted)
            self.assertEqual(self.payloads(written, 11), [])
            self.assertEqual(self.args(written, "sched_blocked_reason")[0]["caller"], "do_read")

    def test_nothing_is_lost_through_json_and_fxt(self):
        data = SYSTEM + bundle(2, ftrace(8000, 3, f236=message(f1=3, f2=b"caf\xc3", f3="b")))
        wanted = sorted(self.read(data).splitlines())
        for form in ("json", "fxt", "perfetto", "perfetto"):
            self.write("in", data)
            data = self.tracekit("convert", "in", "-f", form).stdout
            self.assertEqual(sorted(self.read(data).splitlines()), wanted, form)

    def test_a_window_has_its_events_and_what_they_need(self):
        written = self.cut(SYSTEM, "filter", "--start", "2900ns", "--end", "6600ns")
        scheduling = [e for e in ftrace_of(written) if e[2] != PRINT]
        # Perfetto would skip the first switch if it were compact.
        first = {1: b"t8", 2: 8, 3: 120, 4: 1, 5: b"t9", 6: 9, 7: 120}
        self.assertEqual(
            scheduling,
            [
                (3000, 0, SWITCH, first),
                (3500, 1, 50, {1: 77}),
                (4000, 0, "waking", 8),
                (4500, 1, 11, {1: 300000, 2: 1}),
                (5000, 0, "switch", 8),
                (5500, 1, 9000, {}),
            ],
        )
        self.assertEqual(self.payloads(written, 76), [])
        for context in (2, 45, 52, 69):
            self.assertEqual(self.payloads(written, context), self.payloads(SYSTEM, context))
        self.assertEqual(self.log_times(written), [UNIX + 6300])
        self.assertIn({BOOTTIME: 500, REALTIME: UNIX + 500}, self.snapshots(written))

    def test_a_window_still_counts_every_event(self):
        self.write("in", bundle(0, f4=compact([(time, 1) for time in range(100, 5100)])))
        said = self.tracekit("filter", "in", "--start=+1us", "--duration=1us", "-o", "a.fxt").stderr
        self.assertIn("kept 1001 of 5001 events", said)  # with the thread's name

    def log_times(self, data):
        return [last(last(log)[1])[5] for _, log in self.payloads(data, 39)]

    def snapshots(self, data):
        found = [map(last, fields(clocks)[1]) for _, clocks in self.payloads(data, 6)]
        return [{each[1]: each[2] for each in clocks} for clocks in found]

    def test_each_piece_of_a_split_has_the_process_tree(self):
        self.write("in", SYSTEM)
        self.tracekit("split", "in", "--every", "3us", "-o", "p.pftrace")
        pieces = [(self.folder / name).read_bytes() for name in self.files()[1:]]
        self.assertEqual([len(self.payloads(piece, 2)) for piece in pieces], [1] * 3)
        times = [e[:2] for piece in pieces for e in ftrace_of(piece) if e[2] != PRINT]
        self.assertEqual(times, [e[:2] for e in ftrace_of(SYSTEM) if e[2] != PRINT])

    def test_chosen_threads_keep_their_switches(self):
        for words, times in (
            (["--thread", "t9"], [3000, 4000, 5000]),
            (["--thread", "20"], [2500, 3500, 4500, 5500]),
            (["--process", "app"], [1000, 2500, 3000, 4000, 5000, 7000, 7100]),
        ):
            kept = ftrace_of(self.cut(SYSTEM, "filter", *words))
            self.assertEqual([e[0] for e in kept if e[2] != PRINT], times, words)

    def test_clipped_marks_of_several_cpus_still_nest(self):
        data = bundle(1, mark(1000, 8, "B|7|outer"), mark(9000, 8, "E|7"))
        data += bundle(0, mark(2000, 8, "B|7|inner"), mark(8000, 8, "E|7"))
        written = self.cut(data, "filter", "--start", "5us", "--clip")
        begins = [(time, cpu, text[2]) for time, cpu, _, text in ftrace_of(written)[:2]]
        self.assertEqual(begins, [(5000, 1, b"B|7|outer\n"), (5000, 1, b"B|7|inner\n")])

    def test_a_shift_reaches_every_time(self):
        self.write("in", SYSTEM)
        written = self.tracekit("merge", "in", "--align=none", "--shift", "1=1s").stdout
        second = 10**9
        self.assertEqual(
            [e[0] - second for e in ftrace_of(written)], [e[0] for e in ftrace_of(SYSTEM)]
        )
        self.assertEqual([p[0] for p in self.payloads(written, 69)], [second + 600])
        self.assertEqual([p[0] for p in self.payloads(written, 76)], [second + 2200])
        self.assertIn({BOOTTIME: second + 500, REALTIME: UNIX + 500}, self.snapshots(written))
        self.assertEqual(self.log_times(written), [UNIX + 2300, UNIX + 6300])

    def test_repair_shifts_them_too(self):
        self.write("in", SYSTEM)
        early = self.tracekit("merge", "in", "--shift", "1=-2us", "-f", "fxt").stdout
        written = self.cut(early, "repair")
        # The first event, at 900 ns, goes to 0. What came before it can only stand there too.
        self.assertEqual(
            [e[0] + 900 for e in ftrace_of(written)], [e[0] for e in ftrace_of(SYSTEM)]
        )
        self.assertEqual([p[0] for p in self.payloads(written, 69)], [0])
        self.assertEqual(self.log_times(written), [UNIX + 2300, UNIX + 6300])

    def test_the_trace_clock_never_goes_back_between_snapshots(self):
        instants = b"".join(event(INSTANT, time, "n") for time in range(1, 9000))
        data = thread() + instants + snapshot(clock(BOOTTIME, 10**6), clock(REALTIME, UNIX))
        written = self.cut(data, "convert")
        boot_times = [clocks[BOOTTIME] for clocks in self.snapshots(written)]
        self.assertGreater(len(boot_times), 3)
        self.assertEqual(boot_times, sorted(boot_times))
        self.assertEqual(sorted(self.read(written).split()), sorted(self.read(data).split()))

    def test_the_clock_of_an_old_kernel_is_converted(self):
        data = bundle(0, switch(1000, 1, 2), switch(3000, 2, 1), f5=2, f6=2000, f7=9000)
        self.assertEqual([e[0] for e in ftrace_of(self.cut(data, "convert"))], [8000, 10000])

    def test_power_rails_are_cut_by_their_own_times(self):
        names = message(f1=message(f1=0, f2="cpu"))
        data = packet(f40=names + message(f2=[message(f1=0, f2=ms, f3=ms) for ms in (1, 5)]))
        written = self.cut(data, "filter", "--start", "2ms")
        late = message(f2=message(f1=0, f3=5))
        self.assertEqual(self.payloads(written, 40), [(None, names), (5_000_000, late)])

    def test_a_symbol_id_that_is_used_again_keeps_each_name(self):
        data = b""
        for time, name in enumerate(("one", "two", "one")):
            data += packet(flags=CLEARED, interned_data=message(f26=entries(name)))
            data += bundle(0, ftrace(time, 1, f58=message(f1=9, f2=1)))
        found = self.args(self.cut(data, "convert"), "workqueue_execute_start")
        self.assertEqual([args["function"] for args in found], ["one", "two", "one"])

    def test_a_bundle_may_fill_many_batches(self):
        data = bundle(0, f4=compact([(time, time % 7) for time in range(30000)])) + tree(3, "p")
        self.assertEqual(ftrace_of(self.cut(data, "convert")), ftrace_of(data))

    def test_a_broken_event_costs_only_itself(self):
        short = compact([(5, 1)]) + message(f1=b"\x01")
        self.write("in", bundle(0, mark(1, 8, "I|7|a"), b"\x1a\x09", mark(3, 8, "I|7|b"), f4=short))
        result = self.tracekit("convert", "in", "-f", "perfetto", status=1)
        self.assertIn("perfetto-broken-packet", result.stderr)
        self.assertEqual([e[0] for e in ftrace_of(result.stdout)], [1, 3, 5])

    def test_no_thread_is_taken_to_run_across_damage(self):
        before, after = (bundle(0, f4=compact([(time, time)])) for time in (1, 2))
        self.write("in", before + SYSTEM[:40] + bytes(40) + tree(3, "p") * 3 + after)
        written = self.tracekit("convert", "in", "-f", "perfetto", status=1).stdout
        pairs = [(a.get("prev_pid"), a["next_pid"]) for a in self.args(written, "sched_switch")]
        self.assertEqual(pairs, [(None, 1), (None, 2)])

    def test_an_edited_record_is_an_instant_like_any_other(self):
        text = self.read(SYSTEM).replace('"next_pid":9', '"next_pid":"9"')
        text = text.replace('"type":76', '"type":11')
        written = self.cut(text, "convert")
        self.assertEqual(len(self.payloads(written, 11)), 2)
        self.assertIn('"next_pid":"9"', self.read(written))

    def test_another_version_still_gives_what_its_packets_tell(self):
        newer = self.cut(SYSTEM, "convert").replace(b"tracekit.v1", b"tracekit.v2")
        result = self.tracekit("convert", self.write("in", newer), "-f", "json", status=1)
        self.assertEqual(result.json()["baseTimeNanoseconds"], UNIX)
        names = {e["tid"]: e["args"]["name"] for e in result.events() if e.get("fxt") == "comm"}
        self.assertEqual(names, {9: "t9", 20: "t20"})

    def test_what_is_not_carried_fails_the_commands_that_write(self):
        self.write("in", SYSTEM + packet(f37=b"") * 2 + packet(f53=b"", flags=NEEDS_STATE))
        for words in (["convert"], ["filter", "--phase=i"], ["merge"], ["split", "--every=1s"]):
            said = self.tracekit(*words, "in", "-o", "out.pftrace", status=1).stderr
            for part in ("2 heap profile", "1 gpu_render_stage", "output-incomplete"):
                self.assertIn(part, said)
        self.assertIn("2 heap profile", self.tracekit("stats", "in").stderr)


class Text(SystemTest):
    TRACE = {"systemTraceEvents": TEXT, "traceEvents": [span("own", 1_000_000, 5)]}

    def text_after(self, *words, trace=TRACE):
        self.write("in.json", trace)
        return self.tracekit(*words, "in.json").json().get("systemTraceEvents")

    def test_the_seed_is_this_trace(self):
        self.assertEqual(json.loads((FUZZ_SEEDS / "systrace.json").read_text()), self.TRACE)

    def test_marks_are_slices_and_counters(self):
        self.assert_marks({"systemTraceEvents": TEXT})

    def test_the_spellings_of_a_line(self):
        text = (
            "  a-b [2]-8  (-----) [000] d.h3 2.000001: 0: B|7|x\r\n<...>-8 [003] 2.5: print: E\r\n"
        )
        found = self.events_in({"systemTraceEvents": text})
        self.assertEqual(found[0]["args"], {"name": "a-b [2]"})
        self.assertEqual(
            [(e["ph"], e["ts"], e["pid"], e["tid"]) for e in found[1:]],
            [("B", 2000001, 7, 8), ("E", 2500000, 7, 8)],
        )

    def test_the_answer(self):
        report = self.tracekit("stats", ANSWERS / "systrace.json", "-f", "json")
        group = report.json()["groups"][0]
        self.assertEqual((group["count"], group["total_ns"]), (2, 24_000_000))
        self.assertEqual(report.stderr, "")

    def test_commands_say_what_else_it_holds(self):
        said = self.tracekit("stats", self.write("in.json", self.TRACE)).stderr
        self.assertIn("3 sched_switch, 1 tracing_mark_write, 1 sched_wakeup", said)

    def test_a_round_trip_gives_back_the_text(self):
        # Escapes lie across the pieces in which a long member is read.
        long = TEXT + "\n" + "".join(line(f"2.{n:06}", 8, f'I|7|é😀"{n}') for n in range(9000))
        for text in (TEXT, long):
            trace = {**self.TRACE, "systemTraceEvents": text}
            self.write("in.json", trace)
            for name in ("a.json", "a.jsonl", "a.fxt", "a.pftrace"):
                self.tracekit("convert", "in.json", name, "--memory", "256K")
                self.assertEqual(self.tracekit("convert", name, "-f", "json").json(), trace)

    def test_protobuf_shows_the_scheduler_and_the_cpus(self):
        preempted = switch_line("1.000001", 8, 9).replace("=S", "=R+").replace("=t9", "=a pid=b")
        text = preempted + line(
            "1.000002", 9, "comm=t8 pid=8 prio=-1 target_cpu=002", "sched_waking"
        )
        text += line("1.000003", 0, "state=300000 cpu_id=2", "cpu_frequency")
        text += line("1.000004", 0, "state=300000", "cpu_frequency")
        trace = {"systemTraceEvents": text, "traceEvents": []}
        self.write("in.json", trace)
        wanted = [
            (1000001000, 1, SWITCH, {1: b"t8", 2: 8, 3: 120, 4: 2048, 5: b"a pid=b", 6: 9, 7: 120}),
            (1000002000, 1, 20, {1: b"t8", 2: 8, 3: 2**64 - 1, 5: 2}),
            (1000003000, 1, 11, {1: 300000, 2: 2}),
        ]
        for words in (["--plain"], ["--keep-order"], []):
            data = self.tracekit("convert", "in.json", "-f", "perfetto", *words).stdout
            self.assertEqual(ftrace_of(data), wanted)
            if "--plain" not in words:
                back = self.tracekit("convert", self.write("a.pftrace", data), "-f", "json")
                self.assertEqual(back.json(), trace)
        merged = self.tracekit("merge", "in.json", "a.pftrace", "-f", "perfetto").stdout
        switches = [(e[1], e[3][2]) for e in ftrace_of(merged) if e[2] == SWITCH]
        self.assertEqual([(cpu, tid == 8) for cpu, tid in switches], [(1, True), (3, False)])

    def test_a_merge_makes_no_process_for_threads_without_one(self):
        for source in ({"systemTraceEvents": switch_line("1.0", 8, 0)}, bundle(0, switch(5, 8, 0))):
            inputs = [self.write(name, source) for name in ("a", "b")]
            events = self.events_in(self.tracekit("merge", *inputs, "-f", "perfetto").stdout)
            self.assertEqual([e for e in events if "pid" in e], [])
            names = {e["tid"]: e["args"]["name"] for e in events if e.get("name") == "thread_name"}
            tids = [e["args"]["prev_pid"] for e in events if e.get("name") == "sched_switch"]
            self.assertEqual(names, {tids[0]: "t8", tids[1]: "t8"})
            self.assertEqual(len(names), 2)

    def test_convert_says_where_viewers_will_not_show_scheduling(self):
        text = {"systemTraceEvents": switch_line("1.0", 8, 9)}
        for source, hiding in ((text, {"fxt"}), (bundle(0, switch(5, 8, 9)), {"fxt", "json"})):
            for form in ("json", "fxt", "perfetto"):
                said = self.tracekit("convert", self.write("in", source), "-f", form).stderr
                self.assertEqual("[output-hides-system-data]" in said, form in hiding, said)

    def test_other_text_stays_a_member(self):
        self.assertIn("tracekit_members", self.read({"systemTraceEvents": "ETW\nlines\n"}))

    def test_a_window_cuts_the_text(self):
        lines = TEXT.splitlines(keepends=True)
        wanted = lines[:2] + lines[-4:-2] + lines[-1:]
        text = self.text_after("filter", "--start=1035ms", "--end=1045ms", "--phase=i")
        self.assertEqual(text, "".join(wanted))

    def test_a_thread_keeps_its_switches(self):
        lines = self.text_after("filter", "--thread", "t9").splitlines()
        times = [text.split(": ")[0].split()[-1] for text in lines if "sched_" in text]
        self.assertEqual(times, ["1.030000", "1.040000", "1.050000"])

    def test_a_mark_gets_the_pid_that_a_dropped_line_gave_it(self):
        text = (
            line("1.000000", 8, "I|7|a") + line("2.000000", 8, "B|0|b") + line("3.000000", 8, "E")
        )
        kept = self.text_after("filter", "--name=b", trace={"systemTraceEvents": text})
        self.assertEqual(kept, line("2.000000", 8, "B|7|b") + line("3.000000", 8, "E"))

    def test_the_idle_thread_keeps_the_pid_0(self):
        text = line("1.0", 0, "B|0|a") + line("2.0", 0, "C|7|n|1") + line("3.0", 0, "E|0")
        events = self.events_in({"systemTraceEvents": text})
        self.assertEqual([(e["ph"], e["pid"]) for e in events], [("B", 0), ("C", 7), ("E", 0)])

    def test_the_idle_thread_is_not_taken_for_a_main_thread(self):
        text = line("1.000000", 0, "I|7|interrupt") + line("2.000000", 7, "I|7|main")
        self.assertEqual(self.text_after("repair", trace={"systemTraceEvents": text}), text)
        self.tracekit("validate", "--strict", "in.json")

    def test_a_merge_shifts_renumbers_and_joins(self):
        def text(time, pid, tid, cpu):
            lines = line(time, tid, f"B|{pid}|a", pid=pid) + line(time, tid, "E")
            return (lines + switch_line(time, tid, 0)).replace("[001]", f"[00{cpu}]")

        for name in ("a.json", "b.json"):
            self.write(name, {"systemTraceEvents": text("1.000000", 7, 8, 1)})
        merged = self.tracekit("merge", "a.json", "b.json", "--align=none", "--shift=2=1500ns")
        self.assertEqual([e for e in merged.events() if e["ph"] != "M"], [])
        events = self.events_in(merged.stdout)
        begins = [e for e in events if e["ph"] == "B"]
        self.assertEqual([e["ts"] for e in begins], [1_000_000, 1_000_001.5])
        self.assertEqual(len({e["pid"] for e in begins}), 2)
        threads = [(e["pid"], e["tid"]) for e in begins]
        self.assertEqual([(e["pid"], e["tid"]) for e in events if e["ph"] == "E"], threads)
        switches = [e["args"] for e in events if e.get("name") == "sched_switch"]
        self.assertEqual([a["prev_pid"] for a in switches], [tid for _, tid in threads])
        self.assertEqual([a["cpu"] for a in switches], [1, 3])

    def test_a_merge_renumbers_the_column_of_pids(self):
        def text(pid, tid):
            bodies = (f"B|{pid}|a", f"C|{pid}|n|1", "hello", "E")
            return "".join(line("1.000000", tid, body, pid=pid) for body in bodies)

        self.write("a.json", {"systemTraceEvents": text(7, 8)})
        self.write("b.json", {"systemTraceEvents": text(7, 9)})
        self.tracekit("convert", "b.json", "b.fxt")
        for second in ("b.json", "b.fxt"):
            merged = self.tracekit("merge", "a.json", second, "-f", "json").json()
            columns = re.findall(r"app-(\d+) +\( *(\d+)\)", merged["systemTraceEvents"])
            self.assertEqual(sorted(columns), [("8", "7")] * 4 + [("9", "10000000")] * 4)

    def test_a_merge_keeps_the_threads_of_marks_apart(self):
        text = {"systemTraceEvents": line("1.0", 8, "B|7|a") + line("2.0", 8, "E")}
        for source in (text, bundle(0, mark(5, 8, "B|7|a"), mark(9, 8, "E"))):
            self.tracekit("convert", self.write("a", source), "b.fxt")
            for inputs in (("a", "a"), ("b.fxt", "b.fxt")):
                events = self.events_in(self.tracekit("merge", *inputs).stdout)
                for phase in "BE":
                    threads = [(e["pid"], e["tid"]) for e in events if e["ph"] == phase]
                    self.assertEqual(sorted(threads), [(7, 8), (10_000_000, 10_000_001)])

    def test_lines_before_time_zero_are_events_until_repair(self):
        self.write(
            "in.json", {"systemTraceEvents": line("1.000000", 8, "I|7|a") + line("3.5", 8, "I|7|b")}
        )
        early = self.tracekit("merge", "in.json", "--shift", "1=-2s").json()
        self.assertEqual(early["systemTraceEvents"], line("1.500000", 8, "I|7|b"))
        wanted = line("0.000000", 8, "I|7|a") + line("2.500000", 8, "I|7|b")
        self.assertEqual(self.text_after("repair", trace=early), wanted)

    def test_repair_ends_an_open_mark_with_a_mark(self):
        text = line("1.000000", 8, "B|7|outer") + line("2.000000", 8, "B|7|inner")
        repaired = self.text_after("repair", trace={"systemTraceEvents": text})
        self.assertEqual(repaired, text + line("2.000000", 8, "E|7") * 2)

    def test_repair_ends_an_open_async_mark_with_a_mark(self):
        for begin, end in (("S|7|load|4", "F|7|load|4"), ("G|7|lane|job|4", "H|7|lane|4")):
            text = line("1.000000", 8, begin)
            repaired = self.text_after("repair", trace={"systemTraceEvents": text})
            self.assertEqual(repaired, text + line("1.000000", 8, end))

    def test_the_member_can_be_dropped(self):
        self.write("in.json", self.TRACE)
        result = self.tracekit("filter", "in.json", "--drop-members=systemTraceEvents")
        self.assertEqual(result.json(), {"traceEvents": self.TRACE["traceEvents"]})
