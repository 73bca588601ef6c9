"""What a released version wrote must read back whole for good. Never write these files anew."""

import gzip
import zlib

from harness import TESTDATA, CommandTest, parse_json

RELEASED = TESTDATA / "released"


class Released(CommandTest):
    def read(self, name):
        result = self.tracekit("convert", RELEASED / name, "--strict", "--keep-order", "-f", "json")
        self.assertEqual(result.stderr, "")
        return result.json(exact=True)

    def test_every_item_of_version_1(self):
        expected = parse_json((RELEASED / "1.json").read_text(encoding="utf-8"), exact=True)
        self.assertEqual(self.read("1.fxt"), expected)

    def test_the_private_field_of_protobuf_in_version_1(self):
        for name in ("1", "1-sealed"):
            expected = parse_json(
                (RELEASED / f"{name}.json").read_text(encoding="utf-8"), exact=True
            )
            self.assertEqual(self.read(f"{name}.pftrace"), expected)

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

    def test_a_recording_of_version_1(self):
        events = self.read("1-recorded.fxt")["traceEvents"]
        # A task has a span where it is dispatched, and one where it runs.
        spans = [event for event in events if event["ph"] in "XB"]
        self.assertEqual(sum(span["name"] == "answer" for span in spans), 40)
        paths = [span["args"]["path"] for span in spans if span["name"] == "accept"]
        self.assertEqual(paths, [f"/item/{number}" for number in range(20)])
