"""tracekit merge: inputs, labels, clocks, ids and members."""

import os
import resource
from decimal import Decimal

from harness import CASES, FUZZ_SEEDS, CommandTest, span

BASE = 1_750_000_000_000_000_000


def trace(*events, **members):
    return {"traceEvents": list(events), **members}


def metadata(name, pid, /, **args):
    return {"ph": "M", "name": name, "pid": pid, "args": args}


def event(phase, ts=1, **more):
    return {"ph": phase, "name": "e", "cat": "c", "ts": ts, "pid": 1, "tid": 1, **more}


def sync(ts, sync_id, **args):
    return event("c", ts, name="clock_sync", args={"sync_id": sync_id, **args})


def values_of(merged, name, key):
    """What the metadata events of that name say, by pid."""
    return {e["pid"]: e["args"][key] for e in merged["traceEvents"] if e["name"] == name}


def names_in(merged):
    """The names of the processes, as a viewer orders them."""
    places = values_of(merged, "process_sort_index", "sort_index")
    names = values_of(merged, "process_name", "name")
    return [names[pid] for pid in sorted(names, key=lambda pid: places.get(pid, 0))]


def having(merged, phases):
    return [e for e in merged["traceEvents"] if e["ph"] in phases]


def times_in(merged):
    return {e["name"]: e["ts"] for e in having(merged, "X")}


class MergeTest(CommandTest):
    def merge(self, *words, **options):
        """Merges to JSON. A word that is not a string is written as a file: 1.json, 2.json, ..."""
        words = [
            self.write(f"{number}.json", word).name if isinstance(word, (list, dict)) else word
            for number, word in enumerate(words, 1)
        ]
        result = self.tracekit("merge", *words, "--format", "json", **options)
        self.said = result.stderr
        return result.json(exact=True) if result.stdout else None


class Ranks(MergeTest):
    RANKS = (CASES / "merge-rank0.json", CASES / "merge-rank1.json")

    def check(self, merged):
        names = values_of(merged, "process_name", "name")
        self.assertEqual(
            names_in(merged), ["rank 0: gpu", "rank 0: trainer", "rank 1: gpu", "rank 1: trainer"]
        )
        launches = {names[e["pid"]]: e["ts"] for e in having(merged, "X") if e["name"] == "launch"}
        self.assertEqual(launches, {"rank 0: trainer": 2000100, "rank 1: trainer": 2000150})
        arrows = {}
        for end in having(merged, "sf"):
            arrows.setdefault(end["id"], []).append(names[end["pid"]])
        self.assertEqual(
            list(arrows.values()),
            [["rank 0: trainer", "rank 0: gpu"], ["rank 1: trainer", "rank 1: gpu"]],
        )
        self.assertEqual(merged["baseTimeNanoseconds"], BASE)

    def test_two_ranks(self):
        self.check(self.merge(*self.RANKS))
        self.assertIn("aligned the inputs by the wall clock", self.said)
        self.assertIn("merge-rank1.json moved the most, by 2s", self.said)
        self.assertIn("new pids to 2 processes", self.said)

    def test_mixed_formats_and_a_pipe(self):
        self.tracekit("convert", self.RANKS[0], "0.fxt.zst")
        self.tracekit("merge", "0.fxt.zst", "-", "-o", "all.fxt", stdin=self.RANKS[1].read_bytes())
        self.check(self.load("all.fxt"))


class Inputs(MergeTest):
    def test_standard_output_has_the_first_format_and_inputs_stay(self):
        self.write("b.json", [span("b", 1, 1)])
        self.tracekit("convert", "b.json", "a.fxt")
        before = (self.folder / "a.fxt").read_bytes()
        self.assertEqual(self.tracekit("merge", "a.fxt", "b.json").stdout[:8], before[:8])
        self.assertEqual(len(having(self.tracekit("merge", "b.json", "a.fxt").json(), "X")), 2)
        self.assertEqual((self.folder / "a.fxt").read_bytes(), before)

    def test_a_terminal_gets_no_binary(self):
        self.tracekit("convert", self.write("a.json", [span("a", 1, 1)]), "a.fxt")
        self.assertIn("merged.fxt", self.on_terminal("merge", "a.fxt", "a.fxt").text)
        self.assertEqual(len(having(self.load("merged.fxt"), "X")), 2)
        self.assertIn("exists", self.on_terminal("merge", "a.fxt", "a.fxt", status=2).text)

    def test_the_output_is_never_an_input(self):
        path = self.write("a.json", [span("a", 1, 1)])
        before = path.read_bytes()
        (self.folder / "link.json").symlink_to("a.json")
        for output in ("a.json", "link.json"):
            self.merge("a.json", "-o", output, status=2)
            self.assertIn("both an input and the output", self.said)
        self.assertEqual(path.read_bytes(), before)

    def test_folders_in_natural_order_without_other_files(self):
        for name in ("r10.json", "r2.json", "r02/x.json", "r9/deep/y.json"):
            self.write(f"run/{name}", [span(name, 1, 1)])
        self.write("run/compile_commands.json", [{"directory": "/", "command": "cc", "file": "a"}])
        self.write("run/package.json", {"name": "not a trace"})
        self.write("run/a.o", b"\x7fELF\2\1\1\0" * 9)
        self.write("run/empty", b"")
        os.mkfifo(self.folder / "run/pipe")
        (self.folder / "run/loop").symlink_to(".")
        for _ in range(2):
            self.merge("run/", "-o", "run/all.json", "--shift", "4=1us")
            merged = self.load("run/all.json")
            self.assertEqual(merged["mergedLabels"], ["x.json", "r2.json", "y.json", "r10.json"])
            self.assertEqual(times_in(merged)["r10.json"], 2)
            self.assertNotIn("not a trace", str(merged))
            self.assertIn("skipped 4 files that are not traces", self.said)
        self.assertIn("skipped 1 file that is the output", self.said)

    def test_lists(self):
        for name in ("a b.json", "more/c.json"):
            self.write(name, [span(name, 1, 1)])
        self.write("list", "more\r\n\na b.json")
        self.assertEqual(self.merge("@list")["mergedLabels"], ["c.json", "a b.json"])
        self.assertEqual(self.merge("@-", stdin="a b.json\n")["mergedLabels"], ["a b.json"])

    def test_failures_leave_no_output(self):
        self.write("a.json", [span("a", 1, 1)])
        self.write("junk/notes.txt", "some words")
        (self.folder / "void").mkdir()
        for words, status, message in (
            (["a.json", "gone.json"], 2, "gone.json: No such file"),
            (["@gone"], 2, "gone: No such file"),
            (["a.json", "junk/notes.txt"], 1, "junk/notes.txt"),
            (["junk"], 1, "no trace to merge"),
            (["void"], 1, "no trace in void"),
            (["-", "-"], 2, "only once"),
            (["a.json", "--shift", "2=1s"], 2, "input 2, but the last trace is input 1"),
            (["a.json", "--shift", "0=1s"], 2, "from 1"),
            (["a.json", "--shift", "1=5"], 2, "--shift"),
            (["a.json", "--label", "x", "--label", "y"], 2, "input 2"),
            (["a.json", "--align", "marker="], 2, "marker=NAME"),
            (["a.json", "--align", "marker=go"], 1, "a.json: no event is named 'go'"),
            (["a.json", "a.json", "--align", "sync"], 1, "no clock-sync event"),
            (["a.json", "--shift", "1=9223372036854775000ns"], 1, "would not fit"),
        ):
            with self.subTest(words):
                self.merge(*words, "-o", "out.json", status=status)
                self.assertIn(message, self.said)
                self.assertEqual(self.files(), ["a.json", "junk", "void"])

    def test_two_thousand_inputs_with_few_descriptors(self):
        for rank in range(2000):
            spans = [span("step", ts, 1) for ts in range(20)]
            self.write(f"job/{rank}.json", trace(*spans, baseTimeNanoseconds=BASE + rank))

        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))

        merged = self.merge("job", "--memory", "1M", preexec_fn=limit)
        self.assertEqual(names_in(merged), [f"{rank}.json: pid 1" for rank in range(2000)])
        times = sorted(ts * 1000 + rank for ts in range(20) for rank in range(2000))
        self.assertEqual([e["ts"] * 1000 for e in having(merged, "X")], times)


class Labels(MergeTest):
    def labels(self, files, *words):
        for name, rank in files:
            members = {} if rank is None else {"distributedInfo": {"rank": rank}}
            self.write(name, trace(span("a", 1, 1), **members))
        merged = self.merge(*(name for name, _ in files), *words)
        self.assertEqual(names_in(merged), [f"{label}: pid 1" for label in merged["mergedLabels"]])
        return merged["mergedLabels"]

    def test_shortest_paths(self):
        files = [(name, None) for name in ("x/a/t.json", "x/b/t.json", "x/b/u.json", "t.json")]
        self.assertEqual(self.labels(files), ["a/t.json", "b/t.json", "u.json", "t.json"])
        self.assertEqual(self.labels([files[2]] * 2), ["u.json #1", "u.json #2"])

    def test_ranks_that_clash_get_their_paths(self):
        labels = self.labels([("a.json", 0), ("b.json", 1), ("c.json", 0)])
        self.assertEqual(labels, ["rank 0 (a.json)", "rank 1", "rank 0 (c.json)"])

    def test_given_labels(self):
        files = [("a.json", 0), ("b.json", 1), ("c.json", 2)]
        labels = self.labels(files, "--label", "3=x=y", "--label", 'say "é"')
        self.assertEqual(labels, ['say "é"', "rank 1", "x=y"])

    def test_merged_traces_keep_their_labels_unless_they_clash(self):
        self.merge(*Ranks.RANKS, "-o", "job.json")
        names = names_in(self.load("job.json"))
        self.assertEqual(names_in(self.merge("job.json", [span("a", 1, 1)]))[:4], names)
        self.write("again.json", self.load("job.json"))
        both = self.merge("job.json", "again.json")
        self.assertEqual(
            names_in(both), [f"{path}: {n}" for path in ("job.json", "again.json") for n in names]
        )
        self.assertEqual(both["mergedLabels"][3], "again.json: rank 1")

    def test_order_and_names_within_an_input(self):
        events = [
            metadata("process_name", 1, name="old"),
            metadata("process_sort_index", 1, sort_index=9),
            metadata("process_name", 1, name="new"),
            span("a", 1, 1, pid="Spans"),
            span("a", 1, 1, pid="2"),
            span("a", 1, 1, pid=2),
        ]
        merged = self.merge(events, events)
        self.assertEqual(
            names_in(merged), [f"{n}.json: {p}" for n in (1, 2) for p in ("pid 2", "Spans", "new")]
        )
        self.assertEqual(set(merged["mergedInputs"][1]["newPids"]), {"1", "2", "Spans"})

    def test_kept_ids_join_without_labels(self):
        first = [metadata("process_name", 1, name="app"), event("B", 1), event("s", 2, id=5)]
        second = [event("E", 9), event("f", 3, id=5, pid=2)]
        merged = self.merge(first, second, "--keep-ids")
        self.assertEqual(merged["traceEvents"], first + second[::-1])
        labelled = self.merge(first, second, "--keep-ids", "--label", "2=child")
        self.assertEqual(values_of(labelled, "process_name", "name"), {1: "app", 2: "child: pid 2"})


class Clocks(MergeTest):
    def test_every_kind_of_base(self):
        merged = self.merge(
            trace(span("kineto", 1, 1), baseTimeNanoseconds=BASE + 1),
            trace(span("clang", 1, 1), beginningOfTime=BASE // 1000),
            trace(span("viz", 1, 1), viztracer_metadata={"baseTimeNanoseconds": BASE + 2000}),
        )
        self.assertEqual(times_in(merged), {"clang": 1, "kineto": Decimal("1.001"), "viz": 3})
        self.assertEqual(merged["baseTimeNanoseconds"], BASE)
        self.assertNotIn("beginningOfTime", merged)

    def test_jane_streets_base(self):
        words = (0x0016547846040010, 0x41, 10**9, 0, BASE + 5000, 0x44, 1000, 1, 1)
        self.write("jane.fxt", b"".join(word.to_bytes(8, "little") for word in words))
        merged = self.merge("jane.fxt", trace(span("a", 1, 1), baseTimeNanoseconds=BASE))
        self.assertEqual([(e["ph"], e["ts"]) for e in having(merged, "Xi")], [("X", 1), ("i", 6)])

    def test_unix_times_have_base_zero(self):
        merged = self.merge(
            trace(span("unix", BASE // 1000 + 7, 1), baseTimeNanoseconds=BASE),
            trace(span("based", 5, 1), baseTimeNanoseconds=BASE),
        )
        self.assertEqual(times_in(merged), {"based": BASE // 1000 + 5, "unix": BASE // 1000 + 7})
        self.assertEqual(merged["baseTimeNanoseconds"], 0)

    def test_no_base_at_all(self):
        merged = self.merge([span("a", 5, 1)], [span("b", 900, 1)])
        self.assertEqual(times_in(merged), {"a": 5, "b": 900})
        self.assertNotIn("baseTimeNanoseconds", merged)
        self.assertIn("left as they are", self.said)

    def test_some_without_a_base(self):
        merged = self.merge([span("a", 900, 1)], trace(span("b", 5, 1), baseTimeNanoseconds=BASE))
        self.assertEqual(times_in(merged), {"a": 5, "b": 5})
        self.assertRegex(self.said, "warning: no wall-clock base in 1.json;")

    def test_a_negative_result_warns(self):
        self.assertEqual(times_in(self.merge([span("a", 5, 1)], "--shift", "1=-7us")), {"a": -2})
        self.assertIn("start at -2us", self.said)

    def test_sync_chains_and_prefers_the_shortest_round_trip(self):
        inputs = (
            [span("a", 100, 1), sync(190, "slow", issue_ts=10), sync(102, "ab", issue_ts=98)],
            [span("b", 1000, 1), sync(1030, "slow"), sync(1000, "ab"), sync(1010, 7)],
            [span("c", 40, 1), sync(50, "7")],
        )
        merged = self.merge(*inputs, "--align", "sync")
        self.assertEqual(times_in(merged), {"a": 1000, "b": 1000, "c": 1000})
        issued = [e["args"]["issue_ts"] for e in having(merged, "c") if "issue_ts" in e["args"]]
        self.assertEqual(issued, [998, 910])

    def test_times_inside_a_profile_move(self):
        profile = event("P", 10, id="0x1", args={"data": {"startTime": 9, "other": 9}})
        moved = having(self.merge([profile], "--shift", "1=1500ns"), "P")
        profile.update(ts=11.5, args={"data": {"startTime": 10.5, "other": 9}})
        self.assertEqual(moved, [profile])


class Ids(MergeTest):
    def second_of(self, *events):
        """What becomes of the events in the second of two equal inputs; the first keeps them."""
        merged = self.merge(list(events), list(events), "--shift", "2=1s")["traceEvents"]
        timed = [e for e in merged if e["ph"] != "M"]
        self.assertEqual(timed[: len(events)], list(events))
        return timed[len(events) :]

    def test_references_follow_objects(self):
        snapshot = {"parts": [{"id": "Tile/0x9"}, {"id_ref": "0x9"}], "text": '"id_ref":"0x5"'}
        made, shot, user = self.second_of(
            event("N", 1, id="0x5"),
            event("O", 2, id="0x5", args={"snapshot": snapshot}),
            event("i", 3, args={"uses": {"id_ref": "0x5"}}),
        )
        self.assertNotEqual(made["id"], "0x5")
        self.assertEqual([shot["id"], user["args"]["uses"]["id_ref"]], [made["id"]] * 2)
        inner, reference = shot["args"]["snapshot"]["parts"]
        self.assertEqual(inner["id"], "Tile/" + reference["id_ref"])
        self.assertNotIn(reference["id_ref"], ("0x5", "0x9", made["id"]))
        self.assertEqual(shot["args"]["snapshot"]["text"], snapshot["text"])

    def test_linked_ids_follow(self):
        begin, link = self.second_of(
            event("b", 1, id=1), event("=", 2, id=2, args={"linked_id": 1})
        )
        self.assertEqual(link["args"]["linked_id"], begin["id"])
        self.assertFalse({begin["id"], link["id"]} & {1, 2})

    def test_ids_within_a_process_stay(self):
        counter, local = self.second_of(event("C", 1, id=3), event("b", 2, id2={"local": "0x3"}))
        self.assertEqual((counter["id"], local["id2"]), (3, {"local": "0x3"}))

    def test_a_thread_without_a_tid_stays_one(self):
        begin, end = self.second_of({"ph": "B", "ts": 1, "pid": 1}, event("E", 2))
        self.assertEqual((begin["pid"], begin["tid"]), (end["pid"], end["tid"]))

    def test_fxt_records_follow_their_processes(self):
        records = FUZZ_SEEDS / "records.fxt"
        self.tracekit("merge", records, records, "-o", "both.fxt")
        alone, both = ([e for e in self.events(p) if "fxt" in e] for p in (records, "both.fxt"))
        self.assertCountEqual([e["fxt"] for e in both], [e["fxt"] for e in alone] * 2)
        switches = [e for e in both if e["fxt"] == "legacy_context_switch"]
        pids = [(e["pid"], e["args"]["incoming_pid"]) for e in switches]
        self.assertEqual(pids, [(1, 7), (10_000_000, 10_000_001)])
        self.assertFalse([e for e in both if e["fxt"] in ("wakeup", "blob") and "pid" in e])

    def test_stack_frames_and_samples(self):
        def profile(leaf, **sample):
            return trace(
                span(leaf, 1, 1, tid=4, sf=2, esf="1"),
                stackFrames={"1": {"name": "main"}, "2": {"parent": 1, "name": leaf}},
                samples=[{"ts": 1.5, "tid": 4, "sf": 2, **sample}] * 3000,
            )

        merged = self.merge(profile("a"), profile("b"), profile("c", pid=1), "--shift", "2=1us")
        frames = merged["stackFrames"]
        self.assertEqual(len(frames), 6)
        spans = {e["name"]: e for e in having(merged, "X")}
        for name, used in spans.items():
            self.assertEqual(frames[used["sf"]], {"parent": used["esf"], "name": name})
            self.assertEqual(frames[used["esf"]], {"name": "main"})
        expected = [
            {"ts": e["ts"] + Decimal("0.5"), "tid": 4, "sf": e["sf"], "pid": e["pid"]}
            for _, e in sorted(spans.items())
            for _ in range(3000)
        ]
        self.assertTrue(merged["samples"] == expected)

    def test_a_sample_stays_with_a_process_whose_id_is_escaped(self):
        profile = trace(span("a", 1, 1, pid='"é"'), samples=[{"ts": 1, "pid": '"é"', "tid": 1}])
        merged = self.merge(profile, profile)
        pids = [event["pid"] for event in having(merged, "X")]
        self.assertEqual([sample["pid"] for sample in merged["samples"]], pids)


class Members(MergeTest):
    def test_agreed_members_stay_and_others_go_with_their_input(self):
        huge = "é\\" * 700_000
        merged = self.merge(
            trace(span("a", 1, 1), unit="ns", only=[1], otherData={"v": 1}, big=huge + "a"),
            trace(span("b", 1, 1), unit="ns", otherData={"v": 2}, big=huge + "b"),
        )
        self.assertEqual((merged["unit"], merged["only"]), ("ns", [1]))
        self.assertFalse({"otherData", "big"} & set(merged))
        own = [{"otherData": {"v": v}, "big": huge + end} for v, end in ((1, "a"), (2, "b"))]
        self.assertTrue([entry["members"] for entry in merged["mergedInputs"]] == own)

    def test_system_events_are_not_shown_at_wrong_times(self):
        system = trace(span("a", 1, 1), systemTraceEvents="# tracer: nop")
        self.assertIn("systemTraceEvents", self.merge(system, [span("b", 1, 1)]))
        merged = self.merge(system, "--shift", "1=1s")
        self.assertNotIn("systemTraceEvents", merged)
        self.assertIn("systemTraceEvents", merged["mergedInputs"][0]["members"])
        self.assertIn("merge-system-events", self.said)
