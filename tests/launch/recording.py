"""What the tests of `tracekit record` share."""

import os
import tempfile
from decimal import Decimal

from events import end_of, only, spans_of
from harness import BUILD, CommandTest

PROGRAMS = BUILD / "tests" / "launch"
UNMODIFIED = PROGRAMS / "unmodified"
INSTRUMENTED = PROGRAMS / "instrumented"
EVERYTHING = ("--wrap", "io,locks,sleep", "--sample", "1000")


class RecordTest(CommandTest):
    """Recordings go through a temporary directory of the test's own, `temp`."""

    def setUp(self):
        super().setUp()
        temp = tempfile.TemporaryDirectory(prefix="tracekit-test-")
        self.addCleanup(temp.cleanup)
        self.temp = temp.name
        self.command = ("record", "--temp-dir", self.temp)

    def record(self, *words, **options):
        """Records to trace.fxt, checks that it is valid and the folder gone, and reads it."""
        result = self.tracekit(*self.command, *words, **options)
        self.read_trace()
        return result

    def read_trace(self):
        """Sets `trace`, and `spans` with each one's `stack` of names, the outermost first."""
        self.assertEqual(os.listdir(self.temp), [])
        self.tracekit("validate", "trace.fxt")
        self.trace = self.tracekit("convert", "trace.fxt", "-f", "json").events(exact=True)
        self.spans = spans_of(self.trace)
        self.assertEqual([span for span in self.spans if "dur" not in span], [])
        around = {}
        for span in self.spans:
            stack = around.setdefault(span["tid"], [])
            while stack and end_of(stack[-1]) <= span["ts"]:
                stack.pop()
            self.assertLessEqual(end_of(span), end_of(stack[-1]) if stack else Decimal("inf"))
            stack.append(span)
            span["stack"] = ";".join(each["name"] for each in stack)

    def in_category(self, category):
        return [span for span in self.spans if span["cat"] == category]

    def processes(self):
        return [span for span in self.in_category("process") if "command" in span["args"]]

    def only(self, name):
        return only(self.spans, name)

    def names(self, kind):
        """What the metadata calls each "process" or "thread"."""
        return sorted(e["args"]["name"] for e in self.trace if e.get("name") == f"{kind}_name")

    def arrow_to(self, span):
        """The event at which the arrow to this span begins."""
        flows = [event for event in self.trace if event["ph"] in "sf"]
        (head,) = (
            e for e in flows if (e["ph"], e["tid"], e["ts"]) == ("f", span["tid"], span["ts"])
        )
        (tail,) = (e for e in flows if (e["ph"], e["id"]) == ("s", head["id"]))
        self.assertLess(tail["ts"], head["ts"])
        return tail
