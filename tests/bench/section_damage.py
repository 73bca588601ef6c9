"""What convert makes of a trace in which a block is zeroed, removed or repeated."""

from __future__ import annotations

import random
import statistics
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from measuring import MIB, ROOT, Bench, execute
from tables import print_table

sys.path.append(str(ROOT / "tests" / "cli"))
from damage import KINDS, Damage, Outcome, Subject, find_events

SAMPLE_SIZE = 4 * MIB
MEMBER_SIZE = MIB // 4
HEADER = (
    *("", "trials", "status 1", "harmless", "warned", "silent", "replaced"),
    *("lost, median", "lost elsewhere", "invented"),
)


def sample(workload: Path) -> bytes:
    """The first events as the producer wrote them, with the brackets closed."""
    with workload.open("rb") as file:
        text = file.read(SAMPLE_SIZE)
    return text[: find_events(text)[-1][1]] + (b"]" if text.startswith(b"[") else b"]}")


def subjects(bench: Bench, workload: Path) -> Iterator[tuple[str, Subject]]:
    json, fxt = bench.scratch / "t.json", bench.scratch / "t.fxt"
    json.write_bytes(sample(workload))
    execute(bench.tracekit, "convert", json, fxt)
    for path, content in [(path, path.read_bytes()) for path in (json, fxt)]:
        yield path.suffix, Subject(bench.tracekit, path, content)
        for codec in (".gz", ".zst"):
            name, packed = path.suffix + codec, path.with_name(path.name + codec)
            yield name, Subject(bench.tracekit, packed, content)
            yield f"{name}, in parts", Subject(bench.tracekit, packed, content, MEMBER_SIZE)


def row(name: str, outcomes: Sequence[Outcome]) -> list[str]:
    passed = [outcome for outcome in outcomes if outcome.status == 0]
    changed = [
        outcome for outcome in passed if outcome.lost or outcome.invented or outcome.repeated
    ]
    warned = sum(bool(outcome.rules) for outcome in changed)
    figures = (
        len(outcomes),
        sum(outcome.status == 1 for outcome in outcomes),
        len(passed) - len(changed),
        warned,
        len(changed) - warned,
        sum(outcome.replaced for outcome in outcomes),
        statistics.median_low(outcome.lost for outcome in outcomes),
        "" if ".fxt" in name else sum(outcome.lost_untouched for outcome in outcomes),
        sum(outcome.invented for outcome in outcomes),
    )
    return [name, *map(str, figures)]


def run(bench: Bench) -> None:
    by_file: dict[str, list[Outcome]] = {}
    by_workload: dict[str, list[Outcome]] = {}
    for workload in bench.workloads:
        for name, subject in subjects(bench, workload):
            for kind in KINDS:
                rng = random.Random(f"{workload.stem} {name} {kind}")
                trials = bench.rounds * (1 if subject.codec else 4)
                outcomes = [
                    subject.suffer(Damage.draw(rng, kind, len(subject.stored)))
                    for _ in range(trials)
                ]
                by_file.setdefault(name if subject.codec else f"{name}, {kind}", []).extend(
                    outcomes
                )
                if not subject.codec:
                    by_workload.setdefault(workload.stem + name, []).extend(outcomes)
    print_table("Damage, by kind of file", HEADER, [row(*each) for each in by_file.items()])
    print_table("Damage, by workload", HEADER, [row(*each) for each in by_workload.items()])
