"""What filter and split leave out of arguments and top-level members."""

import json

from harness import ANSWERS, CommandTest, span


class DroppedArguments(CommandTest):
    def test_a_path_leads_into_an_object(self):
        result = self.tracekit("filter", ANSWERS / "private.json", "--drop-args=data.url")
        self.assertEqual(result.events()[-1]["args"], {"data": {"line": 3}})
        self.assertNotIn("warning", result.stderr)

    def test_paths_of_any_depth_in_any_format(self):
        args = {"a": {"b": {"c": 1, "d": 2}, "c.d": 3, "e": {"c": 4}, "c": 5}, "a.b.c": 6, "c": 7}
        self.tracekit("convert", self.write("a.json", [span("s", 1, 1, args=args)]), "a.fxt")
        for name in ("a.json", "a.fxt"):
            kept = self.tracekit("filter", name, "--drop-args=a.*.c,a.c.d", "-f", "json").events()
            self.assertEqual(kept[0]["args"], {"a": {"b": {"d": 2}, "e": {}, "c": 5}, "c": 7})

    def test_a_pattern_that_removes_nothing_is_reported(self):
        def said(option):
            return self.tracekit("filter", ANSWERS / "private.json", option).stderr

        self.assertRegex(said("--drop-args=data.uri"), "warning.*'data.uri'.*nearest: 'data.url'")
        self.assertRegex(said("--drop-args=labels"), "warning.*'labels'")  # metadata keeps its own
        self.assertRegex(said("--drop-members=secrets"), "warning.*member matches 'secrets'")
        self.assertNotIn("warning", said("--drop-args") + said("--drop-members"))


class Frames(CommandTest):
    FILE = ANSWERS / "split-frames.json"

    def check(self, cut, frames):
        """The cut has exactly the frames that it uses and their parents, unchanged."""
        users = cut["traceEvents"] + cut.get("samples", [])
        used = {}
        for key in [user[field] for user in users for field in ("sf", "esf") if field in user]:
            while str(key) in frames and str(key) not in used:
                used[str(key)] = frames[str(key)]
                key = used[str(key)].get("parent")
        self.assertEqual(cut["stackFrames"], used)

    def test_pieces_fit_a_small_size(self):
        trace = json.loads(self.FILE.read_text())
        self.tracekit("split", self.FILE, "--max-size=2K", "-o", "part")
        self.assertLessEqual(len(self.files()), 5)
        events = []
        for name in self.files():
            self.assertLessEqual((self.folder / name).stat().st_size, 2048)
            self.check(self.load(name), trace["stackFrames"])
            events += self.events(name)
        self.assertEqual(events, trace["traceEvents"])

    def test_a_filter_in_every_mode(self):
        frames = json.loads(self.FILE.read_text())["stackFrames"]
        self.tracekit("convert", self.FILE, "a.fxt")
        for words in ([self.FILE], ["a.fxt"], [self.FILE, "--keep-order"], ["-"]):
            with self.subTest(words):
                stdin = self.FILE.read_bytes()
                result = self.tracekit("filter", *words, "--name=G2", "-f", "json", stdin=stdin)
                self.assertEqual(result.json()["stackFrames"], {key: frames[key] for key in "456"})
                self.assertEqual([event["name"] for event in result.events()], ["G2"])

    def test_samples_ends_cycles_and_members_in_pieces(self):
        frames = {f"é{n}": {"name": "f" * 99, "parent": f"é{n // 2}"} for n in range(9000)}
        events = [span("ab"[n % 2], n, 1, sf=f"é{n}", esf=f"é{n + 1}") for n in range(0, 7000, 3)]
        trace = {"traceEvents": events, "big": "x" * 900000, "stackFrames": frames}
        self.write("a.json", {**trace, "samples": [{"sf": "é8999"}, {"sf": "absent"}]})
        for options in ([], ["--keep-order"]):
            cut = self.tracekit("filter", "a.json", "--name=a", *options).json()
            self.check(cut, frames)
            self.assertEqual(cut["traceEvents"], events[::2])
            self.assertTrue(cut["big"] == trace["big"])


class MergedInputs(CommandTest):
    def rank(self, number, **members):
        events = [span(f"work{number}", 1, 1, pid=number % 2 + 1)]
        return self.write(
            f"r{number}.json", {"traceEvents": events, "host": f"host{number}", **members}
        )

    def check(self, name, rank, ranks):
        text = json.dumps(self.load(name))
        for word in ("work{}", "host{}", "r{}.json"):
            found = [other for other in range(ranks) if word.format(other) in text]
            self.assertEqual(found, [rank], word)

    def test_a_piece_holds_only_its_own_inputs(self):
        files = [self.rank(0, common=1, only="zero"), *(self.rank(n, common=1) for n in (1, 2))]
        self.tracekit("merge", *files, "-o", "all.fxt")
        self.tracekit("split", "all.fxt", "--by=process", "-o", "part.json")
        pieces = [name for name in self.files() if name.startswith("part")]
        self.assertEqual(len(pieces), 3)
        for rank, piece in enumerate(pieces):
            self.tracekit("filter", "all.fxt", f"--name=work{rank}", "-o", "cut.json")
            for name in (piece, "cut.json"):
                self.check(name, rank, 3)
                self.assertEqual(self.load(name)["common"], 1)
                self.assertEqual("only" in self.load(name), rank == 0)

    def test_a_merge_of_merges(self):
        self.tracekit("merge", self.rank(0), self.rank(1), "-o", "a.fxt")
        self.tracekit("merge", self.rank(2), self.rank(3), "-o", "b.fxt")
        for labels in ([], ["--label=node: a", "--label=b"]):
            self.tracekit("merge", "a.fxt", "b.fxt", *labels, "-o", "all.json")
            for rank in range(4):
                self.tracekit("filter", "all.json", f"--name=work{rank}", "-o", "cut.json")
                self.check("cut.json", rank, 4)

    def test_parts_of_one_run_go_by_their_pids(self):
        self.tracekit("merge", *map(self.rank, range(3)), "--keep-ids", "-o", "all.json")
        inputs = self.tracekit("filter", "all.json", "--process=1").json()["mergedInputs"]
        self.assertEqual([entry["members"]["host"] for entry in inputs], ["host0", "host2"])
