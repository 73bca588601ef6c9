"""Recordings in the real Perfetto engine, and another tool's samples."""

import json

from harness import BUILD, CORPUS, CommandTest, needs_shared

PROGRAMS = BUILD / "tests" / "launch"

QUERY = """select
  (select count(*) from stats where severity != 'info' and value > 0),
  (select count(*) from slice where dur < 0),
  (select count(*) from slice),
  (select count(*) from flow)"""


@needs_shared
class Record(CommandTest):
    def test_perfetto_shows_every_span_and_arrow(self):
        scenarios = (
            "unmodified births",
            "unmodified threads",
            "functions killed",
            "functions crowd",
            "instrumented queue",
        )
        script = "; ".join(f"env '{PROGRAMS}'/{scenario}" for scenario in scenarios)
        for name in ("trace.fxt", "trace.json"):
            self.tracekit("record", "-o", name, "--wrap", "io,locks,sleep", "sh", "-c", script)
            phases = [event["ph"] for event in self.events(name)]
            row = [int(cell) for cell in self.perfetto(QUERY, name)[0]]
            self.assertEqual(row, [0, 0, sum(map(phases.count, "BXi")), phases.count("f")], name)

    def test_samples_of_traceviewify(self):
        path = CORPUS / "json" / "traceviewify-iojs.json"
        weight = sum(sample["weight"] for sample in json.loads(path.read_text())["samples"])
        report = self.tracekit("stats", "--samples", "--format", "json", path).json()
        self.assertAlmostEqual(report["weight"], weight, delta=1)
        self.assertNotIn("[unknown]", [frame["name"] for frame in report["frames"]])
