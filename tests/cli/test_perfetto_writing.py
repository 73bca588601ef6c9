"""Writing Perfetto's protobuf: what viewers draw, and what the private field brings back."""

import gzip
import struct

import protobuf
from answers import AnswerTest, flow, pair
from harness import CASES, FUZZ_SEEDS, TESTDATA, event, span
from perfetto_viewer import PRIVATE, Viewer, fields, last, packets
from protobuf import field

SUBSTITUTE = 0x7F000000
TRACE = {
    "traceEvents": [span("early", 10, 5.5, args={"size": 3}), span("late", 20, 5, cname="good")],
    "otherData": {"tool": "test"},
}


def metadata(name, args, **ids):
    return {"ph": "M", "name": name, "pid": 1, "tid": 1, "args": args, **ids}


def private_bytes(data):
    return sum(
        len(field(PRIVATE, packet[PRIVATE])) for packet in packets(data) if PRIVATE in packet
    )


class WritingTest(AnswerTest):
    def written(self, trace, *words):
        source = self.write("in.json", trace)
        return self.tracekit("convert", source, "-f", "perfetto", *words).stdout

    def read(self, data, **options):
        return self.on(data, "convert", "--keep-order", "-f", "json", **options)

    def shown(self, events, *words):
        """The picture, which is the same with --plain. The events must also come back."""
        data = self.written(events, *words)
        expected = self.tracekit("convert", "in.json", *words).events(exact=True)
        self.assertEqual(self.read(data).events(exact=True), expected)
        viewer, plain = Viewer(data), Viewer(self.written(events, *words, "--plain"))
        self.assertEqual(vars(viewer), vars(plain))
        return viewer

    def spans(self, events, *words):
        return [(s.name, s.start, s.end, s.depth) for s in self.shown(events, *words).slices]


class Names(WritingTest):
    def test_suffixes_and_compression(self):
        data = self.written(TRACE)
        unpack = {
            "": bytes,
            ".gz": gzip.decompress,
            ".zst": lambda data: self.run_program("zstd", "-d", stdin=data).stdout,
        }
        for suffix, decompress in unpack.items():
            for name in (f"a.pftrace{suffix}", f"a.perfetto-trace{suffix}"):
                self.assertEqual(self.tracekit("convert", "in.json", name).stderr, "")
                self.assertEqual(decompress((self.folder / name).read_bytes()), data)
                self.assertEqual(self.load(name), TRACE)
            piped = self.tracekit("convert", "in.json", "-f", f"perfetto{suffix}").stdout
            self.assertEqual(decompress(piped), data)

    def test_a_stream_gets_the_format_of_its_input(self):
        data = self.written(TRACE)
        self.assertEqual(self.on(data, "convert").stdout, data)

    def test_pieces_are_named_and_merged(self):
        self.output(self.write("in.json", TRACE), "convert", name="in.perfetto-trace.gz")
        self.tracekit("split", "in.perfetto-trace.gz", "--every=10us", "-o", "p")
        self.tracekit("split", "in.json", "--every=10us", "-o", "q.perfetto-trace.zst")
        pieces = ["p-001.pftrace", "p-002.pftrace", "q-001.pftrace.zst", "q-002.pftrace.zst"]
        self.assertEqual([name for name in self.files() if name[0] in "pq"], pieces)
        self.tracekit("merge", pieces[0], pieces[3], "-o", "merged.pftrace")
        self.assertEqual(self.lengths("merged.pftrace"), {"early": [5.5], "late": [5]})


class Display(WritingTest):
    def test_spans_of_any_length_nest(self):
        events = [
            span("inner", 1, 1.5),
            span("outer", 1, 4),
            span("last", 2.5, 2.5),
            span("next", 5, 0.001),
            span("empty", 6, 0),
        ]
        self.assertEqual(
            self.spans(events),
            [
                ("outer", 1000, 5000, 0),
                ("inner", 1000, 2500, 1),
                ("last", 2500, 5000, 1),
                ("next", 5000, 5001, 0),
                ("empty", 6000, 6000, 0),
            ],
        )

    def test_a_named_end_at_the_end_of_a_split_parent(self):
        events = [span("outer", 0, 2.5), *pair("inner", 1, 2.5, cat="c")]
        for words in ([], ["--keep-order"]):
            self.assertEqual(
                self.spans(events, *words), [("outer", 0, 2500, 0), ("inner", 1000, 2500, 1)]
            )

    def test_ends_that_viewers_would_not_match(self):
        events = [event("B", 1, "a", cat="x"), event("E", 2, "typo", cat="y")]
        events += [span("split", 3, 2.5), event("E", 4, "stray")]
        self.assertEqual(self.spans(events), [("a", 1000, 2000, 0), ("split", 3000, 5500, 0)])

    def test_times_that_viewers_refuse(self):
        events = [span("early", -2, 3.5), span("back", 5, -1), event("X", 6, "open")]
        self.assertEqual(
            self.spans(events),
            [("early", 0, 1500, 0), ("back", 5000, 5000, 0), ("open", 6000, 6000, 0)],
        )

    def test_an_overlap_goes_to_a_child_track(self):
        names = [metadata("thread_name", {"name": "main"})]
        viewer = self.shown([*names, span("a", 0, 10), span("b", 5, 7.5)])
        own, lane = (viewer.descriptors[s.track][0] for s in viewer.slices)
        self.assertEqual(last(own[4]), {1: 1, 2: 1, 5: b"main"})
        self.assertEqual(lane, {1: lane[1], 5: own[1], 2: b"main (lane 1)", 15: 2})

    def test_odd_ids_get_free_numbers_and_become_names(self):
        ids = [(7, 8), ("7", "8"), (7, 0), (7, -1), (7, 2**31), ("GPU", "stream"), (7, SUBSTITUTE)]
        viewer = self.shown([span("a", n, 1, pid=pid, tid=tid) for n, (pid, tid) in enumerate(ids)])
        threads = [last(viewer.descriptors[s.track][0][4]) for s in viewer.slices]
        self.assertEqual(threads[:2], [{1: 7, 2: 8}] * 2)
        names = [b"0", b"-1", b"2147483648", b"stream", b"2130706432"]
        self.assertEqual([thread[5] for thread in threads[2:]], names)
        numbers = {thread[2] for thread in threads[2:]} | {threads[5][1]}
        self.assertEqual(numbers, set(range(SUBSTITUTE, SUBSTITUTE + 6)))

    def test_the_first_descriptor_has_all_that_metadata_says(self):
        viewer = self.shown(
            [
                span("a", 1, 1),
                metadata("process_name", {"name": "old"}),
                metadata("process_name", {"name": "app"}),
                metadata("process_labels", {"labels": "GPU 0"}),
                metadata("process_sort_index", {"sort_index": 5}),
                metadata("thread_name", {"name": "idle"}, tid=2),
                metadata("thread_sort_index", {"sort_index": -1}, tid=2),
            ]
        )
        root, process, idle, _ = (versions[0] for versions in viewer.descriptors.values())
        self.assertEqual(root, {1: 0, 19: 1, 20: 1})
        self.assertEqual((last(process[3]), process[12]), ({1: 1, 6: b"app", 8: b"GPU 0"}, 5))
        self.assertEqual((last(idle[4]), idle[12]), ({1: 1, 2: 2, 5: b"idle"}, 2**64 - 1))

    def test_instants_go_to_the_track_of_their_scope(self):
        viewer = self.shown([event("i", n, "a", s=scope) for n, scope in enumerate("tpg")])
        tracks = [viewer.descriptors[s.track][0] for s in viewer.slices]
        self.assertEqual([sorted(track) for track in tracks], [[1, 4], [1, 3], [1, 2]])

    def test_each_series_is_a_counter_track(self):
        events = [
            event("C", 1, "heap", args={"used": 5, "note": "text", "free": "2.5"}),
            event("C", 2, "heap", args={"used": 6}, tid=2),
            event("C", 3, "heap", args={"used": 2**63}, id="x"),
            event("C", 4, "heap", args={}),
        ]
        expected = {
            "heap used": [(1000, 5), (2000, 6)],
            "heap free": [(1000, 2.5)],
            "heap id: x used": [(3000, 2.0**63)],
        }
        self.assertEqual(self.shown(events).counters, expected)

    def test_more_counters_than_the_table_holds(self):
        events = [event("C", n, f"{n % 2000:04000}", args={"v": n}) for n in range(4000)]
        viewer = self.shown(events)
        self.assertEqual(len(viewer.descriptors), 2001)
        self.assertEqual({len(samples) for samples in viewer.counters.values()}, {2})

    def test_arguments_and_thread_time(self):
        args = {"i": -1, "u": 2**63, "d": 0.5, "b": True, "s": "x", "n": None, "j": {"k": [1]}}
        data = self.written([span("a", 1, 2.5, args=args, tts=7, tdur=2)])
        begin, end = (fields(packet[11]) for packet in packets(data) if 11 in packet)
        values = [{4: 2**64 - 1}, {3: 2**63}, {5: 0.5}, {2: 1}, {6: b"x"}, {}, {9: b'{"k":[1]}'}]
        expected = [{1: iid, **value} for iid, value in enumerate(values, 1)]
        self.assertEqual([last(annotation) for annotation in begin[4]], expected)
        self.assertEqual((begin[17], end[17]), ([7], [9]))

    def test_flows_at_the_end_of_a_split_span_and_after_it(self):
        target = [span("b", 10, 1, tid=2), flow("f", 10, tid=2)]
        for time in (2.5, 4):
            viewer = self.shown([span("a", 0, 2.5), flow("s", time), *target])
            self.assertEqual(viewer.arrow_names(), ["a -> b"])

    def test_an_id_that_serves_again_and_local_ids(self):
        events = []
        for n, (name, phase) in enumerate(zip("abcd", "sfsf")):
            events += [span(name, n, 0.5), flow(phase, n)]
        self.assertEqual(self.shown(events).arrow_names(), ["a -> b", "c -> d"])
        events = []
        for n, (name, phase, pid) in enumerate(zip("abcd", "ssff", (1, 2, 2, 1))):
            local = event(phase, n, "go", id2={"local": 1}, pid=pid)
            events += [local, span(name, n + 0.25 * (phase == "f"), 0.5, pid=pid)]
        self.assertEqual(self.shown(events).arrow_names(), ["a -> d", "b -> c"])

    def test_an_async_span_carries_its_flow(self):
        begin, end = pair("job", 2, 3, "be", cat="c", id=1)
        events = [
            span("a", 0, 1, bind_id=1, flow_out=True),
            {**begin, "bind_id": 1, "flow_in": True},
        ]
        self.assertEqual(self.shown([*events, end]).arrow_names(), ["a -> job"])

    def test_events_without_a_time_are_counted(self):
        self.write("in.json", [{"ph": "X", "name": "a", "dur": 1}])
        self.assertIn("1 event has no", self.tracekit("convert", "in.json", "a.pftrace").stderr)

    def test_no_text_of_a_member_stands_where_perfetto_guesses_the_format(self):
        for lines in ("", "a-1 [000] 1.5: 0: I|1|read as events\n"):
            data = self.written({"systemTraceEvents": "# tracer: nop\n" + lines, "traceEvents": []})
            self.assertGreater(data.index(b"# tracer"), 128)


class PrivateField(WritingTest):
    def test_plain_leaves_it_out(self):
        plain = self.written(TRACE, "--plain")
        self.assertEqual(private_bytes(plain), 0)
        self.assertEqual(self.lengths(plain), {"early": [5.5], "late": [5]})

    def test_usual_events_cost_nothing(self):
        def trace(count):
            return [
                each
                for n in range(0, 10 * count, 10)
                for each in (
                    span("a", n, 2, tts=n, tdur=1, args={"n": n, "list": [n]}),
                    span("b", n + 2, 1.5, pid="GPU", tid="stream"),
                    flow("s", n + 1, id=n),
                    *pair("c", n + 4, n + 5, cat="x"),
                    *pair("d", n + 4, n + 6, "be", cat="x", id=hex(n)),
                    event("i", n + 7, "e", s="t"),
                    event("C", n + 8, "f", args={"value": n}),
                )
            ]

        self.assertEqual(*(private_bytes(self.written(trace(count))) for count in (1, 300)))

    def test_every_case_and_record_returns(self):
        sources = [TESTDATA / "released" / name for name in ("1.json", "1.fxt", "1-long.json.gz")]
        sources += [FUZZ_SEEDS / name for name in ("records.fxt", "features.json")]
        sources += [CASES / f"{name}.json" for name in ("string-fields", "wide-tid", "nonfinite")]
        for source in sources:
            for words in ([], ["--keep-order"]):
                with self.subTest(source.name, words=words):
                    data = self.output(source, "convert", *words, name="a.pftrace").read_bytes()
                    back = self.on(data, "convert", "--strict", "--keep-order", "-f", "fxt").stdout
                    fxt = self.on(source, "convert", *words, "-f", "fxt").stdout
                    direct = self.on(fxt, "convert", "--keep-order", "-f", "fxt").stdout
                    self.assertTrue(back == direct)

    def test_joined_files(self):
        other = protobuf.thread() + protobuf.event(protobuf.INSTANT, 5000, "theirs")
        own, plain = self.written(TRACE), self.written([span("plain", 1, 1)], "--plain")
        events = self.read(other + own + other + own + plain + other).events()
        events = [e for e in events if e["ph"] != "M"]
        names = ["theirs", "early", "late", "theirs", "early", "late", "plain", "theirs"]
        self.assertEqual([e["name"] for e in events], names)
        self.assertEqual(events[1:3] + events[4:6], 2 * TRACE["traceEvents"])
        self.assertEqual({(e["ts"], e["pid"], e["tid"]) for e in events[::7]}, {(5, 7, 8)})

    def test_another_version_gives_the_standard_packets(self):
        data = self.written(TRACE)
        result = self.read(data.replace(b"tracekit.v1", b"tracekit.v2"), status=1)
        self.assertIn("[perfetto-unknown-version]", result.stderr)
        self.assertEqual(result.json(), self.read(self.written(TRACE, "--plain")).json())

    def test_a_broken_note_costs_its_event(self):
        data = self.written(TRACE).replace(b"\x05cname\x05", b"\x05cname\x7f")
        result = self.read(data, status=1)
        self.assertIn("[perfetto-broken-note]", result.stderr)
        self.assertEqual(result.events(), TRACE["traceEvents"][:1])
        self.assertEqual(
            self.findings(data), {"perfetto-broken-note": 1, "perfetto-broken-seal": 1}
        )

    def test_damage_costs_the_rest_of_a_section_and_changes_no_event(self):
        events = [span(f"name{n % 5}", n, 0.5, args={"n": n}) for n in range(20000)]
        data = self.written(events)
        middle = len(data) // 2
        result = self.read(data[:middle] + struct.pack("300x") + data[middle + 300 :], status=1)
        self.assertIn("[perfetto-lost-definition]", result.stderr)
        kept = result.events()
        self.assertGreater(len(kept), 15000)
        self.assertEqual(kept[-1], events[-1])
        self.assertTrue(kept == [events[e["args"]["n"]] for e in kept])

    def test_a_begin_that_is_drawn_with_an_end_is_still_unclosed(self):
        for end in (5, 5.5):
            events = [event("B", 1, "outer"), event("B", 2, "lost"), event("E", end, "outer")]
            self.assertEqual(self.spans(events)[1], ("lost", 2000, end * 1000, 1))
            self.assertEqual(self.findings(self.written(events)), {"span-unclosed": 1})

    def test_its_own_files_are_valid(self):
        for name in ("overlap", "same-timestamp", "negative-ts", "wide-tid", "legacy-async"):
            written = self.output(CASES / f"{name}.json", "convert", name="a.pftrace")
            self.assertEqual(self.findings(written), {}, name)
