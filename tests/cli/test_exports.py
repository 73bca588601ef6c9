"""The libraries export what lib/package/exports.map lists, and nothing else."""

import re
import unittest

from harness import BUILD, ROOT, SANITIZED, CommandTest

LISTED = set(re.findall(r"(tracekit_\w+);", (ROOT / "lib/package/exports.map").read_text()))
CURE = "after adding a public call, run lib/package/update_exports.py"


@unittest.skipIf(SANITIZED, "sanitizers add symbols")
class ExportTest(CommandTest):
    def defined(self, table, library):
        """The visibility of each symbol that other objects can link to."""
        text = self.run_program("readelf", "--wide", table, BUILD / library).text
        rows = re.findall(r"(?:GLOBAL|WEAK) +(\w+) +(?:\[.*\] +)?\d+ (\S+)", text)
        return {name: visibility for visibility, name in rows}

    def test_the_list_names_what_the_headers_make_visible(self):
        symbols = self.defined("--syms", "libtracekit.a")
        visible = {name for name, visibility in symbols.items() if visibility == "DEFAULT"}
        self.assertEqual(visible, LISTED, CURE)

    def test_the_shared_library_exports_the_list_with_versions(self):
        exported = self.defined("--dyn-syms", "libtracekit.so")
        self.assertEqual({name.split("@@TRACEKIT_")[0] for name in exported}, LISTED)
        self.assertEqual([name for name in exported if "@@" not in name], [])

    def test_the_static_library_keeps_to_its_prefixes(self):
        names = self.defined("--syms", "libtracekit.a")
        self.assertEqual([name for name in names if not re.match(r"(tk|tracekit)_", name)], [])

    def test_soname(self):
        text = self.run_program("readelf", "--dynamic", BUILD / "libtracekit.so").text
        self.assertIn("soname: [libtracekit.so.1]", text)
