"""Input that asks for more than any machine has is refused, in little memory and time."""

import contextlib
import gzip
import resource
import struct
import threading

from harness import SANITIZED, TIMEOUT, CommandTest

MIB = 1 << 20
EVENT = b'[{"ph":"i","ts":1,"name":"first"},\n'
MAGIC = struct.pack("<Q", 0x0016547846040010)
INSTANT = struct.pack("<4Q", 0x44, 1, 1, 1)
HUGE_RECORD = struct.pack("<3Q", 15 | (2**32 - 1) << 4 | 1 << 40, 0, (2**32 - 4) * 8)
TOO_LARGE = "--max-event-size"


def limit():
    """A sanitizer reserves terabytes of addresses, so only time can be limited with one."""
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (512 * MIB, 512 * MIB))


def feed(pipe, start, repeated):
    with contextlib.suppress(BrokenPipeError):
        pipe.write(start)
        while True:
            pipe.write(repeated)


def zstd_bomb(start, filler, blocks):
    """A frame of one raw block, then blocks of four bytes that each repeat a byte 128 Ki times."""

    def header(kind, size):
        return (kind << 1 | size << 3).to_bytes(3, "little")

    frame = b"\x28\xb5\x2f\xfd\x00\x38" + header(0, len(start)) + start
    return frame + (header(1, 128 << 10) + filler) * blocks


class Limits(CommandTest):
    def refused(self, content, cause, status=1):
        self.write("input", content)
        for jobs in ("1", "2"):
            words = ("convert", "input", "out.fxt", "--jobs", jobs)
            result = self.tracekit(*words, status=status, preexec_fn=limit)
            self.assertRegex(result.stderr, rf"input(:\d+:\d+|: byte \d+): .*{cause}")
            self.assertEqual(self.files(), ["input"])
        (self.folder / "input").unlink()

    def refused_endless(self, start, filler, cause, *words):
        process = self.start("convert", "-", "out.fxt", "--jobs", "2", *words, preexec_fn=limit)
        feeder = threading.Thread(target=feed, args=(process.stdin, start, filler * 65536))
        feeder.start()
        try:
            status = process.wait(TIMEOUT)
        finally:
            process.kill()
            feeder.join()
        message = process.stderr.read().decode()
        self.assertEqual(status, 1, message)
        self.assertRegex(message, rf"standard input(:\d+:\d+|: byte \d+): .*{cause}")
        self.assertEqual(self.files(), [])

    def test_an_endless_string(self):
        self.refused_endless(EVENT + b'{"name":"', b"a", TOO_LARGE)

    def test_an_endless_key_number_or_list(self):
        for start, filler in ((b'{"', b"a"), (b'{"ts":', b"1"), (b'{"args":{"a":[', b"1,")):
            with self.subTest(start):
                self.refused_endless(EVENT + start, filler, TOO_LARGE, "--max-event-size", "4M")

    def test_an_event_of_endless_arguments(self):
        self.refused_endless(EVENT + b'{"args":{', b'"a":1,', "arguments")

    def test_a_million_open_brackets(self):
        for start in (EVENT + b'{"args":{"a":', b'{"traceEvents":' + EVENT[:-2] + b'],"other":'):
            for bracket in (b"[", b'{"a":'):
                with self.subTest(start + bracket):
                    self.refused(start + bracket * 1_000_000, "1,?000")

    def test_nothing_but_open_brackets(self):
        self.write("input", b"[" * 1_000_000)
        self.tracekit("convert", "input", "out.fxt", status=1, preexec_fn=limit)

    def test_a_header_that_claims_32_gigabytes(self):
        self.refused(MAGIC + INSTANT + HUGE_RECORD + bytes(64), TOO_LARGE)
        self.refused_endless(MAGIC + INSTANT + HUGE_RECORD, b"a", TOO_LARGE)

    def test_a_small_file_that_expands_inside_one_event(self):
        start = EVENT + b'{"name":"'
        self.refused(gzip.compress(start) + gzip.compress(b"a" * 4 * MIB) * 256, TOO_LARGE)
        self.refused(zstd_bomb(start, b"a", 100_000), TOO_LARGE)
