"""For each rule of Perfetto's protobuf, an input that trips it and a near miss."""

import zlib

from protobuf import (
    BOOTTIME,
    CLEARED,
    COUNTER,
    INSTANT,
    MONOTONIC,
    NEEDS_STATE,
    REALTIME,
    annotation,
    clock,
    deflated,
    descriptor,
    entries,
    event,
    field,
    interned,
    legacy,
    message,
    packet,
    process,
    snapshot,
    thread,
    track,
    zstd_stored,
)

CLEAR = packet(flags=CLEARED)
START = CLEAR + thread()
MARK = event(INSTANT, 5, "n")
BY_ID = event(INSTANT, 5, name_iid=1)
DEFINE = packet(interned_data=interned(event_names=entries("n")))
SAMPLE = event(COUNTER, 5, track=3, counter_value=1)
COUNTER_TRACK = track(3, name="c", parent=1, counter=b"")
ON_MONOTONIC = event(INSTANT, 5, "n", beside={"clock": MONOTONIC})
WITH_STATE = event(INSTANT, 5, "n", beside={"flags": NEEDS_STATE})
EXTENSION = message(f1="mine", f2=".perfetto.protos.TrackEvent", f3=9900, f5=4)


def with_extras(values, tracks):
    return START + COUNTER_TRACK + event(INSTANT, 5, "n", extra_values=values, extra_tracks=tracks)


def with_legacy(phase):
    arguments = [annotation(name="v", int=1)]
    return START + event(None, 5, "n", legacy=legacy(phase=ord(phase)), annotations=arguments)


def on_child(merge_behavior):
    complete = event(None, 5, "n", track=3, legacy=legacy(phase=ord("X"), duration_us=1))
    return START + track(3, parent=1, merge_behavior=merge_behavior) + complete


def sealed(note=b"\x07", flip=0):
    section = packet(flags=CLEARED, f20000="tracekit.v1") + packet(f20000=note)
    checksum = (zlib.crc32(section) ^ flip).to_bytes(4, "little")
    return START + MARK + section + packet(f20000=b"\x07\x01" + checksum)


PERFETTO_FAULTS = {
    "perfetto-broken-packet": (START + field(1, b"\x5a\x05") + MARK, START + field(1, b"") + MARK),
    "perfetto-lost-definition": (START + bytes(9) + MARK + BY_ID, START + DEFINE + BY_ID),
    "perfetto-packet-loss": (
        START + MARK + packet(previous_packet_dropped=1),
        START + MARK + packet(sequence=2, previous_packet_dropped=1),
    ),
    "perfetto-no-state": (thread() + MARK + WITH_STATE, START + WITH_STATE),
    "perfetto-undefined-id": (START + DEFINE + CLEAR + BY_ID, START + CLEAR + DEFINE + BY_ID),
    "perfetto-redefined-id": (
        START + DEFINE + packet(interned_data=interned(event_names=entries("m"))) + BY_ID,
        START + DEFINE + DEFINE + BY_ID,
    ),
    "perfetto-unlinked-clock": (
        START + snapshot(clock(MONOTONIC, 1), clock(REALTIME, 2)) + ON_MONOTONIC,
        START + ON_MONOTONIC + snapshot(clock(MONOTONIC, 1), clock(BOOTTIME, 2)),
    ),
    "perfetto-no-sequence": (
        START + event(INSTANT, 5, "n", beside={"sequence": None}),
        packet(sequence=None, track_descriptor=descriptor(uuid=1)) + MARK,
    ),
    "perfetto-no-type": (START + MARK + event(None, 5, "n"), with_legacy("i")),
    "perfetto-track-conflict": (START + track(1, name="t") + MARK, START + thread(name="t") + MARK),
    "perfetto-track-parent": (track(1, parent=2) + MARK, track(1, parent=2) + MARK + process()),
    "perfetto-counter-track": (START + SAMPLE + COUNTER_TRACK, START + COUNTER_TRACK + SAMPLE),
    "perfetto-extra-counters": (with_extras([1, 2], [3]), with_extras([1], [3, 3])),
    "perfetto-legacy-counter": (with_legacy("C"), with_legacy("R")),
    "perfetto-legacy-track": (on_child(None), on_child(2)),
    "perfetto-packed-list": (
        with_extras(b"\x01", [3]),
        with_extras([1], [3]),
    ),
    "perfetto-unknown-field": (
        START + event(INSTANT, 5, "n", f9900=1),
        START
        + event(INSTANT, 5, "n", f9900=1)
        + packet(extension_descriptor=message(f1=message(f1=message(f7=EXTENSION)))),
    ),
    "perfetto-mixed-compression": (deflated(START) + zstd_stored(MARK), zstd_stored(START) + MARK),
    "perfetto-invalid-utf8": (START + event(INSTANT, 5, b"\xc3"), START + event(INSTANT, 5, "é")),
    "perfetto-unread-packets": (START + MARK + packet(f37=b""), START + MARK + packet(f999=b"")),
    "perfetto-unknown-version": (
        START + MARK + packet(flags=CLEARED, f20000="tracekit.v9"),
        START + MARK + packet(flags=CLEARED, f20000="tracekit"),
    ),
    "perfetto-broken-note": (sealed(b"\x06"), sealed()),
    "perfetto-broken-seal": (sealed(flip=1), sealed()),
}
