"""Spans for the calls of libc, and for instrumented functions."""

import platform
import shutil
import signal
import struct
from collections import Counter

from recording import PROGRAMS, UNMODIFIED, RecordTest

from events import named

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

    def calls(self):
        return {span["name"] for span in self.spans if span["cat"] != "process"}

    def test_unlocked_and_relative_calls(self):
        self.write("a", "line\n" * 100000)
        self.record("--wrap", "io", "sh", "-c", "sha256sum a; sort a -o b; mv b c")
        self.assertLessEqual({"fread", "fwrite", "renameat2"}, self.calls())
        (process,) = (span for span in self.processes() if span["name"] == "sha256sum")
        reads = [
            s for s in self.spans if s["name"] in ("fread", "read") and s["pid"] == process["pid"]
        ]
        self.assertEqual(sum(span["args"]["bytes"] for span in reads), 500000)

    def test_fortified_calls(self):
        self.record("--wrap", "io", PROGRAMS / "fortified")
        self.assertEqual(self.calls(), {"open", "poll", "ppoll", "pread"})

    def test_waits_of_c11(self):
        self.record("--wrap", "locks,sleep", PROGRAMS / "c11_threads")
        self.assertLessEqual({"cnd_wait", "thrd_sleep", "thrd_join"}, self.calls())
        for name in ("mtx_timedlock", "cnd_timedwait"):
            self.assertEqual(self.only(name)["args"]["error"], "ETIMEDOUT")

    def test_calls_before_an_exec_do_not_name_the_process(self):
        self.record("--wrap", "io", "sh", "-c", "echo | cat")
        self.assertEqual(self.names("process"), ["cat", "sh", "sh"])

    def test_minimum_duration(self):
        script = "sleep 0.0001; sleep 0.2"
        self.record("--wrap", "io,sleep", "--min-duration", "150ms", "sh", "-c", script)
        calls = self.in_category("io") + named(self.spans, "nanosleep")
        self.assertGreaterEqual(min(call["dur"] for call in calls), 150_000)
        self.assertGreaterEqual(calls[-1]["dur"], 199_000)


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
        self.assertNotIn("warning", self.record("--max-depth", "3", FUNCTIONS, "nested").stderr)
        inner = [f"main;nested;{name}" for name in ("descend", "library_call", "leaf")]
        self.assertEqual(self.stacks(), ["main", "main;nested", *inner])
        self.record("--min-duration", "150ms", FUNCTIONS, "nested", "slowly")
        self.assertLessEqual({"main", "main;nested", "main;nested;slow"}, set(self.stacks()))
        self.assertGreaterEqual(min(s["dur"] for s in self.in_category("function")), 150_000)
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

    def test_library_function_whose_address_a_fixed_program_takes(self):
        self.record(PROGRAMS / "takes_address")
        self.assertEqual(self.stacks()[:2], ["main", "main;library_call"])

    def test_stripped_program_with_a_debug_link(self):
        (self.folder / ".debug").mkdir()
        self.run_program("objcopy", "--only-keep-debug", FUNCTIONS, ".debug/p.debug")
        self.run_program("objcopy", "-S", "--add-gnu-debuglink=.debug/p.debug", FUNCTIONS, "p")
        self.record("./p", "nested")
        self.assertEqual(self.stacks()[:2], ["main", "main;nested"])
        shutil.copy(UNMODIFIED, self.folder / ".debug/p.debug")
        self.record("./p", "nested")
        self.assertRegex(self.stacks()[1], r"p\+0x[0-9a-f]+$")

    def test_switching_stacks_gives_a_warning(self):
        for words in ((), ("bare",)):
            self.assertIn(
                "fibers: it switched stacks", self.record(PROGRAMS / "fibers", *words).stderr
            )

    def test_longjmp(self):
        self.assertNotIn("warning", self.record(FUNCTIONS, "jumps").stderr)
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
        self.assertNotIn("warning", self.record(FUNCTIONS, "family").stderr)
        self.assertEqual(self.only("leaf")["stack"], "worker;worker;leaf")
        self.assertEqual(self.only("descend")["stack"], "functions;descend")
        self.assertNotEqual(self.only("descend")["pid"], self.only("main")["pid"])

    def test_calls_open_at_a_kill_are_shown(self):
        self.record(FUNCTIONS, "killed", status=-signal.SIGKILL)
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

    def test_two_long_runs_keep_the_safeguards_for_other_readers(self):
        self.record("sh", "-c", f"'{FUNCTIONS}' crowd; '{FUNCTIONS}' interrupted 30000")
        data = (self.folder / "trace.fxt").read_bytes()
        at, bound, previous, providers = 0, None, 0, 0
        while at < len(data):
            (header,) = struct.unpack_from("<Q", data, at)
            kind, index, length = header & 15, header >> 16 & 0x7FFF, header >> 32 & 0x7FFF
            if kind == 0 and index & 15 == 1:
                bound, providers = set(), providers + 1
            elif (kind == 2 and length) or kind == 3:
                self.assertNotIn((kind, index), bound)
                bound.add((kind, index))
                self.assertTrue(kind == 3 or (previous & 15, previous >> 32) == (2, 0))
            at, previous = at + 8 * (header >> 4 & 0xFFF), header
        self.assertGreaterEqual(providers, 3)

    def test_signal_handlers_cost_no_other_call(self):
        self.assertNotIn("warning", self.record(FUNCTIONS, "interrupted", "30000").stderr)
        self.assertEqual(self.stacks().count("main;interrupted;leaf"), 30000)
