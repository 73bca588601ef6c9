"""tracekit merge: lost inputs, what it records of inputs, producers' clocks, and scheduling."""

import gzip

from harness import ANSWERS, span
from test_merge import MergeTest, having, metadata, trace


def starts(merged):
    return [event["ts"] for event in having(merged, "X")]


class LostInputs(MergeTest):
    def test_an_empty_or_damaged_trace_is_named(self):
        self.write("run/rank0.json", [span("a", 1, 1)])
        lost = {
            "rank1.json": b"",
            "rank2.json": b"\0" * 5000,
            "rank3.json.gz": gzip.compress(b"[]")[:5],
            "rank4.fxt": b"",
            "rank5.fxt": b"\1\2\3\4\5\6\7\10" * 9,
            "rank6.json": b"Killed\n",
            "rank7.jsonl": b"\n",
            "rank8.json": b'{"traceEvents": 5}',
        }
        for name, content in lost.items():
            with self.subTest(name):
                path = self.write(f"run/{name}", content)
                self.assertEqual(starts(self.merge("run", status=1)), [1])
                self.assertIn(f"run/{name}", self.said)
                self.merge("run", "--strict", "-o", "strict.json", status=1)
                self.assertNotIn("strict.json", self.files())
            path.unlink()

    def test_other_json_is_skipped(self):
        self.write("run/rank0.json", [span("a", 1, 1)])
        others = ['[{"file": "a.c"}]', '{"a": {"b": 1}}', "{}", "[1, 2]", '["a"]', "[[1]]"]
        others += ['{"loss": 1}\n{"loss": 2}\n', '// settings\n{"strict": true}']
        others += ['[\n  "a",\n  "b"\n]\n', "[\n  [1, 2],\n  [3, 4]\n]\n"]
        for number, content in enumerate(others):
            self.write(f"run/other{number}.json", content)
        self.write("run/empty.log", "")
        self.assertEqual(starts(self.merge("run")), [1])
        self.assertNotIn("other", self.said)


class Paths(MergeTest):
    def test_no_path_is_recorded(self):
        paths = [self.write(f"secret/{name}.json", [span("x", 1, 1)]) for name in ("one", "two")]
        for options in ([], ["--keep-ids"], ["--label=a", "--label=b"]):
            merged = self.merge(*paths, *options)
            self.assertNotIn("secret", str(merged))
        self.assertEqual([entry["label"] for entry in merged["mergedInputs"]], ["a", "b"])
        self.assertNotIn(".json", str(merged))


class Bases(MergeTest):
    def test_bazel(self):
        merged = self.merge(ANSWERS / "bazel-a.json", ANSWERS / "bazel-b.json")
        self.assertEqual(starts(merged), [1000, 60_001_000])
        self.assertEqual(merged["baseTimeNanoseconds"], 1_700_000_000 * 10**9)

    def test_other_data_without_a_base_stays_at_the_top(self):
        one = trace(span("a", 1, 1), otherData={"version": "1"})
        self.assertEqual(self.merge(one, one)["otherData"], {"version": "1"})

    def test_the_opencl_intercept_layer(self):
        self.tracekit("convert", ANSWERS / "start-time-b.json", "b.fxt")
        self.merge(ANSWERS / "start-time.json", "b.fxt", "-o", "both.json")
        self.assertEqual(starts(self.load("both.json")), [100, 2_500_100])
        self.assertNotIn("started", self.tracekit("info", "both.json").text)

        start = metadata("clintercept_start_time", 9, start_time="7335998904")
        again = self.merge("both.json", [start, span("quoted", 0, 1, pid=9)])
        self.assertEqual(starts(again), [100, 1_000_000, 2_500_100])

    def test_a_steady_clock_is_not_taken_for_the_wall_clock(self):
        merged = self.merge(ANSWERS / "start-time.json", ANSWERS / "bazel-a.json")
        self.assertEqual(starts(merged), [1000, 1000])
        self.assertIn("no wall-clock base in", self.said)


def record(kind, ts, **args):
    return {"ph": "i", "cat": "fxt", "name": kind, "ts": ts, "s": "g", "fxt": kind, "args": args}


def machine(name):
    """Thread 7 runs on CPU 1. Thread 8 is never scheduled."""
    return [
        {**metadata("thread_name", 1, name=name), "tid": 7},
        span(name, 1, 1, tid=7),
        span(f"{name} 8", 1, 1, tid=8),
        record("wakeup", 2, cpu=0, tid=7, waker=7),
        record("context_switch", 3, cpu=1, outgoing_state=3, outgoing_tid=0, incoming_tid=7),
    ]


class Scheduling(MergeTest):
    def check(self, merged, names, cpus):
        """Each switch leads to the thread of its own machine, and to no other."""
        events = merged["traceEvents"]
        switches = [event["args"] for event in events if event["name"] == "context_switch"]
        self.assertEqual([args["cpu"] for args in switches], cpus)
        self.assertEqual({args["outgoing_tid"] for args in switches}, {0})
        wakeups = [event["args"] for event in events if event["name"] == "wakeup"]
        woken = [args["tid"] for args in wakeups]
        self.assertEqual(woken, [args["waker"] for args in wakeups])
        self.assertEqual(woken, [args["incoming_tid"] for args in switches])
        for tid, name in zip(woken, names):
            on_thread = [event for event in events if event.get("tid") == tid]
            self.assertEqual([e.get("args", e)["name"] for e in on_thread], [name, name])

    def test_machines_stay_apart(self):
        for name in "abc":
            self.tracekit("convert", self.write(f"{name}.json", machine(name)), f"{name}.fxt")
        merged = self.merge("a.fxt", "b.fxt", "c.fxt")
        self.check(merged, "abc", [1, 3, 5])
        self.assertEqual([e["tid"] for e in having(merged, "X") if "8" in e["name"]], [8, 8, 8])

        self.tracekit("merge", "a.fxt", "b.fxt", "-o", "ab.fxt")
        self.check(self.merge("ab.fxt", "ab.fxt"), "abab", [1, 3, 5, 7])

    def test_a_thread_of_another_input_takes_no_cpu_time(self):
        plain = trace(span("plain", 1, 1, tid=7), samples=[{"tid": 7, "ts": 1}])
        self.check(self.merge(plain, machine("a")), "a", [1])
        merged = self.merge(machine("a"), plain)
        self.check(merged, "a", [1])
        self.assertEqual(merged["samples"][0]["tid"], having(merged, "X")[-1]["tid"])

    def test_parts_of_one_run_share_their_cpus(self):
        merged = self.merge(machine("a"), machine("b"), "--keep-ids")
        self.assertEqual([e["args"]["cpu"] for e in having(merged, "i")], [0, 0, 1, 1])
        self.assertEqual({e["tid"] for e in having(merged, "X")}, {7, 8})
