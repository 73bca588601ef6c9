"""Each folder of lib/ uses only those below it, and the command only the public headers."""

import re
import unittest

from harness import ROOT

LIB = ROOT / "lib"
LAYERS = [
    "base",
    "io",
    "model",
    "timeline",
    "sort",
    "formats",
    "report",
    "ops",
    "analysis",
    "record",
]


def includes(top):
    """Each source file under `top` with each of the project's headers that it includes."""
    pairs = []
    for source in sorted(top.rglob("*.[ch]")):
        for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', source.read_text(), re.M):
            places = (folder / name for folder in (source.parent, top, ROOT / "include", LIB))
            header = next((path.resolve() for path in places if path.is_file()), None)
            if header:
                pairs.append((source.relative_to(ROOT), header.relative_to(ROOT)))
    return pairs


class LayerTest(unittest.TestCase):
    def assert_none(self, top, is_wrong):
        pairs = includes(ROOT / top)
        self.assertTrue(pairs)
        wrong = [f"{source}: {header}" for source, header in pairs if is_wrong(source, header)]
        self.assertEqual(wrong, [])

    def test_lib_has_only_the_layers(self):
        folders = [path.name for path in LIB.iterdir() if path.is_dir()]
        self.assertEqual([name for name in folders if name not in LAYERS], ["package"])
        self.assertEqual(list(LIB.glob("*.[ch]")), [])

    def test_no_include_runs_upward(self):
        def layer(path):
            return LAYERS.index(path.parts[1]) if path.parts[0] == "lib" else -1

        self.assert_none("lib", lambda source, header: layer(header) > layer(source))

    def test_formats_do_not_include_each_other(self):
        """Nor do the folders that they share, such as json_syntax/, include a format."""
        formats = [path.parent.relative_to(ROOT) for path in LIB.glob("formats/*/format.c")]
        self.assertGreater(len(formats), 1)
        for folder in formats:

            def reaches_in(source, header, folder=folder):
                is_table = source.parent == folder.parent
                return folder in header.parents and folder not in source.parents and not is_table

            self.assert_none("lib/formats", reaches_in)

    def test_the_command_and_the_public_headers_use_nothing_private(self):
        for top in ("cli", "include"):
            self.assert_none(top, lambda _, header: header.parts[0] == "lib")
