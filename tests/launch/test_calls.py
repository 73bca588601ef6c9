"""Spans for the calls of libc, and for instrumented functions."""

import platform
import shutil
import signal
from collections import Counter

from recording import PROGRAMS, UNMODIFIED, RecordTest

FUNCTIONS = PROGRAMS / "functions"


class Wrapped(RecordTest):
    def test_nothing_is_wrapped_by_default(self):
        self.record(UNMODIFIED, "files")
        self.assertEqual({span["cat"] for span in self.spans}, {"process"})

    def test_files_and_sockets(self):
        self.record("--wrap", "io", UNMODIFIED, "files", env={"TOKEN": "secret variable"})
        path = str((self.folder / "file").resolve())
        self.assertEqual(self.only("write")["args"], {"fd": 3, "path": path, "bytes": 11})
        self.assertEqual(self.only("pread")["args"]["bytes"], 7)
        self.assertEqual(
            [span["args"] for span in self.spans if span["name"] == "open"],
            [{"path": "file", "fd": 3}, {"path": "absent", "error": "ENOENT"}, {"error": "EFAULT"}],
        )
        self.assertEqual(self.only("fread")["args"]["bytes"], 2)
        self.assertEqual(self.only("connect")["args"]["address"], "socket")
        self.assertEqual(self.only("recv")["args"]["bytes"], 5)
        self.assertEqual((self.folder / "file").stat().st_mode & 0o777, 0o600)
        self.assertNotIn(b"secret", (self.folder / "trace.fxt").read_bytes())

    def test_only_contended_locks_are_recorded(self):
        self.record("--wrap", "locks", UNMODIFIED, "waits")
        self.assertEqual(self.only("pthread_mutex_lock")["stack"], "contend;pthread_mutex_lock")
        self.assertEqual(self.only("pthread_cond_wait")["cat"], "locks")
        self.assertEqual(self.in_category("sleep"), [])

    def test_calls_before_an_exec_do_not_name_the_process(self):
        self.record("--wrap", "io", "sh", "-c", "echo | cat")
        self.assertEqual(self.names("process"), ["cat", "sh", "sh"])

    def test_minimum_duration(self):
        script = "sleep 0.0001; sleep 0.2"
        self.record("--wrap", "io,sleep", "--min-duration", "150ms", "sh", "-c", script)
        self.assertEqual(self.in_category("io"), [])
        self.assertGreaterEqual(self.only("nanosleep")["dur"], 199000)


class Functions(RecordTest):
    def stacks(self):
        return [span["stack"].split(";", 1)[1] for span in self.in_category("function")]

    def test_static_functions_and_libraries_have_names(self):
        self.record(FUNCTIONS, "nested")
        inner = ["descend", "descend;descend", "descend;descend;descend", "library_call"]
        inner += ["library_call;linked_helper", "leaf"]
        self.assertEqual(
            self.stacks(), ["main", "main;nested", *(f"main;nested;{s}" for s in inner)]
        )

    def test_limits(self):
        self.record("--max-depth", "3", FUNCTIONS, "nested")
        inner = [f"main;nested;{name}" for name in ("descend", "library_call", "leaf")]
        self.assertEqual(self.stacks(), ["main", "main;nested", *inner])
        self.record("--min-duration", "150ms", FUNCTIONS, "nested", "slowly")
        self.assertEqual(self.stacks(), ["main", "main;nested", "main;nested;slow"])
        self.record("--category", "-function", FUNCTIONS, "nested")
        self.assertEqual(self.stacks(), [])

    def test_libraries_loaded_in_turn_at_one_address(self):
        names = ["first", "second", "first"]
        self.record(FUNCTIONS, "plugins", *(PROGRAMS / f"lib{name}.so" for name in names))
        helpers = [span["name"] for span in self.spans if span["name"].endswith("_helper")]
        self.assertEqual(helpers, [f"{name}_helper" for name in names])

    def test_program_that_was_replaced_gets_no_wrong_names(self):
        shutil.copy(FUNCTIONS, self.folder / "p")
        self.record("sh", "-c", f"./p nested; cp '{UNMODIFIED}' p")
        self.assertRegex(self.stacks()[0], r"^p\+0x[0-9a-f]+$")

    def test_longjmp(self):
        self.record(FUNCTIONS, "jumps")
        if platform.machine() != "x86_64":
            self.skipTest("the end of an abandoned call is found later on this machine")
        attempts = ["main;jumps;attempt", "main;jumps;attempt;jump"] * 3
        self.assertEqual(self.stacks()[2:], [*attempts, "main;jumps;roomy"])

    def test_cxx_names_and_exceptions(self):
        if not (PROGRAMS / "methods").exists():
            self.skipTest("there is no C++ compiler")
        self.record(PROGRAMS / "methods")
        self.assertEqual(
            self.stacks(), ["main", "main;shapes::Circle::scale(int)", "main;shapes::recover()"]
        )

    def test_threads_and_forks(self):
        self.record(FUNCTIONS, "family")
        self.assertEqual(self.only("leaf")["stack"], "worker;worker;leaf")
        self.assertEqual(self.only("descend")["stack"], "functions;descend")
        self.assertNotEqual(self.only("descend")["pid"], self.only("main")["pid"])

    def test_calls_open_at_a_kill_are_shown(self):
        self.record(FUNCTIONS, "killed", status=128 + signal.SIGKILL)
        self.assertEqual(self.stacks(), ["main", "main;killed", "main;killed;leaf"])
        self.assertEqual(self.only("killed")["args"], {"unfinished": True})

    def test_long_run_is_the_same_in_either_format(self):
        script = f"'{FUNCTIONS}' crowd; '{FUNCTIONS}' crowd"
        result = self.record("--wrap", "sleep", "sh", "-c", script)
        self.assertIn(f"and {len(self.trace)} events", result.stderr)
        direct = Counter(span["stack"] for span in self.spans)
        self.assertEqual(direct["repeat;repeat;descend;descend"], 8000)
        self.tracekit(*self.command, "-o", "trace.json", "--wrap", "sleep", "sh", "-c", script)
        self.tracekit("convert", "trace.json", "trace.fxt")
        self.read_trace()
        self.assertEqual(Counter(span["stack"] for span in self.spans), direct)

    def test_signal_handlers_cost_no_other_call(self):
        self.record(FUNCTIONS, "interrupted", "30000")
        self.assertEqual(self.stacks().count("main;interrupted;leaf"), 30000)
