"""Each allocation, read and write of each operation fails in turn; faults.c makes them."""

import contextlib
import gzip
import os
import re
import socket
import struct
import subprocess
import tempfile

from jobs import JobTest, job, long_trace

from harness import BUILD, FUZZ_SEEDS, SANITIZED, TIMEOUT, Result

FAULTY = BUILD / "tests" / "robust" / "faulty"
KINDS = ("ALLOCATION", "READ", "WRITE", "SHORT_TRANSFERS")
CAUSES = {
    "ALLOCATION": "memory|Resource temporarily unavailable",
    "READ": "Input/output error",
    "WRITE": "No space left on device",
}
# A sanitizer makes each run some ten times slower. TRACEKIT_EVERY_FAULT=1 asks for all anyway.
ALLOCATION_STEP = 11 if SANITIZED and not os.environ.get("TRACEKIT_EVERY_FAULT") else 1


def take_content(file):
    file.seek(0)
    content = file.read()
    file.seek(0)
    file.truncate()
    return content


class Faults(JobTest):
    @contextlib.contextmanager
    def faulty(self, *words):
        """Gives a function that runs the command with a fault, for its result and counts."""
        orders, theirs = socket.socketpair()
        orders.settimeout(TIMEOUT)

        def attempt(kind="ALLOCATION", call=0):
            orders.sendall(struct.pack("ii", KINDS.index(kind), call))
            (status,) = struct.unpack("i", orders.recv(4))
            result = Result(os.waitstatus_to_exitcode(status), *map(take_content, (out, err)))
            self.assertIn(result.status, (0, 1, 2), result.stderr)
            result.stderr, _, last_line = result.stderr.rstrip().rpartition("\n")
            counts = {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)", last_line)}
            self.assertEqual(counts["descriptors"], 0, "a descriptor was left open")
            return result, counts

        words = (FAULTY, *words, *(() if "--jobs" in words else ("--jobs", "1")))
        place = {"cwd": self.folder, "env": {**os.environ, "TMPDIR": "temp"}}
        with (
            tempfile.TemporaryFile(buffering=0) as out,
            tempfile.TemporaryFile(buffering=0) as err,
            subprocess.Popen(words, stdin=theirs, stdout=out, stderr=err, **place),
            orders,
        ):
            theirs.close()
            yield attempt

    def check(self, work):
        with self.faulty(*work.with_output()) as attempt:
            sound, totals = attempt()
            expected = self.take_outputs()
            self.assertEqual(sound.status, work.status, sound.stderr)
            self.assertTrue(expected if work.output else sound.stdout or sound.stderr)

            short, _ = attempt("SHORT_TRANSFERS")
            self.assertTrue((short.stdout, self.take_outputs()) == (sound.stdout, expected))

            for kind, cause in CAUSES.items():
                refusals = 0
                step = ALLOCATION_STEP if kind == "ALLOCATION" else 1
                for call in range(1, totals[kind] + 1, step):
                    with self.subTest(f"{kind} {call} of {work}"):
                        result, counts = attempt(kind, call)
                        refusals += result.status == 2
                        self.check_outcome(result, cause, sound, expected)
                        # The values of options that repeat last until the exit.
                        self.assertLessEqual(counts["blocks"], totals["blocks"], "memory leaked")
                self.assertTrue(refusals or (kind == "WRITE" and not work.output), kind)

    def check_outcome(self, result, cause, sound, expected):
        outputs = self.take_outputs()
        if result.status == 2:
            self.assertRegex(result.stderr, cause)
            # Each file is whole, and only the earlier pieces of a split can be there.
            self.assertTrue(not outputs or outputs.items() < expected.items(), list(outputs))
        else:
            # It may do without a thread or a nameless file, but not give less.
            self.assertEqual(result.status, sound.status, result.stderr)
            self.assertTrue((result.stdout, outputs) == (sound.stdout, expected), "it gave less")

    def test_convert(self):
        self.check(job("convert features.json.gz", "out.fxt.zst"))
        self.check(job("convert features.fxt.zst", "out.json.gz"))
        self.check(job("convert records.fxt", "out.fxt"))

    def test_convert_to_protobuf_and_back(self):
        self.check(job("convert features.json", "out.pftrace"))
        self.add_input(
            "own.pftrace", self.tracekit("convert", "features.json", "-fperfetto").stdout
        )
        self.check(job("convert own.pftrace", "out.json"))

    def test_convert_on_threads(self):
        self.check(job("convert features.json --jobs 2", "out.fxt"))

    def test_convert_what_needs_recovery(self):
        self.add_input("odd.json", b'[{"ph":"i","ts":1,5,"name":"C:\\x "a" \xff"}{"ph":"X","ts":')
        self.check(job("convert odd.json", "out.json"))

    def test_convert_through_temporary_files(self):
        self.add_input("long.json", long_trace(200, padding=12_000))
        work = job("convert long.json --memory 64K", "out.fxt")
        self.tracekit(*work.with_output(), "--temp-dir", "absent", status=2)
        self.check(work)

    def test_a_file_converted_onto_itself_stays_whole(self):
        old = b'[{"ph":"i","ts":1}]'
        path = self.write("old.json", old)
        with self.faulty("convert", "old.json", "old.json") as attempt:
            _, totals = attempt()
            new = self.take_outputs()
            statuses = set()
            for call in range(1, totals["WRITE"] + 1):
                path.write_bytes(old)
                status = attempt("WRITE", call)[0].status
                statuses.add(status)
                self.assertEqual(self.take_outputs(), {"old.json": old} if status else new)
        self.assertIn(2, statuses)

    def test_perfettos_protobuf(self):
        data = (FUZZ_SEEDS / "features.pftrace").read_bytes()
        self.add_input("in.pftrace", data)
        self.add_input("hole.pftrace.gz", gzip.compress(bytes(9) + data))
        self.check(job("convert in.pftrace", "out.json"))
        self.check(job("convert hole.pftrace.gz", "out.json", status=1))

    def test_system_traces(self):
        for name in ("system.pftrace", "systrace.json"):
            self.add_input(name, (FUZZ_SEEDS / name).read_bytes())
        self.check(job("convert system.pftrace", "out.pftrace"))
        self.check(job("convert systrace.json", "out.json"))

    def test_a_cpuprofile(self):
        for name in ("features.cpuprofile", "old-form.cpuprofile"):
            self.add_input("CPU.1.2.3.4.5.cpuprofile", (FUZZ_SEEDS / name).read_bytes())
            self.check(job("convert CPU.1.2.3.4.5.cpuprofile", "out.json"))

    def test_a_ninja_log_with_time_traces(self):
        self.add_input(".ninja_log", (FUZZ_SEEDS / "features.ninja_log").read_bytes())
        self.add_input("a.json", b'[{"ph":"X","name":"ExecuteCompiler","ts":1,"dur":2}]')
        self.add_input("b.json", b'[{"ph":"X","name":"other","ts":1,"dur":2}]')
        self.check(job("merge .ninja_log a.json b.json --builds all", "out.json"))

    def test_samples(self):
        self.add_input("samples.json", (FUZZ_SEEDS / "samples.json").read_bytes())
        self.check(job("filter samples.json --start 15us --thread 1", "out.json"))
        self.check(job("split samples.json --by thread", "piece"))
        self.check(job("repair samples.json", "out.json"))
        self.check(job("convert samples.json --time-unit ms", "out.pftrace"))
        self.check(job("validate samples.json", status=0))
        self.check(job("info samples.json"))
        self.check(job("stats samples.json --samples"))

    def test_print(self):
        self.check(job("print features.json"))

    def test_merge(self):
        self.check(job("merge features.json records.fxt features.json --shift 3=1us", "out.json"))

    def test_merge_of_sealed_files(self):
        self.add_input("ids.fxt", self.tracekit("convert", "features.json", "-f", "fxt").stdout)
        spans = b'[{"ph":"X","ts":1,"dur":1,"pid":1,"tid":1}]'
        self.add_input("plain.fxt", self.tracekit("convert", "-", "-f", "fxt", stdin=spans).stdout)
        self.check(job("merge plain.fxt ids.fxt --shift 2=1us", "out.json"))

    def test_merge_of_a_merged_trace_by_clock_sync(self):
        self.add_input("job.json", self.tracekit("merge", "features.json", "features.json").stdout)
        self.check(job("merge job.json features.json --align sync", "out.json"))

    def test_filter(self):
        self.check(job("filter features.json --category a --thread main --end 20us", "out.json"))
        self.check(job("filter features.json --during step --max-depth 1 --clip", "out.json"))

    def test_redact(self):
        self.check(job("filter features.json --redact paths --redact a", "out.json"))

    def test_split(self):
        self.check(job("split features.json --every 30us", "piece"))
        self.check(job("split features.json --by process", "piece"))

    def test_gpu_work(self):
        self.add_input("gpu.json", (FUZZ_SEEDS / "kineto.json").read_bytes())
        self.check(job("stats --gpu gpu.json gpu.json"))
        self.check(job("filter gpu.json --under aten* --launched-during Prof*", "out.json"))
        self.check(job("split gpu.json --each Prof*", "piece"))

    def test_validate(self):
        self.check(job("validate features.json --strict", status=1))
        self.check(job("validate records.fxt features.json.gz --format sarif"))
        self.check(job("validate features.json --thread main"))

    def test_repair(self):
        self.check(job("repair features.json", "out.json"))

    def test_info(self):
        self.check(job("info features.json"))
        self.check(job("info features.json --thread main"))
        self.check(job("info records.fxt --format json"))

    def test_stats(self):
        self.check(job("stats features.json"))
        self.check(job("stats features.fxt.zst --by rank --by name --fold numbers -f csv"))

    def test_spans(self):
        self.check(job("spans features.json --show-arg * --fold templates --top 5", "out.csv"))
        self.check(job("spans features.fxt.zst -f jsonl"))

    def test_diff(self):
        self.check(job("diff features.json records.fxt --format json"))

    def test_diff_of_several_runs_and_flame_graphs(self):
        self.add_input("a.json", b'[{"ph":"X","ts":1,"dur":2},{"ph":"C","ts":1,"args":{"n":1}}]')
        self.add_input("s.json", b'[{"ph":"i","cat":"tracekit.sample","name":"f","ts":1}]')
        self.check(job("diff --before a.json --after a.json --after a.json --limit *=5% -f junit"))
        self.check(job("diff s.json s.json --samples --fold numbers -f svg"))
        self.check(job("stats a.json -f svg"))
