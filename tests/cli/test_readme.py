"""The README's shell and C examples run, in their order, in one folder."""

import os
import re
import unittest

from harness import BUILD, ROOT, SANITIZED, TESTDATA, CommandTest, needs

# These build, install or test the project, which is .ci/run's job.
NOT_FOR_HERE = re.compile(r"\b(bootstrap|cmake|cpack|ctest|sudo)\b|\.ci/|\btests/")
HEADERS = "#include <stdio.h>\n#include <tracekit/record.h>\n#include <tracekit/tracekit.h>\n"
BUILD_RECIPE = "ninja -C out"
BUILD_FILE = """
rule cc
  command = clang -ftime-trace -ftime-trace-granularity=0 -c $in -o $out
build a.o: cc a.c
build b.o: cc b.c
"""


def blocks():
    return re.findall(r"^```(sh|c)\n(.*?)^```", (ROOT / "README.md").read_text(), re.S | re.M)


@unittest.skipIf(SANITIZED, "the examples' programs would need the sanitizers too")
class ReadmeTest(CommandTest):
    def run_shell(self, block):
        lines = block.replace("\\\n", "").replace("./bootstrap && ", "").splitlines()
        script = "\n".join(line for line in lines if not NOT_FOR_HERE.search(line))
        path = f"{BUILD}{os.pathsep}{os.environ['PATH']}"
        return self.run_program("sh", "-e", "-c", script, env={"PATH": path})

    def run_c(self, block):
        includes = "".join(re.findall(r"^#include.*\n", block, re.M))
        fragment = f"{HEADERS}{includes}int main(void)\n{{\n{block}}}\n"
        source = self.write("example.c", block if "main(" in block else fragment)
        library = (f"-I{ROOT}/include", f"-L{BUILD}", f"-Wl,-rpath,{BUILD}", "-ltracekit")
        self.run_program("cc", "-Wall", "-Werror", source, "-o", "example", *library)
        self.run_program(self.folder / "example")

    def test_examples(self):
        (self.folder / "testdata").symlink_to(TESTDATA)
        (self.folder / "build").symlink_to(BUILD)
        for copy in ("before/1", "before/2", "after/1", "after/2"):
            self.write(f"{copy}.json", (TESTDATA / "game.json").read_bytes())
        for copy in ("ranks/0", "ranks/1"):
            self.write(f"{copy}.json", (TESTDATA / "answers/gpu-lags.json").read_bytes())
        self.assertTrue(any("tracekit convert" in block for _, block in blocks()))
        for language, block in blocks():
            if BUILD_RECIPE in block:
                continue
            with self.subTest(block.splitlines()[0]):
                (self.run_shell if language == "sh" else self.run_c)(block)

    @needs("clang")
    @needs("ninja")
    def test_the_compilers_traces_nest_in_a_recorded_build(self):
        self.write("out/build.ninja", BUILD_FILE)
        self.write("out/shared.h", "int shared;\n")
        for name in "ab":
            self.write(f"out/{name}.c", '#include "shared.h"\n')
        (recipe,) = [block for _, block in blocks() if BUILD_RECIPE in block]
        self.assertIn("shared.h", self.run_shell(recipe).text)
        spans = self.tracekit("spans", "build.fxt", "-f", "json").json()
        categories = {span["id"]: span["category"] for span in spans}
        parents = [span["parent"] for span in spans if span["name"] == "ExecuteCompiler"]
        self.assertEqual([categories.get(parent) for parent in parents], ["process"] * 2)
