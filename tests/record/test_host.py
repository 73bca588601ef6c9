"""The recorder never harms its host, and says what it could not record."""

import itertools
import os
import signal

from recorded import ERROR_IO, PROGRAMS, RecorderTest, status_of

from events import only


class BusErrors(RecorderTest):
    def test_a_live_file_that_is_cut_ends_the_recording(self):
        cuts = ((0, 0), (5000, 0), (0, 60000))
        for output, cut, spans in itertools.product(("a.fxt", "ring:a.fxt"), cuts, (0, 30000)):
            with self.subTest((output, cut, spans)):
                status = status_of(self.act("cut", output, *cut, spans))
                self.assertEqual(status.code, ERROR_IO)
                self.assertEqual((self.folder / "a.fxt").stat().st_size, max(cut))

    def test_the_program_s_own_bus_errors_act_as_before(self):
        self.act("own-fault", "a.fxt", "handled", status=7)
        for how in ("fatal", "sent"):
            self.act("own-fault", "a.fxt", how, status=-signal.SIGBUS)


class Plugins(RecorderTest):
    def load_three_times(self, output):
        words = (PROGRAMS / "plugin_host", PROGRAMS / "libplugin.so")
        return self.run_program(*words, env={"TRACEKIT_OUTPUT": output})

    def test_each_load_continues_the_fxt_file(self):
        for _ in range(2):
            self.load_three_times("a.fxt")
            self.assertEqual((self.files(), self.span_count("a.fxt")), (["a.fxt"], 3))
        text = self.tracekit("convert", "a.fxt", "--format", "json").text
        self.assertEqual(text.count("baseTimeNanoseconds"), 1)

    def test_each_load_continues_a_stream(self):
        self.write("a.fxt", self.load_three_times("/dev/stdout").stdout)
        self.assertEqual(self.span_count("a.fxt"), 3)

    def test_each_load_has_a_json_file(self):
        self.load_three_times("a.json")
        self.assertEqual([self.span_count(name) for name in self.files()], [1, 1, 1])


class Environment(RecorderTest):
    def act_with(self, output, *scene, **variables):
        return self.act(*scene, env={"TRACEKIT_OUTPUT": output, **variables})

    def test_the_main_thread_has_the_program_s_name(self):
        for name in ("a.fxt", "b.json"):
            self.act_with(name, "spans", "-", 3)
            self.assertEqual(only(self.events(name), "thread_name")["args"], {"name": "subject"})
        words = ("diff", "--by", "thread", "--fail-above", "100000000%", "a.fxt", "b.json")
        self.tracekit(*words)

    def test_sizes_are_as_the_command_takes_them(self):
        for size, most in (("0.1MB", 100000), ("128KiB", 131072), ("256k", 262144)):
            self.act_with("a.fxt", "spans", "-", 50000, TRACEKIT_RING=size)
            self.assertIn(most - (self.folder / "a.fxt").stat().st_size, range(4096))

    def test_a_setting_that_fails_gives_one_line(self):
        self.write("file", "")
        for output, variables, cause in (
            ("a.fxt", {"TRACEKIT_RING": "big"}, "TRACEKIT_RING is not a size"),
            ("a.json", {"TRACEKIT_RING": "1M"}, "a ring is plain FXT"),
            ("a.fxt", {"TRACEKIT_CATEGORIES": "a" * 5000}, "list of categories"),
            ("file/a.fxt", {}, "Not a directory"),
            ("/dev/full", {}, "No space"),
        ):
            result = self.act_with(output, "vanish", "-", "return", **variables)
            self.assertRegex(result.stderr, rf"\Atracekit: .*{cause}.*\n\Z")

    def test_that_line_cannot_kill(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        self.act("vanish", "-", "exit", env={"TRACEKIT_OUTPUT": "/dev/null/a"}, stderr=writer)

    def test_a_buffered_file_is_a_trace_from_the_start(self):
        names = ("json", "jsonl", "json.gz", "fxt.zst")
        for how, ending in itertools.product(("exec", "exit"), names):
            self.act_with(f"{how}.{ending}", "vanish", "-", how)
            self.tracekit("convert", f"{how}.{ending}", "--format", "json").events()


class Files(RecorderTest):
    def test_recordings_are_their_owner_s_alone(self):
        self.write("empty.fxt", "").chmod(0o666)
        for name in ("a.fxt", "a.json", "empty.fxt"):
            self.act("spans", name, 1, umask=0)
        self.act("ring", "memory", "saved.json", umask=0)
        modes = {name: (self.folder / name).stat().st_mode & 0o7777 for name in self.files()}
        self.assertEqual(
            modes, dict.fromkeys(("a.fxt", "a.json", "empty.fxt", "saved.json"), 0o600)
        )

    def findings(self, spans):
        self.act("outlive-starts", "ring:a.fxt", spans, status=-signal.SIGKILL)
        return self.tracekit("validate", "a.fxt").text

    def test_missing_starts_are_put_down_to_a_ring_that_has_wrapped(self):
        text = self.findings(50000)
        self.assertEqual(text.count("ring dropped the oldest events"), 2, text)
        self.assertNotRegex(text, "flow-no-start|async-stray-end")
        self.assertRegex(self.findings(0), "(?s)flow-no-start.*async-stray-end")
