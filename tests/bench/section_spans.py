"""spans, against converting the same input to JSON."""

from __future__ import annotations

from measuring import MIB, Bench
from tables import Table

FORMS = {"CSV": ".csv", "JSON Lines": ".jsonl", "text": ".txt"}


def run(bench: Bench) -> None:
    relative = Table("spans, over convert to JSON of the same input")
    memory = Table("spans: peak memory in MiB", digits=0)
    for workload in bench.workloads:
        for kind, trace in (("JSON", workload), ("FXT", bench.as_fxt(workload))):
            jobs = {form: bench.writing(suffix, "spans", trace) for form, suffix in FORMS.items()}
            jobs["the longest 20"] = bench.writing(".txt", "spans", trace, "--top", "20")
            samples = bench.compare({**jobs, "convert": bench.writing(".json", "convert", trace)})
            for job in jobs:
                row, sample = f"{kind} to {job}", samples[job]
                ratio = sample.seconds / samples["convert"].seconds
                relative.add(row, workload.stem, ratio, mean=1 if job == "CSV" else None)
                memory.add(row, workload.stem, sample.peak_bytes / MIB, each=128)
    relative.print()
    memory.print()
