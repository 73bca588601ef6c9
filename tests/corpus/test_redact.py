"""No path or URL of real traces survives --redact, by a search that shares nothing with it."""

import gzip
import re

from harness import CORPUS, CommandTest, needs_shared

PRODUCERS = ("chrome", "devtools", "lighthouse", "clang", "kineto", "sglang")
TRACES = sorted(
    path
    for folder in ("json", "more/profiles", "more/reported")
    for path in (CORPUS / folder).glob("*.json*")
    if path.name.startswith(PRODUCERS)
)
SUFFIXES = ("json", "fxt", "pftrace")
UNPRINTABLE_TO_QUOTE = bytes(byte if 32 <= byte < 127 else ord('"') for byte in range(256))

# Two names around a separator, either side of which must not be left either; and a URL's host.
PAIR = re.compile(r"[A-Za-z_][\w.-]{2,}[/\\][A-Za-z_][\w.-]{2,}|(?<=://)[\w.-]+\.[a-z]+")
ANY_LEFT = re.compile(r"://|[A-Za-z]:\\|/\w+/|\\\w+\\|\w\.(?:cc|cpp|h|hpp|js|py|html|json)\b")


def read(path):
    data = path.read_bytes()
    return gzip.decompress(data) if path.suffix == ".gz" else data


def runs_in(data):
    """The distinct runs of printable bytes between quotes, without the escapes of JSON."""
    runs = set(data.translate(UNPRINTABLE_TO_QUOTE).split(b'"'))
    return {run.replace(b"\\/", b"/").replace(b"\\\\", b"\\") for run in runs}


def pairs_in(data):
    """Longer runs are base64."""
    runs = (run for run in runs_in(data) if len(run) < 500 and (b"/" in run or b"\\" in run))
    return {pair for run in runs for pair in PAIR.findall(run.decode())}


@needs_shared
class Redaction(CommandTest):
    def rules(self, trace):
        report = self.tracekit("validate", trace, "-f", "json", status=None).json()["files"][0]
        return report["events"], {rule["rule"]: rule["count"] for rule in report["rules"]}

    def redact(self, trace, output):
        self.tracekit("filter", trace, "--redact", "paths,urls", "-o", output)
        return (self.folder / output).read_bytes()

    def check(self, trace):
        """Returns how many secrets it looked for."""
        original = read(trace)
        secrets = {pair.encode() for pair in pairs_in(original)}
        outputs = {suffix: self.redact(trace, f"out.{suffix}") for suffix in SUFFIXES}
        for suffix, data in outputs.items():
            words = b"\n".join(runs_in(data))
            self.assertEqual([secret for secret in secrets if secret in words], [], suffix)
            # The validation of a binary format differs from that of JSON, and costs a conversion.
            if suffix == "json" or len(original) < 2**19:
                self.tracekit("convert", trace, f"whole.{suffix}")
                self.assertEqual(self.rules(f"out.{suffix}"), self.rules(f"whole.{suffix}"))
        words = b"\n".join(runs_in(outputs["json"])).decode()
        self.assertEqual(ANY_LEFT.findall(words), [])
        return len(secrets)

    def test_nothing_is_left_and_all_is_as_valid(self):
        secrets = 0
        for trace in TRACES:
            with self.subTest(trace.name):
                secrets += self.check(trace)
        self.assertGreater(secrets, 500)

    def test_chromium_protobuf(self):
        trace = CORPUS / "more/perfetto/chromium156-all.pftrace.gz"
        self.assertIn(b"/src/example", read(trace))
        data = self.redact(trace, "out.pftrace").replace(b"\0", b"")
        for secret in (b"://", b"/src/", b"/tmp/", b"/usr/", b"google.com", b"_main.cc"):
            self.assertFalse(secret in data, secret)

    def test_a_system_trace_keeps_its_scheduling(self):
        trace = CORPUS / "more/perfetto/android-compactsched.pftrace.gz"
        self.redact(trace, "out.pftrace")
        query = "select count(*), sum(dur), min(ts) from sched"
        self.assertEqual(self.perfetto(query, "out.pftrace"), self.perfetto(query, trace))
