#!/usr/bin/env python3
"""Runs tracekit on traces that are huge in one respect. It takes minutes, and 10 GB of disk.

    tests/robust/huge.py [--tracekit PATH] [--folder DIR] [--scale FRACTION] [CASE...]

Each case runs at a tenth of its size and at its size. A command must finish or name a limit, and
ten times the input may take at most MOST_GROWTH times the processor time and MOST_MEMORY of memory.
The case "offsets" makes a trace of over 4 GiB with a fault at its end.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

MOST_GROWTH = 25  # quadratic time would give 100; leaving the caches and the memory costs a little
MOST_MEMORY = 1024 << 20
SHORTEST_TIME = 0.05
BLOCK = 100_000

Event = Callable[[int], str]


def named(n: int) -> str:
    return f'{{"ph":"X","name":"name {n}","cat":"a","pid":1,"tid":1,"ts":{n},"dur":1}}'


def open_span(n: int) -> str:
    return f'{{"ph":"B","name":"open","cat":"a","pid":1,"tid":1,"ts":{n}}}'


def open_async_span(n: int) -> str:
    return f'{{"ph":"b","name":"open","cat":"a","pid":1,"tid":1,"ts":{n},"id":{n}}}'


def tied(n: int) -> str:
    return f'{{"ph":"X","name":"tie","cat":"a","pid":1,"tid":1,"ts":5,"dur":{n * 7919 % 1000}}}'


def on_own_thread(n: int) -> str:
    return f'{{"ph":"X","name":"work","cat":"a","pid":1,"tid":{n},"ts":{n},"dur":1}}'


CASES: dict[str, tuple[Event, int]] = {
    "names": (named, 10_000_000),
    "open-spans": (open_span, 10_000_000),
    "open-async-spans": (open_async_span, 10_000_000),
    "ties": (tied, 10_000_000),
    "threads": (on_own_thread, 1_000_000),
}
COMMANDS = (
    "convert in.json -o out.fxt",
    "convert out.fxt -f json -o /dev/null",
    "filter in.json --category a -f fxt -o /dev/null",
    "merge in.json -f fxt -o /dev/null",
    "validate in.json",
    "repair in.json -f fxt -o /dev/null",
    "info in.json",
    "stats in.json",
    "spans in.json -f csv -o /dev/null",
)


@dataclass
class Run:
    status: int
    text: str
    seconds: float
    memory: int

    def hit_limit(self) -> bool:
        return self.status == 1 and bool(re.search(r"\blimit\b|raise --memory", self.text))


class Bench:
    def __init__(self, tracekit: Path, folder: Path) -> None:
        self.tracekit = tracekit
        self.folder = folder
        self.failures = 0

    def run(self, line: str) -> Run:
        words = [str(self.tracekit), *line.split()]
        env = {**os.environ, "TMPDIR": str(self.folder)}
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen(words, cwd=self.folder, env=env, stdout=log, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            log.seek(0)
            text = log.read(1 << 20).decode(errors="replace")
        return Run(process.returncode, text, usage.ru_utime + usage.ru_stime, usage.ru_maxrss << 10)

    def report(self, label: str, run: Run, faults: list[str], remark: str = "") -> None:
        self.failures += bool(faults)
        verdict = "FAILED: " + ", ".join(faults) if faults else "ok"
        figures = f"{run.seconds:6.1f} s {run.memory >> 20:5} MiB {remark:>6}"
        print(f"{label:66} {figures} {verdict}", flush=True)
        if faults or run.hit_limit():
            print("    " + run.text[-300:].strip().replace("\n", "\n    "))


def write_trace(path: Path, event: Event, count: int) -> None:
    with path.open("w") as file:
        for start in range(0, count, BLOCK):
            file.write("," if start else "[")
            file.write(",\n".join(map(event, range(start, min(start + BLOCK, count)))))
        file.write("]")


def faults_of(line: str, run: Run, growth: float) -> Iterator[str]:
    may_judge = line.startswith("validate")
    if run.status != 0 and not run.hit_limit() and not (may_judge and run.status == 1):
        yield f"status {run.status}"
    if growth > MOST_GROWTH:
        yield "time out of proportion"
    if run.memory > MOST_MEMORY:
        yield "too much memory"


def check_growth(bench: Bench, case: str, scale: float) -> None:
    event, count = CASES[case]
    count = int(count * scale)
    write_trace(bench.folder / "in.json", event, count // 10)
    small = [bench.run(line) for line in COMMANDS]
    write_trace(bench.folder / "in.json", event, count)
    for line, before in zip(COMMANDS, small):
        run = bench.run(line)
        growth = run.seconds / max(before.seconds, SHORTEST_TIME)
        bench.report(f"{case}: {line}", run, list(faults_of(line, run, growth)), f"x{growth:.1f}")


def write_long_trace(path: Path, size: int) -> int:
    """One line of events that FXT cannot shrink, with a NaN in the last. Gives their count."""
    count = 0
    with path.open("w") as file:
        file.write("[")
        while file.tell() < size:
            for n in range(count, count + 1000):
                args = f'{{"text":"{n}{"x" * 4000}"}}'
                file.write(f'{{"ph":"i","name":"bulk","pid":1,"tid":1,"ts":{n},"args":{args}}},')
            count += 1000
        file.write(f'{{"ph":"i","name":"last","pid":1,"tid":1,"ts":{count},"args":{{"a":NaN}}}}]')
    return count + 1


def check_offsets(bench: Bench, scale: float) -> None:
    def expect(line: str, status: int, *parts: str) -> None:
        run = bench.run(line)
        faults = [f"no {part}" for part in parts if part not in run.text.replace(",", "")]
        faults += [f"status {run.status}"] * (run.status != status)
        bench.report(f"offsets: {line}", run, faults)

    json, fxt = bench.folder / "in.json", bench.folder / "out.fxt"
    count = write_long_trace(json, int(4.1 * scale * 2**30))
    place = f"in.json:1:{json.stat().st_size - len('NaN}}]') + 1}:"
    expect("validate in.json", 1, place)
    expect("filter in.json --name last", 0, place, f'"ts":{count - 1}', f"of {count} events")
    expect("convert in.json out.fxt", 0, place)
    json.unlink()

    offset = fxt.stat().st_size
    if offset < scale * 2**32:
        sys.exit("the FXT is too small to show anything")
    with fxt.open("ab") as file:
        file.write((0x44).to_bytes(8, "little"))  # an event's header without its body
    place = f"byte {offset}:"
    expect("validate out.fxt", 1, place)
    expect(
        "filter out.fxt --name last -f json", 0, place, f'"ts":{count - 1}', f"of {count} events"
    )
    expect("convert out.fxt -f json -o /dev/null", 0, place)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--tracekit", type=Path, default=Path("build/tracekit"))
    parser.add_argument("--folder", help="where the traces go (default: the temporary folder)")
    parser.add_argument("--scale", type=float, default=1, help="a fraction of the full sizes")
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join([*CASES, "offsets"]))
    given = parser.parse_args()
    if unknown := set(given.cases) - {*CASES, "offsets"}:
        parser.error(f"there is no case {unknown.pop()}")
    failures = 0
    for case in given.cases or [*CASES, "offsets"]:
        with tempfile.TemporaryDirectory(dir=given.folder) as folder:
            bench = Bench(given.tracekit.resolve(), Path(folder).resolve())
            if case == "offsets":
                check_offsets(bench, given.scale)
            else:
                check_growth(bench, case, given.scale)
            failures += bench.failures
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
