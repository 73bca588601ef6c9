"""Each public header stands by itself, in C and in C++."""

import shutil
import unittest

from harness import ROOT, SANITIZED, CommandTest

INCLUDE = ROOT / "include"
HEADERS = sorted((INCLUDE / "tracekit").glob("*.h"))
STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Wundef", "-Werror")


@unittest.skipIf(SANITIZED, "it does not depend on the build")
class HeaderTest(CommandTest):
    def compile_each(self, suffix, *compiler):
        files = [
            self.write(header.stem + suffix, f"#include <tracekit/{header.name}>\n" * 2)
            for header in HEADERS
        ]
        self.run_program(*compiler, *STRICT, f"-I{INCLUDE}", "-fsyntax-only", *files)

    def test_c11(self):
        self.compile_each(".c", "cc", "-std=c11")

    @unittest.skipUnless(shutil.which("c++"), "there is no C++ compiler")
    def test_cpp11(self):
        self.compile_each(".cpp", "c++", "-std=c++11")

    def test_one_header_includes_all_but_the_recorder(self):
        umbrella = INCLUDE / "tracekit/tracekit.h"
        included = self.run_program("cc", f"-I{INCLUDE}", "-M", umbrella).text.split()
        left_out = [header.name for header in HEADERS if str(header) not in included]
        self.assertEqual(left_out, ["record.h", "sampler.h"])
