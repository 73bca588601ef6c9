"""Which async end closes which begin, and where async spans count, in every command and format."""

from answers import AnswerTest, each, finished_lengths, pair
from harness import event, span

JOB = {"cat": "c", "id": 1}


def header(name, start, end, **more):
    begin, end = pair("Source", start, end, "be", cat="Source", id=0, **more)
    return [{**begin, "args": {"detail": name}}, end]


def many_open(order):
    """The span numbered N lasts 5,000 + `order`(N) * 2 - N."""
    begins = [event("b", n, f"n{n}", **JOB) for n in range(2000)]
    ends = [event("e", 5000 + 2 * order(n), f"n{n}", **JOB) for n in range(2000)]
    return begins + sorted(ends, key=lambda end: end["ts"])


class Pairs(AnswerTest):
    @each(
        "pair-async-tie.json",
        huge_first=header("huge.h", 1100, 90000) + header("tiny.h", 1100, 1700),
        nameless=header("tiny.h", 1100, 1700, is_named=False)
        + header("huge.h", 1100, 90000, is_named=False),
        tied_ends=header("tiny.h", 89400, 90000) + header("huge.h", 1100, 90000),
    )
    def test_a_begin_keeps_its_own_end(self, trace):
        lengths = {"tiny.h": [600], "huge.h": [88900]}
        self.assertEqual(self.lengths(trace, "--by=arg:detail"), lengths)
        self_times = self.figure(trace, "self", "--by=arg:detail")
        self.assertEqual(self_times, {"tiny.h": 600, "huge.h": 88300})
        for written in (self.output(trace, "convert"), self.plain(trace), *self.repairs(trace)):
            self.assertEqual(self.lengths(written, "--by=arg:detail"), lengths, written.name)
        for words in (["--min-duration=1ms"], ["--max-depth=1"], ["--arg=detail=huge.h"]):
            begin, end = self.filtered(trace, *words)
            self.assertEqual((begin["args"]["detail"], end["ts"]), ("huge.h", 90000), words)

    def assert_each_has_its_own_end(self, trace, order):
        lengths = {f"n{n}": [5000 + 2 * order(n) - n] for n in range(2000)}
        for written in (trace, self.plain(trace), *self.repairs(trace)):
            self.assertTrue(self.lengths(written) == lengths, "some span has another's end")
        for name in ("n0", "n500", "n1999"):
            self.assertEqual(
                finished_lengths(self.filtered(trace, "--name", name)), {name: lengths[name]}
            )
        long = {e["name"] for e in self.filtered(trace, "--min-duration=6900us")}
        self.assertEqual(long, {name for name in lengths if lengths[name][0] >= 6900})

    @each(oldest_first=many_open(lambda n: n), forms=("as given", "fxt", "fxt, piped"))
    def test_thousands_open_with_one_id(self, trace):
        self.assert_each_has_its_own_end(trace, lambda n: n)

    @each(scattered=many_open(lambda n: n * 7 % 2000), forms=("as given", "fxt"))
    def test_thousands_that_end_in_any_order(self, trace):
        self.assert_each_has_its_own_end(trace, lambda n: n * 7 % 2000)

    @each(
        "async-no-category.json",
        bare=[event("b", 0, "req", **JOB), event("e", 100, id=1, tid=2), span("w", 900, 100)],
    )
    def test_an_end_without_a_category(self, trace):
        self.assert_lengths_everywhere(trace, {"req": [100], "w": [100]})
        self.assertEqual(self.filtered(trace, "--min-duration=500us"), [])
        self.assert_finds_in_json(trace, "async-end-category")

    @each(
        crossing=[
            event("b", 0, "a", cat="x", id=1),
            event("b", 10, "b", cat="y", id=1),
            event("e", 20, cat="x", id=1),
            event("e", 100, cat="y", id=1),
        ]
    )
    def test_an_end_matches_by_the_category_that_it_gives(self, trace):
        self.assert_lengths_everywhere(trace, {"a": [20], "b": [90]})

    @each(
        "async-misnamed.json",
        named_last=[
            event("b", 0, "outer", **JOB),
            event("b", 10, "inner", **JOB),
            event("e", 50, "other", tid=2, **JOB),
            event("e", 100, "inner", **JOB),
        ],
    )
    def test_a_misnamed_end_closes_nothing(self, trace):
        self.assert_lengths_everywhere(trace, {"outer": [100], "inner": [90]}, unfinished=["outer"])
        self.assertEqual(self.findings(trace), {"async-misnamed-end": 1, "async-unclosed": 1})

    @each(
        "async-no-id.json",
        other_threads=[
            event("b", 0, "noid", cat="c"),
            event("b", 10, "noid", cat="c", pid=2),
            event("e", 20, cat="c", tid=5),
            event("e", 1000, cat="c", pid=2, tid=6),
        ],
    )
    def test_without_an_id_spans_pair_within_their_process(self, trace):
        self.assert_lengths_everywhere(trace, {"noid": [20, 990]})
        self.assertEqual(finished_lengths(self.filtered(trace, "--process=2")), {"noid": [990]})

    @each("async-legacy-shared-id.json")
    def test_old_phases_that_share_an_id(self, trace):
        lengths = {"Audio": [299996], "Visible": [299982], "task": [300000]}
        self.assert_lengths_everywhere(trace, lengths, unfinished=["Audio", "Visible"])

    @each(
        both=[
            event("S", 0, "job", **JOB),
            event("b", 10, "job", **JOB),
            event("F", 20, "job", **JOB),
            event("e", 100, "job", **JOB),
        ]
    )
    def test_old_phases_never_pair_with_new_ones(self, trace):
        self.assert_lengths_everywhere(trace, {"job": [20, 90]})

    @each(
        "async-scope.json",
        one_scoped=pair("a", 0, 20, "be", **JOB) + pair("a", 10, 100, "be", scope="y", **JOB),
    )
    def test_scopes_that_share_an_id(self, trace):
        self.assert_lengths_everywhere(trace, {"a": [20, 90]})
        self.assert_finds_in_json(trace, "async-scope")
        events = self.events(self.output(trace, "repair"))
        self.assertEqual(len({str(event["id"]) for event in events}), 2)

    @each(
        in_turn=pair("a", 0, 20, "be", scope="x", **JOB) + pair("a", 30, 90, "be", scope="y", **JOB)
    )
    def test_scopes_may_take_turns_with_an_id(self, trace):
        self.assertEqual(self.findings(trace), {})


class BusyTime(AnswerTest):
    @each(
        "async-busy.json",
        old_phases=[
            *pair("hot", 0, 1000),
            *pair("PROMISE", 0, 1000, "SF", cat="a", id=1),
            *pair("PROMISE", 0, 1000, "SF", cat="a", id=2),
        ],
    )
    def test_an_async_span_is_not_the_time_of_a_thread(self, trace):
        for key in ("thread", "process", "thread-name", "process-name"):
            (group,) = self.groups(trace, "--by", key).values()
            figures = group["total_ns"], group["self_ns"], group["count"]
            self.assertEqual(figures, (1_000_000, 1_000_000, 1), key)
        self.assertEqual(self.figure(trace, "total", "--by=thread", "--by=name"), {"1:1 hot": 1000})
        self.assertEqual(self.folded(trace), {"hot": 1000})
        same = self.write("same.json", [span("hot", 0, 1000)])
        (group,) = self.on(trace, "diff", same, "--by=thread", "-f", "json").json()["groups"]
        self.assertEqual(group["change"], 0)

    @each("async-busy.json")
    def test_unless_its_phase_is_asked_for(self, trace):
        self.assertEqual(self.figure(trace, "total", "--by=thread", "--phase=b"), {"1:1": 2000})
        self.assertEqual(self.folded(trace, "--phase=b,X"), {"hot": 1000, "PROMISE": 2000})
        self.assertEqual(self.folded(trace, "--phase=X"), {"hot": 1000})

    @each("async-busy.json")
    def test_it_stays_in_other_groups(self, trace):
        groups = self.groups(trace).items()
        figures = {name: (g["total_ns"], g["count"], g["async_count"]) for name, g in groups}
        self.assertEqual(figures, {"PROMISE": (2_000_000, 2, 2), "hot": (1_000_000, 1, 0)})
        self.assertEqual(self.figure(trace, "total", "--by=category"), {"a": 2000, "": 1000})
        tables = self.on(trace, "stats").text.split("\n\n")
        held = [("hot" in table, "PROMISE" in table) for table in tables if " p99 " in table]
        self.assertCountEqual(held, [(True, False), (False, True)])

    @each(mixed=[span("load", 0, 10), *pair("load", 2, 7, "be", **JOB)])
    def test_a_group_may_have_both_kinds(self, trace):
        group = self.groups(trace)["load"]
        self.assertEqual((group["total_ns"], group["count"], group["async_count"]), (15000, 2, 1))


class SharedNames(AnswerTest):
    @each(
        few=[span("load", 0, 1000), *pair("load", 50, 950, phases="be", id=1, cat="c")],
    )
    def test_text_parts_a_group_and_other_reports_join_it(self, trace):
        threads, others = self.on(trace, "stats").text.split("Async spans:")
        self.assertRegex(threads, r"1\.00ms +1\.00ms +1 .*load")
        self.assertRegex(others, r"900us +900us +1 .*load")
        group = self.groups(trace)["load"]
        figures = [group[key] for key in ("count", "async_count", "total_ns", "min_ns", "max_ns")]
        self.assertEqual(figures, [2, 1, 1_900_000, 900_000, 1_000_000])

    def test_percentiles_of_a_large_joined_group(self):
        events = [span("load", 2000 * at, 100) for at in range(300)]
        for at in range(700):
            events += pair("load", 2000 * at, 2000 * at + 1000, phases="be", id=at, cat="c")
        group = self.groups(self.write("many.json", events))["load"]
        self.assertEqual((group["count"], group["min_ns"]), (1000, 100_000))
        self.assertAlmostEqual(group["p50_ns"], 1_000_000, delta=1_000_000 / 128)

    @each(nameless_end=[event("b", 0, "request", id=1, cat="c"), event("e", 9, id=1, cat="c")])
    def test_info_charges_an_end_to_its_begin(self, trace):
        names = self.on(trace, "info", "-f", "json").json()["names"]
        self.assertEqual([(name["name"], name["events"]) for name in names], [("request", 2)])
