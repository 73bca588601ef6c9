"""A job for each operation, on inputs that reach most of its code."""

import gzip
import json
import os
import shutil
from dataclasses import dataclass

from harness import FUZZ_SEEDS, CommandTest, span


@dataclass(frozen=True)
class Job:
    """`output` is the file or prefix that -o names, or None for a report on standard output."""

    words: tuple[str, ...]
    output: str | None = None
    status: int = 0

    def __str__(self) -> str:
        return " ".join(self.with_output())

    def with_output(self) -> tuple[str, ...]:
        return (*self.words, "-o", self.output) if self.output else self.words


def job(line: str, output: str | None = None, status: int = 0) -> Job:
    return Job(tuple(line.split()), output, status)


def long_trace(count: int, padding: int = 40) -> bytes:
    """Out of order, with begins and ends, and large enough to leave a small sort's memory."""
    events = []
    for index in range(count):
        time = index * 7919 % count * 10
        if index % 2:
            events.append(span(f"work {index % 50}", time, 5, cat="a", args={"n": "x" * padding}))
        else:
            events.append({"ph": "B", "name": "step", "cat": "a", "ts": time, "pid": 1, "tid": 2})
            events.append({"ph": "E", "ts": time + 5, "pid": 1, "tid": 2})
    return json.dumps({"traceEvents": events}).encode()


class JobTest(CommandTest):
    """The folder holds the inputs, and `temp` for temporary files."""

    def setUp(self) -> None:
        super().setUp()
        (self.folder / "temp").mkdir()
        for name in ("features.json", "records.fxt"):
            shutil.copy(FUZZ_SEEDS / name, self.folder)
        self.write("features.json.gz", gzip.compress((FUZZ_SEEDS / "features.json").read_bytes()))
        self.tracekit("convert", "features.json", "features.fxt.zst")
        self.inputs = {name: self.stamp(name) for name in self.files() if name != "temp"}

    def stamp(self, name: str) -> tuple[int, int, int]:
        status = os.stat(f"{self.folder}/{name}")
        return status.st_ino, status.st_size, status.st_ctime_ns

    def add_input(self, name: str, content: bytes) -> None:
        self.write(name, content)
        self.inputs[name] = self.stamp(name)

    def take_outputs(self) -> dict[str, bytes]:
        """Checks that the inputs are untouched, and removes and returns every other file."""
        self.assertEqual({name: self.stamp(name) for name in self.inputs}, self.inputs)
        self.assertEqual(os.listdir(f"{self.folder}/temp"), [])
        outputs = {}
        for name in set(self.files()) - {"temp", *self.inputs}:
            outputs[name] = (self.folder / name).read_bytes()
            (self.folder / name).unlink()
        return outputs

    def assert_nothing_left(self) -> None:
        self.assertEqual(list(self.take_outputs()), [])
