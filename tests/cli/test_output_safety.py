"""What an output may do to its input, and who may read it."""

import gzip
import json
import os
import shlex
import shutil
import stat
import unittest

from harness import SANITIZED, TRACEKIT, CommandTest, span

EVENTS = [span("a", 1, 5), span("b", 20, 5)]
SOUND = json.dumps(EVENTS).encode()
DAMAGED = SOUND.replace(b"}, {", b'}, {"ph":@}, {')
REWRITERS = ("convert", "filter", "repair")


class InPlaceTest(CommandTest):
    def assert_kept(self, result, path, content):
        self.assertIn(f"{path.name} was not replaced", result.stderr)
        self.assertEqual((path.read_bytes(), self.files()), (content, [path.name]))

    def test_a_damaged_input_is_not_replaced(self):
        path = self.write("t.json", DAMAGED)
        for command in (*REWRITERS, "convert --keep-order"):
            with self.subTest(command), path.open("rb") as opened:
                for operand, stdin in (("t.json", b""), ("-", opened), ("-", DAMAGED)):
                    words = [*command.split(), operand, "-o", "t.json"]
                    self.assert_kept(self.tracekit(*words, stdin=stdin, status=1), path, DAMAGED)

    def test_nor_through_a_link_or_a_pipe_into_merge_or_split(self):
        path = self.write("t-001.json", DAMAGED)
        for words in (("merge", "-o", path), ("split", "--every", "1s", "-o", "t.json")):
            self.assert_kept(self.tracekit(*words, "-", stdin=DAMAGED, status=1), path, DAMAGED)
        (self.folder / "link.json").symlink_to(path)
        self.tracekit("convert", path, "link.json", status=1)
        self.assertEqual(path.read_bytes(), DAMAGED)

    def test_nor_one_with_bytes_that_were_left_out(self):
        content = gzip.compress(SOUND) + SOUND
        path = self.write("t.json.gz", content)
        self.assert_kept(self.tracekit("convert", path, path, status=1), path, content)

    def test_any_other_file_gets_what_could_be_read(self):
        self.write("t.json", DAMAGED)
        for before, operand in (("old", "t.json"), ("", "-")):
            self.write("out.json", before)
            self.tracekit("convert", operand, "out.json", stdin=DAMAGED, status=1)
            self.assertEqual(self.events("out.json"), EVENTS)

    def test_a_recovered_or_cut_input_is_replaced(self):
        for command in REWRITERS:
            self.write("t.json", SOUND.replace(b"}, {", b"} {")[:-1] + b',{"ph')
            self.tracekit(command, "t.json", "-o", "t.json")
            self.assertEqual(self.events("t.json"), EVENTS)

    @unittest.skipIf(SANITIZED or not shutil.which("strace"), "it needs strace")
    def test_the_new_file_is_on_the_disk_before_the_input_goes(self):
        if self.run_program("strace", "true", status=None).status:
            self.skipTest("strace is not allowed here")
        self.write("t.json", SOUND)
        convert = (TRACEKIT, "convert", "t.json", "t.json")
        calls = self.run_program("strace", "-e", "trace=/^(fsync|rename)", *convert).stderr
        self.assertRegex(calls, r"^fsync\(.* = 0\nrename.* = 0\n")
        path = self.write("t.json", SOUND)
        result = self.run_program("strace", "-e", "inject=fsync:error=EIO", *convert, status=2)
        self.assertIn("cannot write t.json", result.stderr)
        self.assertEqual((path.read_bytes(), self.files()), (SOUND, ["t.json"]))


class MountPointTest(CommandTest):
    def in_namespace(self, script, status=0):
        unshare = ("unshare", "--map-root-user", "--mount", "sh", "-ec")
        probe = (*unshare, "mount -t tmpfs none .")
        if not shutil.which("unshare") or self.run_program(*probe, status=None).status:
            self.skipTest("there are no mount namespaces here")
        script = script.replace("tracekit", shlex.quote(str(TRACEKIT)))
        return self.run_program(*unshare, script, status=status)

    def test_a_bind_mounted_output_is_overwritten(self):
        self.write("t.json", SOUND).chmod(0o600)
        self.write("out.json", "")
        for before in ("short", "long" * 100000):
            host = self.write("host.json", before)
            self.in_namespace("mount --bind host.json out.json; tracekit convert t.json out.json")
            self.assertEqual(self.events("host.json"), EVENTS)
            self.assertEqual(stat.S_IMODE(host.stat().st_mode), 0o600)
            self.assertEqual(self.files(), ["host.json", "out.json", "t.json"])

    def test_a_full_disk_leaves_it_as_it_was(self):
        self.write("t.json", EVENTS * 2000)
        result = self.in_namespace(
            "mkdir small; mount -t tmpfs -o size=64k none small; echo old >small/host; : >out.json;"
            "mount --bind small/host out.json; tracekit convert t.json out.json || cat out.json"
        )
        self.assertIn("No space left", result.stderr)
        self.assertEqual((result.text, self.files()), ("old\n", ["out.json", "small", "t.json"]))


class PrivacyTest(CommandTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))

    def take_mode(self, name):
        path = self.folder / name
        mode = stat.S_IMODE(path.stat().st_mode)
        path.unlink()
        return oct(mode)

    def test_no_output_is_more_readable_than_its_input(self):
        self.write("public.json", SOUND)
        commands = (
            *REWRITERS,
            *("convert --keep-order", "merge public.json", "split --every 1s"),
            *("info", "stats", "diff public.json", "validate public.json"),
        )
        for given, expected in ((0o600, 0o600), (0o440, 0o640), (0o604, 0o600), (0o777, 0o644)):
            path = self.write(f"{given}.json", SOUND)
            path.chmod(given)
            for command in commands:
                with self.subTest(command, mode=oct(given)), path.open("rb") as opened:
                    name = "out-001.json" if "split" in command else "out.json"
                    for operand in (path, "-"):
                        self.tracekit(*command.split(), operand, "-o", "out.json", stdin=opened)
                        self.assertEqual(self.take_mode(name), oct(expected))

    def test_a_pipe_restricts_nothing(self):
        self.tracekit("convert", "-", "out.json", stdin=SOUND)
        self.assertEqual(self.take_mode("out.json"), "0o644")

    def test_a_file_that_is_replaced_only_loses_rights(self):
        for given, before in ((0o600, 0o666), (0o644, 0o600)):
            self.write("t.json", SOUND).chmod(given)
            self.write("out.json", "old").chmod(before)
            self.tracekit("convert", "t.json", "out.json")
            self.assertEqual(self.take_mode("out.json"), "0o600")

    @unittest.skipUnless(os.geteuid() == 0, "it takes root to choose any group")
    def test_only_the_group_of_the_inputs_may_read(self):
        for group in (1, 2):
            path = self.write(f"{group}.json", SOUND)
            path.chmod(0o640)
            os.chown(path, -1, group)
        self.tracekit("convert", "1.json", "out.json")
        self.assertEqual((self.folder / "out.json").stat().st_gid, 1)
        self.tracekit("convert", "2.json", "out.json")
        self.assertEqual(self.take_mode("out.json"), "0o600")
        self.tracekit("merge", "1.json", "2.json", "-o", "out.json")
        self.assertEqual(self.take_mode("out.json"), "0o600")
