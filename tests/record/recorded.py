"""What the recorder's tests share."""

import collections
import os
import struct
import subprocess

from harness import BUILD, CommandTest

PROGRAMS = BUILD / "tests" / "record"
SUBJECT = PROGRAMS / "subject"
SANITIZERS = os.environ.get("TRACEKIT_SANITIZE", "")
# The counts of the longest tests are small, unless this asks for the full ones.
FULL = bool(os.environ.get("TRACEKIT_FULL_TESTS"))

OK, ERROR_IO, ERROR_MEMORY, ERROR_USAGE, ERROR_LIMIT, ERROR_CANCELLED = 0, 2, 3, 4, 7, 8

Status = collections.namedtuple("Status", "code lost path message")


def status_of(result):
    code, lost, path, message = result.text.split("\n")[-5:-1]
    return Status(int(code), int(lost), path, message)


def spans_of(events):
    """Spans as complete events by start, outermost first. One that is still open has no "dur"."""
    spans, stacks = [], collections.defaultdict(list)
    for event in sorted((e for e in events if e["ph"] in "BEX"), key=lambda e: e["ts"]):
        stack = stacks[event["pid"], event["tid"]]
        if event["ph"] == "E":
            begin = stack.pop()
            begin["dur"] = event["ts"] - begin["ts"]
            begin["args"].update(event.get("args", {}))
        else:
            spans.append({**event, "args": dict(event.get("args", {}))})
            if event["ph"] == "B":
                stack.append(spans[-1])
    return spans


def named(events, name):
    return [event for event in events if event.get("name") == name]


def only(events, name):
    (event,) = named(events, name)
    return event


def holds(span, event):
    return span["ts"] <= event["ts"] and (
        event["ts"] + event.get("dur", 0) <= span["ts"] + span["dur"]
    )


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
        words = [str(word) for word in (SUBJECT, *words)]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        process = subprocess.Popen(words, cwd=self.folder, **pipes)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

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
