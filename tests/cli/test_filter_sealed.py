"""filter reads a sealed FXT file without a sort, and a pipe with one: both must give one result."""

from faults import event, metadata
from harness import CommandTest, span

# More than the first batches hold, so that what follows comes after the prescan has stopped.
START = [metadata("thread_name", name="main")] + [
    span("early", time, 1, cat="ab"[time % 2]) for time in range(5000)
]
LATE = 6000
SELECTIONS = (["--category", "a"], ["--exclude-category", "a"], ["--exclude-name", "inner"])

NESTED = [
    event("B", LATE, "outer", cat="a"),
    event("B", LATE + 1, "inner", cat="b"),
    event("B", LATE + 2, "innermost", cat="a"),
    *(event("E", LATE + 3 + at, "", cat="ba"[at % 2]) for at in range(5)),
    event("B", LATE + 9, "endless", cat="a"),
    span("last", LATE + 10, 500, cat="b"),
]
ARROWS = [
    *(span("slice", LATE + 10 * at, 5, cat=cat) for at, cat in enumerate("aab")),
    *(event(ph, LATE + 10 * at + 1, "arrow", id=1, bp="e") for at, ph in enumerate("stf")),
]
BOUND_ARROW = [
    span("from", LATE, 1, cat="a", bind_id=1, flow_out=True),
    span("to", LATE + 2, 1, cat="b", bind_id=1, flow_in=True),
]
ASYNC = [event("b", LATE, "job", cat="a", id=1), event("e", LATE + 1, "", id=1, tid=2)]
LATE_THREADS = [
    *(metadata("thread_name", tid, name=f"thread {tid}") for tid in (2, 3, 4)),
    span("late", LATE + 50, 1, cat="a", tid=2),
    span("late", LATE + 50, 1, cat="b", tid=3),
]


class SealedTest(CommandTest):
    def check(self, events, command=("filter", "--format", "jsonl")):
        self.tracekit("convert", self.write("in.json", events), "-o", "in.fxt")
        sealed = self.folder / "in.fxt"
        for selection in SELECTIONS:
            with self.subTest(selection), sealed.open("rb") as file:
                words = (*command, *selection, "-")
                piped = self.tracekit(*words, stdin=sealed.read_bytes())
                found = self.tracekit(*words, stdin=file)
                self.assertTrue(found.text == piped.text, (found.text[-600:], piped.text[-600:]))
                self.assertEqual(found.stderr, piped.stderr)

    def test_ends_follow_their_begins(self):
        self.check(START + NESTED)

    def test_late_arrows_and_async_spans(self):
        for late in (ARROWS, BOUND_ARROW, ASYNC):
            self.check(START + late)

    def test_names_go_with_threads_that_start_late(self):
        self.check(START + LATE_THREADS)
        early_arrow = [event("s", 0, "arrow", id=2), event("f", 2, "arrow", id=2, bp="e")]
        self.check(START + early_arrow + LATE_THREADS)

    def test_an_endless_span_lasts_as_long_as_the_trace(self):
        self.check(START + NESTED, ("stats", "--format", "json"))

    def test_no_temporary_file_is_needed(self):
        events = [span(f"{time:0300}", time, 1, cat="a") for time in range(5000)]
        self.tracekit("convert", self.write("in.json", events), "-o", "in.fxt")
        words = ("--category", "a", "--memory", "64K", "--temp-dir", "absent", "-o", "out.fxt")
        self.tracekit("filter", "in.json", *words, status=2)
        self.assertIn("kept 5000 of 5000", self.tracekit("filter", "in.fxt", *words).stderr)
