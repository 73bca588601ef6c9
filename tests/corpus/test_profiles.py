"""Real V8 profiles and Ninja logs give the figures that speedscope and ninjatracing do."""

import collections
import csv
import re

from harness import CORPUS, CommandTest, needs_shared
from v8 import samples_in

FOLDER = CORPUS / "more" / "profiles"


def expected(wanted):
    """The figures of each file whose name passes the test."""
    figures = collections.defaultdict(dict)
    with (FOLDER / "EXPECTED.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            if wanted(row["file"]):
                # The table counts paths from the folder above its own.
                figures[row["file"].replace("../", "../../")][row["what"]] = row["value"]
    return figures


def figures_of(self_times):
    """From nanoseconds by function, which is a name and then what tells it from others."""
    ranked = sorted(self_times.items(), key=lambda item: -item[1])
    figures = {f"self_us_{n}": f"{ns // 1000} {key[0]}" for n, (key, ns) in enumerate(ranked, 1)}
    return {"busy_us": str(sum(self_times.values()) // 1000), **figures}


@needs_shared
class Profiles(CommandTest):
    def spans(self, name, *words):
        result = self.tracekit("convert", FOLDER / name, *words)
        return [event for event in result.events() if event["ph"] == "X"], result.stderr

    def test_cpuprofiles(self):
        files = expected(lambda name: name.endswith(".cpuprofile"))
        self.assertEqual(len(files), 5)
        keys = [f"--by={key}" for key in ("name", "arg:url", "arg:line", "arg:column")]
        for name, wanted in files.items():
            with self.subTest(name):
                result = self.tracekit("stats", FOLDER / name, *keys, "--format=csv")
                rows = list(csv.DictReader(result.text.splitlines()))
                found = figures_of({tuple(r.values())[:4]: int(r["self_ns"]) for r in rows})
                spans, said = self.spans(name)
                # Spans reach from the first sample to the last, within the profile's bounds.
                extent = max(s["ts"] + s["dur"] for s in spans) - spans[0]["ts"]
                self.assertLessEqual(extent, int(wanted.pop("start_to_end_us", extent)))
                self.assertEqual({key: found[key] for key in wanted}, wanted)
                self.assertEqual(said, "")
                self.tracekit("convert", FOLDER / name, "out.fxt")
                self.tracekit("validate", "--strict", FOLDER / name, "out.fxt")

    def test_profiles_within_traces(self):
        files = expected(lambda name: ".json" in name)
        self.assertEqual(len(files), 5)
        for name, wanted in files.items():
            for what, value in wanted.items():
                thread, _, figure = what.rpartition(": ")
                with self.subTest(name, what=what):
                    selection = [f"--thread={thread}"] if thread else []
                    self.assertEqual(figures_of(self.self_times(name, *selection))[figure], value)

    def self_times(self, name, *words):
        report = self.tracekit("stats", "--samples", FOLDER / name, "-f", "json", *words).json()
        times = collections.Counter()
        for frame in report["frames"]:
            times[tuple(re.split(r" (?=\S+:\d+$)", frame["name"]))] += frame["self_ns"]
        del times["(idle)",]
        return times

    def test_pieces_have_each_sample_once(self):
        def samples(path):
            return samples_in(self.tracekit("convert", path, "-f", "json").events())

        for name in expected(lambda name: ".json" in name):
            with self.subTest(name):
                prefix = name.strip("./").replace("/", "-").split(".")[0]
                self.tracekit("split", FOLDER / name, "--every=40ms", "-o", f"{prefix}.json")
                pieces = list(self.folder.glob(f"{prefix}*"))
                found = sorted(sample for piece in pieces for sample in samples(piece))
                self.assertTrue(found and found == samples(FOLDER / name))
                self.assertNotIn("[profile-", self.tracekit("validate", *pieces, status=None).text)

    def test_ninja_logs(self):
        files = expected(lambda name: name.endswith(".ninja_log"))
        self.assertEqual(len(files), 5)
        for name, wanted in files.items():
            with self.subTest(name):
                edges, said = self.spans(name)
                every, said_of_all = self.spans(name, "--builds=all")
                start = edges[0]["ts"]
                found = {
                    "last_build_edges": len(edges),
                    "last_build_start_ms": start // 1000,
                    "last_build_span_ms": (max(e["ts"] + e["dur"] for e in edges) - start) // 1000,
                    "last_build_sum_ms": sum(e["dur"] for e in edges) // 1000,
                    "last_build_lanes": len({e["tid"] for e in edges}),
                    "own_all_edges": len(every),
                }
                self.assertEqual({key: str(value) for key, value in found.items()}, wanted)
                self.assertNotIn("warning", said)
                is_recompacted = any(word in name for word in ("swift", "engine", "windows"))
                self.assertEqual("[ninja-recompacted]" in said_of_all, is_recompacted)
                builds = 3 if "kati" in name else 2
                self.assertEqual(len({e["pid"] for e in every}), builds)
