"""tracekit stats --samples and --tasks, on small made-up traces."""

from harness import CommandTest, span
from v8 import cpuprofile


def instant(name, ts, category="app", tid=1, **args):
    return {"ph": "i", "name": name, "cat": category, "ts": ts, "pid": 1, "tid": tid, "args": args}


def sample(function, ts, **more):
    return instant(function, ts, "tracekit.sample", **more)


class Samples(CommandTest):
    def show(self, trace, *words, **options):
        return self.tracekit("stats", "--samples", self.write("in.json", trace), *words, **options)

    def folded(self, trace):
        return self.show(trace, "--format", "folded").text.splitlines()

    def test_stack_is_the_spans_around_the_sample(self):
        trace = [
            sample("read", 15, weight=4),
            span("inner", 10, 10),
            sample("malloc", 20, activity="allocating", weight=2),
            sample("other", 15, tid=2),
            {"ph": "B", "name": "outer", "ts": 0, "pid": 1, "tid": 1},
            {"ph": "E", "ts": 30, "pid": 1, "tid": 1},
            sample("after", 31),
        ]
        expected = ["outer;inner;read 4", "outer;<allocating>;malloc 2", "after 1", "other 1"]
        self.assertEqual(self.folded(trace), expected)

    def test_recursion_is_folded(self):
        trace = [span(name, depth, 100 - 2 * depth) for depth, name in enumerate("aababc")]
        trace += [sample("c", 50), sample("f", 3.5, weight=2)]
        self.assertEqual(self.folded(trace), ["a;f 2", "a;b;c 1"])

    def totals_after(self, *words):
        rows = self.tracekit("diff", "--samples", "-f", "json", *words).json()["groups"]
        return {row["key"]["function"]: row["after"]["total_ns"] for row in rows}

    def test_v8_keeps_the_functions_between_two_calls_of_one(self):
        trace = cpuprofile(["load;app;load;parse", "load;app;load;parse", "load;app", "load"])
        self.assertEqual(self.folded(trace), ["load 1", "load;app 1", "load;app;load;parse 2"])
        totals = {"load": 30000, "app": 30000, "parse": 20000}
        self.assertEqual(self.totals_after("in.json", "in.json"), totals)

    def test_folding_matches_the_bundles_of_two_builds(self):
        for name, bundle in (("old", "3f2a9c1d"), ("new", "77b0e4aa")):
            frames = {f: {"url": f"app.{bundle}.js", "lineNumber": 6} for f in ("f1", "f2")}
            self.write(name, cpuprofile(["f1;g", "f2;g", "f2", "g"], frames=frames))
        rules = ("--fold=addresses", "--fold=numbers")
        stacks = self.tracekit("stats", "--samples", "new", "-f", "folded", *rules).text
        self.assertEqual(stacks, "fN app.ADDR.js:7 1\nfN app.ADDR.js:7;g 2\ng 1\n")
        self.assertEqual(
            self.totals_after("old", "new", *rules), {"fN app.ADDR.js": 30000, "g": 20000}
        )
        for option, cause in (("--fold=f", "cannot fold by 'f'"), ("--by=name", "--by does not")):
            self.assertIn(
                cause, self.tracekit("stats", "--samples", "new", option, status=2).stderr
            )

    def test_tree_and_its_top(self):
        trace = [
            span("a", 0, 10),
            sample("f", 1, weight=7),
            sample("g", 2),
            sample("h", 11, weight=2),
        ]
        trace += [instant("misses", ts, "tracekit.hits", count=3) for ts in (1, 2)]
        rows = [line.split() for line in self.show(trace).text.splitlines()]
        self.assertEqual(rows[1:3], [["80.0%", "8", "a"], ["70.0%", "70.0%", "7", "f"]])
        self.assertEqual(rows[-1], ["6", "misses"])
        frames = self.show(trace, "--top", "3", "--format", "json").json()["frames"]
        self.assertEqual([(f["name"], f["depth"]) for f in frames], [("a", 0), ("f", 1), ("h", 0)])

    def test_chrome_members_and_events(self):
        trace = {
            "samples": [
                {"sf": 2, "weight": 2.5},
                {"sf": "2", "weight": "1.5"},
                {"stack": ["x", 'y"']},
            ],
            "traceEvents": [{"ph": "P", "name": "cpu", "ts": 1, "pid": 1, "tid": 1, "sf": 1}],
            "stackFrames": {"2": {"name": "a;b},\x1b", "parent": 1}, "1": {"name": "main"}},
        }
        self.assertEqual(self.folded(trace), ["main 1", "main;a,b},\\x1b 4", 'x;y" 1'])

    def test_members_that_come_in_many_pieces(self):
        frames = {str(n): {"name": f"f{n}", "parent": n - 1} for n in range(1, 50001)}
        samples = [{"sf": n, "name": '\\"],'} for n in range(1, 50001)]
        report = self.show(
            {"traceEvents": [], "stackFrames": frames, "samples": samples}, "--format", "json"
        ).json()
        self.assertEqual((report["weight"], len(report["frames"])), (50000, 1000))

    def test_broken_members(self):
        frames = {"1": {"name": "a", "parent": 2}, "2": {"name": "b", "parent": 1}, "3": 7}
        samples = [{"sf": 1}, {"sf": 9}, {"sf": 3}, {"sf": 1, "weight": -4}, 5, [], "x"]
        trace = {"traceEvents": [], "stackFrames": frames, "samples": samples}
        self.assertEqual(self.folded(trace), ["[unknown] 2", "b;a 1"])
        for value in ([], {}, "a,b", 3, None):
            trace = {"traceEvents": [], "stackFrames": value, "samples": value}
            self.assertIn("no samples", self.show(trace, status=1).stderr)


def task(role, name, ts, dur, number, parent, source=1):
    args = {"task_role": role, "task": number, "parent": parent, "source": source}
    return span(name, ts, dur, tid=parent if role == "dispatch" else number, args=args)


class Tasks(CommandTest):
    TRACE = (
        task("source", "timer", 0, 5, 9, 0, 9),
        task("source", "click", 100, 10, 1, 0),
        task("dispatch", "post", 101, 0, 2, 1),
        task("dispatch", "post", 102, 0, 3, 1),
        task("dispatch", "forgotten", 103, 0, 5, 1),
        task("run", "paint", 110, 90, 3, 1),
        task("run", "fetch", 131, 20, 2, 1),
        instant("url=/a", 132, tid=2, task_role="label", task=2, parent=1, source=1),
        task("dispatch", "post", 140, 0, 4, 2),
        task("run", "parse", 240, 10, 4, 2),
        task("run", "parse", 290, 10, 4, 2),
    )

    def show(self, trace, *words, **options):
        return self.tracekit("stats", "--tasks", self.write("in.json", trace), *words, **options)

    def test_tree_figures_and_critical_path(self):
        report = self.show(self.TRACE, "--format", "json").json()
        keys = ("name", "depth", "queued_ns", "run_ns", "critical", "labels")
        self.assertEqual(
            [tuple(row[key] for key in keys) for row in report["tasks"]],
            [
                ("click", 0, None, 10000, True, []),
                ("fetch", 1, 30000, 20000, True, ["url=/a"]),
                ("parse", 2, 100000, 20000, True, []),
                ("paint", 1, 8000, 90000, False, []),
                ("forgotten", 1, None, None, False, []),
                ("timer", 0, None, 5000, True, []),
            ],
        )
        click = report["sources"][0]
        self.assertEqual((click["latency_ns"], click["critical_queued_ns"]), (200000, 130000))

    def test_text_and_its_top(self):
        text = self.show(self.TRACE, "--top", "1").text
        self.assertIn("Source 1: 4 tasks in 200us; the critical path spent 130us in queues", text)
        self.assertRegex(text, r"31.0us +30.0us +20.0us +\* +fetch +url=/a\n")
        self.assertRegex(text, r"never +forgotten")
        self.assertNotIn("timer", text)

    def test_missing_parents_cycles_and_open_runs(self):
        trace = [task("run", "a", 0, 1, 2, 3), {**task("run", "b", 5, 0, 3, 2), "ph": "B"}]
        rows = self.show(trace, "--format", "json").json()["tasks"]
        self.assertEqual(
            [(r["id"], r["depth"], r["run_ns"]) for r in rows],
            [(1, 0, None), (2, 1, 1000), (3, 2, None)],
        )

    def test_the_output_for_a_long_chain_is_not_quadratic(self):
        trace = [task("run", "step", n, 1, n + 1, n) for n in range(1, 20000)]
        self.assertLess(len(self.show(trace).text), 20000 * 120)

    def test_trace_without_tasks(self):
        self.assertIn("no tasks", self.show([span("a", 0, 1)], status=1).stderr)
