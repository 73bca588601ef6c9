#!/usr/bin/env python3
"""What the tests of the commands share. As a program, it runs the tests of one file:

    tests/cli/harness.py tests/cli/test_convert.py [-k PATTERN] [-v]

TRACEKIT_BUILD_DIR names the build folder (default: build).
"""

import contextlib
import csv
import decimal
import gzip
import json
import os
import pty
import shutil
import subprocess
import sys
import tempfile
import time
import tty
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TRACEKIT_BUILD_DIR", ROOT / "build")).resolve()
TRACEKIT = BUILD / "tracekit"
TESTDATA = ROOT / "testdata"
CASES = TESTDATA / "cases"
ANSWERS = TESTDATA / "answers"
FUZZ_SEEDS = ROOT / "tests" / "fuzz" / "seeds"
SHARED = Path(os.environ.get("TRACEKIT_SHARED_DIR", ROOT.parent / "shared"))
CORPUS = SHARED / "corpus"
SANITIZED = bool(os.environ.get("TRACEKIT_SANITIZE"))
TIMEOUT = 120
SKIPPED = 77

needs_shared = unittest.skipUnless(CORPUS.is_dir(), "there is no corpus")

# Else a sanitizer's report would pass for the exit status 1 of a failed check.
for variable in ("ASAN_OPTIONS", "UBSAN_OPTIONS"):
    os.environ[variable] = "exitcode=99:" + os.environ.get(variable, "")


def needs(program):
    return unittest.skipUnless(shutil.which(program), f"there is no {program}")


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.005)


def parse_json(text, exact=False):
    """Strictly. With `exact`, fractions become Decimal."""

    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    return json.loads(text, parse_constant=refuse, parse_float=decimal.Decimal if exact else float)


def events_of(trace):
    """The events of a parsed trace, be it an object or an array."""
    return trace["traceEvents"] if isinstance(trace, dict) else trace


def span(name, ts, dur, **more):
    """A complete event, by default on thread 1 of process 1."""
    return {"ph": "X", "name": name, "ts": ts, "dur": dur, "pid": 1, "tid": 1, **more}


def event(phase, ts, name=None, **more):
    named = {"name": name} if name else {}
    return {"ph": phase, **named, "ts": ts, "pid": 1, "tid": 1, **more}


def thread_name(tid, name, pid=1):
    return {"ph": "M", "name": "thread_name", "pid": pid, "tid": tid, "args": {"name": name}}


class Result:
    """A finished command: `status`, `stdout` as bytes, `text` for the same decoded, `stderr`."""

    def __init__(self, status, stdout, stderr):
        self.status = status
        self.stdout = stdout or b""
        self.text = self.stdout.decode(errors="replace")
        self.stderr = (stderr or b"").decode(errors="replace")

    def json(self, exact=False):
        return parse_json(self.stdout.decode(), exact)

    def events(self, exact=False):
        return events_of(self.json(exact))


class CommandTest(unittest.TestCase):
    """Each test has an empty `folder`, where commands run and relative names lead."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="tracekit-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        """Writes bytes or text as they are, and anything else as JSON. Returns the path."""
        if not isinstance(content, (bytes, str)):
            content = json.dumps(content)
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def files(self):
        """The names in the folder, hidden ones too."""
        return sorted(os.listdir(self.folder))

    def run_program(self, *words, status=0, stdin=b"", env=None, **options):
        """Runs a program and checks its exit status, unless `status` is None.

        `stdin` is bytes, text or an open file; `env` adds to the environment; the other options
        are those of subprocess.run.
        """
        words = [str(word) for word in words]
        stdin = stdin.encode() if isinstance(stdin, str) else stdin
        options = {
            "input" if isinstance(stdin, bytes) else "stdin": stdin,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "cwd": self.folder,
            "timeout": TIMEOUT,
            **options,
        }
        done = subprocess.run(words, env={**os.environ, **(env or {})}, check=False, **options)
        result = Result(done.returncode, done.stdout, done.stderr)
        if status is not None:
            self.assertEqual(result.status, status, f"{' '.join(words)}\n{result.stderr}")
        return result

    def tracekit(self, *words, **options):
        """Runs tracekit, as run_program does."""
        return self.run_program(TRACEKIT, *words, **options)

    def start_program(self, *words, **options):
        """Starts a program with three pipes. It is ended with the test, if it still runs."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        words = [str(word) for word in words]
        process = subprocess.Popen(words, cwd=self.folder, **{**pipes, **options})
        self.addCleanup(_end, process)
        return process

    def start(self, *words, **options):
        """Starts tracekit, as start_program does."""
        return self.start_program(TRACEKIT, *words, **options)

    def perfetto(self, sql, trace):
        """The rows of a query in the Perfetto engine, each a tuple of strings."""
        text = self.run_program(SHARED / "tools" / "perfetto-sql", "-Q", sql, trace).text
        return [tuple(row) for row in csv.reader(text.splitlines()) if row][1:]

    def on_terminal(self, *words, status=0, env=None):
        """Runs tracekit with both outputs on a terminal, whose bytes are the result's stdout."""
        screen, terminal = pty.openpty()
        tty.setraw(terminal)
        env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", "COLUMNS": "", **(env or {})}
        process = self.start(*words, stdout=terminal, stderr=terminal, env=env)
        os.close(terminal)
        process.stdin.close()
        shown = read_to_end(screen)
        result = Result(process.wait(TIMEOUT), shown, b"")
        self.assertEqual(result.status, status, result.text)
        return result

    def load(self, name, exact=False):
        """The parsed trace: JSON as it stands, gzipped or not; other formats through convert."""
        path = self.folder / name
        if path.name.endswith(".json"):
            return parse_json(path.read_bytes().decode(), exact)
        if path.name.endswith(".json.gz"):
            return parse_json(gzip.decompress(path.read_bytes()).decode(), exact)
        return self.tracekit("convert", path, "--keep-order", "--format", "json").json(exact)

    def events(self, name, exact=False):
        return events_of(self.load(name, exact))


def read_to_end(terminal):
    """All that a terminal's other side writes, after which the descriptor is closed."""
    shown = b""
    with contextlib.suppress(OSError):
        while piece := os.read(terminal, 65536):
            shown += piece
    os.close(terminal)
    return shown


def _end(process):
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
        with contextlib.suppress(BrokenPipeError):
            pipe.close()


def main(file, *options):
    sys.path.insert(0, str(Path(file).resolve().parent))
    result = unittest.main(Path(file).stem, argv=[file, *options], exit=False).result
    if not result.wasSuccessful() or not (result.testsRun or result.skipped):
        return 1
    whole_tests = [test for test, _ in result.skipped if not hasattr(test, "test_case")]
    return SKIPPED if len(whole_tests) >= result.testsRun else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
