"""Runs and times whole processes, and builds the programs that sections need."""

from __future__ import annotations

import os
import statistics
import subprocess
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Union

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
PROGRAMS = HERE / "programs"
MIB = 1 << 20

Word = Union[str, Path]


class Failed(Exception):
    """A section cannot go on. The other sections still run."""


@dataclass(frozen=True)
class Job:
    """A command to time. Before each run, `output` is removed and `prepare` is called."""

    words: Sequence[Word]
    output: Path | None = None
    statuses: Sequence[int] = (0,)
    env: Mapping[str, str] = field(default_factory=dict)
    prepare: Callable[[], object] | None = None


@dataclass(frozen=True)
class Sample:
    """The medians of a job's runs, their highest peak of memory, and the size of its output."""

    seconds: float
    cpu_seconds: float
    peak_bytes: int
    output_bytes: int


def execute(*words: Word, statuses: Sequence[int] = (0,), env: Mapping[str, str] = {}) -> str:
    """Runs a command without timing it, and returns its standard output."""
    line = [str(word) for word in words]
    try:
        done = subprocess.run(
            line, capture_output=True, text=True, errors="replace", env={**os.environ, **env}
        )
    except OSError as error:
        raise Failed(f"cannot run {line[0]}: {error.strerror}") from error
    if done.returncode not in statuses:
        raise Failed(
            f"{' '.join(line)} ended with status {done.returncode}:\n{done.stderr[-2000:]}"
        )
    return done.stdout


def is_stale(made: Path, source: Path) -> bool:
    return not made.exists() or made.stat().st_mtime < source.stat().st_mtime


@dataclass
class Bench:
    """What a section works with. `scratch` is emptied after each section; `cache` is kept."""

    build: Path
    scratch: Path
    workloads: Sequence[Path]
    rounds: int
    baseline: Path | None = None
    common: Path = Path()  # like `scratch`, but emptied after the last section
    yardsticks: dict[Path, float] = field(default_factory=dict)

    @property
    def tracekit(self) -> Path:
        return self.build / "tracekit"

    @property
    def cache(self) -> Path:
        folder = self.build / "bench"
        folder.mkdir(exist_ok=True)
        return folder

    def compile(self, source: Path, *flags: Word) -> Path:
        """The optimized program of one C or C++ file, made again when the file is newer."""
        program = self.cache / source.stem
        if is_stale(program, source):
            compiler = ("c++", "-std=c++17") if source.suffix == ".cpp" else ("cc",)
            execute(*compiler, "-O2", "-DNDEBUG", source, "-o", program, *flags)
        return program

    def library_flags(self) -> list[str]:
        """For a program that uses the shared libtracekit of the build."""
        return [f"-I{ROOT}/include", f"-L{self.build}", f"-Wl,-rpath,{self.build}", "-ltracekit"]

    def run_once(self, job: Job) -> Sample:
        if job.output:
            job.output.unlink(missing_ok=True)
        if job.prepare:
            job.prepare()
        report = self.scratch / "measured"
        launcher = self.compile(PROGRAMS / "measure.c")
        execute(launcher, report, *job.words, statuses=job.statuses, env=job.env)
        seconds, cpu_seconds, peak = report.read_text().split()
        size = job.output.stat().st_size if job.output else 0
        if job.output:
            job.output.unlink()  # or writing it back to the disk would slow the next job
        return Sample(float(seconds), float(cpu_seconds), int(peak), size)

    def compare(self, jobs: Mapping[str, Job], rounds: int | None = None) -> dict[str, Sample]:
        """Times the jobs in turns, so that a slow spell of the machine meets them all."""
        runs: dict[str, list[Sample]] = {name: [] for name in jobs}
        for _ in range(rounds or self.rounds):
            for name, job in jobs.items():
                runs[name].append(self.run_once(job))
        return {
            name: Sample(
                statistics.median(run.seconds for run in samples),
                statistics.median(run.cpu_seconds for run in samples),
                max(run.peak_bytes for run in samples),
                samples[0].output_bytes,
            )
            for name, samples in runs.items()
        }

    def simdjson(self) -> Path:
        return self.compile(PROGRAMS / "simdjson.cpp", "-lsimdjson")

    def yardstick(self, workload: Path) -> float:
        """T: simdjson's best seconds to parse the file from warm memory, on one core."""
        if workload not in self.yardsticks:
            rounds = str(max(self.rounds, 3))
            self.yardsticks[workload] = float(execute(self.simdjson(), workload, rounds))
        return self.yardsticks[workload]

    def writing(self, suffix: str, *words: Word) -> Job:
        """A tracekit command whose output is a scratch file with the suffix."""
        output = self.scratch / f"output{suffix}"
        return Job([self.tracekit, *words, "-o", output], output)

    def as_fxt(self, workload: Path) -> Path:
        return self.converted(workload, ".fxt")

    def converted(self, workload: Path, suffix: str) -> Path:
        converted = self.scratch / f"{workload.stem}{suffix}"
        execute(self.tracekit, "convert", workload, converted)
        flush_to_disk(converted)
        return converted

    def repeated(self, workload: Path, copies: int, suffix: str = ".json") -> Path:
        longer = self.scratch / f"{copies}-times{suffix}"
        repeat = self.compile(PROGRAMS / "repeat.c", *self.library_flags())
        execute(repeat, workload, str(copies), longer)
        flush_to_disk(longer)
        return longer


def flush_to_disk(path: Path) -> None:
    """Gets the writing of a new input over with, before anything is timed."""
    with path.open("rb") as file:
        os.fsync(file.fileno())
