"""Reading .cpuprofile files."""

import gzip
import json
import random

from harness import CommandTest, span
from v8 import cpuprofile

GC = "(garbage collector)"
SIMPLE = cpuprofile(["a", "a;b", "a;b", "a;c", "d", "d"])
SPANS = [("a", 1010, 40), ("b", 1020, 20), ("c", 1040, 10), ("d", 1050, 10)]


def old_form(profile, **times):
    nodes = {node["id"]: node for node in profile["nodes"]}

    def nested(node):
        children = [nested(nodes[child]) for child in node["children"]]
        return {**node["callFrame"], "id": node["id"], "children": children}

    return {"head": nested(nodes[1]), "samples": profile["samples"], **times}


class CpuProfile(CommandTest):
    def read(self, content, *words, name="in", status=0):
        result = self.tracekit("convert", self.write(name, content), *words, status=status)
        self.said = result.stderr
        return result.events() if result.stdout else []

    def spans(self, content, *words, **options):
        events = self.read(content, *words, **options)
        return [(e["name"], e["ts"], e["dur"]) for e in events if e["ph"] == "X"]

    def test_shared_frames_stay_open(self):
        self.assertEqual((self.spans(SIMPLE), self.said), (SPANS, ""))
        self.assertEqual(self.spans(SIMPLE, "--keep-order"), SPANS)

    def test_random_stacks_give_each_path_its_time(self):
        for seed in range(5):
            draw = random.Random(seed)
            stacks = [";".join(draw.choices("ab", k=draw.randint(1, 5))) for _ in range(1500)]
            deltas = [draw.randint(0, 3) for _ in stacks]
            wanted = {}
            for stack, length in zip(stacks, deltas[1:]):
                wanted[stack] = wanted.get(stack, 0) + length * 1000
            path = self.write("in", cpuprofile(stacks, deltas))
            lines = self.tracekit("stats", path, "--format=folded").text.splitlines()
            found = {line.split()[0]: int(line.split()[1]) for line in lines}
            self.assertEqual(found, {stack: ns for stack, ns in wanted.items() if ns})

    def test_the_collector_goes_on_top_and_idle_is_a_gap(self):
        stacks = ["a;b", GC, GC, "a;b", "(idle)", GC, "(program)", "", "a", "a"]
        self.assertEqual(
            self.spans(cpuprofile(stacks, start=-10)),
            [("a", 0, 40), ("b", 0, 40), (GC, 10, 20), (GC, 50, 10), ("(program)", 60, 10)]
            + [("a", 80, 10)],
        )

    def test_the_dummy_that_starts_a_profile_is_not_shown(self):
        profile = cpuprofile(["x", "x;a", "b", "b"], frames={"x": {"url": "native dummy.js"}})
        self.assertEqual(self.spans(profile), [("a", 1020, 10), ("b", 1030, 10)])

    def test_time_does_not_run_back_and_later_samples_keep_theirs(self):
        profile = cpuprofile(["a", "b", "c", "d", "d"], [0, 10, -4, 14, 5], start=0)
        self.assertEqual(self.spans(profile), [("a", 0, 10), ("c", 10, 10), ("d", 20, 5)])

    def test_a_function_is_its_name_and_place(self):
        place = {"url": "file:///src/é.js", "lineNumber": 11, "columnNumber": 4}
        frames = {
            "x": {"functionName": "", **place},
            "y": {"functionName": ""},
            "f1": {"functionName": "f", **place},
            "f2": {"functionName": "f", **place},
            "f3": {"functionName": "f", **place, "columnNumber": 9},
        }
        events = self.read(cpuprofile(["x", "y", "f1", "f2", "f3", "f3"], frames=frames))
        self.assertEqual(
            [(e["name"], e["dur"]) for e in events],
            [("(anonymous é.js:12)", 10), ("(anonymous)", 10), ("f", 20), ("f", 10)],
        )
        self.assertEqual(events[2]["args"], {"url": place["url"], "line": 12, "column": 5})

    def test_the_old_form(self):
        stamps = [1010, 1020, 1030, 1040, 1050, 1060, 1070]
        self.assertEqual(self.spans(old_form(SIMPLE, startTime=0, timestamps=stamps)), SPANS)
        self.assertEqual(self.said, "")
        placed = cpuprofile(["f", "f"], frames={"f": {"url": "a.js", "lineNumber": 7}})
        (event,) = self.read(old_form(placed, timestamps=[1, 2]))
        self.assertEqual(event["args"], {"url": "a.js", "line": 7})

    def test_samples_without_times_are_spread_evenly(self):
        self.assertEqual(self.spans(old_form(SIMPLE, startTime=0.00101, endTime=0.00107)), SPANS)
        self.assertIn("[cpuprofile-no-times]", self.said)

    def test_ids_come_from_the_name_that_node_gives(self):
        for name, ids, names in (
            ("CPU.20250101.120000.4242.0.001.cpuprofile", (4242, 4242), ["node", "main"]),
            ("a/CPU.20250101.120000.4242.3.002.cpuprofile.gz", (4242, 3), ["node", "worker 3"]),
            ("CPU.20250101.120000.1.1.002.cpuprofile", (1, 2**31 - 1), ["node", "worker 1"]),
            ("CPU.2025.cpuprofile", (1, 1), []),
        ):
            events = self.read(SIMPLE, name=name)
            self.assertEqual({(e["pid"], e["tid"]) for e in events if e["ph"] == "X"}, {ids})
            self.assertEqual([e["args"]["name"] for e in events if e["ph"] == "M"], names)

    def test_other_commands(self):
        main = self.write("run/CPU.20250101.120000.7.0.001.cpuprofile", SIMPLE)
        slow = cpuprofile(["a", "a"], [10, 9000])
        worker = self.write("run/CPU.20250101.120000.7.1.002.cpuprofile", slow)
        merged = self.tracekit("merge", "run", "--keep-ids").events()
        self.assertEqual({(e["pid"], e["tid"]) for e in merged if e["ph"] == "X"}, {(7, 7), (7, 1)})
        self.tracekit("diff", main, worker, "--fail-above=10%", status=1)
        self.tracekit("diff", main, main, "--fail-above=10%")
        self.assertIn("V8 CPU profile", self.tracekit("info", main).text)
        self.tracekit("validate", "--strict", main)
        said = self.tracekit("convert", main, "a.cpuprofile", status=2).stderr
        self.assertIn("a V8 CPU profile can be read but not written", said)

    def test_as_people_save_it(self):
        text = json.dumps(SIMPLE, indent=2)
        for content in (
            text.replace("\n", "\r\n"),
            "\ufeff" + text,
            text.encode("utf-16"),
            "\n\n" + text + "\n",
            text + "\0" * 99,
            gzip.compress(text.encode()),
            json.dumps({**SIMPLE, "$vscode": {"rootPath": "/"}}, sort_keys=True),
            {"profile": SIMPLE},
            dict(reversed(SIMPLE.items())),
        ):
            with self.subTest(str(content)[:20]):
                self.assertEqual((self.spans(content), self.said), (SPANS, ""))
        self.assertEqual(self.spans(text.replace("10\n  ]", "10,]")), SPANS)
        self.assertIn("[json-trailing-comma]", self.said)

    def test_a_cut_keeps_the_samples_that_have_their_whole_time(self):
        text = json.dumps(SIMPLE)
        self.assertEqual(
            self.spans(text[: -len("0, 10, 10]}")]), [("a", 1010, 20), ("b", 1020, 10)]
        )
        self.assertRegex(self.said, r"\A[^\n]*\[truncated\]\n\Z")
        self.assertEqual(self.spans(text[: text.index("timeDeltas")]), [])
        self.assertIn("[truncated]", self.said)
        self.read(text[:-9], "--strict", status=1)

    def test_damage_is_named(self):
        text = json.dumps(SIMPLE)
        for content, rule in (
            (text[:-12] + "\0\0\0\0" + text[-8:], "hole"),
            (text.replace('"samples":', '"samples"]'), "json-broken-event"),
            (text + text, "json-broken-event"),
            ({**SIMPLE, "timeDeltas": [10] * 5}, "cpuprofile-sample-count"),
            ({**SIMPLE, "timeDeltas": [10] * 7}, "cpuprofile-sample-count"),
        ):
            with self.subTest(rule):
                self.read(content, status=1)
                self.assertIn(f"[{rule}]", self.said)

    def test_missing_nodes_and_cycles(self):
        nodes = [
            {"id": 2, "parent": 3, "callFrame": {"functionName": "a"}},
            {"id": 3, "parent": 2, "callFrame": {"functionName": "b"}},
        ]
        profile = {"nodes": nodes, "startTime": 0, "samples": [2, 9, 9], "timeDeltas": [0, 1, 1]}
        self.assertEqual(self.spans(profile), [("b", 0, 1), ("a", 0, 1), ("(unknown)", 1, 1)])
        self.assertRegex(self.said, r"2 times.*\[cpuprofile-missing-node\]")

    def test_what_only_looks_like_one(self):
        heap = {"head": {"callFrame": {"functionName": "(root)"}, "selfSize": 0}, "samples": []}
        for content, cause in ((heap, "heap profile"), ({"nodes": SIMPLE["nodes"]}, "no .samples")):
            self.read(content, status=1)
            self.assertRegex(self.said, cause)
        trace = {"metadata": SIMPLE, "nodes": [], "traceEvents": [span("s", 1, 2, args=SIMPLE)]}
        self.assertEqual(self.spans(trace), [("s", 1, 2)])
        self.assertEqual(self.spans({"profile": SIMPLE, **trace}), [("s", 1, 2)])

    def test_memory_is_bounded(self):
        self.read(json.dumps(SIMPLE) + " " * (17 << 20), "--memory=1M", status=1)
        self.assertIn("raise --memory", self.said)
