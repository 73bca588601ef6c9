"""Processes and threads of programs that know nothing of tracekit."""

import os
import shutil
import time
import unittest

from recording import PROGRAMS, UNMODIFIED, RecordTest

from events import end_of
from harness import wait_until
from perfetto_viewer import Viewer


class Processes(RecordTest):
    def test_every_way_of_birth_gives_a_span_and_an_arrow(self):
        self.record(UNMODIFIED, "births")
        root, *children = self.processes()
        seen = [
            (self.arrow_to(child)["name"], child["name"], child["args"].get("exit_status"))
            for child in children
        ]
        expected = [
            ("fork", "unmodified", 1),
            ("fork", "sh", 2),
            ("vfork", "sh", 3),
            ("posix_spawn", "sh", 4),
            ("system", "sh", 5),
            ("popen", "sh", None),
        ]
        self.assertEqual(seen, expected)
        self.assertEqual(children[1]["args"]["command"], "sh -c 'exit 2'")
        self.assertEqual(children[5]["args"]["signal_name"], "KILL")
        for child in children:
            self.assertEqual(self.arrow_to(child)["tid"], root["tid"])
            self.assertEqual(child["args"]["parent"], root["pid"])
            self.assertLess(end_of(child), end_of(root))

    def test_recording_to_protobuf(self):
        self.tracekit(*self.command, "-o", "trace.pftrace", UNMODIFIED, "births")
        self.tracekit("validate", "trace.pftrace")
        viewer = Viewer((self.folder / "trace.pftrace").read_bytes())
        births = ["fork -> sh", "fork -> unmodified", "popen -> sh", "posix_spawn -> sh"]
        self.assertEqual(viewer.arrow_names(), [*births, "system -> sh", "vfork -> sh"])
        self.tracekit("convert", "trace.pftrace", "trace.fxt")
        self.read_trace()
        self.assertEqual(len(self.processes()), 7)

    def test_exec_ends_one_span_and_starts_the_next(self):
        result = self.record("env", UNMODIFIED, "execute", "false", status=1)
        spans = self.processes()
        self.assertEqual([span["name"] for span in spans], ["env", "unmodified", "false"])
        self.assertEqual([span["args"].get("exit_status") for span in spans], [None, None, 1])
        self.assertEqual(end_of(spans[0]), spans[1]["ts"])
        self.assertEqual(self.arrow_to(spans[2])["name"], "exec")
        self.assertEqual(self.names("process"), ["false"])
        self.assertIn(f"1 process, 1 thread and {len(self.trace)} events", result.stderr)

    def test_cpu_time_and_memory_are_each_process_s_own(self):
        self.record("sh", "-c", f"'{UNMODIFIED}' resources; :")
        shell, child = (span["args"] for span in self.processes())
        self.assertGreater(child["cpu_user_ns"] + child["cpu_system_ns"], 49e6)
        self.assertLess(shell["cpu_user_ns"] + shell["cpu_system_ns"], 49e6)
        self.assertGreater(child["peak_memory_bytes"], 60 << 20)
        self.assertLess(shell["peak_memory_bytes"], 32 << 20)

    def test_odd_and_long_arguments(self):
        self.record("true", "", "it's", "x" * 20000)
        command = self.only("true")["args"]["command"]
        self.assertRegex(command, r"^true '' 'it'\\''s' x{8000,}\.\.\.$")

    def test_threads_have_names_spans_and_arrows(self):
        self.record(UNMODIFIED, "threads")
        names = ["by-creator", "by-prctl", "never_end", "standard_thread"]
        self.assertEqual(self.names("thread"), [*names, "unmodified"])
        main = self.only("unmodified")
        for name in names:
            self.assertEqual(self.arrow_to(self.only(name))["tid"], main["tid"])
        self.assertEqual(self.only("by-prctl")["args"]["routine"], "name_self")
        self.assertLess(end_of(self.only("by-creator")), self.only("by-prctl")["ts"])
        self.assertEqual(end_of(self.only("never_end")), end_of(main))

    def test_static_program_gets_its_span_and_a_reason(self):
        result = self.record("sh", "-c", f"'{PROGRAMS}/static' resources; :")
        self.assertIn("static: it is statically linked", result.stderr)
        self.assertEqual(self.only("static")["args"]["exit_status"], 0)
        self.assertGreater(self.only("static")["args"]["peak_memory_bytes"], 60 << 20)

    def test_recording_resumes_under_a_static_program(self):
        self.record(PROGRAMS / "static", "execute", "true")
        self.assertEqual([span["name"] for span in self.processes()], ["static", "true"])
        self.record(PROGRAMS / "static", "births")
        statuses = [span["args"].get("exit_status") for span in self.processes()]
        self.assertEqual(statuses, [0, 2, 3, 4, 5, None])
        self.record("sh", "-c", f"'{PROGRAMS}/static' births; :")
        self.assertEqual([span["name"] for span in self.processes()[:3]], ["sh", "static", "sh"])

    def test_setgid_program_gets_its_span_and_a_reason(self):
        groups = [65534] if os.getuid() == 0 else sorted(set(os.getgroups()) - {os.getgid()})
        if not groups or os.statvfs(self.folder).f_flag & os.ST_NOSUID:
            self.skipTest("no setgid program can be made")
        program = shutil.copy(shutil.which("false"), self.folder)
        os.chown(program, -1, groups[0])
        os.chmod(program, 0o2750)
        self.assertIn("setuid or setgid", self.record(program, status=1).stderr)
        self.assertEqual(self.only("false")["args"]["exit_status"], 1)

    def check_loss_is_told(self, *scenario):
        result = self.record(UNMODIFIED, *scenario)
        self.assertIn("unmodified: the recording is incomplete", result.stderr)
        self.assertEqual(self.only("unmodified")["args"]["exit_status"], 0)
        self.assertIn("events lost", [event.get("name") for event in self.trace])

    def test_a_process_without_a_free_descriptor_is_named(self):
        self.check_loss_is_told("no-descriptors")

    def test_a_change_of_user_that_changes_nothing_is_no_loss(self):
        self.assertNotIn("warning", self.record(UNMODIFIED, "confine", os.getuid()).stderr)

    @unittest.skipUnless(os.getuid() == 0, "only root can change its user and root")
    def test_a_process_that_changes_its_user_or_root_is_named(self):
        self.check_loss_is_told("confine", 65534)
        self.check_loss_is_told("confine")

    def test_process_left_running_is_marked_and_unharmed(self):
        os.mkfifo(self.folder / "go")
        os.mkfifo(self.folder / "up")
        script = "(echo >up; read x <go; ls go >done) >log 2>&1 & read x <up"
        self.assertIn("still running", self.record("--wrap", "io", "sh", "-c", script).stderr)
        self.assertTrue(self.processes()[1]["args"]["unfinished"])
        self.write("go", "\n")
        done = self.folder / "done"
        wait_until(lambda: done.exists() and done.read_text())
        self.assertEqual(done.read_text(), "go\n")
        self.assertEqual((self.folder / "log").read_text(), "")

    def test_trace_declares_the_wall_clock(self):
        before = time.time_ns()
        self.record("true")
        start = self.load("trace.fxt")["baseTimeNanoseconds"] + self.only("true")["ts"] * 1000
        self.assertTrue(before - 10**6 < start < time.time_ns() + 10**6)
