"""GPU time in real PyTorch traces, against Holistic Trace Analysis with its rounding off."""

from harness import CORPUS, CommandTest, needs_shared

NCCL, ROCM, *RANKS = (
    CORPUS / f"json/kineto-{name}.json.gz" for name in ("nccl", "rocm", "rank0", "rank1")
)

# By rank and step: events; span, idle, compute and communication in microseconds; overlap in %.
EXPECTED = {
    tuple(RANKS): {
        (0, None): (1204, 1222847, 675191, 210320, 396199, 14.95),
        (0, 551): (602, 600058, 321378, 106252, 195327, 11.81),
        (0, 552): (602, 615601, 346625, 104068, 200872, 18.00),
        (1, None): (1154, 1231186, 651136, 271973, 379053, 19.93),
        (1, 551): (577, 600674, 328671, 135548, 168027, 20.05),
        (1, 552): (577, 623286, 315239, 136425, 211026, 19.83),
    },
    (NCCL,): {
        (0, None): (3774, 660551.005, 503050.991, 115655.847, 46876.493, 15.61),
        (0, 4): (1258, 215769.424, 166330.503, 38506.406, 11989.021, 15.22),
        (0, 5): (1258, 213532.750, 163803.824, 38429.422, 12300.029, 14.31),
        (0, 6): (1258, 218764.039, 160431.872, 38720.019, 22587.443, 16.52),
    },
    (ROCM,): {
        (None, None): (16, 8911.887, 8762.845, 110.881, 0, 0),
        (None, 1): (16, 8911.887, 8762.845, 110.881, 0, 0),
    },
}


@needs_shared
class GpuCorpusTest(CommandTest):
    def report(self, *traces):
        return self.tracekit("stats", "--gpu", *traces, "-f", "json").json()

    def rows(self, *traces):
        return {
            (row["rank"], row["step"]): (
                row["count"],
                *(row[f"{key}_ns"] / 1000 for key in ("span", "idle", "compute", "communication")),
                round(100 * row["overlap_ns"] / max(row["communication_ns"], 1), 2),
            )
            for row in self.report(*traces)["gpu"]
        }

    def count(self, trace, *words):
        return self.tracekit("stats", trace, "--category=kernel", *words, "-fjson").json()["spans"]

    def test_the_rows_in_each_format(self):
        for traces, expected in EXPECTED.items():
            self.assertEqual(self.rows(*traces), expected)
            for name in ("all.fxt", "all.pftrace"):
                self.tracekit("merge" if traces[1:] else "convert", *traces, "-o", name)
                self.assertEqual(self.rows(name), expected)

    def test_flows_alone_give_the_same(self):
        self.tracekit("filter", NCCL, "--drop-args=correlation", "-o", "flows.fxt")
        self.assertEqual(self.rows("flows.fxt"), EXPECTED[NCCL,])

    def test_rank_1_is_late(self):
        report = self.report(*RANKS)
        self.assertEqual(report["late"]["rank"], 1)
        waits = {row["rank"]: row["wait_ns"] for row in report["waits"]}
        self.assertEqual(waits, {0: 381_329_000, 1: 132_166_000})

    def test_launched_kernels(self):
        self.assertEqual(self.count(NCCL, "--launched-during=aten::convolution"), 342)
        self.assertEqual(self.count(NCCL, "--launched-during=ProfilerStep#5"), 900)
        graph = CORPUS / "more/reported/sglang-decode.json.gz"
        report = self.tracekit("stats", graph, "--launched-during=hipGraphLaunch", "-fjson").json()
        self.assertEqual(report["spans"], 544)

    def test_a_piece_for_each_step(self):
        self.tracekit("split", NCCL, "--each=ProfilerStep#*", "-o", "step.fxt")
        self.assertEqual(len(self.files()), 3)
        for name, step in zip(self.files(), (4, 5, 6)):
            row = EXPECTED[NCCL,][0, step]
            self.assertEqual(self.rows(name), {(0, None): row, (0, step): row})
