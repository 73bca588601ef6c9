#!/usr/bin/env python3
"""tidy.py BUILD [FILE]...: runs clang-tidy once on each C and C++ file, or on those named."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
FLAGS = [f"-I{ROOT}/{folder}" for folder in ("include", "lib", "tests/unit")]


def tracked_files() -> list[Path]:
    names = subprocess.check_output(["git", "ls-files", "*.c", "*.cpp"], cwd=ROOT, text=True)
    return [ROOT / name for name in names.splitlines()]


def commands_for(build: Path, files: list[Path]) -> list[dict[str, str]]:
    """One command a file, however often the build compiles it, and plain ones for the rest."""
    built = json.loads((build / "compile_commands.json").read_text())
    known = {Path(entry["file"]).resolve(): entry for entry in reversed(built)}
    commands = []
    for file in files:
        compiler = "c++ -std=c++17" if file.suffix == ".cpp" else "cc"
        plain = " ".join([compiler, *FLAGS, "-c", str(file)])
        entry = known.get(file, {"directory": str(ROOT), "file": str(file), "command": plain})
        commands.append(entry)
    return commands


def is_clean(database: str, file: Path) -> bool:
    words = ["clang-tidy", "--quiet", "--extra-arg=-w", "-p", database, str(file)]
    done = subprocess.run(words, capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        print(done.stdout or done.stderr, end="", flush=True)
    return done.returncode == 0


def main(build: str, *names: str) -> int:
    files = [Path(name).resolve() for name in names] or tracked_files()
    files.sort(key=lambda file: (file.suffix != ".cpp", -file.stat().st_size))
    with tempfile.TemporaryDirectory() as database, ThreadPoolExecutor(os.cpu_count()) as pool:
        commands = commands_for(Path(build), files)
        Path(database, "compile_commands.json").write_text(json.dumps(commands))
        clean = sum(pool.map(lambda file: is_clean(database, file), files))
    print(f"clang-tidy: {clean} of {len(files)} files are clean")
    return 0 if clean == len(files) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
