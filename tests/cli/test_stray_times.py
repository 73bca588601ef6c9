"""A few events far from all others are named by validate, info and filter."""

from harness import TESTDATA, CommandTest, span

FILE = TESTDATA / "answers" / "time-stray.json"
CLAUSE = '2 events ("gemm", "gemm") lie 53 years from the rest'
HOUR = 3_600_000_000


class StrayTimes(CommandTest):
    def strays(self, name):
        (report,) = self.tracekit("validate", name, "-f", "json").json()["files"]
        counts = {rule["rule"]: rule["count"] for rule in report["rules"]}
        self.findings = [found for found in report["findings"] if found["rule"] == "stray-time"]
        info = self.tracekit("info", name, "-f", "json").json()
        self.assertEqual(info["time"]["stray_events"], counts.get("stray-time", 0))
        return counts.get("stray-time", 0)

    def test_validate_names_each(self):
        self.tracekit("convert", FILE, "a.fxt")
        for name in ("a.fxt", FILE):
            self.assertEqual(self.strays(name), 2)
            for finding in self.findings:
                self.assertIn("53 years before", finding["message"])
                self.assertEqual(
                    (finding["severity"], finding["event"]["name"]), ("warning", "gemm")
                )
        self.assertEqual([finding["line"] for finding in self.findings], [8, 9])

    def test_info_gives_the_date_of_the_rest(self):
        result = self.tracekit("info", FILE)
        self.assertIn(CLAUSE, result.stderr)
        self.assertIn("2023-11-14 22:13:20 UTC", result.text)

    def test_an_empty_window_is_explained(self):
        for command in ("filter", "stats"):
            said = self.tracekit(command, FILE, "--start=+1s", "--duration=1s", status=1).stderr
            self.assertIn(f"{CLAUSE}, which lie from 1700000000s to 1700000003s", said)

    def test_what_counts_as_stray(self):
        burst = [5 * HOUR + at for at in range(100)]
        cases = {
            "on both sides": ([*range(20), *burst, 9 * HOUR], 21),
            "on many days": ([*burst, *(day * 24 * HOUR for day in range(1, 30))], 29),
            "a pause of minutes": ([*burst, 5 * HOUR + HOUR // 2], 0),
            "two halves": ([*range(100), *burst], 0),
            "a slow trace": ([at * 2 * HOUR for at in range(100)], 0),
        }
        for name, (times, count) in cases.items():
            with self.subTest(name):
                path = self.write("a.json", [span("s", time, 0) for time in times])
                self.assertEqual(self.strays(path), count)
