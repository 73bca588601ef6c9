"""The manual's recipes for a slow build, for SQLite, and for many ranks in DuckDB.

TRACEKIT_FULL_TESTS=1 gives the last its thousand ranks.
"""

import os
import re

from harness import BUILD, ROOT, CommandTest, needs, span


def scripts_of(page, title):
    """The displays of a subsection, as a shell gets them."""
    text = (ROOT / "man" / page).read_text().split(f".Ss {title}\n")[1]
    text = re.split(r"^\.S[hs] ", text, flags=re.M)[0].replace("\\e", "\\")
    return re.findall(r"^\.Bd[^\n]*\n(.*?)^\.Ed", text, re.M | re.S)


def detail(name, start, length, text):
    return span(name, start, length, args={"detail": text})


class Recipes(CommandTest):
    def outputs(self, page, title):
        env = {"PATH": f"{BUILD}:{os.environ['PATH']}", "PARALLEL_HOME": str(self.folder)}
        scripts = scripts_of(page, title)
        return [self.run_program("sh", "-ec", script, env=env).text for script in scripts]

    def test_the_slow_headers_and_templates_of_a_build(self):
        for unit, (name, kind) in enumerate((("a", "int"), ("b", "char"))):
            events = [
                detail("Source", 20, 100, "inner.h"),
                detail("Source", 10, 200 + 100 * unit, "outer.h"),
                detail("InstantiateClass", 410, 30, f"Node<{kind}>"),
                detail("InstantiateFunction", 400, 100 + unit, f"Tree<Pair<{kind}, int>>::add"),
                detail("OptFunction", 600, 40, f"_Z4sortI{kind[0]}EvT_"),
                span("ExecuteCompiler", 0, 1000),
            ]
            start = 1_750_000_000_000_000 + 400 * unit
            self.write(f"build/{name}.cpp.json", {"traceEvents": events, "beginningOfTime": start})
            self.write(f"build/{name}.cpp.o", b"\x7fELF")
        self.write("build/compile_commands.json", [{"file": "a.cpp"}])
        title = "The slow headers and templates of a build"
        headers, templates, functions, parallel = self.outputs("tracekit-stats.1", title)
        self.assertRegex(headers, r"\n *500us +300us +2 .* outer.h\n *200us +200us +2 .* inner.h\n")
        self.assertRegex(templates, r" 141us +2 .* Tree<T>::add\n.* 60.0us +2 .* Node<T>\n")
        self.assertRegex(templates, r"name\n.* 101us .*b.cpp.json .*=Tree<Pair<char, int>>::add\n")
        self.assertRegex(functions, r"\n *40.0us .* void sort<T>\(char\)\n")
        self.assertRegex(parallel, r"2.00ms +2.00ms +1.40ms +1.43x +2 .* ExecuteCompiler\n")

    @needs("sqlite3")
    def test_parents_and_children_in_sqlite(self):
        events = [span("frame", 0, 50), span("draw", 1, 7), span("draw", 10, 5)]
        self.write("game.json", [*events, span("menu", 60, 9), span("draw", 61, 2)])
        (rows,) = self.outputs("tracekit-spans.1", "Parents and children in SQLite")
        self.assertEqual(rows, "frame|2|12000\nmenu|1|2000\n")

    @needs("duckdb")
    @needs("parallel")
    def test_many_ranks_in_duckdb(self):
        ranks = 1000 if os.environ.get("TRACEKIT_FULL_TESTS") else 40
        delays = {ranks - 3: 500, 7: 80, 33: 20}
        for rank in range(ranks):
            # Each has the same pid, and a clock that starts at another time.
            late = delays.get(rank, 0)
            events = [span("python", 0, 9000, pid=0, tid=-1)]
            for step in (1, 2, 3):
                start = 2000 * step - rank + late
                events.append(span("ncclKernel_AllReduce", start, 600 - late, pid=0, tid=7))
            members = {"baseTimeNanoseconds": 1_750_000_000_000_000_000 + 1000 * rank}
            members["distributedInfo"] = {"rank": rank}
            self.write(f"ranks/rank{rank}.json", {"traceEvents": events, **members})
        _, rows = self.outputs("tracekit-spans.1", "A thousand ranks in DuckDB")
        expected = [f"{rank},{1000 * late}" for rank, late in delays.items()]
        self.assertEqual(rows.split(), ["rank,mean_late_ns", *expected])

        self.tracekit("spans", "job.fxt", "-o", "all.csv")
        query = "SELECT column_name, column_type FROM (DESCRIBE FROM 'all.csv')"
        lines = self.run_program("duckdb", "-csv", "-c", query).text.split()
        types = dict(line.split(",") for line in lines)
        numbers = ("pid", "tid", "start_ns", "duration_ns", "self_ns", "depth", "id", "rank")
        self.assertEqual({types[name] for name in numbers}, {"BIGINT"})
