"""Building Perfetto's protobuf. Fields are named as in its .proto files, or numbered as f1001."""

import struct
import zlib

from perfetto_viewer import take_varint

BEGIN, END, INSTANT, COUNTER, STATE = range(1, 6)
CLEARED, NEEDS_STATE = 1, 2
REALTIME, MONOTONIC, BOOTTIME = 1, 3, 6


class Fixed(int):
    """A fixed64."""


def varint(value):
    value &= 2**64 - 1
    return bytes([value & 127 | 128]) + varint(value >> 7) if value > 127 else bytes([value])


def field(number, value):
    """A list repeats the field, and None leaves it out."""
    if value is None or isinstance(value, list):
        return b"".join(field(number, item) for item in value or [])
    if isinstance(value, (float, Fixed)):
        return varint(number << 3 | 1) + struct.pack(
            "<d" if isinstance(value, float) else "<Q", value
        )
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def message_type(**numbers):
    def build(**values):
        return b"".join(field(numbers.get(k) or int(k[1:]), value) for k, value in values.items())

    return build


message = message_type()
# fmt: off
_packet = message_type(
    process_tree=2, chrome_events=5, clock_snapshot=6, timestamp=8, sequence=10, track_event=11,
    interned_data=12, flags=13, previous_packet_dropped=42, process_descriptor=43,
    thread_descriptor=44, deflate=50, streaming_profile=54, clock=58, defaults=59,
    track_descriptor=60, perf_sample=66, extension_descriptor=72, machine_id=98,
    trace_attributes=126, zstd=133,
)
track_event = message_type(
    timestamp_delta_us=1, thread_time_delta_us=2, category_iids=3, annotations=4, task=5, legacy=6,
    type=9, name_iid=10, track=11, extra_values=12, timestamp_absolute_us=16,
    thread_time_absolute_us=17, log_message=21, categories=22, name=23, counter_value=30,
    extra_tracks=31, source_location=33, source_location_iid=34, flow_ids_old=36,
    double_counter_value=44, extra_double_tracks=45, extra_double_values=46, flow_ids=47,
    terminating_flow_ids=48, correlation_id=52, callstack=55, callstack_iid=56, callstack_weight=57,
)
legacy = message_type(
    name_iid=1, phase=2, duration_us=3, thread_duration_us=4, id=6, scope=7, bind_id=8, local_id=10,
    global_id=11, bind_to_enclosing=12, flow_direction=13, instant_scope=14, pid=18, tid=19,
)
annotation = message_type(
    name_iid=1, bool=2, uint=3, int=4, double=5, string=6, pointer=7, nested=8, json=9, name=10,
    dictionary=11, array=12, proto_value=14, proto_type_name=16, string_iid=17,
)
descriptor = message_type(
    uuid=1, name=2, process=3, thread=4, parent=5, chrome_process=6, chrome_thread=7, counter=8,
    rank=12, merge_behavior=15, state=18, process_ordering=19, thread_ordering=20,
)
interned = message_type(
    categories=1, event_names=2, annotation_names=3, source_locations=4, function_names=5, frames=6,
    callstacks=7, mapping_paths=17, mappings=19, log_bodies=20, histogram_names=25, strings=29,
)
# fmt: on


def packet(**values):
    return field(1, _packet(**{"sequence": 1, **values}))


def entries(*texts, first=1):
    return [message(f1=iid, f2=text) for iid, text in enumerate(texts, first)]


def track(uuid, **values):
    return packet(track_descriptor=descriptor(uuid=uuid, **values))


def thread(uuid=1, pid=7, tid=8, name=None, **values):
    return track(uuid, thread=message(f1=pid, f2=tid, f5=name), **values)


def process(uuid=2, pid=7, name=None, **values):
    return track(uuid, process=message(f1=pid, f6=name), **values)


def event(kind, time, name=None, track=1, beside=None, **values):
    """`beside` has further fields of the packet."""
    content = track_event(type=kind, name=name, track=track, **values)
    return packet(timestamp=time, track_event=content, **(beside or {}))


def clock(clock_id, time, incremental=None, unit=None):
    return message(f1=clock_id, f2=time, f3=incremental, f4=unit)


def snapshot(*clocks, primary=None, **beside):
    return packet(clock_snapshot=message(f1=list(clocks), f2=primary), **beside)


def split_packets(trace):
    packets, start = [], 0
    while start < len(trace):
        size, content = take_varint(trace, start + 1)
        packets.append(trace[start : content + size])
        start = content + size
    return packets


def deflated(*packets):
    return packet(sequence=None, deflate=zlib.compress(b"".join(packets)))


def zstd_stored(*packets):
    """A zstd frame of one raw block, which needs no compressor."""
    data = b"".join(packets)
    header = b"\x28\xb5\x2f\xfd\xa0" + struct.pack("<I", len(data))
    return packet(sequence=None, zstd=header + struct.pack("<I", len(data) << 3 | 1)[:3] + data)
