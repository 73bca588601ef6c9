"""Damage as crashes and full disks leave it, and what tracekit then makes of a trace.

The property test and the benchmark share this.
"""

from __future__ import annotations

import gzip
import json
import random
import re
import subprocess
import zlib
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

KINDS = ("zeroed", "removed", "repeated")
LARGEST_BLOCK_LOG = 20


@dataclass(frozen=True)
class Damage:
    kind: str
    start: int
    end: int

    @classmethod
    def draw(cls, rng: random.Random, kind: str, size: int) -> Damage:
        """A block of 1 byte to 1 MiB, evenly by its logarithm. One in eight starts the file."""
        length = min(int(2 ** rng.uniform(0, LARGEST_BLOCK_LOG)), size // 2)
        start = rng.randrange(size - length) if rng.randrange(8) else 0
        return cls(kind, start, start + length)

    def apply(self, data: bytes) -> bytes:
        block = data[self.start : self.end]
        instead = {"zeroed": bytes(len(block)), "removed": b"", "repeated": block * 2}[self.kind]
        return data[: self.start] + instead + data[self.end :]

    def touches(self, start: int, end: int) -> bool:
        """A repeated block leaves all intact, but for what lies across its end."""
        return start < self.end and end > (self.end if self.kind == "repeated" else self.start)


def find_events(text: bytes) -> list[tuple[int, int]]:
    """Where each whole event of a JSON trace, or of its first part, starts and ends."""
    letters = text.decode("latin-1")
    key = re.search(r'"traceEvents"\s*:', letters)
    at = key.end() if key else 0
    gap, decoder, found = re.compile(r"[\s,\[]*"), json.JSONDecoder(), []
    while (skipped := gap.match(letters, at)) and letters.startswith("{", skipped.end()):
        try:
            _, at = decoder.raw_decode(letters, skipped.end())
        except ValueError:
            break
        found.append((skipped.end(), at))
    return found


def compress(data: bytes, suffix: str) -> bytes:
    if suffix == ".gz":
        return gzip.compress(data, 6, mtime=0)
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


def is_json(data: bytes, lines: bool) -> bool:
    try:
        for part in filter(bytes.strip, data.splitlines()) if lines else [data]:
            json.loads(part.decode())
    except ValueError:
        return False
    return True


def decompresses(data: bytes, suffix: str) -> bool:
    """Whether the codec's own decoder finds nothing wrong, other than an early end."""
    if suffix == ".zst":
        done = subprocess.run(["zstd", "-t"], input=data, capture_output=True, check=False)
        return done.returncode == 0 or b"premature end" in done.stderr
    try:
        while data:
            member = zlib.decompressobj(zlib.MAX_WBITS + 16)
            member.decompress(data)
            data = member.unused_data
    except zlib.error:
        return False
    return True


@dataclass
class Outcome:
    status: int
    rules: set[str]  # of the messages
    lost: int  # events of the sound trace that did not come out as they were
    lost_untouched: int  # those of them that lay wholly outside the damage, where that is known
    invented: int  # events that the sound trace does not have
    repeated: int  # further copies of events that it has
    replaced: bool  # although it failed, converting it in place changed the file
    is_well_formed: (
        bool  # its JSON or its compression, by another decoder; binary formats have none
    )


class Subject:
    """A sound trace in the file `path`, whose name gives the format and the compression.

    With `member_size`, each piece of that many bytes is a gzip member or zstd frame.
    """

    def __init__(self, tracekit: Path, path: Path, content: bytes, member_size: int = 0) -> None:
        self.tracekit, self.path = tracekit, path
        self.codec = path.suffix if path.suffix in (".gz", ".zst") else ""
        self.is_binary = ".fxt" in path.suffixes or ".pftrace" in path.suffixes
        # The stored bytes on which each event depends.
        self.extents = [] if self.is_binary else find_events(content)
        self.stored = content
        if self.codec:
            step = member_size or len(content)
            self.stored, bounds = b"", [0]
            for at in range(0, len(content), step):
                self.stored += compress(content[at : at + step], self.codec)
                bounds.append(len(self.stored))
            self.extents = [
                (bounds[a // step], bounds[(b - 1) // step + 1]) for a, b in self.extents
            ]
        status, _, self.events = self.read(self.stored)
        assert status == 0
        assert self.is_binary or len(self.events) == len(self.extents)

    def convert(self, *words: str | Path) -> subprocess.CompletedProcess[bytes]:
        command: list[str | Path] = [self.tracekit, "convert", "--keep-order", self.path, *words]
        return subprocess.run(command, capture_output=True, check=False, timeout=120)

    def read(self, stored: bytes) -> tuple[int, set[str], list[bytes]]:
        self.path.write_bytes(stored)
        done = self.convert("--format", "jsonl")
        rules = re.findall(r"\[([a-z0-9-]+)\]$", done.stderr.decode(errors="replace"), re.M)
        events = [line for line in done.stdout.splitlines() if b'"tracekit_members"' not in line]
        return done.returncode, set(rules), events

    def suffer(self, damage: Damage) -> Outcome:
        stored = damage.apply(self.stored)
        status, rules, events = self.read(stored)
        got, sound = Counter(events), Counter(self.events)
        untouched = Counter(
            e for e, at in zip(self.events, self.extents) if not damage.touches(*at)
        )
        if status:
            self.convert(self.path, "--level", "1")
        if self.codec:
            is_well_formed = decompresses(stored, self.codec)
        else:
            is_well_formed = not self.is_binary and is_json(stored, self.path.suffix == ".jsonl")
        return Outcome(
            status=status,
            rules=rules,
            lost=sum((sound - got).values()),
            lost_untouched=sum((untouched - got).values()),
            invented=sum(count for event, count in got.items() if event not in sound),
            repeated=sum(count for event, count in (got - sound).items() if event in sound),
            replaced=self.path.read_bytes() != stored,
            is_well_formed=is_well_formed,
        )
