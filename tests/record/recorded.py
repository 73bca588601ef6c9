"""What the recorder's tests share."""

import collections
import os
import struct

from events import named, spans_of
from harness import BUILD, CommandTest

PROGRAMS = BUILD / "tests" / "record"
SUBJECT = PROGRAMS / "subject"
# The counts of the longest tests are small, unless this asks for the full ones.
FULL = bool(os.environ.get("TRACEKIT_FULL_TESTS"))

OUTPUTS = ("a.fxt", "a.json", "ring:a.fxt")
OK, ERROR_IO, ERROR_MEMORY, ERROR_USAGE, ERROR_LIMIT, ERROR_CANCELLED = 0, 2, 3, 4, 7, 8

Status = collections.namedtuple("Status", "code lost path message")


def status_of(result):
    code, lost, path, message = result.text.split("\n")[-5:-1]
    return Status(int(code), int(lost), path, message)


def is_whole_fxt(data):
    """Whether the records lead exactly to the end, judged without tracekit's forgiving reader."""
    at = 0
    while at + 8 <= len(data):
        words = struct.unpack_from("=Q", data, at)[0] >> 4 & 0xFFF
        if words == 0:
            return False
        at += 8 * words
    return at == len(data) > 0


class RecorderTest(CommandTest):
    def act(self, *words, **options):
        """Has the subject act out a scene."""
        return self.run_program(SUBJECT, *words, **options)

    def launch(self, *words):
        """The same, while the test goes on. The subject is killed with the test."""
        return self.start_program(SUBJECT, *words, stderr=None)

    def valid_events(self, name):
        """The events, with exact times, of a trace in which validate finds no error."""
        name = name.removeprefix("ring:")
        if name.endswith(".fxt"):
            self.assertTrue(is_whole_fxt((self.folder / name).read_bytes()), name)
        result = self.tracekit("validate", name, status=None)
        self.assertEqual(result.status, 0, result.text + result.stderr)
        return self.events(name, exact=True)

    def span_count(self, name):
        return len(named(spans_of(self.valid_events(name)), "span"))
