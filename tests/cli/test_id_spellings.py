"""Ids that Perfetto reads otherwise than they are meant: validate warns, and repair respells."""

from answers import pair
from faults import ROOM, CheckTest, counts_of, event, metadata, without
from harness import ANSWERS, span


class Ids(CheckTest):
    def repaired(self, trace, **counts):
        """The events after a repair, which must leave nothing to find in either format."""
        (file,) = self.report("--strict", trace, status=1)
        self.assertEqual(counts_of(file), {k.replace("_", "-"): n for k, n in counts.items()})
        for name in ("out.fxt", "out.json"):
            self.tracekit("repair", trace, "-o", name)
            self.assertEqual(counts_of(self.report(name)[0]), {})
        return self.events("out.json")

    def test_numbers_from_2_to_the_63(self):
        events = self.repaired(
            ANSWERS / "id-wide.json", async_unreadable_id=2, flow_unreadable_id=2
        )
        self.assertEqual(
            {e["ph"]: e["id"] for e in events if "id" in e},
            {
                **dict.fromkeys("be", "0xf000000000000000"),
                **dict.fromkeys("sf", "0xf000000000000001"),
            },
        )

    def test_spellings(self):
        events = self.repaired(
            ANSWERS / "id-spellings.json", async_unreadable_id=2, async_id_spelling=1
        )
        self.assertEqual(
            sorted((e["name"], e["id"]) for e in events),
            sorted(2 * [("a", 16), ("b", "0xa"), ("c", "1.5")]),
        )

    def test_ids_that_were_apart_stay_apart(self):
        ids = [2**64, 2**64 + 1, 2**63, 0.5, 3.0]
        events = [e for at, n in enumerate(ids) for e in pair("n", at, at + 9, "be", id=n)]
        events = self.repaired(self.write("a.json", events), async_unreadable_id=10)
        self.assertEqual(
            [e["id"] for e in events], 2 * [str(2**64), str(2**64 + 1), hex(2**63), "0.5", 3]
        )

    def test_a_local_id_stays_local(self):
        events = [event("b", 1, id2={"local": 2**63}), event("e", 2, id2={"local": str(2**63)})]
        events = self.repaired(self.write("a.json", events), async_unreadable_id=1)
        self.assertEqual([e["id2"] for e in events], 2 * [{"local": hex(2**63)}])

    def test_a_wide_flow_keeps_its_partner_in_hexadecimal(self):
        start = span("a", 0, 1, bind_id=2**63, flow_out=True)
        end = span("b", 2, 1, bind_id=hex(2**63), flow_in=True)
        events = self.repaired(self.write("a.json", [start, end]), flow_unreadable_id=1)
        self.assertEqual([e["bind_id"] for e in events], 2 * [hex(2**63)])

    def test_names_of_string_ids(self):
        events = self.repaired(ANSWERS / "string-ids-named.json", string_id_name=2)
        self.assertEqual(
            [(e["pid"], e.get("tid"), e.get("args")) for e in events],
            [(2, None, {"name": "GPU"}), (2, 3, {"name": "worker"}), (2, 3, None)],
        )

    def test_a_text_pid_takes_its_main_thread_along(self):
        events = [
            without(metadata("process_name", name="GPU"), "tid"),
            without(event("B", 1), "tid"),
            event("E", 2, tid="gpu0"),
        ]
        trace = self.write("a.json", [ROOM, *({**e, "pid": "gpu0"} for e in events)])
        events = self.repaired(trace, string_id_name=1)
        self.assertEqual({(e["pid"], e["tid"]) for e in events}, {(1, 1), (2, 2)})

    def test_null_arguments_are_none(self):
        self.assertEqual(self.counts([span("n", 0, 1, args=None)]), {})
        self.assertEqual(self.counts([event("C", 1, args=None)]), {"counter-empty": 1})
