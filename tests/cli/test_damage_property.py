"""Blocks of 1 byte to 1 MiB are zeroed, removed and repeated, in each format and compression.

TRACEKIT_DAMAGE_TRIALS sets the trials for each kind of file and of damage, and
TRACEKIT_DAMAGE_SEED chooses other ones.
"""

import itertools
import json
import os
import random

import protobuf
from damage import KINDS, Damage, Subject
from harness import SANITIZED, TRACEKIT, CommandTest, span

TRIALS = int(os.environ.get("TRACEKIT_DAMAGE_TRIALS", "1" if SANITIZED else "4"))
SEED = os.environ.get("TRACEKIT_DAMAGE_SEED", "1")
SECTION = 24_576  # events

# The edges of a missing block can meet so that the text reads as a producer's slip.
PRODUCERS_SLIPS = {
    "json-concatenated",
    "json-control-byte",
    "json-bad-escape",
    "json-decimal-comma",
    "json-key-quote",
    "json-loose-syntax",
    "json-missing-brackets",
    "json-missing-comma",
    "json-raw-quote",
    "json-stray-comma",
    "json-stray-text",
    "json-trailing-comma",
}


def invent_events(count):
    """No two are alike, and some hold what misleads a search for the next event."""
    rng = random.Random(0)
    values = (
        lambda: rng.random(),
        lambda: rng.randbytes(rng.randrange(300)).hex(),
        lambda: "https://example.org/it's/*/{a}",
        lambda: json.dumps(span("quoted", 1, 2)),
        lambda: [rng.randrange(1000) for _ in range(rng.randrange(60))],
        lambda: [{"name": "frame", "ts": at, "at": [at, [at]]} for at in range(rng.randrange(9))],
    )
    return [
        span(
            f"work {rng.randrange(500)}",
            10 * index,
            rng.randrange(10),
            tid=rng.randrange(1, 9),
            args={f"key{at}": rng.choice(values)() for at in range(rng.randrange(5))},
        )
        for index in range(count)
    ]


EVENTS = invent_events(6500)
LINES = [json.dumps(event, separators=(",", ":")) for event in EVENTS]
OBJECT = {"otherData": {"cpus": [0, 1]}, "traceEvents": EVENTS, "displayTimeUnit": "ns"}
ARRAY = ("[\n" + ",\n".join(LINES) + "\n]\n").encode()


def protobuf_packets():
    """Each event has all that it needs, so its loss costs no other."""
    return [
        protobuf.event(
            protobuf.INSTANT,
            event["ts"],
            event["name"],
            track=None,
            legacy=protobuf.legacy(pid=1, tid=event["tid"]),
            annotations=[
                protobuf.annotation(name=key, json=json.dumps(value))
                for key, value in event["args"].items()
            ],
        )
        for event in EVENTS
    ]


class DamagePropertyTest(CommandTest):
    def trials(self, name, content, member_size=0):
        subject = Subject(TRACEKIT, self.folder / name, content, member_size)
        for kind in KINDS:
            rng = random.Random(f"{SEED} {self.id()} {name} {member_size} {kind}")
            for _ in range(TRIALS):
                damage = Damage.draw(rng, kind, len(subject.stored))
                yield damage, subject.suffer(damage)

    def check_status(self, outcome, can_be_told):
        self.assertIn(outcome.status, (1,) if can_be_told else (0, 1), outcome)
        self.assertFalse(outcome.replaced, outcome)

    def check_json(self, name, content):
        for damage, outcome in self.trials(name, content):
            with self.subTest(damage):
                is_slip = outcome.rules and outcome.rules <= PRODUCERS_SLIPS
                is_hole = damage.kind == "zeroed"
                self.check_status(outcome, is_hole or not (outcome.is_well_formed or is_slip))
                self.assertEqual(outcome.lost_untouched, 0, outcome)
                self.assertFalse(is_hole and outcome.invented, outcome)

    def test_json_with_an_event_a_line(self):
        self.check_json("t.json", ARRAY)

    def test_json_on_one_line(self):
        self.check_json("t.json", json.dumps(OBJECT, separators=(",", ":")).encode())

    def test_indented_json(self):
        self.check_json("t.json", json.dumps(OBJECT, indent=1).encode())

    def test_json_lines(self):
        self.check_json("t.jsonl", "".join(line + "\n" for line in LINES).encode())

    def fxt(self):
        return self.tracekit("convert", "-", "--format", "fxt", stdin=ARRAY).stdout

    def test_fxt(self):
        for damage, outcome in self.trials("t.fxt", self.fxt()):
            with self.subTest(damage):
                self.check_status(outcome, outcome.lost or outcome.invented)

    def test_a_gap_that_hides_the_start_of_a_section_lends_no_name(self):
        """Each section gives its one name the same index, and defines nothing later."""
        events = [span(f"part {at // SECTION}", 10 * at, 5) for at in range(2 * SECTION + 20_000)]
        fxt = self.tracekit("convert", self.write("t.json", events), "--format", "fxt").stdout
        subject = Subject(TRACEKIT, self.folder / "t.fxt", fxt)
        start = fxt.index(b"part 1")
        for kind in ("zeroed", "removed"):
            across = subject.suffer(Damage(kind, start - 2001, start + 2000))
            self.assertEqual((across.status, across.invented), (1, 0), across)
            self.assertLess(across.lost, SECTION + 100, across)
            within = subject.suffer(Damage(kind, start + 2000, start + 2101))
            self.assertEqual((within.status, within.invented), (1, 0), within)
            self.assertLess(within.lost, 10, within)
        # These records have three words, so one gap of each kind breaks none.
        for kind in ("removed", "repeated"):
            for words in range(3):
                across = subject.suffer(Damage(kind, start - 4000, start + 4000 + 8 * words))
                self.assertEqual((across.status, across.invented), (1, 0), (kind, words, across))
                self.assertLess(across.lost, SECTION + 1024, across)

    def test_landmarks_are_found_among_large_events(self):
        def event(at):
            is_large = abs(at - SECTION) < 1000
            args = {"text": f"{at:2000}"} if is_large else {}
            return span(f"part {at // SECTION}", 10 * at, 5, args=args)

        trace = self.write("t.json", [event(at) for at in range(SECTION + 2000)])
        fxt = self.tracekit("convert", trace, "--format", "fxt").stdout
        subject = Subject(TRACEKIT, self.folder / "t.fxt", fxt)
        start, end = (fxt.index(b" %d" % at) for at in (SECTION - 200, SECTION + 200))
        outcome = subject.suffer(Damage("removed", start, end))
        self.assertEqual((outcome.status, outcome.invented), (1, 0), outcome)

    def own_protobuf(self):
        return self.tracekit("convert", "-", "--format", "perfetto", stdin=ARRAY).stdout

    def test_protobuf(self):
        for damage, outcome in self.trials("t.pftrace", self.own_protobuf()):
            with self.subTest(damage):
                is_cut = "truncated" in outcome.rules
                self.check_status(outcome, outcome.invented or (outcome.lost and not is_cut))

    def test_whole_packets_that_are_missing_or_repeated_break_the_seal(self):
        """Times are steps from the packet before, so all later ones in the section are wrong."""
        subject = Subject(TRACEKIT, self.folder / "t.pftrace", self.own_protobuf())
        ends = list(itertools.accumulate(map(len, protobuf.split_packets(subject.stored))))
        for kind in ("removed", "repeated"):
            for first, last in ((3000, 3001), (3000, len(ends) - 50), (-3, -2)):
                outcome = subject.suffer(Damage(kind, ends[first], ends[last]))
                self.assertIn("perfetto-broken-seal", outcome.rules, (kind, first, last))
                self.check_status(outcome, True)

    def test_a_section_without_its_seal_is_damaged_or_cut_short(self):
        packets = protobuf.split_packets(self.own_protobuf())
        start = b"".join(packets[:1000])
        cut = self.tracekit("convert", "-", "-f", "json", stdin=start)
        self.assertIn("[truncated]", cut.stderr)
        repeated = start + b"".join(packets)
        result = self.tracekit("convert", "-", "-f", "json", stdin=repeated, status=1)
        self.assertIn("[perfetto-broken-seal]", result.stderr)

    def test_the_last_seal_covers_the_samples(self):
        samples = [{"ts": at, "tid": 1, "sf": 1, "weight": 1} for at in range(10_000)]
        trace = {"traceEvents": EVENTS[:1], "stackFrames": {"1": {"name": "f"}}, "samples": samples}
        self.tracekit("convert", self.write("t.json", trace), "t.pftrace")
        self.tracekit("convert", "--strict", "t.pftrace", "back.json")
        packets = protobuf.split_packets((self.folder / "t.pftrace").read_bytes())
        self.assertGreater(len(packets), len(samples))
        del packets[-5000]
        self.tracekit("convert", "-", "-f", "json", stdin=b"".join(packets), status=1)

    def test_sealed_packets_may_be_compressed_later(self):
        packets = protobuf.split_packets(self.own_protobuf())
        expected = self.tracekit("convert", "-", "-f", "json", stdin=b"".join(packets)).stdout
        for start, end in ((0, len(packets)), (0, 10), (10, 20)):
            parts = [*packets[:start], protobuf.deflated(*packets[start:end]), *packets[end:]]
            result = self.tracekit("convert", "-", "-f", "json", stdin=b"".join(parts))
            self.assertEqual((result.stdout, result.stderr), (expected, ""))

    def test_protobuf_of_another_producer(self):
        """No checksum tells of damage within a packet, or of whole packets that are missing."""
        packets = protobuf_packets()
        ends = list(itertools.accumulate(map(len, packets)))
        for damage, outcome in self.trials("t.pftrace", b"".join(packets)):
            with self.subTest(damage):
                touched = sum(map(damage.touches, [0, *ends], ends))
                self.check_status(outcome, damage.kind == "zeroed" and touched > 1)
                self.assertLessEqual(outcome.lost, touched + 1, outcome)
                self.assertLessEqual(outcome.invented, not outcome.status, outcome)

    def test_protobuf_of_compressed_packets(self):
        packets = protobuf_packets()
        groups = [protobuf.deflated(*packets[at : at + 100]) for at in range(0, len(packets), 100)]
        ends = list(itertools.accumulate(map(len, groups)))
        for damage, outcome in self.trials("t.pftrace", b"".join(groups)):
            with self.subTest(damage):
                touched = sum(map(damage.touches, [0, *ends], ends))
                self.check_status(outcome, outcome.lost and "truncated" not in outcome.rules)
                self.assertLessEqual(outcome.lost, 100 * touched, outcome)
                self.assertEqual(outcome.invented, 0, outcome)

    def check_compressed(self, name, content):
        for member_size in (0, 200_000):
            for damage, outcome in self.trials(name, content, member_size):
                with self.subTest(damage, member_size=member_size):
                    self.check_status(outcome, not outcome.is_well_formed and outcome.lost)
                    self.assertEqual(outcome.lost_untouched, 0, outcome)

    def test_json_in_gzip(self):
        self.check_compressed("t.json.gz", ARRAY)

    def test_json_in_zstd(self):
        self.check_compressed("t.json.zst", ARRAY)

    def test_fxt_in_gzip(self):
        self.check_compressed("t.fxt.gz", self.fxt())

    def test_fxt_in_zstd(self):
        self.check_compressed("t.fxt.zst", self.fxt())
