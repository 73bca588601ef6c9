"""For each rule, an input that trips it and a near miss; and how to build and check such inputs."""

import gzip
import json
import struct
import zlib

from harness import CommandTest, span
from protobuf_faults import PERFETTO_FAULTS
from v8 import chunked, cpuprofile


def event(ph, ts, name="n", **more):
    return {"ph": ph, "name": name, "ts": ts, "pid": 1, "tid": 1, **more}


def without(source, *keys):
    return {key: value for key, value in source.items() if key not in keys}


def metadata(kind, tid=1, **args):
    return {"ph": "M", "name": kind, "pid": 1, "tid": tid, "args": args}


def flow(phases, flow_id=1, start=1):
    """A flow event of each phase, 1 us apart, whose ends attach to the slice around them."""
    return [
        event(ph, start + at, "arrow", id=flow_id, **({"bp": "e"} if ph == "f" else {}))
        for at, ph in enumerate(phases)
    ]


def nested(depth):
    return [span("n", at, 2 * (depth - at)) for at in range(depth)]


def words(*values):
    return struct.pack(f"<{len(values)}Q", *values)


def padded(text):
    return text + bytes(-len(text) % 8)


def record(kind, header=0, body=b""):
    """`header` holds bits 16 and up, in their places."""
    return words(kind | (len(body) // 8 + 1) << 4 | header) + body


def fxt_arg(kind, name, header=0, value=b""):
    return record(kind, (0x8000 | len(name)) << 16 | header, padded(name) + value)


def fxt_event(kind, ticks, name=b"n", args=(), extra=(), ids=(1, 1)):
    body = words(ticks, *ids) + padded(name) + b"".join(args) + words(*extra)
    return record(4, kind << 16 | len(args) << 20 | (0x8000 | len(name)) << 48, body)


def fxt_span(start, end, name=b"n"):
    return fxt_event(4, start, name, extra=[end])


def provider(name=b"test", length=None):
    return record(0, 1 << 16 | 1 << 20 | (length or len(name)) << 52, padded(name))


def blob(name, payload=b"\x05"):  # as a note, the rest of a member that never began
    header = (0x8000 | len(name)) << 16 | len(payload) << 32 | 1 << 48
    return record(5, header, padded(name) + padded(payload))


def large_blob(size):
    return words(15 | (3 + size // 8) << 4 | 1 << 40, 0, size) + bytes(size)


def fxt(*records):
    return words(0x0016547846040010) + b"".join(records)


A = json.dumps(span("a", 0, 100))
B = json.dumps(span("b", 200, 1))
ROOM = span("room", 0, 100)
INSTANT = fxt_event(0, 5)
BEGIN, END = fxt_event(2, 1), fxt_event(3, 9)
RATE = record(1, 0, words(10**6))
INT_ARGS = [fxt_arg(1, b"k%d" % at) for at in range(16)]
ZIPPED = gzip.compress(f"[{A}]".encode())
NAMED = record(4, 1 << 48, words(5, 1, 1))
ON_THREAD = record(4, 5 << 24 | 0x8001 << 48, words(5) + padded(b"n"))
COUNTER_NAME = record(2, 1 << 16 | 1 << 32, padded(b"c"))
COUNTER = words(5, 1, 1)
COUNTER_HEADER = 1 << 16 | 1 << 20 | 1 << 48


def sealed(flip=0):
    body = fxt(provider(b"tracekit"), INSTANT)
    checksum = struct.pack("<I", zlib.crc32(body) ^ flip)
    return body + blob(b"tracekit.v1", b"\x06" + words(len(body)) + checksum)


def with_name(spelling):
    return b'[{"ph":"X","pid":1,"tid":1,"ts":1,"dur":1,"name":"' + spelling + b'"}]'


def with_value(spelling):
    return '[{"ph":"X","name":"n","pid":1,"tid":1,"ts":1,"dur":1,"args":{"v":' + spelling + "}}]"


def string_arg_event(size_in_words):
    """An instant with a string of 16 bytes, whose argument is right with a size of 4."""
    arg = words(6 | size_in_words << 4 | 0x8001 << 16 | 0x8010 << 32) + padded(b"k") + b"v" * 16
    header = 4 | (5 + size_in_words) << 4 | 1 << 20 | 0x8001 << 48
    return words(header, 5, 1, 1) + padded(b"n") + arg


# Each near miss has no finding at all.
PROFILE = cpuprofile(["a", "a;b", "a"])
NINJA_LOG = "# ninja log v5\n0\t9\t0\ta\tff\n"

READING_FAULTS = {
    **PERFETTO_FAULTS,
    "unreadable": ("", f"[{A}]"),
    "truncated": (f'{{"traceEvents":[{A},', f"[{A},"),
    "compression-damaged": (ZIPPED[:-8] + bytes(4) + ZIPPED[-4:], ZIPPED),
    "hole": (f"[{A},\0\0{B}]", f"[{A},  {B}]"),
    "trailing-bytes": (ZIPPED + b"more", gzip.compress(b"[") + gzip.compress(f"{A}]".encode())),
    "invalid-utf8": (with_name(b"caf\xe9"), with_name("caf\xe9".encode())),
    "cpuprofile-missing-node": ({**PROFILE, "samples": [2, 9, 2]}, PROFILE),
    "cpuprofile-sample-count": ({**PROFILE, "samples": [2, 3]}, PROFILE),
    "cpuprofile-no-times": (without(PROFILE, "timeDeltas"), without(PROFILE, "endTime")),
    "ninja-broken-line": (NINJA_LOG + "0 9 0 b ee\n", NINJA_LOG + "# 0 9 0 b ee\n"),
    "ninja-recompacted": (NINJA_LOG + "0\t5\t0\tb\tee\n0\t9\t0\tc\tff\n", NINJA_LOG),
    "ninja-earlier-builds": (NINJA_LOG + "0\t5\t0\ta\tff\n", NINJA_LOG + "0\t9\t0\tb\tee\n"),
    "json-byte-order-mark": (f"\ufeff[{A}]", f" [{A}]"),
    "json-leading-empty": (f"[{{}},{A}]", f'{{"traceEvents":[{{}},{A}]}}'),
    "json-surrogate-pair": (with_name(rb"\ud83d\ude00"), with_name(rb"\u20ac")),
    "json-lone-surrogate": (with_name(rb"\ud83d"), with_name(rb"\\ud83d")),
    "json-null-event": (f"[{A},null]", with_value("null")),
    "json-stray-comma": (f"[{A},,{B}]", f"[{A}\n,{B}]"),
    "json-trailing-comma": (f"[{A},]", f"[{A},\n"),
    "json-missing-comma": (f"[{A}\n{B}]", f"{A}\n{B}\n"),
    "json-missing-brackets": (f"{A},\n{B},\n{B},\n", f"[{A},\n{B},\n"),
    "json-nested-events": (
        f'{{"traceEvents":{{"traceEvents":[{A}]}}}}',
        f'{{"traceEvents":[{A}],"k":{{"traceEvents":[]}}}}',
    ),
    "json-key-quote": (f"[{A}]".replace('"tid', "tid"), f"[{A}]".replace('"tid', '"tid:":2,"tid')),
    "json-long-fraction": (
        with_value("[0.00012345678901234567]"),
        with_value("0.0012345678901234567"),
    ),
    "json-time-range": ([span("a", 0, 1), span("b", 10**16, 1)], [span("a", 9 * 10**15, 1)]),
    "json-system-lines": (
        {"traceEvents": [ROOM], "systemTraceEvents": "a-1 [0] 0.0: cpu_idle: state=1\n"},
        {"traceEvents": [ROOM], "systemTraceEvents": "a-1 [0] 0.0: print: C|1|n|1\n"},
    ),
    "json-concatenated": (f"[{A}][{B}]", f"[{A},{B}]\n\n"),
    "json-bad-escape": (with_name(rb"C:\Users"), with_name(rb"C:\\Users")),
    "json-raw-quote": (with_name(b'say "hi" now'), with_name(rb"say \"hi\" now")),
    "json-control-byte": (with_name(b"a\x01"), with_name(rb"a\u0001")),
    "json-decimal-comma": (with_value("1,5"), with_value("[1,5]")),
    "json-nonfinite": (with_value("NaN"), with_value('"NaN"')),
    "json-loose-syntax": (with_value("'text'"), with_value("\"'text'\"")),
    "json-stray-text": (f"[{A},\nwarning: disk is slow\n{B}]", f"[{A},\n\n\t{B}]"),
    "json-broken-event": (f'[{A},\n{{"ph":"X","ts"::]}},\n{B}]', f"[{A},\n{{}},\n{B}]"),
    "fxt-big-endian": (
        struct.pack(">5Q", 0x0016547846040010, 4 | 4 << 4 | 3 << 16, 5, 1, 1),
        fxt(INSTANT),
    ),
    "fxt-reserved-bits": (fxt(record(1, 1 << 40, words(10**9)), INSTANT), fxt(RATE, INSTANT)),
    "fxt-unknown-record": (fxt(record(12), INSTANT), fxt(record(5, 1 << 48), INSTANT)),
    "fxt-unknown-argument": (
        fxt(fxt_event(0, 5, args=[fxt_arg(11, b"k")])),
        fxt(fxt_event(0, 5, args=[fxt_arg(10, b"k")])),
    ),
    "fxt-large-record": (fxt(large_blob(4093 * 8), INSTANT), fxt(large_blob(4092 * 8), INSTANT)),
    "fxt-invalid-utf8": (fxt(fxt_event(0, 5, b"\xc3")), fxt(fxt_event(0, 5, b"\xc3\xa9"))),
    "fxt-zero-size": (fxt(INSTANT, words(0), INSTANT), fxt(INSTANT, fxt(), INSTANT)),
    "fxt-wrong-size": (fxt(string_arg_event(3), INSTANT), fxt(string_arg_event(4), INSTANT)),
    "fxt-broken-record": (fxt(fxt_event(4, 5), INSTANT), fxt(fxt_event(4, 5, extra=[6, 0]))),
    "fxt-lost-definition": (
        fxt(provider(b"tracekit"), NAMED),
        fxt(provider(b"tracekit"), fxt(), COUNTER_NAME, NAMED),
    ),
    "fxt-lost-tick-rate": (bytes(24) + INSTANT * 4, fxt(INSTANT * 4)),
    "fxt-broken-seal": (sealed(flip=1), sealed()),
    "fxt-undefined-string": (fxt(NAMED), fxt(COUNTER_NAME, NAMED)),
    "fxt-undefined-thread": (fxt(ON_THREAD), fxt(record(3, 5 << 16, words(1, 2)), ON_THREAD)),
    "fxt-undefined-provider": (
        fxt(provider(), record(0, 2 << 16 | 2 << 20), INSTANT),
        fxt(provider(), record(0, 2 << 16 | 1 << 20), INSTANT),
    ),
    "fxt-provider-name": (
        fxt(provider(b"ocaml-trace", length=2), INSTANT),
        fxt(provider(b"oc"), INSTANT),
    ),
    "fxt-misplaced-bool": (
        fxt(fxt_event(0, 5, args=[fxt_arg(9, b"ok", 1 << 16)])),
        fxt(fxt_event(0, 5, args=[fxt_arg(9, b"ok", 1 << 32)])),
    ),
    "fxt-too-many-arguments": (
        fxt(fxt_event(0, 5, args=INT_ARGS)),
        fxt(fxt_event(0, 5, args=INT_ARGS[:15])),
    ),
    "fxt-swapped-counter": (
        fxt(COUNTER_NAME, record(4, COUNTER_HEADER, COUNTER + words(1, 42, 0x10023))),
        fxt(COUNTER_NAME, record(4, COUNTER_HEADER, COUNTER + words(0x10023, 42, 1))),
    ),
    "fxt-early-tick-rate": (fxt(RATE, provider(), INSTANT), fxt(provider(), RATE, INSTANT)),
    "fxt-zero-tick-rate": (
        fxt(record(1, 0, words(0)), INSTANT),
        fxt(record(1, 0, words(1)), INSTANT),
    ),
    "fxt-time-overflow": (fxt(fxt_event(0, 2**63)), fxt(fxt_event(0, 2**63 - 1))),
    "fxt-unknown-version": (fxt(blob(b"tracekit.v9"), INSTANT), fxt(blob(b"tracekit"), INSTANT)),
    "fxt-broken-note": (fxt(blob(b"tracekit.v1"), INSTANT), fxt(blob(b"other.v1"), INSTANT)),
}

START, CHUNK = chunked(["a", "a;b"])


def with_data(**data):
    return [START, {**CHUNK, "args": {"data": {**CHUNK["args"]["data"], **data}}}]


EVENT_FAULTS = {
    "no-events": ([metadata("thread_name", name="idle")], [event("i", 0)]),
    "stray-time": (
        [span("n", ts, 1) for ts in (0, 4e9, 4e9 + 5)],
        [span("n", ts, 1) for ts in (0, 4e9, 4.1e9)],
    ),
    "missing-phase": ([without(ROOM, "ph")], [ROOM, {}]),
    "missing-time": ([ROOM, without(ROOM, "ts")], [ROOM, metadata("thread_name", name="t")]),
    "missing-id": ([event("n", 1)], [event("n", 1, id2={"local": "0x1"})]),
    "field-type": ([span(5, 0, 1)], [span("5", "0", "1.50", pid="1", tid="main", tts="3")]),
    "negative-duration": ([span("n", 5, -0.001)], [span("n", 5, 0)]),
    "missing-duration": ([without(ROOM, "dur")], [span("n", 0, "100")]),
    "missing-thread": (
        [without(event("i", 1), "tid")],
        [without(event("i", 1, s="p"), "tid"), without(ROOM, "pid", "tid")],
    ),
    "missing-name": ([without(ROOM, "name")], [event("B", 1), without(event("E", 2), "name")]),
    "args-not-object": ([span("n", 0, 1, args=[1])], [span("n", 0, 1, args={"list": [1]})]),
    "instant-scope": ([event("i", 1, s="thread")], [event("i", 1, s="g")]),
    "unknown-phase": ([event("Q", 1)], [event("R", 1), event("I", 2), event("P", 3)]),
    "ignored-phase": ([event("N", 1, id=1)], [event("n", 1, id=1)]),
    "legacy-phase": ([event(ph, 1, id=1) for ph in "SF"], [event(ph, 1, id=1) for ph in "be"]),
    "metadata-value": (
        [ROOM, metadata("thread_sort_index", sort_index="3")],
        [ROOM, metadata("thread_sort_index", sort_index=3), metadata("process_labels", labels="")],
    ),
    "counter-value": (
        [event("C", 1, args={"a": 1, "b": "high"})],
        [event("C", 1, args={"a": 1, "b": "2.5"})],
    ),
    "counter-empty": ([ROOM, event("C", 1, args={})], [event("C", 1, args={"a": 0})]),
    "counter-id": ([event("C", 1, id=2, args={"a": 1})], [event("C", 1, id="2", args={"a": 1})]),
    "negative-time": ([span("n", -0.001, 1)], [span("n", 0, 1)]),
    "fractional-unix-time": (
        [span("n", 1750000000000000.5, 1)],
        [span("n", 1750000000000000, 1.5)],
    ),
    "lost-events": (
        fxt(provider(), INSTANT, record(0, 3 << 16 | 1 << 20)),
        fxt(provider(), INSTANT, record(0, 3 << 16 | 1 << 20 | 1 << 52)),
    ),
    "system-trace-object": (
        {"traceEvents": [ROOM], "systemTraceEvents": {"type": "fuchsia"}},
        {"traceEvents": [ROOM], "systemTraceEvents": "# tracer: nop\n"},
    ),
    "wide-id": ([span("n", 0, 1, tid=2**32)], [span("n", 0, 1, tid=2**32 - 1, pid="-1")]),
    "tid-zero": (
        [ROOM, span("n", 0, 1, tid=0)],
        [ROOM, metadata("process_name", 0, name="p"), span("n", 0, 1, pid=2, tid=0)],
    ),
    "id-spelling": ([ROOM, span("n", 0, 1, tid="1")], [ROOM, span("n", 0, 1, tid="2")]),
    "string-id-name": (
        [span("n", 0, 1, tid="gpu0"), metadata("thread_name", "gpu0", name="copies")],
        [span("n", 0, 1, tid="gpu0"), metadata("thread_name", "gpu0", name="gpu0")],
    ),
    "span-unclosed": ([event("B", 1), event("i", 5)], [event("E", 2), event("B", 1)]),
    "span-ambiguous-order": (
        [event("B", 1), event("E", 5), event("B", 3), event("E", 9)],
        [event("B", 3), event("E", 5), event("B", 1), event("E", 9)],
    ),
    "span-stray-end": ([ROOM, event("E", 2)], [event("B", 1), without(event("E", 2), "tid")]),
    "span-misnamed-end": (
        [event("B", 1), event("E", 2, "other")],
        [event("B", 1, cat="c"), event("E", 2, "")],
    ),
    "fxt-misnamed-end": (fxt(BEGIN, fxt_event(3, 9, b"other")), fxt(BEGIN, END)),
    "span-overlap": (
        [ROOM, span("n", 99.999, 0.002)],
        [ROOM, span("n", 50, 50), span("n", 100, 1), span("n", 50, 60, tid=2)],
    ),
    "span-too-deep": (nested(513), nested(512)),
    "json-tie-order": (
        [event("B", 0), span("inside", 0, 5), event("E", 9)],
        [event("B", 0), event("E", 5), span("outside", 0, 9)],
    ),
    "fxt-tie-order": (fxt(fxt_span(1, 5), fxt_span(1, 9)), fxt(fxt_span(2, 5), fxt_span(1, 9))),
    "async-unclosed": ([event("b", 1, id=1)], [event("b", 1, id=1), event("e", 2, id="1", tid=2)]),
    "async-stray-end": ([ROOM, event("e", 1, id=1)], [event("n", 1, id=1)]),
    "async-misnamed-end": (
        [event("b", 1, id=1), event("e", 2, "other", id=1), event("e", 3, id=1)],
        [event("b", 1, id=1), without(event("e", 2, id=1), "name")],
    ),
    "async-end-category": (
        [event("b", 1, id=1, cat="c"), event("e", 2, id=1)],
        [event("b", 1, id=1), event("e", 2, id=1)],
    ),
    "async-unreadable-id": (
        [event(ph, 1, id=2**63) for ph in "be"],
        [event(ph, 1, id=2**63 - 1) for ph in "be"],
    ),
    "async-id-spelling": (
        [event("b", 1, id="0x0A"), event("e", 2, id="0xa")],
        [event("b", 1, id="0x0A"), event("e", 2, id="0x0A")],
    ),
    "async-scope": (
        [
            event(ph, at, id=1, scope=scope)
            for at, (ph, scope) in enumerate(["bx", "by", "ex", "ey"])
        ],
        [
            event(ph, at, id=1, scope=scope)
            for at, (ph, scope) in enumerate(["bx", "ex", "by", "ey"])
        ],
    ),
    "flow-number-flag": (
        [span("n", 0, 1, bind_id=1, flow_out=1), span("n", 2, 1, bind_id=1, flow_in=True)],
        [span("n", 0, 1, bind_id=1, flow_out=True), span("n", 2, 1, bind_id=1, flow_in=True)],
    ),
    "flow-backwards": ([ROOM, *flow("fs")], [ROOM, *flow("sf")]),
    "async-overlap": (
        [event(ph, at, name, id=1) for at, (ph, name) in enumerate(["bA", "bB", "eA", "eB"])],
        [event(ph, at, name, id=1) for at, (ph, name) in enumerate(["bA", "bB", "eB", "eA"])],
    ),
    "flow-unreadable-id": ([ROOM, *flow("sf", "fog")], [ROOM, *flow("sf", "f00")]),
    "flow-no-direction": (
        [span("n", 0, 1, bind_id=1)],
        [span("n", 0, 1, bind_id=1, flow_out=True), span("n", 2, 1, bind_id=1, flow_in=True)],
    ),
    "flow-no-start": ([ROOM, *flow("f")], [ROOM, *flow("sff")]),
    "flow-no-end": ([ROOM, *flow("s")], [ROOM, *flow("st")]),
    "flow-duplicate-id": ([ROOM, *flow("sfsf")], [ROOM, *flow("sf"), *flow("sf", 2, start=3)]),
    "flow-outside-slice": ([ROOM, *flow("sf", start=100)], [ROOM, *flow("sf", start=99)]),
    "profile-no-start": ([START, {**CHUNK, "id": "0x2"}], [START, CHUNK]),
    "profile-missing-node": (with_data(cpuProfile={"samples": [2, 3]}), with_data()),
    "profile-sample-count": (with_data(timeDeltas=[1]), with_data(timeDeltas=[1, -1])),
}

# Repair knows these as the faults that they would be without the flight recorder's mark.
WRAPPED = event("M", 0, "fxt_blob", args={"name": "tracekit.ring_wrapped", "type": 1, "data": ""})
RING_FAULTS = {"ring-dropped-start": ([WRAPPED, ROOM, *flow("f")], [WRAPPED, ROOM, *flow("sf")])}


class CheckTest(CommandTest):
    def report(self, *words, status=None):
        """The JSON report's files."""
        return self.tracekit("validate", "-f", "json", *words, status=status).json()["files"]

    def counts(self, content):
        """How often the input trips each rule."""
        return counts_of(self.report(self.write("input", content))[0])


def counts_of(file):
    return {total["rule"]: total["count"] for total in file["rules"]}
