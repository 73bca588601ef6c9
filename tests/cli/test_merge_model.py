"""tracekit merge on random traces, against a model that holds everything in memory."""

import random
from collections import defaultdict
from dataclasses import dataclass

from harness import SANITIZED, CommandTest

BASE = 1_750_000_000_000_000_000
PIDS = (0, 1, "1", 7, -1, 10_000_000, 10_000_001, "Spans", "")
IDS = (0, 1, 2, 10, "10", "0xa", "0x10", 2**53 - 2, 2**53, 2**64 - 1, "0xffffffffffffffff", "job")
CHANGED = ("ts", "pid", "id", "id2", "bind_id")


@dataclass
class Input:
    events: list
    base: int | None

    def times(self, name=None):
        return [e["ts"] * 1000 for e in self.events if name in (None, e["name"])]

    def as_json(self):
        members = {} if self.base is None else {"baseTimeNanoseconds": self.base}
        return {"traceEvents": self.events, **members}


def random_event(rng, origin):
    phase = rng.choice("XXiCbensftNDSF")
    event = {"ph": phase, "name": rng.choice(("a", "b", "mark")), "cat": "c"}
    event.update(ts=rng.randrange(40), pid=rng.choice(PIDS), tid=rng.choice((1, 2, "gpu")))
    event["args"] = {"input": origin[0], "event": origin[1]}
    if phase == "X":
        event["dur"] = rng.randrange(10)
        if rng.random() < 0.5:
            event.update(bind_id=rng.choice(IDS), flow_out=True)
    elif phase in "ben" and rng.random() < 0.3:
        event["id2"] = {"global": rng.choice(IDS)}
    elif phase not in "iC":
        event["id"] = rng.choice(IDS)
    return event


def random_inputs(rng, share_with_base):
    inputs = []
    for number in range(rng.randint(2, 5)):
        events = [random_event(rng, (number, index)) for index in range(rng.randint(1, 60))]
        rng.choice(events)["name"] = "mark"
        has_base = rng.random() < share_with_base
        inputs.append(Input(events, BASE + rng.randrange(50_000) if has_base else None))
    return inputs


def model_shifts(inputs, align):
    if align == "start":
        return [-min(i.times()) for i in inputs]
    if align == "marker=mark":
        marks = [min(i.times("mark")) for i in inputs]
        return [max(marks) - mark for mark in marks]
    based = [i for i in inputs if i.base is not None]
    if align == "none" or not based:
        return [0] * len(inputs)
    least = min(i.base for i in based)
    start = min(min(i.times()) + i.base - least for i in based)
    return [start - min(i.times()) if i.base is None else i.base - least for i in inputs]


def link_of(event):
    """What a viewer pairs the event by: flows read strings as hex, and the others compare text."""
    value = event.get("id", event.get("bind_id", event.get("id2", {}).get("global")))
    if value is None:
        return None
    if event["ph"] in "sftX":
        try:
            return "flow", int(value, 16) if isinstance(value, str) else value
        except ValueError:
            return "flow", value
    wide = isinstance(value, str) and value.startswith("0x") and int(value, 16) >= 2**53
    return "async", str(int(value, 16) if wide else value)


class MergeModel(CommandTest):
    def store(self, rng, inputs):
        names = []
        for number, held in enumerate(inputs):
            names.append(self.write(f"{number}.json", held.as_json()).name)
            if rng.random() < 0.3:
                self.tracekit("convert", names[-1], f"{number}.fxt")
                names[-1] = f"{number}.fxt"
        return names

    def check_one_to_one(self, pairs):
        self.assertEqual(len({old for old, _ in pairs}), len(pairs), pairs)
        self.assertEqual(len({new for _, new in pairs}), len(pairs), pairs)

    def check(self, output, inputs, shifts, keep_ids=False):
        merged = self.events(output, exact=True)
        events = [e for e in merged if e["ph"] != "M"]
        origins = [(e["args"]["input"], e["args"]["event"]) for e in events]
        self.assertCountEqual(
            origins, [(n, at) for n, held in enumerate(inputs) for at in range(len(held.events))]
        )
        self.assertEqual([e["ts"] for e in events], sorted(e["ts"] for e in events))

        pids, links, inputs_of = set(), set(), defaultdict(set)
        for new, (number, index) in zip(events, origins):
            old = inputs[number].events[index]
            self.assertEqual(new["ts"] * 1000, old["ts"] * 1000 + shifts[number])
            changed = ("ts",) if keep_ids else ("ts", "pid") if number == 0 else CHANGED
            self.assertEqual(new, {**old, **{key: new[key] for key in changed if key in old}})
            pids.add(((number, str(old["pid"])), str(new["pid"])))
            inputs_of[str(new["pid"])].add(number)
            if link_of(old):
                links.add(((number, link_of(old)), link_of(new)))
        if not keep_ids:
            self.check_one_to_one(pids)
            self.check_one_to_one(links)
            self.check_processes(merged, {pid: min(n) for pid, n in inputs_of.items()})

    def check_processes(self, merged, input_of):
        names = [(str(e["pid"]), e["args"]["name"]) for e in merged if e["name"] == "process_name"]
        self.assertCountEqual([pid for pid, _ in names], input_of)
        for pid, name in names:
            self.assertRegex(name, rf"^{input_of[pid]}\.(json|fxt)(: [^:]+)?$")
        places = [e for e in merged if e["name"] == "process_sort_index"]
        places.sort(key=lambda e: e["args"]["sort_index"])
        self.assertEqual([input_of[str(e["pid"])] for e in places], sorted(input_of.values()))

    def test_against_the_model(self):
        for seed in range(20 if SANITIZED else 80):
            with self.subTest(seed=seed):
                rng = random.Random(seed)
                inputs = random_inputs(rng, rng.choice((0, 0.5, 1)))
                align = rng.choice(("auto", "auto", "none", "start", "marker=mark"))
                shifts = model_shifts(inputs, align)
                moved, by = rng.randrange(len(inputs)), rng.randrange(-9000, 9000)
                shifts[moved] += by
                keep_ids = rng.random() < 0.2
                output = rng.choice(("out.json", "out.fxt"))
                words = ["--align", align, "--shift", f"{moved + 1}={by}ns", "-o", output]
                self.tracekit("merge", *self.store(rng, inputs), *words, *["--keep-ids"] * keep_ids)
                self.check(output, inputs, shifts, keep_ids)

    def merge_as_tree(self, rng, names, align):
        for step in range(len(names)):
            if len(names) == 1:
                break
            start = rng.randrange(len(names) - 1)
            end = rng.randint(start + 2, len(names))
            output = f"node{step}.{rng.choice(('json', 'fxt'))}"
            self.tracekit("merge", *names[start:end], "--align", align, "-o", output)
            names[start:end] = [output]
        return names[0]

    def test_any_tree_is_like_one_merge(self):
        for seed in range(10 if SANITIZED else 40):
            with self.subTest(seed=seed):
                rng = random.Random(seed)
                inputs = random_inputs(rng, rng.choice((0, 1, 1)))
                align = rng.choice(("auto", "auto", "start", "marker=mark"))
                root = self.merge_as_tree(rng, self.store(rng, inputs), align)
                self.check(root, inputs, model_shifts(inputs, align))
