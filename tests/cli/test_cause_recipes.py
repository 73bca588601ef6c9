"""The manual's recipes for a slow training step and for the long tasks of a page."""

import json
import re
import shlex

import kineto as k
from harness import ANSWERS, ROOT, CommandTest, span


def commands_of(page, title):
    """The words of each command from the title up to the next heading."""
    text = (ROOT / "man" / page).read_text().split(title)[1]
    text = re.split(r"^\.S[hs] ", text, flags=re.M)[0].replace("\\e\n", "")
    return [shlex.split(line) for line in re.findall(r"^tracekit (.*)", text, re.M)]


class RecipeTest(CommandTest):
    def run_all(self, page, title):
        """The report of each stats command."""
        reports = []
        for words in commands_of(page, title):
            result = self.tracekit(*words, *["-fjson"] * (words[0] == "stats"))
            reports += [result.json()] if words[0] == "stats" else []
        return reports

    def groups(self, report, figure="total_ns"):
        return [(*group["key"].values(), group[figure] // 1000) for group in report["groups"]]

    def test_a_slow_training_step(self):
        for rank, loading in enumerate((10, 70)):
            events = [k.step(6, 0, 100), k.step(7, 100, 100), k.host("load", 101, loading)]
            events += k.launch(90, 1, k.work("earlier", 105, 5))
            events += [k.host("aten::mm", 105 + loading, 3)]
            events += k.launch(106 + loading, 2, k.work("gemm", 140 + loading, 20))
            events += k.launch(
                110 + loading, 3, k.work("ncclAllReduce", 160 + loading, 80 - loading)
            )
            self.write(f"traces/rank{rank}.json", k.of_rank(rank, events))
        job, kernels, host, step = self.run_all("tracekit-gpu.7", ".Ss A slow training step")
        self.assertEqual(job["late"]["rank"], 1)
        self.assertEqual(self.groups(kernels), [("gemm", 20), ("ncclAllReduce", 10)])
        self.assertEqual(self.groups(host, "self_ns")[0], ("load", 70))
        self.assertEqual([row["operator"] for row in step["operators"]], ["aten::mm", None])

    def test_the_kernels_of_one_step(self):
        self.write("rank0.json", (ANSWERS / "gpu-lags.json").read_bytes())
        self.tracekit(*commands_of("tracekit-filter.1", "The kernels that one training step")[0])
        self.assertEqual([event["name"] for event in self.events("step.json")], ["k7a", "k7b"])

    def test_the_long_tasks_of_a_page(self):
        text = (ANSWERS / "during-thread.json").read_text().replace("Main", "CrRendererMain")
        scripts = [
            span("FunctionCall", ts, 3000, args={"data": {"url": url}})
            for ts, url in ((1500, "quick.js"), (201000, "slow.js"))
        ]
        self.write("page.json", json.loads(text) + scripts)
        spent, urls = self.run_all("tracekit-filter.1", ".Ss The long tasks of a page")
        expected = [("guilty", 56000), ("FunctionCall", 3000), ("RunTask", 1000)]
        self.assertEqual(self.groups(spent, "self_ns"), expected)
        self.assertEqual(self.groups(urls), [("slow.js", 3000)])
        self.assertEqual(self.files(), ["page.json", "task-001-RunTask.json"])
