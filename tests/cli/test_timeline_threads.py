"""Which thread, process or counter an event belongs to, in every command and format."""

from collections import Counter

from answers import FORMS, AnswerTest, each, thread_names
from cut_model import thread_of
from events import named
from harness import ANSWERS, event, span


def cpu_times(events):
    """How long each thread ran on the only CPU, by name."""
    names, times = thread_names(events), Counter()
    switches = named(events, "legacy_context_switch")
    for switch, following in zip(switches, switches[1:]):
        thread = switch["args"]["incoming_pid"], switch["args"]["incoming_tid"]
        if thread == thread_of(following):
            times[names.get(thread)] += following["ts"] - switch["ts"]
    return dict(times)


class Scheduling(AnswerTest):
    @each("scheduling.fxt")
    def test_a_wide_tid_is_replaced_in_switches_too(self, trace):
        for written in (self.plain(trace), *self.repairs(trace)):
            events = self.events(written)
            self.assertEqual(cpu_times(events), {"app": 200, "dpc": 200}, written.name)
            self.assertLess(max(tid for _, tid in thread_names(events)), 2**32, written.name)

    @each("scheduling.fxt")
    def test_a_thread_keeps_the_switches_to_it(self, trace):
        self.assertEqual(cpu_times(self.filtered(trace, "--thread=app")).get("app"), 200)
        self.assertEqual(cpu_times(self.filtered(trace, "--thread=dpc")).get("dpc"), 200)
        (piece,) = (path for path in self.pieces(trace, "--by=thread") if "app" in path.name)
        self.assertEqual(cpu_times(self.events(piece)).get("app"), 200)

    @each(
        "thread-state.json",
        in_a_span=[
            span("work", 0, 30, tid=2),
            event("T", 10, "Running", tid=2, dur=5, args={"cpu": 0}),
            event("T", 15, "S", tid=2, dur=5),
        ],
    )
    def test_thread_states_are_valid_and_left_alone(self, trace):
        states = [
            event("T", 10, "Running", tid=2, dur=5, args={"cpu": 0}),
            event("T", 15, "S", tid=2, dur=5),
        ]
        self.on(trace, "validate", "--strict")
        self.assertIn("2 other", self.on(trace, "info").text)
        for written in (*self.repairs(trace), *self.pieces(trace, "--by=thread")):
            self.assertEqual([e for e in self.events(written) if e["ph"] != "X"], states)
        self.assertEqual(self.filtered(trace, "--exclude-name=work"), states)

    @each(step=[event(phase, ts, "job", cat="c", id=1) for ts, phase in enumerate("STF")])
    def test_with_an_id_the_phase_is_still_an_async_step(self, trace):
        self.assertEqual([e["ph"] for e in self.events(self.output(trace, "repair"))], list("bne"))


class Processes(AnswerTest):
    def test_equal_pids_of_two_inputs_stay_apart(self):
        first, second = (ANSWERS / f"same-pid-rank{rank}.json" for rank in (0, 1))
        for form in FORMS:
            with self.subTest(form):
                trace = self.in_form(first, form)
                self.assertEqual(self.figure(trace, "total", second), {"nccl": 1000})
                totals = self.figure(trace, "total", second, "--by=process")
                self.assertEqual(sorted(totals.values()), [100, 900])

    def test_also_without_ranks_and_with_one_name(self):
        name = {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "python"}}
        runs = [self.write(f"{n}.json", [name, span("step", 0, n)]) for n in (10, 20, 40)]
        totals = self.figure(runs[0], "total", *runs[1:], "--by=process")
        self.assertEqual(sorted(totals.values()), [10, 20, 40])
        totals = self.figure(runs[0], "total", *runs[1:], "--by=process-name")
        self.assertEqual(totals, {"python": 70})


class Counters(AnswerTest):
    @each(
        "counter-key-twice.json",
        apart='[{"ph":"C","name":"heap","pid":1,"tid":1,"ts":10,'
        '"args":{"used":20,"free":3,"used":"x","used":9}}]',
    )
    def test_the_last_of_equal_keys_counts(self, trace):
        for written in (trace, self.plain(trace), *self.repairs(trace)):
            counters = self.on(written, "stats", "-f", "json").json()["counters"]
            (used,) = (counter for counter in counters if counter["series"] == "used")
            figures = [used[key] for key in ("samples", "min", "mean", "max", "last")]
            self.assertEqual(figures, [1, 9, 9, 9, 9])
