"""tracekit filter --redact."""

import base64
import json
import re

from harness import CommandTest, span

FORMATS = ("json", "jsonl", "fxt", "perfetto")

# What becomes of a text, with P for a path's stand-in and U for a URL's.
TEXTS = {
    "/home/ann/a.c": "P",
    "/tmp": "P",
    "~/x": "P",
    "../y/z and a/b": "P",
    "open(/etc/passwd) failed": "open(P) failed",
    "copy /a/b /c/d": "copy P P",
    "src/a.cpp:136:1": "P:136:1",
    "f<(lambda at src/a.cpp:1:2), (lambda at b.h:3:4)>": "f<(lambda at P:1:2), (lambda at P:3:4)>",
    "torch/nn/module.py(12): forward": "P(12): forward",
    "train.py(3): main": "P(3): main",
    "libann.so.6 libann.so+0x1f": "P P",
    r"C:\Program Files (x86)\Windows Kits\10\vector": "P",
    r"C:\Users\Ann Lee\map:4:1 <Spelling=D:/x y/z.h:1:2>": "P:4:1 <Spelling=P:1:2>",
    r"\\server\share\Ann's notes": "P",
    r"in C:\Users\ann\OneDrive - Work\Plan B.docx now": "in P now",
    "/Users/ann/My Documents": "P",
    "/home/Jürgen/日本語/x": "P",
    "app/(auth)/[id]/page.tsx": "P",
    "/data/day=3/run-12:30:00/part": "P",
    "/bin/cc -I/opt/ann --out=/tmp/o -O2": "P P --out=P -O2",
    "PATH=/a/b:/c/d": "PATH=P:P",
    "%2Fhome%2Fann": "P",
    "cd /Users/Ann Lee failed": "cd P failed",
    r"Load(C:\Users\Ann Lee)": "Load(P)",
    "read /data/user=ann twice": "read P twice",
    'open "/ann/tax return 2024" failed': 'open "P" failed',
    "no '/ann/Bob's tax return' or 'x'": "no 'P' or 'x'",
    "ann.cpuprofile: node": "P: node",
    "GET /api/users?token=abc&name=ann 200": "GET U 200",
    "main.js?token=abc": "U",
    "(anonymous account?user=ann:12)": "(anonymous U:12)",
    "(anonymous Ann Lee (2).mjs:1)": "(anonymous U:1)",
    "/app/[id]/page?token=abc": "P",
    "to localhost:3000/admin or 10.1.2.3:8080/ now": "to U or U now",
    "ann@work.de git@git.work.de:plan.git": "U U",
    "icon@dark.png": "P",
    'https://a.de/?q="tax return"&token=abc\nnext': "U\nnext",
    "https://ann:pw@host:8/a?b=/c#d": "U",
    "see (http://a.b/c), then": "see (U), then",
    "chrome-extension://abc/x.js": "U",
    "file:///Users/Ann Lee/a b.html": "U",
    "data:text/html,<h1>Dear Ann</h1>": "U",
    "about:blank mailto:ann@work.de": "U U",
    "www.ann.de example.com/news bank.com": "U U U",
    "/home/ann/http://a/b": "U",
    r'{"u":"https:\/\/a.de\/b","p":"C:\\ann\\b"}': '{"u":"U","p":"P"}',
    "https%3A%2F%2Fann.de": "U",
    "\0".join("file:///home/ann"): "U",
}
HARMLESS = (
    "memory bandwidth (GB/s)",
    "I/O",
    "Worker1/14752",
    "kworker/u16:3",
    "operator/",
    "a / b",
    "</div>",
    "std::vector<int>::size",
    "disabled-by-default-v8.cpu_profiler",
    "all2all_data:kjt",
    "data: 5",
    r"char<'\x00'>",
    "1.5",
    "(anonymous :5)",
    "(anonymous namespace)::f(int)",
    "memcpy@GLIBC_2.2.5",
    "android.hardware.power@1.0-service",
    "?at_key@?$result@Vobject@dom@@@Z",
)


def shape(text):
    return re.sub(r"<url-\d+>", "U", re.sub(r"<path-\d+>", "P", text))


def record(kind, phase, **args):
    if phase == "M":
        return {"ph": "M", "name": f"fxt_{kind}", "fxt": kind, "args": args}
    return {"ph": "i", "cat": "fxt", "name": kind, "ts": 1, "s": "g", "fxt": kind, "args": args}


def with_blob(event, data):
    event.setdefault("args", {})["data"] = base64.b64encode(data).decode()
    return {**event, "fxt_types": {"data": "blob"}}


class RedactTest(CommandTest):
    def redact(self, trace, *words, what="paths,urls", **options):
        self.write("in.json", trace)
        result = self.tracekit("filter", "in.json", "--redact", what, *words, **options)
        self.said = result.stderr
        return result

    def texts(self, texts, *words, **options):
        events = [span(text, at, 0) for at, text in enumerate(texts)]
        return [event["name"] for event in self.redact(events, *words, **options).events()]

    def assert_gone(self, trace, secret, **options):
        for form in FORMATS:
            with self.subTest(form):
                self.assertNotIn(secret, self.redact(trace, "-f", form, **options).stdout)


class Texts(RedactTest):
    def test_paths_and_urls(self):
        self.assertEqual(dict(zip(TEXTS, map(shape, self.texts(TEXTS)))), TEXTS)

    def test_what_is_neither(self):
        self.assertEqual(tuple(self.texts(HARMLESS)), HARMLESS)

    def test_each_kind_by_itself(self):
        texts = ["/a/b www.c.de", "https://a.de/b?f=/home/ann", "file:///home/ann"]
        self.assertEqual(list(map(shape, self.texts(texts, what="urls"))), ["/a/b U", "U", "U"])
        self.assertEqual(self.texts(["see ann.com."], what="paths"), ["see ann.com."])
        paths = list(map(shape, self.texts(texts, what="paths")))
        self.assertEqual(paths, ["P", "https://a.de/b?f=P", "P"])
        texts = ["//cdn.work.de/a.js", "/login?user=ann", "https://a.de/b saved as /home/ann"]
        self.assertEqual(list(map(shape, self.texts(texts, what="urls"))), ["U", "U", "U"])
        paths = list(map(shape, self.texts(texts, what="paths")))
        self.assertEqual(paths, ["P", "P", "https://a.de/b saved as P"])

    def test_long_texts_take_one_pass(self):
        words, query = "a/b " * 300_000, "http://a?" * 200_000
        self.assertTrue(self.texts([words], what="urls") == [words])
        self.assertEqual(self.texts([query], what="paths"), ["http://a<path-1>"])

    def test_patterns(self):
        texts = ["ann and bob", "a\0ann", "xann", "née", "/home/ann/x"]
        self.assertEqual(
            self.texts(texts, "--redact", "b*|^n.", "--redact", "paths", what="^ann|o"),
            [
                "<text-1> and <text-2><text-3><text-2>",
                "a\0<text-1>",
                "xann",
                "<text-4>e",
                "<path-5>",
            ],
        )
        self.texts(["a"], what="absent")
        self.assertIn("nothing matches 'absent'", self.said)

    def test_slips_are_refused(self):
        for what in ("path", "paths,url", "Paths", "paths,ann", "", "(a"):
            self.redact([span("a", 1, 1)], "-o", "out.json", what=what, status=2)
        self.assertEqual(self.files(), ["in.json"])


class StandIns(RedactTest):
    def test_groups_stay_apart(self):
        long = "/a" * 500
        texts = ["/a/b", "/a/c", "in /a/b", "<path-1>", long + "b", long + "c", long + "b"]
        numbers = [re.search(r"\d+", text)[0] for text in self.texts(texts)]
        self.assertEqual(numbers, list("1213454"))

    def test_a_key_makes_traces_agree(self):
        self.write("key", "0123456789abcdef")
        self.write("same", "0123456789abcdef\r\n")
        self.write("other", "0123456789abcdeg")
        self.write("short", "secret")
        one, two = self.texts(["/a/b", "/a/c"], "--redact-key", "key")
        self.assertRegex(one, "^<path-[0-9a-f]{16}>$")
        self.assertNotEqual(one, two)
        self.assertEqual(self.texts(["/a/c", "/a/b"], "--redact-key", "same"), [two, one])
        self.assertNotEqual(self.texts(["/a/b"], "--redact-key", "other"), [one])
        for key in ("short", "absent"):
            self.redact([span("a", 1, 1)], "--redact-key", key, status=2)


class Places(RedactTest):
    def test_every_string(self):
        path = "/home/ann/x"
        node = {"id": 1, "callFrame": {"functionName": "f", "url": f"file://{path}"}}
        profile = {"nodes": [node], "samples": [1], "timeDeltas": [1], "startTime": 1}
        events = [
            span(path, 1, 1, cat=path, pid=path, tid=path, args={path: [{path: path}], "a": path}),
            {**span("fields", 2, 1), path: path, "id2": {"local": path}},
            {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": path}},
            {"ph": "C", "name": "c", "ts": 1, "pid": 1, "args": {path: 1}},
            span("CpuProfile", 3, 0, ph="I", args={"data": {"cpuProfile": profile}}),
            record("log", "i", message=f"read {path}"),
        ]
        members = {"stackFrames": {path: {"name": path}}, path: {path: [path]}}
        members["samples"] = [{"ts": 1, "tid": path, "sf": path, "name": path}]
        text = json.dumps({"traceEvents": events, **members})
        for slash in ("/", r"\/", r"\u002f"):
            self.assert_gone(text.replace("/", slash), b"ann")
            result = self.redact(text.replace("/", slash)).json()
            expected = json.loads(text.replace(f"file://{path}", "U").replace(path, "P"))
            found = json.loads(shape(json.dumps(result)))
            self.assertCountEqual(found.pop("traceEvents"), expected.pop("traceEvents"))
            self.assertEqual(found, expected)

    def test_matches_cross_the_pieces_of_a_member(self):
        line = "é C:\\Users\\ann\\a.txt\n"
        for shift in range(0, 28, 4):
            trace = {"traceEvents": [], "log": ["x" * shift, line * 12000]}
            result = self.redact(json.dumps(trace, ensure_ascii=False)).json()
            self.assertTrue(result["log"] == ["x" * shift, "é <path-1>\n" * 12000])

    def test_a_string_that_is_too_long_to_hold(self):
        limit = ["--max-event-size", "64K"]
        result = self.redact({"traceEvents": [], "log": "at /home/ann\n" * 60000}, *limit).json()
        self.assertTrue(result["log"] == "at <path-1>\n" * 60000)
        self.redact({"traceEvents": [], "log": "/ann" * 200000}, *limit, status=1)
        self.assertIn("too long to redact", self.said)

    def test_a_wide_pattern_leaves_a_trace(self):
        name = {"ph": "M", "name": "thread_name", "pid": 1, "tid": 1, "args": {"name": "main"}}
        flow = {"name": "go", "cat": "c", "id": "0x1f", "pid": 1, "tid": 1, "bp": "e"}
        events = [name, span("a", 0, 9), {**flow, "ph": "s", "ts": 1}, {**flow, "ph": "f", "ts": 2}]
        trace = {"traceEvents": events, "stackFrames": {"1": {"name": "f"}}}
        trace["samples"] = [{"ts": 1, "tid": 1, "sf": 1}]
        self.redact(trace, "-o", "out.json", what="[a-z0-9]+")
        self.tracekit("validate", "--strict", "out.json")
        self.assertRegex(self.tracekit("stats", "out.json", "--by", "thread").text, "<text-")
        folded = self.tracekit("stats", "out.json", "--samples", "-f", "folded").text
        self.assertRegex(folded, r"<text-\d+> 1\n$")

    def test_a_wide_pattern_leaves_the_records_of_the_system(self):
        events = [
            record("context_switch", "i", cpu=1, outgoing_state=3, outgoing_tid=8, incoming_tid=2),
            record("wakeup", "i", cpu=1, tid=8),
            record("log", "i", message="ann"),
        ]
        result = self.redact(events, what="[a-z]+").events()
        self.assertEqual(result, [*events[:2], record("log", "i", message="<text-1>")])

    def test_binary_data_is_dropped(self):
        secret = "/home/ann".encode("utf-16")
        packet = {"ph": "M", "name": "perfetto_process_tree", "fxt": "packet", "args": {"type": 2}}
        events = [
            with_blob(span("kept", 1, 1, args={"n": 1}), secret),
            with_blob(record("blob", "M", name="b", type=1), secret),
            with_blob(packet, b"\x0a\x03ann"),
            with_blob({**record("ftrace", "i", cpu=0, type=50), "cat": "ftrace"}, b"\x08\x96\x01"),
        ]
        result = self.redact(events).events()
        self.assertEqual(result, [span("kept", 1, 1, args={"n": 1}), events[3]])
        self.assertIn("dropped 2 records and 1 argument of binary data", self.said)


class SystemText(RedactTest):
    @staticmethod
    def trace(name):
        bodies = [
            f"tracing_mark_write: B|5|{name}",
            f"tracing_mark_write: S|5|{name}|7",
            f"tracing_mark_write: F|5|{name}|7",
            "tracing_mark_write: E|5",
            f"sched_switch: prev_comm={name} prev_pid=6 prev_prio=1 prev_state=S ==> "
            "next_comm=idle next_pid=0 next_prio=1",
        ]
        lines = (f"  {name}-6 [000] 1.00000{at}: {body}\n" for at, body in enumerate(bodies))
        return {"traceEvents": [], "systemTraceEvents": "# tracer: nop\n" + "".join(lines)}

    def test_lines_stay_lines(self):
        for name, what, stand_in in (
            ("/ann/x y", "paths", "<path-1>"),
            ("ann", "^ann$", "<text-1>"),
            ("ann", "^(ann|sched.*|tracing.*)$", "<text-1>"),
        ):
            self.assertEqual(self.redact(self.trace(name), what=what).json(), self.trace(stand_in))
            self.assert_gone(self.trace(name), b"ann", what=what)

    def test_no_hash_of_a_name_is_left(self):
        for more in ([], ["--drop-args"]):
            results = [self.redact(self.trace(n), "-f", "jsonl", *more) for n in ("/a/b", "/a/c")]
            self.assertEqual(results[0].text, results[1].text)
            ids = re.findall(r'"local":"(\w+)"', results[0].text)
            self.assertEqual(ids, [ids[0]] * 2)
