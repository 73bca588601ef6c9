"""stats --gpu. Times are microseconds."""

import csv
from random import Random

import kineto as k
from answers import AnswerTest, each
from harness import ANSWERS

FIGURES = ("span", "idle", "compute", "communication", "overlap", "memory")
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32"
# The name and category of some work, and what it is.
KINDS = [
    ("gemm", "kernel", "compute"),
    ("old", "Kernel", "compute"),
    (ALL_REDUCE, "kernel", "communication"),
    ("void RcclGenericKernel<1>", "kernel", "communication"),
    ("vllm::cross_device_reduce_1stage", "kernel", "communication"),
    ("Memcpy HtoD", "gpu_memcpy", "memory"),
    ("Memset", "gpu_memset", "memory"),
    ("__amd_rocclr_fillBufferAligned", "kernel", "memory"),
    ("Stream Sync", "cuda_sync", None),
    ("nccl:all_reduce", "gpu_user_annotation", None),
]


def figures_of(pieces):
    """Counts single microseconds."""
    times = {kind: set() for kind in FIGURES}
    for kind, start, end in pieces:
        times[kind].update(range(start, end))
    span = max(end for _, _, end in pieces) - min(start for _, start, _ in pieces)
    lengths = {kind: len(covered) for kind, covered in times.items()}
    lengths["overlap"] = len(times["compute"] & times["communication"])
    lengths |= {"span": span, "idle": span - len(set().union(*times.values()))}
    return tuple(lengths[figure] for figure in FIGURES)


def collectives(*times, **args):
    """Each from a start to an end."""
    events = []
    for number, (start, end) in enumerate(times, 1):
        events += k.launch(number, number, k.work(ALL_REDUCE, start, end - start, args=args))
    return events


class GpuTest(AnswerTest):
    def report(self, trace, *words):
        return self.on(trace, "stats", *words, "--gpu", "-f", "json").json()

    def rows(self, report):
        return {
            (row["device"], row["step"]): tuple(row[f"{name}_ns"] / 1000 for name in FIGURES)
            for row in report["gpu"]
        }

    def job(self, *ranks):
        traces = [k.of_rank(n, r) if isinstance(r, list) else r for n, r in enumerate(ranks)]
        return [self.write(f"rank{n}.json", trace) for n, trace in enumerate(traces)]

    def waits(self, report):
        return {
            row["rank"]: (row["wait_ns"] // 1000, row["delay_ns"] // 1000)
            + (row["waits_for"] and row["waits_for"]["rank"],)
            for row in report["waits"]
        }

    @each("gpu-lags.json")
    def test_steps_go_by_launches(self, trace):
        step = (70, 10, 60, 0, 0, 0)
        expected = {(0, None): (170, 50, 120, 0, 0, 0), (0, 6): step, (0, 7): step}
        self.assertEqual(self.rows(self.report(trace)), expected)

    def test_random_work(self):
        for seed in range(12):
            random = Random(seed)
            events, pieces = [k.step(1, 20, 40), k.step(2, 60, 30)], {}
            for number, time in enumerate(random.sample(range(0, 100, 2), 40)):
                name, category, kind = random.choice(KINDS)
                device, start = random.randrange(2), time + random.randrange(-5, 300)
                length = random.randrange(30)
                piece = k.work(name, start, length, cat=category, pid=device, tid=number)
                events += k.launch(time, number, piece, tid=random.choice([k.HOST, 101]))
                step = 1 if 20 <= time < 60 else 2 if 60 <= time < 90 else None
                for key in {(device, None), (device, step)} if kind else ():
                    pieces.setdefault(key, []).append((kind, start, start + length))
            forms = [k.without_flows, k.without_correlations, k.as_pairs]
            random.shuffle(events)
            report = self.report(self.write("in.json", forms[seed % 3](events)))
            expected = {key: figures_of(its) for key, its in pieces.items()}
            self.assertEqual(self.rows(report), expected, seed)

    def test_operators(self):
        events = [
            k.step(1, 0, 100),
            k.host("forward", 1, 50, cat="user_annotation"),
            k.host("aten::linear", 2, 20),
            k.host("aten::mm", 3, 10),
            k.host("inner", 4, 5, cat="user_annotation"),
            *k.launch(5, 1, k.work("gemm", 100, 30)),
            *k.launch(10, 2, k.work("gemm", 130, 30)),
            *k.launch(15, 3, k.work("add", 160, 20)),
            *k.launch(30, 4, k.work("node", 180, 4), k.work("node", 185, 4)),
            *k.launch(60, 5, k.work("bare", 190, 2)),
            k.work("earlier", 0, 1, correlation=0),
        ]
        for variant in (events, k.without_correlations(events)):
            report = self.report(self.write("in.json", variant))
            self.assertEqual(
                [(row["operator"], row["count"], row["total_ns"]) for row in report["operators"]],
                [("aten::mm", 2, 60000), ("aten::linear", 1, 20000), ("forward", 2, 8000)]
                + [(None, 2, 3000)],
            )
            kernels = [row["name"] for row in report["kernels"]]
            self.assertEqual(kernels, ["gemm", "add", "node", "bare", "earlier"])
            self.assertEqual(report["without_launch"], 1)

    def test_who_waits_for_whom(self):
        times = [((100, 150), (200, 260)), ((140, 150), (205, 260)), ((110, 150), (210, 260))]
        files = self.job(*(k.without_flows(collectives(*its)) for its in times))
        self.tracekit("merge", *files, "-o", "job.fxt")
        for inputs in (files, files[::-1], ["job.fxt"]):
            report = self.report(*inputs)
            self.assertEqual(self.waits(report), {0: (50, 0, 1), 1: (5, 70, 2), 2: (30, 15, 1)})
            self.assertEqual((report["late"]["rank"], report["waits_by"]), (1, "start"))
            self.assertEqual([row["rank"] for row in report["gpu"]], [0, 1, 2])
        self.assertIn(
            "rank 1 (GPU 0) is the late one", self.tracekit("stats", "--gpu", *files).text
        )

    def test_clocks(self):
        early, late = collectives((1100, 1150)), collectives((140, 150))
        bases = [{"baseTimeNanoseconds": 17 * 10**17 + shift} for shift in (0, 10**6)]
        declared = self.job(k.of_rank(0, early, **bases[0]), k.of_rank(1, late, **bases[1]))
        report = self.report(*declared)
        self.assertEqual((self.waits(report)[0], report["waits_by"]), ((40, 0, 1), "start"))
        report = self.report(*self.job(early, late))
        self.assertEqual((self.waits(report)[0], report["waits_by"]), ((40, 0, 1), "duration"))

    def test_only_the_same_collectives_are_paired(self):
        def rank(group, start, *others):
            return [*collectives((start, 150), **{"Process Group Name": group}), *others]

        report = self.report(*self.job(rank("a", 100), rank("a", 110), rank("b", 140)))
        self.assertEqual(
            (self.waits(report), report["unpaired"]), ({0: (10, 0, 1), 1: (0, 10, None)}, 1)
        )
        before = k.work(ALL_REDUCE, 10, 5, args={"Process Group Name": "a"})
        report = self.report(*self.job(rank("a", 100), rank("a", 110, before)))
        self.assertEqual((self.waits(report)[0], report["unpaired"]), ((10, 0, 1), 1))
        report = self.report(*self.job(collectives((1, 5), (6, 9)), collectives((6, 9))))
        self.assertEqual((report["late"], report["unpaired"]), (None, 3))

    def test_tables(self):
        trace = self.write("=a.json", [k.step(3, 0, 9), *k.launch(1, 1, k.work("\x1b[2J|", 5, 2))])
        rows = list(
            csv.DictReader(self.tracekit("stats", "--gpu", trace.name, "-fcsv").text.split())
        )
        self.assertEqual(
            [(row["file"], row["rank"], row["step"], row["compute_ns"]) for row in rows],
            [("'=a.json", "", "", "2000"), ("'=a.json", "", "3", "2000")],
        )
        for form in ("text", "markdown"):
            text = self.tracekit("stats", "--gpu", trace, trace, "-f", form).text
            self.assertNotIn("\x1b", text)
            self.assertRegex(text, r"2\.00us.*2: .*=a\.json")

    def test_what_is_left_out(self):
        events = [k.work("negative", 0, -1), k.work("good", 10, 5), k.host("last", 0, 100)]
        events.append({"ph": "B", "name": "open", "cat": "kernel", "ts": 90, "pid": 0, "tid": 7})
        self.write("in.json", events)
        report = self.report("in.json", ANSWERS / "during-thread.json")
        self.assertEqual(self.rows(report), {(0, None): (90, 75, 15, 0, 0, 0)})
        self.assertEqual((report["unfinished"], report["left_out"]["without_length"]), (1, 1))
        self.assertEqual([one["has_work"] for one in report["inputs"]], [True, False])

    def test_refusals(self):
        result = self.tracekit("stats", "--gpu", ANSWERS / "during-thread.json", status=1)
        self.assertIn("no span has the category kernel", result.stderr)
        for word in ("--by=name", "--samples", "--tasks", "-ffolded"):
            self.tracekit("stats", "--gpu", ANSWERS / "gpu-lags.json", word, status=2)
