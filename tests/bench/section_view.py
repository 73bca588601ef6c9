"""The server of `view` on the FXT file of 1.6 GB, over converting all of it."""

from __future__ import annotations

import re
import signal
import statistics
import subprocess
import time
import urllib.request
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measuring import MIB, ROOT, Bench, Failed
from section_index import LongTrace, long_trace
from tables import Table

PAGE_FILES = [file.name for file in (ROOT / "cli/view/page").iterdir()]
# What the page asks for once it has drawn the overview. The lists run side by side.
PASSES = (["info", "findings"], ["stats", "longest"], ["brief", "size"])
WITHOUT_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def fetch(address: str, paths: Sequence[str]) -> float:
    """The seconds for all of them, one after another."""
    began = time.perf_counter()
    for path in paths:
        try:
            with WITHOUT_PROXY.open(address + path) as response:
                response.read()
        except OSError as error:
            raise Failed(f"view did not give {path}: {error}") from error
    return time.perf_counter() - began


def visit(bench: Bench, trace: LongTrace) -> tuple[dict[str, float], int]:
    """The seconds of each step of one session, and the server's peak bytes."""
    began = time.perf_counter()
    words = [str(bench.tracekit), "view", "-q", "--no-browser", str(trace.path)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().strip() if server.stdout else ""
            if not address:
                raise Failed("view did not start")
            fetch(address, [*PAGE_FILES, "session", "activity"])
            seconds = {"from the start to the overview": time.perf_counter() - began}
            for place, start in trace.starts.items():
                window = f"?start={start}ns&end={start + 100_000_000}ns"
                seconds[f"cut 100 ms at {place:.0%}"] = fetch(address, [f"piece{window}"])
            seconds["sharpen the last of those"] = fetch(address, [f"activity{window}"])
            with ThreadPoolExecutor() as pool:
                list(pool.map(lambda paths: fetch(address, paths), PASSES))
            status = Path(f"/proc/{server.pid}/status").read_text()
        finally:
            server.send_signal(signal.SIGINT)
    return seconds, int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024


def run(bench: Bench) -> None:
    trace = long_trace(bench)
    rounds = min(bench.rounds, 3)
    jobs = {"convert": bench.writing(".fxt", "convert", trace.path)}
    convert = bench.compare(jobs, rounds=rounds)["convert"].seconds
    visits = [visit(bench, trace) for _ in range(rounds)]
    ratios = Table(f"view of {trace.title}: over converting it all to FXT", digits=3)
    for step in visits[0][0]:
        median = statistics.median(seconds[step] for seconds, _ in visits)
        ratios.add(step, ".fxt", median / convert, each=0.05)
    ratios.print()
    memory = Table("The same, with all passes of the page at once: peak memory in MiB", digits=0)
    memory.add("server", ".fxt", max(peak for _, peak in visits) / MIB, each=256)
    memory.print()
