"""filter and split on other people's traces, as Perfetto and validate see the results."""

from harness import CORPUS, CommandTest, needs_shared

SLICES = """
    select s.ts, s.dur, s.depth, s.name, t.tid, t.name from slice s
    join thread_track k on s.track_id = k.id join thread t using (utid)
    where {} order by 5, 1, 3"""
ARROWS = """
    select a.ts, a.name, b.ts, b.name from flow
    join slice a on slice_out = a.id join slice b on slice_in = b.id
    where {} order by 1, 3"""


SELECTIONS = [
    ["--start=+1ms", "--duration=2s"],
    ["--exclude-name=*[a-d]", "--exclude-thread=*[13]"],
    ["--min-duration=1us", "--max-depth=2", "--drop-args"],
]


@needs_shared
class FilterCorpusTest(CommandTest):
    def test_a_window_of_magic_trace(self):
        trace = CORPUS / "fxt/magictrace-c-demo.fxt.gz"
        start, end = 300_000, 1_300_000
        reaches = f"s.ts < {end} and (s.ts >= {start} or s.ts + s.dur > {start} or s.dur = -1)"
        expected = self.perfetto(SLICES.format(reaches), trace)
        self.assertGreater(len(expected), 1000)
        self.assertLess(int(expected[0][0]), start)
        window = ["filter", trace, "--start=300us", "--duration=1ms"]
        self.tracekit(*window, "-o", "a.fxt")
        self.assertEqual(self.perfetto(SLICES.format("true"), "a.fxt"), expected)
        self.tracekit(*window, "--keep-order", "-o", "b.fxt")
        lines = [self.tracekit("print", name).stdout for name in ("a.fxt", "b.fxt")]
        self.assertTrue(lines[0] == lines[1], "keeping the order selects other events")

    def test_arrows_stay_between_the_slices_that_stay(self):
        trace = CORPUS / "json/kineto-rocm.json.gz"
        self.tracekit("filter", trace, "--exclude-name", "*elementwise*", "-o", "a.json")
        stays = "a.name not glob '*elementwise*' and b.name not glob '*elementwise*'"
        expected = self.perfetto(ARROWS.format(stays), trace)
        self.assertGreater(len(expected), 0)
        self.assertEqual(self.perfetto(ARROWS.format("true"), "a.json"), expected)

    def test_what_validates_still_does_when_it_is_cut(self):
        for name in (
            "json/chrome-webview.json.gz",
            "json/kineto-rocm.json.gz",
            "fxt/ftr-flows.fxt",
        ):
            for suffix in (".json", ".fxt"):
                with self.subTest(name=name, suffix=suffix):
                    self.tracekit("repair", CORPUS / name, "-o", f"in{suffix}")
                    for number, words in enumerate(SELECTIONS):
                        self.tracekit("filter", f"in{suffix}", *words, "-o", f"{number}{suffix}")
                    self.tracekit("split", f"in{suffix}", "--max-size=200K", "-o", "size")
                    self.tracekit("split", f"in{suffix}", "--by=process", "-o", "process")
                    self.tracekit("validate", "--strict", *self.files())
                    for file in self.files():
                        (self.folder / file).unlink()
