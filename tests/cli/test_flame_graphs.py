"""Flame graphs of spans, of samples and of changes."""

import json
import os
import re
import shutil
import unittest

from harness import SANITIZED, CommandTest, span
from svg import SVG, Graph
from v8 import cpuprofile

TREE = [
    span("main", 0, 800),
    span("parse", 0, 100),
    span("draw", 100, 300),
    span("fill", 150, 200),
    span("draw", 400, 100),
    span("io", 0, 200, tid=2),
]


class FlameTest(CommandTest):
    def draw(self, trace, *options):
        self.tracekit("stats", self.write("in.json", trace), "-o", "out.svg", *options)
        return Graph((self.folder / "out.svg").read_bytes())


class Spans(FlameTest):
    def test_widths_are_total_times(self):
        graph = self.draw(TREE)
        self.assertEqual(
            graph.shares(),
            {"main": 80, "io": 20, "main;draw": 40, "main;parse": 10, "main;draw;fill": 20},
        )
        draw = graph.boxes["main;draw"]
        self.assertEqual(draw.figures, ["total 400us (40.0%)", "self 200us (20.0%)"])
        self.assertEqual(draw.label, "draw")
        self.assertAlmostEqual(graph.boxes["main;parse"].left, draw.left + draw.width)
        self.assertLess(graph.boxes["main;draw;fill"].top + 17, int(graph.root.get("height")))
        self.assertNotIn("not drawn", graph.caption)

    def test_every_format_gives_the_same_picture(self):
        expected = self.draw(TREE).boxes
        for name in ("in.fxt", "in.pftrace"):
            self.tracekit("convert", "in.json", "-o", name)
            self.assertEqual(
                Graph(self.tracekit("stats", name, "-f", "svg").stdout).boxes, expected
            )

    def test_threads_are_outermost(self):
        names = [
            {"ph": "M", "name": "thread_name", "pid": 1, "tid": tid, "args": {"name": f"t{tid}"}}
            for tid in (1, 2)
        ]
        graph = self.draw(names + TREE, "--by", "name", "--by", "thread-name")
        self.assertEqual((graph.shares()["t1;main;draw"], graph.shares()["t2;io"]), (40, 20))
        self.assertEqual(
            self.draw(names + TREE, "--by", "thread-name").shares(), {"t1": 80, "t2": 20}
        )

    def test_a_rank_is_named(self):
        graph = self.draw({"distributedInfo": {"rank": 3}, "traceEvents": TREE}, "--by", "rank")
        self.assertEqual(graph.shares(), {"rank 3": 100})

    def test_names_stay_text(self):
        script = self.draw(TREE).script
        names = ["</title><script>alert(1)</script>", ']]>"&amp;<!--', "%s;%n"]
        odd = {"a\nb\x00\x1b": r"a\nb\x00\x1b", "\uffff": "\ufffd", "": "(none)"}
        graph = self.draw([span(name, 10 * at, 10) for at, name in enumerate([*names, *odd])])
        self.assertEqual(list(graph.shares()), [*names, *odd.values()])
        self.assertEqual(graph.script, script)
        tags = {element.tag.removeprefix(SVG) for element in graph.root.iter()}
        self.assertEqual(tags, {"svg", "style", "rect", "text", "g", "title", "script"})

    def test_labels_fit_their_boxes(self):
        trace = [span("x" * 50, 0, 100), span("字" * 50, 100, 100), span("tiny", 200, 10)]
        graph = self.draw([*trace, span("é" * 100_000 + "end", 210, 970)])
        labels = [box.label for box in graph.boxes.values()]
        self.assertEqual(labels[2:], ["x" * 11 + "…", "字" * 5 + "…", ""])
        self.assertRegex(list(graph.shares())[0], "^é{150}…é{49}end$")

    def test_narrow_frames_of_a_large_graph_are_joined(self):
        trace = [span("wide", 0, 20_000), *(span(f"n{at}", at, 1) for at in range(5_000))]
        graph = self.draw(trace)
        self.assertEqual(graph.shares(), {"wide": 100, "wide;5,000 narrow frames": 25})
        self.assertIn("5,000 frames are narrower than a pixel", graph.caption)
        self.assertIn("wide;n7", self.draw(trace[:100]).boxes)

    def test_deep_and_wide_graphs_stay_small(self):
        trace = [span(f"f{at}", 0, 999 - depth, tid=at) for at in range(40) for depth in range(400)]
        drawn = self.tracekit("stats", self.write("in.json", trace), "-f", "svg").text
        self.assertIn("6,000 frames are narrower", drawn)
        self.assertLess(len(drawn), 3_000_000)

    def test_top_keeps_the_widest(self):
        shares = self.draw(TREE, "--top", "2").shares()
        self.assertEqual((shares["main;draw"], shares["main;1 narrow frame"]), (40, 10))
        self.assertNotIn("io", shares)

    def test_what_is_left_out_is_said(self):
        pair = [{"ph": ph, "name": "fetch", "id": 1, "cat": "c", "ts": ord(ph)} for ph in "be"]
        graph = self.draw(pair)
        self.assertRegex(graph.caption, "1 async span is left out.* nothing to draw")
        self.assertEqual(self.draw(pair, "--phase", "b,e").shares(), {"fetch": 100})
        self.assertIn("Left out: 1 span", self.draw([*TREE, span("bad", 0, -1)]).caption)


# Acts as a user would, and leaves what is then on the screen in the page.
USER = """<script><![CDATA[
const boxes = [...document.querySelectorAll("#frames g")];
const field = document.querySelector("input");
const look = () => ({
  shown: boxes.filter((box) => box.getBoundingClientRect().width > 0).map((box) =>
    [box.children[2].textContent, Math.round(box.children[1].getBBox().width)]),
  status: document.querySelector("#status").textContent,
});
const type = (text) => { field.value = text; field.dispatchEvent(new Event("input")); };
const seen = [look()];
boxes.find((box) => box.textContent.startsWith("draw")).children[1]
  .dispatchEvent(new MouseEvent("click", { bubbles: true }));
type("^(DRAW|fill|io)$");
seen.push(look());
type("f(");
seen.push(look());
document.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape" }));
seen.push(look());
document.documentElement.append(document.createComment("seen " + JSON.stringify(seen)));
]]></script></svg>"""


@unittest.skipIf(SANITIZED or not shutil.which("chromium"), "it needs Chromium, and runs once")
class Browser(FlameTest):
    def test_zoom_search_and_reset(self):
        name = "f(<img src=x>) const"
        self.draw([*TREE, span(name, 100, 20)])
        page = self.write("user.svg", (self.folder / "out.svg").read_text().replace("</svg>", USER))
        flags = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run"]
        flags += ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        flags += [f"--user-data-dir={self.folder / 'browser'}", "--dump-dom"]
        flags += ["--no-sandbox"] * (os.geteuid() == 0)
        dom = self.run_program("chromium", *flags, page.as_uri()).text
        first, zoomed, plain, reset = json.loads(re.search("<!--seen (.*)-->", dom)[1])
        self.assertEqual(
            zoomed["shown"],
            [["all", 1180], ["main", 1180], ["draw", 1180], ["fill", 590], ["f(<img…", 59]],
        )
        self.assertEqual(zoomed["status"], "Found 3 of the frames drawn: 60.0% of all")
        self.assertEqual(plain["status"], "Found 1 of the frames drawn: 2.0% of all")
        self.assertEqual(reset, first)


class Samples(FlameTest):
    def test_v8_goes_by_time(self):
        graph = self.draw(cpuprofile(["a;b", "a", "c", "c"], [10, 50, 25, 25]), "--samples")
        self.assertEqual(graph.shares(), {"a": 75, "c": 25, "a;b": 50})
        self.assertEqual(graph.boxes["a;b"].figures[0], "total 50.0us (50.0%)")

    def test_others_go_by_weight(self):
        sample = {"ph": "i", "cat": "tracekit.sample", "pid": 1, "tid": 1}
        trace = [{**sample, "name": "f", "ts": 1, "args": {"weight": 3}}, span("a", 0, 5)]
        graph = self.draw([*trace, {**sample, "name": "g", "ts": 9}], "--samples")
        self.assertEqual(graph.shares(), {"a": 75, "g": 25, "a;f": 75})
        self.assertEqual(graph.boxes["a"].figures, ["total 3 samples (75.0%)"])


class Changes(CommandTest):
    def write_run(self, name, **lengths):
        self.write(name, [span(key, 1000 * at, lengths[key]) for at, key in enumerate(lengths)])

    def test_colours_and_labels(self):
        self.write_run("a.json", same=100, slower=100, faster=200, old=100)
        self.write_run("b.json", same=100, slower=150, faster=100, young=150)
        graph = Graph(self.tracekit("diff", "a.json", "b.json", "-f", "svg").stdout)
        self.assertEqual(
            graph.shares(), {"faster": 30, "slower": 25, "same": 20, "young": 15, "old": 10}
        )
        self.assertEqual(
            [box.label for box in graph.boxes.values()][1:],
            ["faster -50.0%", "slower +50.0%", "same 0.0%", "young new", "old gone"],
        )
        self.assertEqual(graph.boxes["slower"].figures[0], "total 100us to 150us (+50.0%)")
        redness = {name: box.color[0] - box.color[2] for name, box in graph.boxes.items()}
        self.assertTrue(redness["young"] > redness["slower"] > redness["same"] == 0)
        self.assertTrue(redness["old"] == redness["faster"] < 0)

    def test_sides_are_means_and_the_gate_holds(self):
        for at, length in enumerate((99, 100, 101)):
            self.write_run(f"a/{at}.json", work=length)
        self.write_run("b.json", work=200)
        gate = ("--fail-above", "10%", "--noise", "0", "-f", "svg")
        result = self.tracekit("diff", "--before", "a", "--after", "b.json", *gate, status=1)
        graph = Graph(result.stdout)
        self.assertEqual(graph.boxes["work"].figures[0], "total 100us to 200us (+100%)")
        self.assertRegex(graph.caption, "Failed: 1 group grew.*means of the runs")
