"""What a released version wrote must read back whole for good. Never write these files anew."""

import gzip
import re
import zlib

from harness import TESTDATA, CommandTest, parse_json, span

RELEASED = TESTDATA / "released"


def indexed_events():
    """What 1-indexed.fxt.zst holds: five timed sections, and events that cross them."""

    def at(ts, phase, name, tid=1, **more):
        return {"ph": phase, "name": name, "ts": ts, "pid": 1, "tid": tid, **more}

    link = {"cat": "net", "id": 7}
    ticks = [at(ts, "i", "tick", tid=3) for ts in range(100, 1100, 100) for _ in range(10_000)]
    others = [
        at(1, "B", "run"),
        at(2, "C", "queue", args={"depth": 4}),
        at(3, "b", "fetch", **link),
        span("send", 10, 5),
        at(12, "s", "reply", **link),
        span("receive", 950, 5, tid=2),
        at(952, "f", "reply", tid=2, bp="e", **link),
        at(1100, "e", "fetch", **link),
        at(1200, "E", "run"),
    ]
    return sorted(ticks + others, key=lambda event: event["ts"])


class Released(CommandTest):
    def read(self, name):
        result = self.tracekit("convert", RELEASED / name, "--strict", "--keep-order", "-f", "json")
        self.assertEqual(result.stderr, "")
        return result.json(exact=True)

    def test_every_item_of_version_1(self):
        expected = parse_json((RELEASED / "1.json").read_text(encoding="utf-8"), exact=True)
        self.assertEqual(self.read("1.fxt"), expected)

    def test_the_private_field_of_protobuf_in_version_1(self):
        for name in ("1", "1-sealed", "1-system", "1-marks"):
            expected = parse_json(
                (RELEASED / f"{name}.json").read_text(encoding="utf-8"), exact=True
            )
            self.assertEqual(self.read(f"{name}.pftrace"), expected)

    def test_the_seal_of_protobuf_in_version_1(self):
        data = (RELEASED / "1-sealed.pftrace").read_bytes()
        self.assertEqual(data[-4:], zlib.crc32(data[:-15]).to_bytes(4, "little"))

    def test_notes_and_members_in_parts_of_version_1(self):
        expected = parse_json(gzip.decompress((RELEASED / "1-long.json.gz").read_bytes()))
        self.assertEqual(self.read("1-long.fxt.gz"), expected)

    def test_the_seal_and_lengths_of_version_1(self):
        sealed = RELEASED / "1-sealed.fxt"
        expected = parse_json((RELEASED / "1-sealed.json").read_text(encoding="utf-8"), exact=True)
        self.assertEqual(self.read(sealed), expected)
        self.assertEqual(
            sealed.read_bytes()[-7:-3], zlib.crc32(sealed.read_bytes()[:-40]).to_bytes(4, "little")
        )
        # Only with its length does the begin that outlasts a span move to a lane.
        self.tracekit("convert", sealed, "--plain", "shown.fxt")
        self.assertIn(b"(lane 1)", self.tracekit("print", "shown.fxt").stdout)

    def test_the_sections_of_version_1(self):
        self.assertEqual(self.read("1-indexed.fxt.zst")["traceEvents"], indexed_events())

    def test_the_index_of_version_1(self):
        # The middle frame is damaged, which only a reader that goes by the index can pass by.
        stored = bytearray((RELEASED / "1-indexed.fxt.zst").read_bytes())
        frames = [found.start() for found in re.finditer(rb"\x28\xb5\x2f\xfd", stored)]
        stored[frames[2] + 20] ^= 0xFF
        damaged = self.write("damaged.fxt.zst", bytes(stored))
        self.tracekit("convert", damaged, "whole.json", status=1)
        window = ("--start", "940us", "--end", "960us", "-f", "json")
        events = self.tracekit("filter", damaged, *window).events()
        self.assertEqual(
            [f"{event['ph']} {event['name']}" for event in events],
            ["B run", "C queue", "b fetch", "X receive", "e fetch", "E run"],
        )

    def test_a_copy_of_a_later_version_is_not_called_whole(self):
        later = (RELEASED / "1.fxt").read_bytes().replace(b"tracekit.v1", b"tracekit.v2")
        result = self.tracekit("convert", self.write("later.fxt", later), "copy.fxt", status=1)
        self.assertIn("[fxt-unknown-version]", result.stderr)

    def test_a_recording_of_version_1(self):
        events = self.read("1-recorded.fxt")["traceEvents"]
        # A task has a span where it is dispatched, and one where it runs.
        spans = [event for event in events if event["ph"] in "XB"]
        self.assertEqual(sum(span["name"] == "answer" for span in spans), 40)
        paths = [span["args"]["path"] for span in spans if span["name"] == "accept"]
        self.assertEqual(paths, [f"/item/{number}" for number in range(20)])
