"""What stats, diff and spans group by, and the figures of stats that compare threads."""

import shutil

from harness import ANSWERS, event, span, thread_name
from test_spans import SpansTest
from test_stats import PROGRAM, StatsTest


class GroupsTest(StatsTest):
    def totals(self, *words):
        groups = self.tracekit("stats", "-f", "json", *words).json()["groups"]
        return {" ".join(group["key"].values()): group["total_ns"] // 1000 for group in groups}


class Places(GroupsTest):
    def write_rank(self, name, rank, length):
        """Each has one pid, and a process whose name could pass for another rank's."""
        named = {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "rank 99: x"}}
        events = [span("step", 0, length), event("C", 0, "memory", args={"used": length})]
        members = {} if rank is None else {"distributedInfo": {"backend": "nccl", "rank": rank}}
        self.write(name, {"traceEvents": events + ([] if rank is None else [named]), **members})

    def test_files(self):
        for name, length in (("x/a.json", 1), ("x/b.json", 2), ("y/a.json", 4)):
            self.write(name, [span("s", 0, length), event("b", 0, "job", id=1)])
        by_path = {"x/a.json": 2, "x/b.json": 4, "y/a.json": 8}
        self.assertEqual(self.totals("x", "y", "--by=file"), by_path)
        self.assertEqual(self.totals("x", "y", "--by=file-name"), {"a.json": 10, "b.json": 4})
        folded = self.tracekit("stats", "y", "--by=name", "--by=file", "-f", "folded").text
        self.assertEqual(folded, "y/a.json;s 4000\n")
        diff = self.tracekit("diff", "x/a.json", "y/a.json", "--by=file", "-f", "json").json()
        (row,) = diff["groups"]
        self.assertEqual((row["before"]["total_ns"], row["after"]["total_ns"]), (2000, 8000))

    def test_ranks_outlast_formats_merges_and_cuts(self):
        for name, rank, length in (("a", 0, 1), ("b", "1", 2), ("c", 10, 4), ("d", None, 8)):
            self.write_rank(f"in/{name}.json", rank, length)
        expected = {"0": 1, "1": 2, "10": 4, "": 8}
        self.assertEqual(self.totals("in", "--by=rank"), expected)
        self.tracekit("merge", "in/a.json", "in/b.json", "-o", "ab.pftrace")
        self.tracekit("merge", "in/c.json", "in/d.json", "-o", "cd.fxt")
        self.assertEqual(self.totals("cd.fxt", "--by=rank"), {"10": 4, "": 8})
        for words in (
            ("merge", "in"),
            ("merge", "in", "--plain"),
            ("merge", "ab.pftrace", "cd.fxt"),
            ("merge", *(w for n in "abcd" for w in (f"--label=n: {n}", f"in/{n}.json"))),
        ):
            with self.subTest(words):
                self.tracekit(*words, "-o", "all.fxt")
                self.assertEqual(self.totals("all.fxt", "--by=rank"), expected)
                options = ("--by=rank", "--name=step", "--min-duration=2us", "--end=3us")
                self.assertEqual(self.totals("all.fxt", *options), {"1": 2, "10": 3, "": 3})

    def test_ranks_of_a_merge_that_kept_its_ids(self):
        for rank in (0, 1):
            events = [span("s", 0, rank + 1, pid=5 + rank)]
            self.write(
                f"in/{rank}.json", {"traceEvents": events, "distributedInfo": {"rank": rank}}
            )
        self.tracekit("merge", "in", "--keep-ids", "-o", "all.json")
        self.assertEqual(self.totals("all.json", "--by=rank"), {"0": 1, "1": 2})

    def test_counters_go_by_rank_and_file_too(self):
        self.write_rank("a.json", 3, 1)
        self.write_rank("b.json", 4, 2)
        words = ("stats", "a.json", "b.json", "--by=rank", "--by=file")
        counters = self.tracekit(*words, "-f", "json").json()["counters"]
        found = [(counter["file"], counter["rank"], counter["max"]) for counter in counters]
        self.assertEqual(found, [("a.json", "3", 1), ("b.json", "4", 2)])
        self.assertIn("memory used of rank 4 in b.json", self.tracekit(*words).text)


class Folding(GroupsTest, SpansTest):
    def assert_folds(self, options, expected):
        """`expected` has pairs of names, and single names that stay."""
        pairs = [(item, item) if isinstance(item, str) else item for item in expected]
        events = [span(name, at, 1) for at, (name, _) in enumerate(pairs)]
        found = self.columns(events, "name", *options)
        self.assertEqual([name for (name,) in found], [folded for _, folded in pairs])
        self.assertEqual(set(self.totals("in.json", *options)), {folded for _, folded in pairs})

    def test_numbers(self):
        expected = [("ProfilerStep#551", "ProfilerStep#N"), ("7", "N"), "aten::conv2d", ""]
        expected += [("worker12 took 1.5ms, 0x1F", "workerN took Nms, N"), ("128x64.", "NxN.")]
        self.assert_folds(["--fold=numbers"], expected)

    def test_addresses(self):
        expected = [("<Task object at 0x7f3a10>", "<Task object at ADDR>"), ("f_0XAB", "f_ADDR")]
        expected += [("at 00007FF6A1B2C3D4", "at ADDR"), ("0000000140001000:1", "ADDR:1")]
        expected += ["size 16777216", "10x20", "deadbeef", "prefix12345678", "0x"]
        self.assert_folds(["--fold=addresses"], expected)

    def test_templates(self):
        expected = [
            ("std::vector<std::pair<int, a<b>>>::size", "std::vector<T>::size"),
            ("f<(1 > 2), auto() -> int>(map<k, v>&)", "f<T>(map<T>&)"),
            ("operator<<<char>(s<c>)", "operator<<<T>(s<T>)"),
            ("a<&b::operator> >::operator< <int>", "a<T>::operator< <T>"),
            ("operator()<int>", "operator()<T>"),
            ("operator==<a<b>>", "operator==<T>"),
            ("name[abi:cxx11]<int>", "name[abi:cxx11]<T>"),
            *("operator<", "operator<=>", "<lambda> (a.py:1)", "a < b > c", "cut<short, a<b>"),
        ]
        self.assert_folds(["--fold=templates"], expected)

    def test_expressions_apply_in_order(self):
        rules = [r"^(GET|PUT) /[a-z]+=\1 /PATH", r"id\=[0-9]+=id\=\\", "x*=-", " [(].*="]
        expected = [("GET /a GET /b", "GET /PATH GET /b"), ("id=1,id=22", "id=\\,id=\\")]
        expected += [("axxb\0xé (file)", "a-b\0-é")]
        self.assert_folds([f"--fold={rule}" for rule in rules], expected)

    def test_wrong_rules(self):
        self.write("in.json", PROGRAM)
        for rule, cause in (
            ("digits", "use numbers, addresses"),
            ("=x", "use numbers, addresses"),
            ("id=[0-9]=N", "write \\="),
            ("(=x", "not a regular expression"),
            (r"(a)=\2", "no group 2"),
        ):
            self.assertIn(cause, self.tracekit("stats", "in.json", "--fold", rule, status=2).stderr)
        self.tracekit("stats", "in.json", "--samples", "--demangle", status=2)

    def test_demangling_comes_first(self):
        expected = [("_ZN2ns3addEii", "ns::add(int, int)"), ("run __Z1fv!", "run f()!")]
        expected += [("_Z1gIiEvT_", "void g<T>(int)"), ("_Z1fv.cold", "f() [clone .cold]")]
        self.assert_folds(["--fold=templates", "--demangle"], [*expected, "i", "_Zebra", "_Z"])

    def test_pairing_and_selection_see_the_names_as_they_were(self):
        events = [event("B", 0, "dma 1"), event("B", 1, "dma 2")]
        events += [event("E", 10, "dma 1"), event("E", 30, "dma 2")]
        rows = self.columns(events, "name duration_ns", "--fold=numbers")
        self.assertEqual(rows, [("dma N", 10000), ("dma N", 29000)])
        self.assertEqual(self.totals("in.json", "--fold=numbers", "--name=dma 2"), {"dma N": 29})

    def test_a_word_goes_on_after_a_match(self):
        self.assert_folds([r"--fold=\<[a-z]=_"], [("one two", "_ne _wo")])

    def test_what_else_is_folded(self):
        events = [thread_name(1, "pool 1"), thread_name(2, "pool 2")]
        for n in (1, 2):
            events.append(event("B", 0, f"s{n}", cat=f"c{n}", tid=n, args={"n": n}))
            events.append(event("E", n, tid=n, args={"path": f"{n}.c"}))
            events.append(event("C", 0, f"queue {n}", args={"value": 3 * n}))
        self.write("in.json", events)
        for key, expected in (
            ("thread-name", {"pool N": 3}),
            ("arg:path", {"N.c": 3}),
            ("arg:n", {"1": 1, "2": 2}),
            ("category", {"c1": 1, "c2": 2}),
            ("thread", {"pool 1 (1:1)": 1, "pool 2 (1:2)": 2}),
        ):
            self.assertEqual(self.totals("in.json", "--fold=numbers", "--by", key), expected)
        (counter,) = self.report(events, "--fold=numbers")["counters"]
        self.assertEqual((counter["name"], counter["time_mean"]), ("queue N", 4.5))
        stacks = self.tracekit("stats", "in.json", "--fold=numbers", "-f", "folded").text
        self.assertEqual(stacks, "sN 3000\n")

    def test_equal_runs_pass_a_gate_with_folded_addresses(self):
        runs = [ANSWERS / f"addresses-{run}.json" for run in ("before", "after")]
        self.tracekit("diff", *runs, "--fail-above=10%", status=1)
        self.tracekit("diff", *runs, "--fail-above=10%", "--fold=addresses")


class Times(StatsTest):
    def fields(self, events, names, *options):
        groups = self.report(events, *options)["groups"]
        return {
            " ".join(group["key"].values()): tuple(group[name] for name in names.split())
            for group in groups
        }

    def test_cpu_time_counts_recursion_once(self):
        events = [span("a", 0, 100, tdur=60), span("a", 10, 20, tdur=15), span("a", 200, 5)]
        events += [event("B", 40, "b", tts=1000), event("E", 50, tts=1007), span("c", 60, 5, tts=1)]
        events += [span("backwards", 70, 1, tdur=-1), span("text", 80, 1, tdur="soon")]
        expected = {"a": (60000, 2), "b": (7000, 1)}
        expected |= dict.fromkeys(("c", "backwards", "text"), (None, 0))
        self.assertEqual(self.fields(events, "cpu_ns cpu_count"), expected)
        text = self.tracekit("stats", "in.json", "--sort=cpu").text
        self.assertIn("CPU time is that of the 3 spans that have it.", text)
        self.assertRegex(text, r"self +cpu +count.*\n.* 60\.0us .* a\n.* 7\.00us .* b\n")

    def test_cpu_time_inside_a_span_without_any(self):
        events = [event("B", 0, "open", tts=0), span("open", 10, 20, tdur=15)]
        events += [span("open", 12, 5, tdur=4), span("open", 40, 20), span("open", 45, 5, tdur=3)]
        events += [event("B", 100, "late", tid=2, tts=0), span("late", 101, 5, tid=2, tdur=2)]
        events += [span("across", 110, 50, tid=2), event("E", 120, tid=2, tts=9)]
        expected = {"open": (18000, 3), "late": (9000, 2), "across": (None, 0)}
        self.assertEqual(self.fields(events, "cpu_ns cpu_count"), expected)
        cut = [span("a", 0, 100, tdur=60), span("b", 20, 10, tdur=7)]
        figures = self.fields(cut, "cpu_ns", "--by=thread", "--start=10us")
        self.assertEqual(list(figures.values()), [(7000,)])

    def test_a_gate_on_cpu_time_needs_it(self):
        for name, cpu in (("old", {"tdur": 2000}), ("new", {"tdur": 4000}), ("none", {})):
            self.write(f"{name}.json", [span("a", 0, 9000, **cpu)])
        gate = ("--metric=cpu", "--fail-above=10%")
        self.tracekit("diff", "new.json", "old.json", *gate)
        self.tracekit("diff", "old.json", "new.json", *gate, status=1)
        refused = self.tracekit("diff", "old.json", "none.json", *gate, status=1)
        self.assertIn("no CPU time", refused.stderr)

    def test_how_parallel(self):
        events = [span("cc", 0, 40), span("cc", 5, 10), span("cc", 10, 20, tid=2)]
        events += [event("B", 20, "cc", tid=3), event("E", 50, tid=3), span("cc", 50, 10, tid=4)]
        events += [span("ld", 70, 10), span("ld", 80, 10, tid=2), span("ld", 85, 0, tid=3)]
        names = "wall_ns mean_concurrency peak_concurrency"
        self.assertEqual(
            self.fields(events, names), {"cc": (60000, 10 / 6, 3), "ld": (20000, 1, 1)}
        )
        text = self.tracekit("stats", "in.json").text
        self.assertRegex(text, r"wall +parallel +peak.*\n.* 60\.0us +1\.67x +3 ")
        shutil.copy(self.folder / "in.json", self.folder / "again.json")
        self.assertEqual(self.fields(events, names, "again.json")["cc"], (120000, 10 / 6, 3))

    def test_means_over_time(self):
        def mean(*options):
            return [counter["time_mean"] for counter in self.report(events, *options)["counters"]]

        samples = ((1, 0, 100), (1, 1, 0), (2, 5, 20), (1, 9, 10))
        events = [event("C", ts, "c", pid=pid, args={"v": v}) for pid, ts, v in samples]
        events.append(span("to the end", 0, 10))
        self.assertEqual(mean("--by=process"), [11, 20])
        self.assertEqual(mean(), [(100 + 10 + 20 * 5) / 15])
        self.assertEqual(mean("--by=process", "--start=500ns", "--end=2500ns"), [25])
        events = [event("C", 1, "c", args={"v": v}) for v in (2, 4)]
        self.assertEqual(mean(), [3])
