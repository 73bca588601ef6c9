"""tracekit split."""

import gzip

from harness import CASES, TRACEKIT, CommandTest, span


def names(events):
    return [event.get("name") for event in events]


class SplitTest(CommandTest):
    def split(self, trace, *words, **options):
        return self.tracekit("split", self.write("in.json", trace), *words, **options)

    def pieces(self):
        return [name for name in self.files() if name != "in.json"]

    def test_each_piece_has_what_reaches_into_it(self):
        result = self.tracekit("split", CASES / "window.json", "--every", "100us", "-o", "p")
        shared = ["thread_name", "whole_run", "queue"]
        self.assertEqual(
            {name: names(self.events(name)) for name in self.files()},
            {
                "p-001.json": [*shared, "before", "straddle", None],
                "p-002.json": [*shared, "straddle", "inside", None],
                "p-003.json": [*shared, "after", None],
            },
        )
        size = (self.folder / "p-002.json").stat().st_size
        self.assertIn(f"p-002.json ({size}B): 100us to 300us", result.stderr)
        self.assertIn("wrote 3 pieces", result.stderr)

    def test_a_pipe_and_a_distant_time(self):
        trace = self.write("in.json", [span("a", -5, 1), span("b", 1700000000000000, 1)])
        self.tracekit("split", "-", "--every", "1ns", "-o", "p", stdin=trace.read_bytes())
        self.assertEqual([names(self.events(name)) for name in self.pieces()], [["a"], ["b"]])

    def test_the_prefix_or_the_option_chooses_the_format(self):
        trace = [span("a", 0, 1)]
        for words in (["-o", "a.fxt.gz"], ["-o", "b_", "-f", "jsonl"], ["-o", "c.v2"]):
            self.split(trace, "--every", "1s", *words)
        self.tracekit("split", "a-001.fxt.gz", "--every", "1s", "-o", "d")
        self.assertEqual(
            self.pieces(), ["a-001.fxt.gz", "b_001.jsonl", "c.v2-001.json", "d-001.fxt"]
        )
        for name in self.pieces():
            self.assertEqual(self.events(name), trace)

    def test_names_from_the_trace_are_made_safe(self):
        name = {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "../\x1bio"}}
        trace = [span("a", 0, 1), span("b", 1, 1, tid="stream 7"), name]
        result = self.split(trace, "--by", "thread", "-o", "t")
        self.assertEqual(self.pieces(), ["t-001-1-1-io.json", "t-002-1-stream-7.json"])
        self.assertNotIn("\x1b", result.stderr)

    def test_many_threads_need_few_descriptors(self):
        self.write("in.json", [span("a", n % 7, 1, tid=n) for n in range(300)])
        script = 'ulimit -n 32 && exec "$0" split in.json --by thread -o t'
        self.run_program("sh", "-c", script, TRACEKIT)
        tids = [event["tid"] for name in self.pieces() for event in self.events(name)]
        self.assertEqual(sorted(tids), list(range(300)))

    def test_small_members_are_repeated_and_large_ones_kept_once(self):
        members = {"otherData": {"a": 1}, "stackFrames": {"1": {"name": "f" * 400000}}}
        a, b = span("a", 0, 1, sf=1), span("b", 9, 1, sf=1)
        trace = {"traceEvents": [a, b], "log": "x" * 900000, **members}
        result = self.split(trace, "--every", "5us", "-o", "p")
        self.assertEqual(self.load("p-001.json"), {**trace, "traceEvents": [a]})
        self.assertEqual(self.load("p-002.json"), {**members, "traceEvents": [b]})
        self.assertIn("first piece only", result.stderr)

    def test_flows_follow_their_slices_over_a_cut(self):
        def flow(phase, ts, number):
            return {"ph": phase, "name": "f", "id": number, "ts": ts, "pid": 1, "tid": 1}

        trace = [
            span("a", 0, 10),
            flow("s", 1, 1),
            {**flow("f", 10, 1), "bp": "e"},
            flow("s", 2, 2),
            flow("f", 3, 2),
            span("b", 15, 1),
        ]
        result = self.split(trace, "--every", "10us", "-o", "p")
        self.assertEqual([self.events(name) for name in self.pieces()], [trace[:3], trace[5:]])
        self.assertIn("left out 1 flow arrow between", result.stderr)

    def test_a_repeated_slice_carries_its_arrow_once(self):
        trace = [
            span("a", 0, 1, bind_id=1, flow_out=True),
            span("b", 2, 20, bind_id=1, flow_in=True),
            span("c", 15, 1),
        ]
        self.split(trace, "--every", "10us", "-o", "p")
        self.assertEqual(self.events("p-001.json"), trace[:2])
        self.assertEqual(self.events("p-002.json"), [span("b", 2, 20), trace[2]])

    def test_pieces_are_full_but_never_over_the_size(self):
        trace = [span(f"name{n % 97}", n // 5000, 0, args={"n": n}) for n in range(20000)]
        for extension in ("json.gz", "fxt.gz", "pftrace.gz"):
            self.split(trace, "--max-size", "100K", "--memory", "1M", "-o", f"p.{extension}")
            pieces = [name for name in self.pieces() if name.endswith(extension)]
            sizes = [len(gzip.decompress((self.folder / name).read_bytes())) for name in pieces]
            self.assertLessEqual(max(sizes), 102400)
            self.assertGreater(min(sizes[:-1]), 90000)
            self.assertEqual([event for name in pieces for event in self.events(name)], trace)

    def test_room_is_made_for_many_open_spans(self):
        trace = [span("long" * 9, 0, 9999, tid=n) for n in range(50)]
        trace += [span("short", n, 1) for n in range(1, 1000)]
        self.split(trace, "--max-size", "10K", "-o", "p")
        self.assertLess(len(self.pieces()), 20)
        for name in self.pieces():
            self.assertLessEqual((self.folder / name).stat().st_size, 10240)
            self.assertEqual(self.events(name)[:50], trace[:50])

    def test_what_cannot_fit_is_refused_before_any_file(self):
        small = [span("a", 0, 1)]
        for trace, cure in (
            ([*small, span("b", 5, 1, args={"text": "x" * 9000})], "--drop-args"),
            ([span("long", 0, 9999 - n) for n in range(300)], "--max-depth"),
            ([span("long", n, 999999) for n in range(30000)], "--max-depth"),
            ({"traceEvents": small, "log": "x" * 9000}, "--drop-members"),
        ):
            self.assertIn(cure, self.split(trace, "--max-size", "4K", "-o", "p", status=1).stderr)
            self.assertEqual(self.pieces(), [])

    def test_too_many_pieces_are_refused(self):
        trace = [{"ph": "i", "ts": n} for n in range(100001)]
        self.assertIn("100000 pieces", self.split(trace, "--every=1us", "-o", "p", status=1).stderr)

    def test_an_empty_trace_gives_one_piece(self):
        for number, way in enumerate(("--every=1s", "--max-size=1K", "--by=thread")):
            self.split({"traceEvents": [], "a": 1}, way, "-o", f"p{number}")
            self.assertEqual(self.load(f"p{number}-001.json"), {"traceEvents": [], "a": 1})

    def test_the_input_is_never_replaced(self):
        trace = [span("a", 0, 1), span("b", 9, 1)]
        self.write("p-002.json", trace)
        result = self.tracekit("split", "p-002.json", "--every", "5us", "-o", "p", status=2)
        self.assertIn("would replace the input", result.stderr)
        self.assertEqual((self.files(), self.load("p-002.json")), (["p-002.json"], trace))

    def test_a_piece_of_an_earlier_split_is_pointed_out(self):
        self.write("p-002.json", [])
        result = self.split([span("a", 0, 1)], "--every", "5us", "-o", "p")
        self.assertIn("p-002.json was there before", result.stderr)

    def test_a_failure_says_which_pieces_stay(self):
        (self.folder / "p-002.json").mkdir()
        trace = [span("a", time, 1) for time in (0, 10, 20)]
        result = self.split(trace, "-q", "--every", "5us", "-o", "p", status=2)
        self.assertIn("only the first 1 of 3 pieces", result.stderr)
        self.assertEqual(self.pieces(), ["p-001.json", "p-002.json"])
        self.assertEqual(self.events("p-001.json"), trace[:1])

    def test_wrong_usage(self):
        for words, cause in (
            (["-o", "p"], "give one of"),
            (["--every", "1s", "--by", "thread", "-o", "p"], "give one of"),
            (["--every", "0", "-o", "p"], "above 0"),
            (["--every", "1s"], "with -o"),
            (["--by", "thread", "--clip", "-o", "p"], "--clip goes with"),
            (["--every", "1s", "-o", "absent/p"], "cannot write pieces in absent"),
        ):
            with self.subTest(words=words):
                self.assertIn(cause, self.split([], *words, status=2).stderr)
        result = self.tracekit("split", "absent.json", "--every", "1s", "-o", "p", status=2)
        self.assertIn("absent.json", result.stderr)
