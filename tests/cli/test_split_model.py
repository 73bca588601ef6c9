"""split on random traces, against an in-memory model."""

import math
import shutil
from random import Random

import cut_model as model
from harness import SANITIZED, CommandTest


def with_names(trace, events):
    return model.by_uid(events + model.names_of(trace, events))


def piece_in_time(trace, window, clip):
    def holds(event):
        return model.reaches([window], event["ts"], event["ts"])

    spans = [span for span in trace.spans if model.reaches([window], span.start, span.end)]
    events = [
        *model.spans_of(spans, [window], clip),
        *filter(holds, trace.moments),
        *model.carried_values(trace.moments, [window], clip),
        *model.arrows_of(trace.flows, lambda a, b: holds(a.event) and holds(b.event)),
    ]
    return with_names(trace, events)


def pieces_in_time(trace, every, clip):
    first = trace.first_time
    times = [event["ts"] for event in trace.events if event["ph"] not in "EeFM"]
    starts = sorted({time - (time - first) % every for time in times})
    return [piece_in_time(trace, window, clip) for window in zip(starts, [*starts[1:], math.inf])]


def piece_of_owner(trace, owns):
    events = [
        *(event for span in trace.spans if owns(span.head) for event in span.events),
        *filter(owns, trace.moments),
        *model.arrows_of(trace.flows, lambda a, b: owns(a.event) and owns(b.event)),
    ]
    return with_names(trace, events)


class SplitModelTest(CommandTest):
    def traces(self, count):
        for seed in range(count // 3 if SANITIZED else count):
            random = Random(seed)
            trace = model.random_trace(random)
            self.write("in.json", trace.events)
            yield seed, random, trace

    def split(self, *words):
        """The paths of the pieces, in order."""
        shutil.rmtree(self.folder / "out", ignore_errors=True)
        (self.folder / "out").mkdir()
        self.tracekit("split", "in.json", "-o", "out/", *words)
        return sorted((self.folder / "out").iterdir())

    def contents(self, paths, clipped=None):
        pieces = [self.events(path) for path in paths]
        pieces = [model.parted(piece, clipped) for piece in pieces] if clipped else pieces
        self.assertTrue(all(map(model.is_each_flow_whole, pieces)))
        return list(map(model.by_uid, pieces))

    def test_every(self):
        for seed, random, trace in self.traces(30):
            every = random.choice([7, 50, 64, 150, 1000])
            clip = random.random() < 0.5
            with self.subTest(seed=seed):
                pieces = self.contents(
                    self.split(f"--every={every}us", *["--clip"] * clip), clip and trace
                )

                self.assertEqual(pieces, pieces_in_time(trace, every, clip))

    def test_each(self):
        for seed, random, trace in self.traces(4):
            spans = [s for s in trace.spans if s.head["name"] == "load"]
            clip = random.random() < 0.5
            with self.subTest(seed=seed):
                pieces = self.contents(
                    self.split("--each=load", *["--clip"] * clip), clip and trace
                )
                expected = [piece_in_time(trace, (span.start, span.end), clip) for span in spans]
                self.assertCountEqual(pieces, expected)

    def test_by_process_and_thread(self):
        for seed, _, trace in self.traces(9):
            with self.subTest(seed=seed):
                self.assertCountEqual(
                    self.contents(self.split("--by", "process")),
                    [piece_of_owner(trace, lambda e, pid=pid: e["pid"] == pid) for pid in (1, 2)],
                )
                self.assertCountEqual(
                    self.contents(self.split("--by", "thread")),
                    [
                        piece_of_owner(trace, lambda e, it=it: model.thread_of(e) == it)
                        for it in model.THREADS
                    ],
                )

    def check_sound(self, trace, events):
        uids = {event["uid"] for event in events}
        for span in trace.spans:
            self.assertEqual(len({event["uid"] in uids for event in span.events}), 1)
        kept = model.arrows_of(trace.flows, lambda *ends: all(p.event["uid"] in uids for p in ends))
        self.assertEqual([event for event in events if event["ph"] in "stf"], model.by_uid(kept))
        for point in (point for flow in trace.flows for point in flow):
            self.assertTrue(point.event["uid"] not in uids or point.span.head["uid"] in uids)
        body = [event for event in events if event["ph"] != "M"]
        self.assertEqual(events, with_names(trace, body))

    def test_max_size(self):
        for seed, random, trace in self.traces(18):
            size = random.choice([6000, 9000, 15000])
            words = ["-f", random.choice(["json", "fxt"]), *["--clip"] * (random.random() < 0.3)]
            with self.subTest(seed=seed):
                paths = self.split(f"--max-size={size}", *words)
                self.assertLessEqual(max(path.stat().st_size for path in paths), size)
                pieces = self.contents(paths, "--clip" in words and trace)
                for events in pieces:
                    self.check_sound(trace, events)
                found = {event["uid"] for events in pieces for event in events}
                lost = [e for e in trace.events if e["uid"] not in found and e["ph"] not in "stf"]
                self.assertEqual(lost, [])
