"""The command behaves as it does without `tracekit record`, and no recording is lost."""

import os
import pty
import re
import shlex
import shutil
import signal
import sys

from recording import EVERYTHING, INSTRUMENTED, UNMODIFIED, RecordTest

from harness import BUILD, TIMEOUT, TRACEKIT, read_to_end

PYTHON = """
import concurrent.futures, os, subprocess, sys, time
def work(n):
    time.sleep(0.001)
    return subprocess.run(["expr", str(n), "*", "3"], capture_output=True).stdout
with concurrent.futures.ThreadPoolExecutor(4) as pool:
    print(list(pool.map(work, range(12))))
print(os.system("exit 2"), sorted(os.listdir("/proc/self/fd")), file=sys.stderr)
sys.exit(3)
"""

GIT = """
export HOME=$PWD GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000'
set -e; rm -rf repo copy; git init -qb main repo; cd repo; seq 1000 >a; git add a
git -c user.name=Test -c user.email=test@example.com commit -m first; git gc -q
git clone -q --no-local . ../copy; cd ../copy; git log --stat; git grep 999
seq 999 >a; git diff --exit-code
"""


class Sameness(RecordTest):
    def assert_same(self, status, *command):
        plain = self.run_program(*command, stdin="b\na\n", status=status)
        recorded = self.record("-q", *EVERYTHING, "--", *command, stdin="b\na\n", status=status)
        self.assertEqual((recorded.text, recorded.stderr), (plain.text, plain.stderr))
        self.assertTrue(self.in_category("io"))

    def test_pipeline(self):
        self.assert_same(4, "sh", "-c", "sort | tr a-z A-Z; yes | head -n 2; ls absent; exit 4")

    def test_python_with_threads_and_subprocesses(self):
        self.assert_same(3, sys.executable, "-S", "-c", PYTHON)
        self.assertEqual([span["name"] for span in self.processes()].count("expr"), 12)

    def test_git(self):
        if not shutil.which("git"):
            self.skipTest("there is no git")
        self.assert_same(1, "sh", "-c", GIT)

    def test_signal_masks_and_working_folder(self):
        self.write("trace.fxt", "")
        show = 'ls -A; exec grep -E "Sig(Blk|Ign)" /proc/self/status'
        script = f"trap '' INT; exec \"$@\" sh -c '{show}'"
        plain = self.run_program("sh", "-c", script, "sh")
        recorded = self.run_program("sh", "-c", script, "sh", TRACEKIT, *self.command)
        self.assertEqual(recorded.text, plain.text)

    def test_closing_all_descriptors_and_clearing_the_environment(self):
        self.record(*EVERYTHING, UNMODIFIED, "clean-slate")
        self.assertEqual((self.folder / "file").read_text(), "x" * 5000)
        self.assertEqual([span["name"] for span in self.spans].count("write"), 5000)

    def test_cleared_environment_stays_clear(self):
        result = self.record("env", "-i", "A=1", shutil.which("env"))
        self.assertEqual(result.text, "A=1\n")
        self.assertIn("its environment was cleared", result.stderr)

    def test_limit_on_file_size(self):
        result = self.record(*EVERYTHING, "sh", "-c", "ulimit -f 0; seq 2 | cat")
        self.assertEqual(result.text, "1\n2\n")

    def test_other_preloads_are_kept(self):
        result = self.record(
            "sh",
            "-c",
            "echo $LD_PRELOAD",
            env={"LD_PRELOAD": "libm.so.6", "ASAN_OPTIONS": "verify_asan_link_order=0"},
        )
        self.assertEqual(result.text, f"libm.so.6:{BUILD}/libtracekit-preload.so\n")

    def test_recording_within_a_recording(self):
        self.record(TRACEKIT, *self.command, "-o", "inner.json", "true")
        self.assertIn("true", [event.get("name") for event in self.events("inner.json")])

    def test_installed_under_a_path_with_a_space(self):
        place = self.folder / "my tools"
        (place / "tracekit.d").mkdir(parents=True)
        shutil.copy(TRACEKIT, place / "tracekit.d" / "run")
        run = (place / "tracekit.d" / "run", *self.command, "--wrap", "sleep", "sleep", "0.001")
        self.assertIn("cannot find libtracekit-preload", self.run_program(*run, status=2).stderr)
        (place / "tracekit.d" / "tracekit").mkdir()
        shutil.copy(BUILD / "libtracekit-preload.so", place / "tracekit.d" / "tracekit")
        self.run_program(*run)
        self.read_trace()
        self.assertTrue(self.in_category("sleep"))


class Statuses(RecordTest):
    def test_killed(self):
        self.record("sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)
        self.assertEqual(self.only("sh")["args"]["signal"], signal.SIGTERM)

    def test_not_found_or_not_runnable_leaves_nothing(self):
        result = self.tracekit(*self.command, "no-such-command", status=127)
        self.assertIn("no-such-command: command not found", result.stderr)
        self.tracekit(*self.command, self.write("text", ""), status=126)
        self.assertEqual((self.files(), os.listdir(self.temp)), (["text"], []))

    def test_script_without_an_interpreter_line(self):
        self.write("script", "exit 9").chmod(0o700)
        self.assertEqual(self.record("./script", status=9).stderr.count("\n"), 1)

    def test_mistakes_are_found_before_the_command_runs(self):
        for words, message in [
            (("-o", "absent/trace.fxt"), "absent/trace.fxt"),
            (("-o", "trace.txt"), "tells no format"),
            (("-o", "-"), "standard output is the command's"),
            (("--wrap", "io,net"), "give io, locks or sleep"),
            (("--sample", "20000"), "from 0 to 10000"),
            (("--max-depth", "0"), "from 1 to 4000"),
            (("--temp-dir", "absent"), "cannot make a folder"),
            (("--recover",), "runs no command"),
        ]:
            with self.subTest(words):
                result = self.tracekit(*self.command, *words, "touch", "ran", status=2)
                self.assertIn(message, result.stderr)
                self.assertEqual(self.files(), [])

    def test_every_format(self):
        for name in ("t.json", "t.jsonl", "t.json.gz", "t.fxt.zst"):
            self.assertIn(f"open {name} at", self.tracekit("record", "-o", name, "true").stderr)
            self.assertIn("true", [e["name"] for e in self.events(name) if e["ph"] == "X"])


class Interruptions(RecordTest):
    def start_waiting(self, script="echo up; read x"):
        process = self.start(*self.command, "--wrap", "io", "sh", "-c", script)
        self.assertEqual(process.stdout.readline(), b"up\n")
        return process

    def test_control_c_reaches_the_command_once(self):
        script = "trap 'echo caught; n=1' INT; test -t 0 && echo up; "
        script += "until [ $n ]; do sleep .01; done; sleep .1; exit 7"
        pid, terminal = pty.fork()
        if pid == 0:
            os.chdir(self.folder)
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.execv(TRACEKIT, [TRACEKIT, *self.command, "sh", "-c", script])
        self.assertIn(b"up", os.read(terminal, 100))
        os.write(terminal, b"\x03")
        self.assertEqual(read_to_end(terminal).count(b"caught"), 1)
        self.assertEqual(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), 7)
        self.read_trace()
        self.assertEqual(self.processes()[0]["args"]["exit_status"], 7)

    def test_control_c_stops_a_loop_of_the_shell(self):
        record = shlex.join([str(TRACEKIT), *self.command, "sh", "-c", "echo up; read x"])
        shell = self.start_program(
            "bash",
            "-c",
            f"for i in 1 2; do {record}; done",
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.assertEqual(shell.stdout.readline(), b"up\n")
        os.killpg(shell.pid, signal.SIGINT)
        self.assertEqual(shell.communicate(timeout=TIMEOUT)[0], b"")
        self.assertEqual(shell.returncode, -signal.SIGINT)
        self.read_trace()
        self.assertEqual(self.only("sh")["args"]["signal_name"], "INT")

    def test_a_child_that_starts_late_leaves_nothing_behind(self):
        os.mkfifo(self.folder / "go")
        script = f"(read x <go; '{INSTRUMENTED}' count 10; echo done) & exit 0"
        process = self.start(*self.command, "sh", "-c", script)
        self.assertEqual(process.wait(TIMEOUT), 0)
        self.write("go", "\n")
        self.assertEqual(process.stdout.read(), b"done\n")
        self.assertEqual(os.listdir(self.temp), [])

    def test_recordings_are_listed_and_can_be_written_elsewhere(self):
        for name in ("a", "b"):
            (self.folder / name).mkdir()
            self.tracekit(*self.command, "-o", f"{name}/trace.fxt", "rmdir", name, status=2)
        listed = self.tracekit(*self.command, "--recover", "-o", "other.fxt", status=1).stderr
        folders = dict(re.findall(r"/(\w)/trace\.fxt: .* -o FILE (\S+) writes it", listed))
        self.assertEqual(
            sorted(map(os.path.basename, folders.values())), sorted(os.listdir(self.temp))
        )
        (self.folder / "b").mkdir()
        self.tracekit(*self.command, "--recover", "-o", "other.fxt", "b/trace.fxt")
        self.record("--recover", folders["a"])
        self.assertEqual(self.only("rmdir")["args"]["command"], "rmdir a")
        self.assertIn(b"rmdir b", (self.folder / "other.fxt").read_bytes())

    def test_termination_is_passed_on(self):
        process = self.start_waiting()
        process.terminate()
        self.assertEqual(process.wait(TIMEOUT), -signal.SIGTERM)
        self.read_trace()
        self.assertEqual(self.only("sh")["args"]["signal_name"], "TERM")

    def test_recovery_after_record_is_killed(self):
        process = self.start_waiting(f"echo up; read x; '{INSTRUMENTED}' count 10")
        self.assertIn("no interrupted", self.tracekit(*self.command, "--recover", status=1).stderr)
        process.kill()
        process.communicate(b"\n")
        self.assertIn("never written", self.tracekit(*self.command, "true").stderr)
        self.tracekit(*self.command, "--recover", "-o", "other.fxt", status=1)
        self.record("--recover", "-o", self.folder / "trace.fxt")
        self.assertEqual([event.get("name") for event in self.trace].count("tick"), 10)
        self.assertEqual(self.only("instrumented")["args"]["exit_status"], 0)

    def test_recovery_after_the_output_failed_and_the_journal_was_torn(self):
        (self.folder / "out").mkdir()
        output = ("-o", "out/trace.fxt")
        result = self.tracekit(*self.command, *output, "rmdir", "out", status=2)
        self.assertIn("--recover -o out/trace.fxt", result.stderr)
        (self.folder / "out").mkdir()
        (recording,) = os.listdir(self.temp)
        journal = os.path.join(self.temp, recording, "journal")
        os.truncate(journal, os.path.getsize(journal) - 5)
        self.assertIn("incomplete", self.tracekit(*self.command, "--recover", *output).stderr)
        self.assertIn("rmdir", [event["name"] for event in self.events("out/trace.fxt")])
