"""Programs that a preloaded library could break: other libcs, sanitizers, sandboxes."""

import os
import shutil
import unittest

from recording import EVERYTHING, INSTRUMENTED, PROGRAMS, UNMODIFIED, RecordTest

from events import end_of, named
from harness import ROOT, SANITIZED

SOURCES = ROOT / "tests" / "launch" / "programs"
SANDBOXED = PROGRAMS / "sandboxed"
STOPPED = "it set a seccomp filter, so recording stopped there"


class Runtimes(RecordTest):
    def compile(self, compiler, *words):
        if not shutil.which(compiler):
            self.skipTest(f"there is no {compiler}")
        self.run_program(compiler, "-D_GNU_SOURCE", *words, "-o", "program")

    def test_musl(self):
        self.compile("musl-gcc", SOURCES / "portable.c")
        for command in (["./program"], ["sh", "-c", "./program; exit $?"]):
            result = self.record(*EVERYTHING, *command, status=3)
            self.assertEqual(result.text, "hello\n")
            self.assertIn("program: it is linked with musl", result.stderr)
            self.assertEqual(self.only("program")["args"]["exit_status"], 3)
            self.assertEqual(self.processes()[-1]["args"]["command"], "sh -c 'echo hello'")

    def test_address_sanitizer(self):
        self.compile("gcc", "-fsanitize=address", SOURCES / "asan_options.c")
        self.assertEqual(self.record("./program").text, "hello\n")
        script = "ASAN_OPTIONS=halt_on_error=1 ./program"
        self.assertEqual(self.record("sh", "-c", script).text, "hello\n")


class Seccomp(RecordTest):
    def check_stopped(self, *words):
        result = self.record(*words)
        self.assertEqual(result.text, "ok\n")
        self.assertIn(f"sandboxed: {STOPPED}", result.stderr)
        (process,) = self.processes()
        self.assertEqual(process["args"]["exit_status"], 0)
        self.assertLess(process["args"]["sandboxed_after_ns"], process["dur"] * 1000)

    def test_a_filter_ends_the_recording_and_not_the_program(self):
        for way, options in (("prctl", ()), ("syscall", EVERYTHING)):
            self.check_stopped(*options, SANDBOXED, "decode", way)
            self.assertEqual(self.only("step")["stack"], "sandboxed;main;decode;step")

    def test_strict_mode(self):
        if self.run_program(SANDBOXED, "strict", status=None).status:
            self.skipTest("a filter is set already")
        self.check_stopped(*EVERYTHING, SANDBOXED, "strict")

    def test_children_inherit_the_filter(self):
        self.check_stopped(SANDBOXED, "inherit", "prctl")

    def test_recording_goes_on_if_the_filter_is_refused(self):
        self.assertNotIn("warning", self.record(SANDBOXED, "refused", "syscall").stderr)
        self.assertEqual(self.only("step")["cat"], "function")

    @unittest.skipIf(SANITIZED, "a sanitizer makes calls of its own")
    def test_a_program_that_uses_the_library(self):
        self.assertIn(STOPPED, self.record(INSTRUMENTED, "sandboxed", 1000).stderr)
        self.assertEqual(len(named(self.trace, "tick")), 1000)


class Namespaces(RecordTest):
    def setUp(self):
        super().setUp()
        self.unshare = "unshare -pf" if os.getuid() == 0 else "unshare -Urpf"
        if self.run_program("sh", "-c", f"{self.unshare} true", status=None).status:
            self.skipTest("no pid namespace can be made")

    def test_first_processes_of_two_namespaces_stay_apart(self):
        for name in ("up", "go"):
            os.mkfifo(self.folder / name)
        outer = f"{self.unshare} sh -c 'echo >up; read x <go; exit 3'"
        inner = f"{self.unshare} sh -c 'exit 4'"
        result = self.record("sh", "-c", f"{outer} & read x <up; {inner}; echo >go; wait")
        self.assertNotIn("warning", result.stderr)
        _, first_parent, first, second_parent, second = self.processes()
        self.assertEqual([span["args"]["exit_status"] for span in (first, second)], [3, 4])
        self.assertEqual(first["args"]["parent"], first_parent["pid"])
        self.assertEqual(second["args"]["parent"], second_parent["pid"])
        self.assertLess(end_of(second), end_of(first))

    def test_events_and_threads_stay_with_their_processes(self):
        script = f"{self.unshare} sh -c '{UNMODIFIED} threads; {PROGRAMS}/functions nested; :'"
        self.record("sh", "-c", f"{script} & {script}; wait")
        for name, stack in (("leaf", "functions;main;nested;leaf"), ("by-prctl", "by-prctl")):
            spans = named(self.spans, name)
            self.assertEqual([span["stack"] for span in spans], [stack] * 2)
            self.assertNotEqual(spans[0]["pid"], spans[1]["pid"])

    def test_a_mount_that_hides_the_folder_is_told(self):
        if self.run_program("sh", "-c", f"{self.unshare} -m true", status=None).status:
            self.skipTest("no mount namespace can be made, as in a chroot")
        self.write("other/file", "")
        for place, is_told in (("other", False), (self.temp, True)):
            script = f"{self.unshare} -m sh -c 'mount -nt tmpfs none {place}; sleep 0'"
            told = self.record("sh", "-c", script).stderr
            self.assertEqual("the recording is incomplete" in told, is_told, told)
