#!/usr/bin/env python3
"""Measures tracekit beside its peers, and prints the tables of README.md.

Each file section_NAME.py here is a section: its docstring says what it measures, and its
`run(bench)` does so. One that sets NEEDS_WORKLOADS = False runs without a folder of traces.
"""

from __future__ import annotations

import argparse
import importlib
import os
import platform
import re
import sys
import tempfile
from pathlib import Path
from types import ModuleType

from measuring import HERE, ROOT, Bench, Failed

FIRST_SECTIONS = ("convert", "commands", "compressed", "peers", "scale", "memory")


def find_sections() -> dict[str, ModuleType]:
    found = sorted(file.stem.removeprefix("section_") for file in HERE.glob("section_*.py"))
    names = dict.fromkeys((*FIRST_SECTIONS, *found))
    return {name: importlib.import_module(f"section_{name}") for name in names}


def parse_arguments(sections: dict[str, ModuleType]) -> argparse.Namespace:
    summaries = (f"  {name:12}{str(s.__doc__).splitlines()[0]}" for name, s in sections.items())
    parser = argparse.ArgumentParser(
        description=__doc__.splitlines()[0],
        epilog="sections:\n" + "\n".join(summaries),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("folder", nargs="?", type=Path, help="holds the workloads: valid JSON traces, NAME.json")
    add("-s", "--sections", metavar="A,B", default=",".join(sections), help="default: all")
    add("-w", "--workloads", metavar="A,B", help="default: all in the folder")
    add("-r", "--rounds", metavar="N", type=int, default=5, help="runs for a median (default 5)")
    add("--build", metavar="DIR", type=Path, default=ROOT / "build", help="a release build")
    add("--baseline", metavar="DIR", type=Path, help="another build, to compare with")
    add("--temp-dir", metavar="DIR", help="where outputs go; needs 6 GB (default: $TMPDIR)")
    given = parser.parse_args()

    given.sections = given.sections.split(",")
    given.traces = sorted(given.folder.resolve().glob("*.json")) if given.folder else []
    if given.workloads and given.folder:
        given.traces = [given.folder.resolve() / f"{w}.json" for w in given.workloads.split(",")]
    for name in given.sections:
        if name not in sections:
            parser.error(f"there is no section {name}: choose from {', '.join(sections)}")
        if not given.traces and getattr(sections[name], "NEEDS_WORKLOADS", True):
            parser.error(f"the section {name} needs a folder with JSON traces")
    for needed in (*given.traces, given.build / "tracekit"):
        if not needed.is_file():
            parser.error(f"{needed} is missing")
    if given.rounds < 1:
        parser.error("--rounds must be 1 or more")
    return given


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model.group(1) if model else platform.machine()
    return f"{processor}, {len(os.sched_getaffinity(0))} cores, Linux {platform.release()}"


def main() -> int:
    sections = find_sections()
    given = parse_arguments(sections)
    print(f"{describe_machine()}. Medians of {given.rounds} runs; means are geometric.")
    bench = Bench(given.build.resolve(), Path(), given.traces, given.rounds, given.baseline)
    common = tempfile.TemporaryDirectory(prefix="tracekit-bench-", dir=given.temp_dir)
    bench.common = Path(common.name).resolve()
    status = 0
    for name in given.sections:
        with tempfile.TemporaryDirectory(prefix="tracekit-bench-", dir=given.temp_dir) as scratch:
            bench.scratch = Path(scratch).resolve()
            bench.yardsticks.clear()  # the machine's speed drifts within minutes
            try:
                sections[name].run(bench)
            except Failed as failure:
                print(f"\nThe section {name} failed: {failure}", file=sys.stderr)
                status = 1
    common.cleanup()
    return status


if __name__ == "__main__":
    sys.exit(main())
