"""What Perfetto draws for the protobuf that tracekit writes. Times are nanoseconds."""

import struct
from collections import defaultdict
from dataclasses import dataclass
from typing import Optional

PRIVATE = 20000


def take_varint(data, at):
    value = shift = 0
    while data[at] > 127:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def fields(data):
    """The values of each field of a message."""
    found, at = defaultdict(list), 0
    while at < len(data):
        tag, at = take_varint(data, at)
        value, at = (8, at) if tag & 7 == 1 else take_varint(data, at)
        if tag & 7:
            value, at = data[at : at + value], at + value
        found[tag >> 3].append(struct.unpack("<d", value)[0] if tag & 7 == 1 else value)
    return dict(found)


def last(data):
    return {number: values[-1] for number, values in fields(data).items()}


def packets(data):
    return [last(packet) for packet in fields(data)[1]]


@dataclass
class Slice:
    name: str
    category: str
    track: object
    start: int
    end: Optional[int]
    depth: int


class Viewer:
    """Fails an assertion wherever Perfetto would drop or misplace a slice."""

    def __init__(self, data):
        self.descriptors, self.counters = defaultdict(list), defaultdict(list)
        self.slices, self.arrows = [], []
        self.stacks, self.sources = defaultdict(list), {}
        for time, event, name, category in sorted(self.events(data), key=lambda e: e[0]):
            self.draw(time, event, name, category)

    def events(self, data):
        for packet in packets(data):
            if packet.get(13) == 1:
                texts, clock = {}, last(fields(packet[6])[1][-1])[2]
            for table, entries in fields(packet.get(12, b"")).items():
                for entry in map(last, entries):
                    texts.setdefault((table, entry[1]), entry[2])
            if 60 in packet:
                self.descriptors[last(packet[60])[1]].append(last(packet[60]))
            if 11 in packet:
                event = last(packet[11])
                assert event[11] in self.descriptors
                clock += 0 if 58 in packet else packet[8]
                name = texts[2, event[10]] if 10 in event else event.get(23, b"")
                category = texts[1, event[3]] if 3 in event else event.get(22, b"")
                yield packet[8] if 58 in packet else clock, event, name.decode(), category.decode()

    def draw(self, time, event, name, category):
        legacy = last(event.get(6, b""))
        phase = chr(legacy[2]) if 2 in legacy else " BEiC"[event[9]]
        track = (category, legacy[6]) if phase in "bne" else event[11]
        stack = self.stacks[track]
        while stack and stack[-1].end is not None:
            if stack[-1].end > time or (stack[-1].end == time and phase in "stf"):
                break
            stack.pop()
        if phase == "C":
            self.counters[self.descriptors[track][0][2].decode()].append(
                (time, event.get(30, event.get(44)))
            )
        elif phase in "stf":
            assert phase != "f" or legacy.get(12)
            self.join((legacy[6], category, name), phase, stack)
        elif phase in "Ee":
            self.close(stack, time, name, category)
        else:
            end = None if phase in "Bb" else time + 1000 * legacy.get(3, 0)
            assert not stack or None in (end, stack[-1].end) or end <= stack[-1].end, name
            stack.append(Slice(name, category, track, time, end, len(stack)))
            self.slices.append(stack[-1])
            if 8 in legacy:
                self.join(legacy[8], " fst"[legacy[13]], stack)

    def close(self, stack, time, name, category):
        fitting = [
            s
            for s in stack
            if s.end is None and name in ("", s.name) and category in ("", s.category)
        ]
        if fitting:
            is_async = isinstance(fitting[-1].track, tuple)
            assert is_async or fitting[-1] is stack[-1], f"{stack[-1]} outlasts {fitting[-1]}"
            fitting[-1].end = time
            stack[:] = [other for other in stack if other is not fitting[-1]]

    def join(self, key, phase, stack):
        """No end frees an id, and a second start is ignored."""
        if not stack:
            return
        if phase != "s" and key in self.sources:
            self.arrows.append((self.sources[key], stack[-1]))
        if phase == "s":
            self.sources.setdefault(key, stack[-1])
        elif phase == "t" and key in self.sources:
            self.sources[key] = stack[-1]

    def arrow_names(self):
        return sorted(f"{source.name} -> {target.name}" for source, target in self.arrows)
