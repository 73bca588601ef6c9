"""Reading Ninja's logs, and merging them with clang's time traces."""

import gzip
import json
import random
import zlib

from harness import CommandTest, span

BASE = 1_700_000_000_000  # a Unix time in milliseconds


def lines(*edges, base=None, version=5):
    """Each edge is a start, an end and its outputs. `base` dates the build."""
    text = ""
    for start, end, *outputs in edges:
        mtime = 0 if base is None else (base + (end if version == 5 else start)) * 10**6
        for output in outputs:
            text += f"{start}\t{end}\t{mtime}\t{output}\t{zlib.crc32(outputs[0].encode()):x}\n"
    return text


def log(*builds, version=5):
    return f"# ninja log v{version}\n" + "".join(builds)


BUILD = lines((0, 100, "a.o"), (1, 150, "b c.o", "b.d"), (100, 200, "c.o"), (200, 300, "app"))
EDGES = [("a.o", 0, 100, 1), ("b c.o, b.d", 1, 149, 2), ("c.o", 100, 100, 1), ("app", 200, 100, 1)]


class NinjaTest(CommandTest):
    def run_for_spans(self, *words, status=0, **options):
        result = self.tracekit(*words, status=status, **options)
        self.said = result.stderr
        self.trace = result.events() if result.stdout else []
        return [event for event in self.trace if event["ph"] == "X"]


class Log(NinjaTest):
    def edges(self, content, *words, status=0):
        spans = self.run_for_spans("convert", self.write("in", content), *words, status=status)
        return [(e["name"], e["ts"] // 1000, e["dur"] // 1000, e["tid"]) for e in spans]

    def builds(self, content):
        """The names in each build, which must agree with what is read by default."""
        last = sorted(name for name, *_ in self.edges(content))
        spans = self.run_for_spans("convert", "in", "--builds=all")
        pids = sorted({e["pid"] for e in spans})
        builds = [sorted(e["name"] for e in spans if e["pid"] == pid) for pid in pids]
        self.assertEqual(last, builds[-1])
        return [" ".join(names) for names in builds]

    def test_a_span_for_each_edge_in_each_version(self):
        for version in (5, 6, 7):
            self.assertEqual((self.edges(log(BUILD, version=version)), self.said), (EDGES, ""))
        names = [e["args"]["name"] for e in self.trace if e["ph"] == "M"]
        self.assertEqual(names, ["build", "lane 1", "lane 2"])
        for version in (4, 8, "x"):
            self.edges(log(BUILD, version=version), status=1)
            self.assertIn(f"Ninja log of version '{version}'; versions 5 to 7", self.said)
        self.assertEqual((self.edges(log()), self.said), ([], ""))

    def test_an_edge_is_its_times_and_its_command(self):
        text = "0\t5\t0\ta\tff\n0\t5\t0\tb\tee\n0\t5\t0\t/top/a\tff\n0\t5\t0\t/x/c\tff\n"
        self.assertEqual(
            sorted(name for name, *_ in self.edges(log(text, "5\t9\t0\td\tff\n"))),
            ["a, /x/c", "b", "d"],
        )

    def test_lanes_are_as_few_as_can_be_and_nothing_nests(self):
        draw = random.Random(1)
        times = [(start, start + draw.randint(1, 90)) for start in draw.choices(range(999), k=2000)]
        edges = [(*both, f"e{at}") for at, both in enumerate(sorted(times, key=lambda t: t[1]))]
        found = self.edges(log(lines(*edges)))
        peak = max(sum(start <= now < end for start, end in times) for now in range(999))
        self.assertEqual((len(found), len({lane for *_, lane in found})), (2000, peak))
        free = {}
        for _, start, length, lane in found:
            self.assertGreaterEqual(start, free.get(lane, 0))
            free[lane] = start + length
        instant = self.edges(log(lines((5, 5, "a"), (5, 5, "b"), (5, 9, "c"))))
        self.assertEqual(len({lane for *_, lane in instant}), 3)

    def test_the_last_build_or_each_as_a_process(self):
        content = log(BUILD, lines((2, 90, "a.o"), (90, 120, "app")), lines((3, 9, "doc")))
        self.assertEqual(self.edges(content), [("doc", 3, 6, 1)])
        self.assertRegex(self.said, "only the last was read; '--builds all'")
        self.assertEqual(self.builds(content), ["a.o app b c.o, b.d c.o", "a.o app", "doc"])
        names = [e["args"]["name"] for e in self.trace if e["name"] == "process_name"]
        self.assertEqual((names, self.said), (["build 1", "build 2", "build 3"], ""))

    def test_a_build_that_starts_with_a_long_command(self):
        first, second = [(1, 90, "a"), (90, 200, "app")], [(2, 900, "b"), (900, 990, "app")]
        self.assertEqual(self.builds(log(lines(*first), lines(*second))), ["a app", "app b"])
        for version in (5, 6):
            before = lines(*first, base=BASE, version=version)
            after = lines((2, 900, "b"), (900, 990, "lib"), base=BASE + 9000, version=version)
            self.assertEqual(self.builds(log(before, after, version=version)), ["a app", "b lib"])

    def test_a_restart_after_the_manifest_is_made(self):
        for version in (5, 7):
            manifest = lines((0, 800, "build.ninja", "rules"), base=BASE, version=version)
            rest = lines((9, 2000, "a"), (2000, 2100, "app"), base=BASE + 800, version=version)
            content = log(manifest, rest, version=version)
            self.assertEqual(self.builds(content), ["build.ninja, rules", "a app"])

    def test_old_outputs_do_not_split_a_build(self):
        stamps = lines((0, 5, "stamp"), base=BASE - 10**7)
        copied = lines((6, 210, "copy"), base=BASE - 10**8)
        built = lines((1, 90, "a"), (2, 200, "b"), base=BASE)
        content = log(stamps, built, copied, lines((7, 300, "c"), base=BASE))
        self.assertEqual(self.builds(content), ["a b c copy stamp"])

    def test_a_recompacted_log(self):
        edges = [(n // 4 * 100, n // 4 * 100 + 99 - n % 4, f"e{n:02}") for n in range(24)]
        everything = " ".join(name for *_, name in edges)
        for seed in range(8):
            random.Random(seed).shuffle(edges)
            base = BASE if seed % 2 else None
            mixed = lines(*edges, base=base)
            with self.subTest(seed):
                self.assertEqual(self.builds(log(mixed)), [everything])
                self.edges(log(mixed))
                self.assertRegex(self.said, r"warning.*cannot be told apart.*\[ninja-recompacted\]")
                later = lines((1, 50, "e00"), (50, 70, "e23"), base=base and base + 9000)
                self.assertEqual(self.builds(log(mixed, later)), [everything, "e00 e23"])
                self.assertIn("[ninja-recompacted]", self.said)
                self.edges(log(mixed, later))
                self.assertNotIn("warning", self.said)

    def test_the_lines_of_an_edge_lie_apart_once_recompacted(self):
        content = log("0\t9\t0\ta\tff\n0\t5\t0\tb\tee\n0\t2\t0\tc\tdd\n0\t9\t0\td\tff\n")
        self.assertEqual(self.builds(content), ["a, d b c"])

    def test_as_people_save_it(self):
        text = log(BUILD)
        for content in (
            text.replace("\n", "\r\n"),
            text.replace("\n", "\r"),
            text.replace("\n", " \n\n"),
            "\ufeff" + text,
            "\n" + text,
            text.encode("utf-16"),
            text + "\0" * 99,
            gzip.compress(text.encode()),
        ):
            with self.subTest(content[:20]):
                self.assertEqual((self.edges(content), self.said), (EDGES, ""))
        self.assertEqual(len(self.builds(text + text)), 2)
        self.assertEqual(self.edges(log(lines((0, 1, "é"))).encode("latin-1"))[0][0], "\ufffd")
        self.assertIn("[invalid-utf8]", self.said)

    def test_cut_short_or_damaged(self):
        text = log(BUILD)
        for content, kept in (
            (text[:-1], EDGES),
            (text[: text.index("pp\t")], EDGES[:3]),
            (text[: text.index("\n100") - 3], EDGES[:2]),
        ):
            self.assertEqual(self.edges(content), kept)
            self.assertRegex(self.said, r"\A[^\n]*\[truncated\]\n\Z")
        for damage, rule in (("\0\0\0", "hole"), ("x00", "ninja-broken-line")):
            content = text.replace("\n100", "\n" + damage)
            self.assertEqual(self.edges(content, status=1), EDGES[:2] + EDGES[3:])
            self.assertRegex(self.said, rf"in:5:1: .*\[{rule}\]")
        self.edges(text.replace("\t", " "), status=1)
        self.assertIn("tabs", self.said)


def time_trace(length, pid=500, more=()):
    """As clang writes it: children first, then a thread for each total."""
    ids = {"pid": pid, "tid": pid}
    events = [span("Frontend", 20, length - 40, **ids), span("ExecuteCompiler", 0, length, **ids)]
    events += [{**event, **ids} for event in more]
    events += [span(f"Total {n}", 0, length, pid=pid, tid=pid + n) for n in (1, 2)]
    events += [{"ph": "M", "name": "process_name", "args": {"name": "clang"}, **ids}]
    return {"traceEvents": events, "beginningOfTime": BASE * 1000 + pid}


class Merge(NinjaTest):
    def setUp(self):
        super().setUp()
        self.build = lines((1, 100, "x/a.c.o"), (2, 150, "b.d", "y/a.c.obj"), (150, 200, "app"))
        self.write("build/.ninja_log", log(self.build))
        self.write("build/x/a.c.json", time_trace(90_000))
        self.write("build/y/a.c.json", time_trace(148_000, pid=501))
        self.write("build/compile_commands.json", [{"file": "a.c"}])

    def stacks(self, *words, **options):
        self.run_for_spans("merge", *words, **options)
        result = self.tracekit("stats", "-", "--format=folded", stdin=json.dumps(self.trace))
        return sorted(line.rsplit(" ", 1)[0] for line in result.text.splitlines())

    NESTED = (
        "app",
        "b.d, y/a.c.obj;ExecuteCompiler",
        "b.d, y/a.c.obj;ExecuteCompiler;Frontend",
        "x/a.c.o",
        "x/a.c.o;ExecuteCompiler",
        "x/a.c.o;ExecuteCompiler;Frontend",
    )

    def test_each_trace_is_inside_its_edge_without_the_totals(self):
        self.assertEqual(self.stacks("build/.ninja_log", "build/"), list(self.NESTED))
        self.assertEqual({(e["pid"], e["tid"]) for e in self.trace if "tid" in e}, {(1, 1), (1, 2)})
        self.assertIn("put 2 time traces inside their edges", self.said)
        self.assertNotIn("warning", self.said)

    def test_however_the_files_are_named(self):
        text = log(self.build)
        self.write(".ninja_log", text)
        self.write("saved.txt", gzip.compress(text.encode()))
        for words, folder in (
            ((".ninja_log", "build"), "."),
            (("saved.txt", "build"), "."),
            (("-", self.folder / "build"), "."),
            ((".", ".ninja_log"), "build"),
            (("../.ninja_log", "a.c.json", "../y/a.c.json"), "build/x"),
        ):
            with self.subTest(words):
                found = self.stacks(*words, cwd=self.folder / folder, stdin=text)
                self.assertEqual(found, list(self.NESTED))

    def test_traces_of_other_builds_stay_out(self):
        self.write("build/.ninja_log", log(lines((0, 400, "old.o")), self.build))
        self.write("build/old.json", time_trace(300_000))
        self.write("build/sub/x/a.c.json", time_trace(1000))
        self.assertEqual(self.stacks("build/.ninja_log", "build"), list(self.NESTED))
        self.assertRegex(self.said, "warning: left out 2 time traces.*--builds all")
        self.assertIn(
            "old.o;ExecuteCompiler", self.stacks("build/.ninja_log", "build", "--builds=all")
        )

    def test_a_trace_belongs_to_the_last_edge_that_made_its_object(self):
        self.write("build/.ninja_log", log(self.build, lines((5, 99, "x/a.c.o"))))
        spans = self.run_for_spans("merge", "build/.ninja_log", "build", "--builds=all")
        compiles = [(e["pid"], e["ts"]) for e in spans if e["name"] == "ExecuteCompiler"]
        self.assertEqual(compiles, [(1, 2000), (2, 5000)])

    def test_what_does_not_fit_an_edge(self):
        self.write("build/x/a.c.json", time_trace(500_000))
        self.write("build/y/a.c.json", [span("other", 1, 2)])
        found = self.stacks("build/.ninja_log", "build")
        self.assertEqual(found, ["app", "b.d, y/a.c.obj", "other", "x/a.c.o"])
        self.assertIn("left out 1 time trace ", self.said)
        self.assertIn("ExecuteCompiler", self.stacks("build/.ninja_log", "build/x/a.c.json"))

    def test_async_sources_of_two_runs_stay_apart(self):
        def source(start, end):
            both = {"name": "Source", "cat": "Source", "id": 0}
            return [{"ph": "b", "ts": start, **both}, {"ph": "e", "ts": end, **both}]

        self.write("build/x/a.c.json", time_trace(90_000, more=source(100, 5100)))
        self.write("build/y/a.c.json", time_trace(90_000, more=source(100, 9100)))
        self.tracekit("merge", "build/.ninja_log", "build", "-o", "all.fxt")
        (group,) = self.tracekit("stats", "all.fxt", "--name=Source", "-f", "json").json()["groups"]
        self.assertEqual((group["min_ns"], group["max_ns"]), (5_000_000, 9_000_000))
        self.tracekit("validate", "--strict", "all.fxt")

    def test_a_folder_alone_is_merged_without_its_log(self):
        self.assertIn("Total_1", self.stacks("build"))
        self.assertIn("name it as an input", self.said)

    def test_a_shift_moves_the_traces_with_their_log(self):
        self.write("other.json", [span("other", 1, 2)])
        found = self.stacks("other.json", "build/.ninja_log", "build", "--shift=2=1s")
        self.assertEqual(found, sorted([*self.NESTED, "other"]))
        self.assertEqual(min(e["ts"] for e in self.trace if e["name"] == "Frontend"), 1_001_020)
