"""Stack samples in every command: V8's events, the member "samples", and events of phase P."""

import collections
import json
import random

from faults import CheckTest, counts_of
from harness import ANSWERS, span, thread_name
from v8 import chunked, cpuprofile, event, samples_in

SELECTION = ANSWERS / "samples-selection.json"
STACKS = ["a", "a;b", "a;b", "a;c", "d", "d;e", "a;b", "f"]  # at 1010 to 1080


def whole(stacks, ts=5000, **more):
    return event("CpuProfile", ts, {"cpuProfile": cpuprofile(stacks, **more)}, ph="I")


class SampleTest(CheckTest):
    def folded(self, path, *words):
        text = self.tracekit("stats", "--samples", path, "-f", "folded", *words).text
        return {stack: int(n) for stack, n in (line.rsplit(" ", 1) for line in text.splitlines())}

    def frames(self, path, *words):
        frames = self.tracekit("stats", "--samples", path, "-f", "json", *words).json()["frames"]
        return {frame["name"]: frame for frame in frames}

    def split(self, path, *words):
        for old in self.folder.glob("piece*"):
            old.unlink()
        self.tracekit("split", path, *words, "-o", "piece.json")
        return [name for name in self.files() if name.startswith("piece")]


class Answers(SampleTest):
    def test_v8_profile(self):
        self.assertEqual(self.folded(ANSWERS / "v8-profile.json"), {"build": 3})

    def test_v8_missing_parent(self):
        path = ANSWERS / "v8-missing-parent.json"
        self.assertEqual(counts_of(self.report(path)[0]), {"profile-missing-node": 1})
        self.assertIn(
            "[profile-missing-node]", self.tracekit("repair", path, "-o", "a.json").stderr
        )
        self.assertEqual(samples_in(self.events("a.json")), [(1, 2, "f")])
        self.assertEqual(counts_of(self.report("a.json")[0]), {})

    def test_samples_selection(self):
        self.assertEqual(self.folded(SELECTION, "--thread=js"), {"root;render": 2, "root;save": 1})
        self.assertIn("1ms to 9ms, lasting 8.00ms", self.tracekit("info", SELECTION).text)
        self.assertEqual(
            [self.folded(piece) for piece in self.split(SELECTION, "--every=3ms")],
            [{"root;render": 2, "root;decode": 2}, {"root;decode": 1}, {"root;save": 1}],
        )
        merged = self.tracekit("merge", SELECTION, "--shift=1=1ms").json()
        self.assertEqual(
            [s["ts"] for s in merged["samples"]], [3000, 4000, 3000, 4000, 5000, 10000]
        )


class Figures(SampleTest):
    def test_every_kind_reaches_stats_and_info(self):
        events = [*chunked(["a", "a;b"], 1), whole(["a;b", "c"])]
        events += [{"ph": "P", "name": "Profile", "ts": 9, "pid": 1, "tid": 1, "stack": ["a"]}]
        trace = {"traceEvents": events, "stackFrames": {"1": {"name": "c"}}}
        self.write("a.json", {**trace, "samples": [{"sf": 1, "ts": 7, "tid": 1}]})
        self.tracekit("convert", "a.json", "a.fxt")
        self.tracekit("convert", "a.json", "a.pftrace")
        for name in ("a.json", "a.fxt", "a.pftrace"):
            self.assertEqual(self.folded(name), {"a": 2, "a;b": 2, "c": 2})
            info = self.tracekit("info", name, "-f", "json").json()
            self.assertEqual((info["samples"], info["time"]["start_ns"]), (6, 7000))

    def test_a_frame_has_its_url_and_line(self):
        at = {"url": "file:///a.js", "lineNumber": 11, "columnNumber": 3}
        frames = {"f": at, "x": {**at, "functionName": ""}, "g": {"url": "g.js"}}
        frames["y"] = {**frames["x"], "columnNumber": 70}
        path = self.write("a.json", chunked(["f", "g", "x;y"], frames=frames))
        self.assertCountEqual(
            self.frames(path),
            ["f file:///a.js:12", "g g.js"] + [f"(anonymous) file:///a.js:12:{n}" for n in (4, 71)],
        )

    def test_a_sample_lasts_until_the_next(self):
        deltas = [10, 1, 2, 4, 8, 16, 32, 64]
        self.write("a.json", chunked(STACKS, deltas=deltas))
        self.write("a.cpuprofile", cpuprofile(STACKS, deltas))
        for name in ("a.json", "a.cpuprofile"):
            times = {name: (f["total_ns"], f["self_ns"]) for name, f in self.frames(name).items()}
            self.assertEqual((times["a"], times["b"]), ((79000, 1000), (70000, 70000)))
            self.assertEqual(
                self.folded(name, "--start=1017us", "--end=1030us"), {"a;c": 1, "d": 1}
            )
        self.assertRegex(self.tracekit("stats", "--samples", "a.json").text, r"79.0us +1.00us +a\n")

    def test_an_excluded_function_loses_its_samples_and_no_other_its_time(self):
        stacks, deltas = ["a", "(idle)", "(idle)", "a;b", "(idle)"], [10, 1, 2, 4, 8]
        self.write("a.json", chunked(stacks, deltas=deltas))
        self.write("a.cpuprofile", cpuprofile(stacks, deltas))
        for name in ("a.json", "a.cpuprofile"):
            frames = self.frames(name, "--exclude-name=(idle)")
            found = {name: (f["total"], f["total_ns"]) for name, f in frames.items()}
            self.assertEqual(found, {"a": (2, 9000), "b": (1, 8000)})
        both = self.folded("a.json", "a.cpuprofile", "--exclude-name=(*")
        self.assertEqual(both, {"a": 2, "a;b": 2})

    def test_ids_may_have_a_point(self):
        text = json.dumps(json.loads(json.dumps(cpuprofile(["a", "a;b"])), parse_int=float))
        self.assertEqual(self.folded(self.write("a.cpuprofile", text)), {"a": 1, "a;b": 1})

    def test_a_sample_does_not_last_through_what_is_cut_out(self):
        path = self.write("a.json", [span("w", 1010, 15), span("w", 1070, 15), *chunked(STACKS)])
        self.tracekit("filter", path, "--during=w", "-o", "cut.json")
        for frames in (self.frames(path, "--during=w"), self.frames("cut.json", "--start=0s")):
            self.assertEqual((frames["b"]["total"], frames["b"]["self_ns"]), (2, 10000))

    def test_profiles_are_told_apart_in_any_order(self):
        events = chunked(["a"] * 4) + chunked(["b"] * 4, pid=2) + chunked(["c"] * 4, id="0x2")
        events += chunked(["d"] * 4, start=2000)
        random.Random(1).shuffle(events)
        self.assertEqual(self.folded(self.write("a", events)), dict.fromkeys("abcd", 4))

    def test_what_is_broken_is_said(self):
        events = chunked(["a", "b"])
        events[1]["args"]["data"]["cpuProfile"]["samples"] = [2, 7, 2]
        result = self.tracekit("stats", "--samples", self.write("a", events), "-f", "folded")
        self.assertEqual(result.text, "(unknown) 1\na 1\n")
        self.assertRegex(result.stderr, r"(?s)profile-missing-node.*profile-sample-count")

    def test_convert_says_where_viewers_will_not_show_them(self):
        sample = {"ph": "P", "name": "cpu", "ts": 1, "pid": 1, "tid": 1, "stack": ["a"]}
        for trace in (chunked(["a"]), [whole(["a"])], SELECTION.read_text(), [sample]):
            path = self.write("a", trace)
            said = self.tracekit("convert", path, "a.fxt").stderr
            self.assertRegex(said, r"viewers of FXT will not show.*\[output-hides-samples\]")
            self.assertEqual(self.tracekit("convert", "a.fxt", "b.json").stderr, "")
        self.assertEqual(
            self.tracekit("convert", self.write("b", [span("s", 1, 1)]), "a.fxt").stderr, ""
        )

    def test_the_time_unit_holds_for_samples(self):
        count = 9000  # more than one piece of the member holds
        samples = [{"ts": at + 0.5, "tid": 1, "sf": 1, "name": "n"} for at in range(count)]
        samples[0].update(ts="1.0000005", note="x" * 600_000)
        trace = {"traceEvents": [span("s", 2, 1)], "samples": samples}
        self.write("a.json", {**trace, "stackFrames": {"1": {"name": "f"}}})
        for unit, factor, first in (("ms", 1000, 1000.001), ("s", 10**6, 1000000.5)):
            result = self.tracekit("convert", "a.json", "--time-unit", unit).json()
            self.assertEqual(result["traceEvents"][0]["ts"], 2 * factor)
            expected = [{**item, "ts": (at + 0.5) * factor} for at, item in enumerate(samples)]
            expected[0]["ts"] = first
            self.assertTrue(result["samples"] == expected, result["samples"][1])


def random_profiles(seed):
    draw = random.Random(seed)
    events = [
        thread_name(1, "main"),
        thread_name(2, "worker"),
        thread_name(99, "sampler"),
        span("s", 1000, 50),
    ]
    for tid in (1, 2, 3):
        stacks = [";".join(draw.choices("abc", k=draw.randint(1, 4))) for _ in range(60)]
        deltas = [draw.randint(-3, 20) + 30 * (at == 0) for at in range(60)]
        if tid < 3:
            events += chunked(stacks, draw.randint(1, 25), deltas=deltas, tid=tid, id=tid)
        else:
            events += [{**whole(stacks, deltas=deltas), "tid": tid}]
    return sorted(events, key=lambda each: each.get("ts", 0))


class Cuts(SampleTest):
    def test_a_window_keeps_its_samples_and_all_that_they_build_on(self):
        for seed in range(6):
            events = random_profiles(seed)
            path = self.write("a.json", events)
            start, end = 1000 + seed * 50, 1150 + seed * 90
            wanted = [each for each in samples_in(events) if start <= each[1] < end]
            for more in ([], ["--clip"], ["--keep-order"]):
                with self.subTest(seed=seed, more=more):
                    window = (f"--start={start}us", f"--end={end}us")
                    self.tracekit("filter", path, *window, *more, "-o", "cut.json")
                    cut = self.events("cut.json")
                    self.assertEqual(samples_in(cut), wanted)
                    self.assertEqual(counts_of(self.report("cut.json")[0]), {})
                    times = [each["ts"] for each in cut if "ts" in each]
                    if more == ["--clip"]:
                        self.assertTrue(start <= min(times) and max(times) < end)
                    if more != ["--keep-order"]:
                        self.assertEqual(times, sorted(times))

    def test_pieces_share_out_the_samples(self):
        for seed, how in enumerate(
            (["--every=90us"], ["--every=70us", "--clip"], ["--max-size=5K"], ["--by=thread"])
        ):
            with self.subTest(how):
                events = random_profiles(seed)
                pieces = self.split(self.write("a.json", events), *how)
                each = [samples_in(self.events(piece)) for piece in pieces]
                self.assertEqual(sorted(sum(each, [])), samples_in(events))
                self.assertTrue(len(pieces) > 2 and all(each))
                self.assertEqual(
                    [counts_of(file) for file in self.report(*pieces)], [{}] * len(each)
                )
        self.assertEqual([{e["tid"] for e in self.events(p)} for p in pieces], [{1}, {2}, {3}])

    def test_samples_are_on_the_thread_of_their_start(self):
        events = random_profiles(0)
        path = self.write("a.json", events)
        cut = self.tracekit("filter", path, "--thread=worker").events()
        self.assertEqual(samples_in(cut), [each for each in samples_in(events) if each[0] == 2])
        self.assertEqual(({e["tid"] for e in cut}, cut[0]), ({2}, thread_name(2, "worker")))
        piped = self.tracekit("filter", "-", "--keep-order", "--thread=2", stdin=path.read_bytes())
        self.assertEqual(samples_in(piped.events()), samples_in(cut))

    def test_chunks_that_are_chosen_by_name_keep_their_start(self):
        events = chunked(STACKS)
        self.tracekit("convert", self.write("a.json", events), "a.fxt")
        for name in ("a.json", "a.fxt"):
            cut = self.tracekit("filter", name, "--name=*Chunk", "-f", "json").events()
            self.assertEqual(samples_in(cut), samples_in(events))
            cut = self.tracekit("filter", name, "--name=Profile", "-f", "json").events()
            self.assertEqual(cut, events[:1])

    def test_a_cut_that_loses_no_sample_changes_nothing(self):
        events = chunked(STACKS) + [event("ProfileChunk", 2000, {"endTime": 2000}, tid=99)]
        result = self.tracekit("filter", self.write("a.json", events), "--start=0s")
        self.assertEqual(result.events(), events)
        self.assertIn("kept 5 of 5 events", result.stderr)

    def test_a_cut_holds_nothing_of_the_other_samples(self):
        path = self.write("a.json", chunked(STACKS))
        result = self.tracekit("filter", path, "--start=1060us", "--duration=5us")
        (_, chunk), data = result.events(), result.events()[1]["args"]["data"]
        names = [node["callFrame"]["functionName"] for node in data["cpuProfile"]["nodes"]]
        self.assertEqual((names, data["lines"], chunk["tid"]), (["(root)", "d", "e"], [6], 99))
        self.assertIn("kept 2 of 4 events", result.stderr)

    def test_what_is_dropped_is_dropped_from_samples_too(self):
        path = self.write("a.json", chunked(STACKS))
        result = self.tracekit("filter", path, "--end=1060us", "--drop-args=data.cpuProfile")
        self.assertNotIn("functionName", result.text)
        self.assertNotIn("warning", result.stderr)
        result = self.tracekit("filter", SELECTION, "--thread=js", "--drop-members=samples")
        self.assertNotIn("samples", result.json())
        self.assertNotIn("warning", result.stderr)

    def test_the_member_in_every_mode(self):
        samples = json.loads(SELECTION.read_text())["samples"]
        self.tracekit("convert", SELECTION, "a.fxt")
        for source in ([SELECTION], ["a.fxt"], [SELECTION, "--keep-order"], ["-"]):
            for words, kept, frames in (
                (["--start=+2ms", "--end=9ms"], [1, 3, 4], "123"),
                (["--exclude-thread=js"], [2, 3, 4], "13"),
                (["--exclude-phase=P"], [], ""),
                (["--exclude-name=js"], range(6), "1234"),
            ):
                with self.subTest(source=source, words=words):
                    stdin = SELECTION.read_bytes()
                    cut = self.tracekit("filter", *source, *words, "-f", "json", stdin=stdin).json()
                    self.assertEqual(cut["samples"], [samples[at] for at in kept])
                    self.assertEqual("".join(cut["stackFrames"]), frames)

    def test_a_sample_with_a_tid_alone_is_on_that_thread(self):
        samples = [{"ts": n, "tid": 7 + n % 2, "stack": [f"f{n % 2}"]} for n in range(20000)]
        events = [thread_name(7, "js", pid=5), span("s", 0, 1, pid=6, tid=8)]
        path = self.write("a.json", {"samples": samples, "traceEvents": events})
        self.assertEqual(self.folded(path, "--thread=js"), {"f0": 10000})
        pieces = self.split(path, "--by=process")
        self.assertCountEqual(map(self.folded, pieces), [{"f0": 10000}, {"f1": 10000}])
        pieces = self.split(path, "--max-size=200K")
        self.assertEqual(sum((self.load(piece)["samples"] for piece in pieces), []), samples)
        self.assertLessEqual(len(pieces), 5)

    def test_events_that_are_samples(self):
        events = [
            {"ph": "P", "name": "cpu", "ts": n, "pid": 1, "tid": n % 2, "sf": n} for n in range(4)
        ]
        events[0]["\0sample"] = 1 << 40
        frames = {str(n): {"name": f"f{n}"} for n in range(4)}
        path = self.write("a.json", {"traceEvents": events + chunked(["a"]), "stackFrames": frames})
        self.assertEqual(self.folded(path, "--thread=0"), {"f0": 1, "f2": 1})
        pieces = self.split(path, "--every=2us")
        self.assertEqual(
            [list(self.load(p)["stackFrames"]) for p in pieces[:2]], [["0", "1"], ["2", "3"]]
        )

    def test_a_member_of_that_name_with_other_content_stays(self):
        path = self.write("a.json", {"traceEvents": [span("s", 1, 1)], "samples": [1, 2]})
        self.assertEqual(self.tracekit("filter", path, "--end=5us").json()["samples"], [1, 2])


def of_object(phase, ts, id, tid=1):
    return {"ph": phase, "name": "Tile", "id": id, "ts": ts, "pid": 1, "tid": tid}


class Objects(SampleTest):
    EVENTS = tuple(
        of_object(*each)
        for each in (("N", 1, 1), ("N", 2, 2), ("N", 3, 3), ("D", 4, 2), ("N", 5, 2))
        + (("O", 20, 2, 2), ("O", 21, 2, 2), ("D", 22, 3), ("O", 40, 1))
    )

    def kept(self, events):
        return " ".join(f"{each['ph']}{each['ts']}" for each in events)

    def test_a_filter_keeps_the_creation(self):
        path = self.write("a.json", self.EVENTS)
        window = ("--start=10us", "--end=30us")
        for words, kept in (
            (window, "N3 N5 O20 O21 D22"),
            ((*window, "--keep-order"), "N3 N5 O20 O21 D22"),
            ((*window, "--clip"), "N10 N10 O20 O21 D22"),
            ((*window, "--exclude-phase=N"), "O20 O21 D22"),
            (("--thread=2",), "N5 O20 O21"),
            (("--thread=2", "--keep-order"), "N5 O20 O21"),
        ):
            with self.subTest(words):
                self.assertEqual(self.kept(self.tracekit("filter", path, *words).events()), kept)
        piped = self.tracekit("filter", "-", *window, "--keep-order", stdin=path.read_bytes())
        self.assertEqual(self.kept(piped.events()), "N1 N2 N3 N5 O20 O21 D22")

    def test_a_piece_has_the_creation(self):
        path = self.write("a.json", self.EVENTS)
        for how, kept in (
            ("--every=15us", ["N1 N2 N3 D4 N5", "N1 N3 N5 O20 O21 D22", "N1 O40"]),
            ("--by=thread", ["N1 N2 N3 D4 N5 D22 O40", "N5 O20 O21"]),
        ):
            self.assertEqual([self.kept(self.events(p)) for p in self.split(path, how)], kept)


class Shifts(SampleTest):
    def test_a_merge_moves_every_sample(self):
        events = random_profiles(0)
        merged = self.tracekit("merge", self.write("a.json", events), "--shift=1=2ms").events()
        wanted = [(tid, time + 2000, stack) for tid, time, stack in samples_in(events)]
        self.assertEqual(samples_in(merged), wanted)
        self.tracekit("merge", "a.json", "a.json", "-o", "twice.json")
        counts = collections.Counter(self.folded("a.json"))
        self.assertEqual(self.folded("twice.json"), counts + counts)

    def test_an_input_starts_with_its_first_sample(self):
        merged = self.tracekit("merge", self.write("a", [whole(["a"])]), "--align=start").events()
        self.assertEqual(samples_in(merged), [(1, 10, "a")])
        path = self.write("b", {"traceEvents": [span("s", 9, 1)], "samples": [{"ts": 5}]})
        self.assertEqual(
            self.tracekit("merge", path, "--align=start").json()["samples"], [{"ts": 0}]
        )

    def test_repair_moves_them_with_the_events(self):
        events = [span("s", -100, 1, tid=2**40), *chunked(["a", "b"])]
        samples = [{"ts": "7", "tid": 2**40, "weight": 2}] * 30000 + [{"ts": 8, "pid": 1, "tid": 1}]
        fixed = self.tracekit(
            "repair", self.write("a", {"traceEvents": events, "samples": samples})
        ).json()
        self.assertEqual(samples_in(fixed["traceEvents"]), [(1, 1110, "a"), (1, 1120, "b")])
        (tid,) = (each["tid"] for each in fixed["traceEvents"] if each["name"] == "s")
        moved = [{"ts": 107, "tid": tid, "weight": 2}] * 30000 + [{"ts": 108, "pid": 1, "tid": 1}]
        self.assertTrue(fixed["samples"] == moved)

    def test_repair_puts_a_start_first(self):
        start, *chunks = chunked(STACKS)
        wanted = samples_in([start, *chunks])
        for events in ([*chunks, start], [*chunks, {**start, "ts": 9000}]):
            self.assertEqual(self.counts(events), {"profile-no-start": 3})
            self.assertEqual(samples_in(self.tracekit("repair", "input").events()), wanted)
        guessed = samples_in(self.tracekit("repair", self.write("a", chunks)).events())
        self.assertEqual(guessed, [(99, time + 5, stack) for _, time, stack in wanted])
