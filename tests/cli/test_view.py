"""The server of view. tests/view has the tests of its page."""

import http.client
import json
import os
import signal
import socket
import subprocess
import unittest
import urllib.parse
from pathlib import Path

from harness import CASES, TESTDATA, TIMEOUT, TRACEKIT, CommandTest, span, wait_until

GAME = TESTDATA / "game.json"
ATTEMPT = subprocess.run([TRACEKIT, "view", os.devnull], capture_output=True, text=True)
HAS_SERVER = "needs libmicrohttpd" not in ATTEMPT.stderr


@unittest.skipUnless(HAS_SERVER, "it was built without libmicrohttpd")
class ViewTest(CommandTest):
    def serve(self, *words, browser=None, stdin=b""):
        (self.folder / "temp").mkdir(exist_ok=True)
        env = {**os.environ, "TMPDIR": "temp", "BROWSER": str(browser)}
        self.server = self.start("view", *words, *([] if browser else ["--no-browser"]), env=env)
        self.server.stdin.write(stdin)
        self.server.stdin.close()
        line = self.server.stdout.readline().decode()
        self.assertRegex(line, r"^http://127\.0\.0\.1:\d+/[0-9a-f]{32}/\n$")
        address = urllib.parse.urlsplit(line.strip())
        self.port, self.root = address.port, address.path

    def stop(self, status=0):
        self.server.send_signal(signal.SIGINT)
        self.assertEqual(self.server.wait(TIMEOUT), status)
        return self.server.stderr.read().decode()

    def ask(self, path, status=200, method="GET", **headers):
        """A path without a slash in front is relative to the page."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=TIMEOUT)
        self.addCleanup(connection.close)
        connection.request(method, path if path[:1] == "/" else self.root + path, headers=headers)
        response = connection.getresponse()
        response.body = response.read()
        self.assertEqual(response.status, status, (path, headers, response.body[:200]))
        return response

    def json(self, path):
        return json.loads(self.ask(path).body)

    def connect(self, request=""):
        connection = socket.create_connection(("127.0.0.1", self.port), TIMEOUT)
        self.addCleanup(connection.close)
        connection.sendall(request.encode())
        return connection

    def test_every_request_needs_the_token(self):
        self.serve(GAME)
        token = self.root.strip("/")
        wrong = token[:-1] + ("0" if token[-1] != "0" else "1")
        for start in ("", f"/{wrong}", f"/{token[:-1]}", f"/x/{token}"):
            for name in ("", "main.js", "piece", f"activity?token={token}"):
                self.assertNotIn(token.encode(), self.ask(f"{start}/{name}", 403).body)
        self.assertEqual(self.ask(self.root[:-1], 303).headers["Location"], self.root)
        self.stop()
        self.serve(GAME)
        self.ask(f"/{token}/", 403)

    def test_every_request_needs_a_loopback_host(self):
        self.serve(GAME)
        for host in ("example.org", "localhost.example.org", "127.0.0.1.example.org:80", ""):
            self.ask("piece", 403, Host=host)
        self.ask("piece", 403, Host="localhost:80@example.org")
        self.assertIn(b" 403 ", self.connect(f"GET {self.root} HTTP/1.0\r\n\r\n").recv(99))
        for host in ("localhost", "LOCALHOST:8123", "127.0.0.1:1", "[::1]:8123"):
            self.ask("", Host=host)

    @unittest.skipUnless(Path("/proc/net/tcp").exists(), "there is no /proc")
    def test_it_listens_on_loopback_only(self):
        self.serve(GAME)
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
        places = {row[1] for row in rows if row[1].endswith(f":{self.port:04X}") and row[3] == "0A"}
        self.assertIn(places, [{f"{ip}:{self.port:04X}"} for ip in ("0100007F", "7F000001")])

    def test_no_other_origin_can_read_or_frame_an_answer(self):
        self.serve(GAME)
        for path, status in (("", 200), ("main.js", 200), ("piece", 200), ("/", 403)):
            headers = self.ask(path, status, Origin="https://example.org").headers
            self.assertEqual([key for key in headers if key.startswith("Access-Control")], [])
            self.assertEqual(headers["Cross-Origin-Resource-Policy"], "same-origin")
            self.assertEqual(headers["Referrer-Policy"], "no-referrer")
            self.assertEqual(headers["X-Content-Type-Options"], "nosniff")
            self.assertRegex(headers["Content-Security-Policy"], "^default-src 'none'.*ancestors")
        for method in ("OPTIONS", "POST", "PUT"):
            self.ask("piece", 405, method)

    def test_no_request_names_a_file(self):
        self.write("other.json", [span("secret", 0, 1)])
        self.serve(GAME)
        for path in ("other.json", "../other.json", "%2e%2e/other.json", f"./{self.folder}"):
            self.ask(path, 404)
        for query in ("output=out.json", "suffix=.cpuprofile", "start=5", "start=2s&end=1s", "end"):
            self.assertTrue(self.ask(f"piece?{query}", 400).body)
        self.assertEqual(self.files(), ["other.json", "temp"])

    def test_requests_are_limited_in_size_and_number(self):
        self.serve(GAME)
        self.ask("size?" + "&".join(f"exclude-thread={pid}:7" for pid in range(2, 3000)))
        with self.assertRaisesRegex((AssertionError, ConnectionError), "41[34]|431|Errno"):
            self.ask("size?thread=" + "x" * 600_000)
        idle = [self.connect() for _ in range(40)]
        self.assertEqual(idle[-1].recv(1), b"")
        for connection in idle:
            connection.close()
        wait_until(self.answers)
        self.stop()

    def answers(self):
        try:
            return self.ask("session")
        except ConnectionError:
            return None

    def test_a_client_that_leaves_stops_its_work(self):
        """Validation reads the input again, which by then is a pipe that the test fills."""
        trace = self.write("in.json", [span("a", 0, 1)])
        self.serve(trace)
        trace.unlink()
        os.mkfifo(trace)
        client = self.connect(f"GET {self.root}findings HTTP/1.1\r\nHost: localhost\r\n\r\n")
        events = (json.dumps(span("a", 0, 1)) + ",\n").encode() * 1000
        with open(trace, "wb", buffering=0) as pipe:
            pipe.write(b"[" + events * 10)
            client.close()
            with self.assertRaises(BrokenPipeError):
                for _ in range(1000):
                    pipe.write(events)
        self.stop()

    def test_it_leaves_nothing_behind(self):
        self.serve(GAME)
        self.ask("download")
        self.assertEqual(os.listdir(self.folder / "temp"), [])
        self.assertEqual(self.stop(), "tracekit: serving at that address until Ctrl-C\n")

    def test_a_piece_is_that_of_filter(self):
        self.tracekit("convert", GAME, "game.fxt")
        words = ("--start", "20ms", "--end", "40ms", "--thread", "1:2", "--min-duration", "1ms")
        query = "start=20ms&end=40ms&thread=1:2&min-duration=1ms"
        expected = self.tracekit("filter", GAME, *words, "-f", "jsonl").stdout
        for trace, stdin in ((GAME, b""), ("game.fxt", b""), ("-", GAME.read_bytes())):
            self.serve(trace, stdin=stdin)
            self.assertEqual(self.ask(f"download?{query}&suffix=.jsonl").body, expected)
            size = {"events": 4, "bytes": len(expected), "hides": False}  # two spans, two names
            self.assertEqual(self.json(f"size?{query}&suffix=.jsonl"), size)
            self.assertEqual(self.json("size?thread=none")["events"], 0)
            self.ask("piece?thread=none", 422)
            self.stop()

    def test_inputs_are_merged_and_selected(self):
        self.write("ranks/a.json", [span("step", 0, 10), span("noise", 1, 1)])
        self.write("ranks/b.json", [span("step", 5, 20, pid=2)])
        self.serve("ranks", "--exclude-name", "noise", "--time-unit", "ms")
        longest = [(row["name"], row["duration_ns"]) for row in self.json("longest")]
        self.assertEqual(longest, [("step", 20_000_000), ("step", 10_000_000)])
        session = self.json("session")
        self.assertEqual(
            [session[key] for key in ("inputs", "reading", "selection")],
            [["ranks"], ["--time-unit=ms"], ["--exclude-name=noise"]],
        )
        self.stop()

    def test_stacks_are_the_widest_with_their_true_totals(self):
        children = [span(f"c{at}", at * 10, 5 if at < 50 else 1) for at in range(12000)]
        self.serve(self.write("in.json", [span("a;b 7", 0, 120000), *children]))
        stacks = self.json("stats")[0]["stacks"]
        self.assertEqual(stacks["total_ns"], 120_000_000)
        parent = {"key": {"name": "a;b 7"}, "parent": 0, "total_ns": 120_000_000}
        self.assertEqual(stacks["frames"][0], {**parent, "self_ns": (120000 - 12200) * 1000})
        rest = [(frame["parent"], frame["total_ns"]) for frame in stacks["frames"][1:]]
        self.assertEqual(rest, [(1, 5000)] * 50)

    def test_findings_are_those_of_the_original(self):
        self.serve(CASES / "cut-object.json")
        expected = self.tracekit("validate", "-f", "json", CASES / "cut-object.json", status=None)
        self.assertEqual(self.json("findings"), expected.json())
        self.assertTrue(expected.json()["files"][0]["rules"])

    def test_findings_are_those_of_every_input(self):
        self.write("ranks/a.json", [span("step", 0, 10)])
        self.write("ranks/b.json", (CASES / "cut-object.json").read_text())
        self.write("ranks/c.json", "")
        self.write("ranks/notes.txt", "hello")
        self.serve("ranks")
        errors = {row["file"]: row["errors"] for row in self.json("findings")["files"]}
        self.assertEqual(errors, {"ranks/a.json": 0, "ranks/b.json": 1, "ranks/c.json": 1})
        self.assertFalse(self.json("session")["has_pipe"])
        self.serve("ranks/a.json", "-", stdin=GAME.read_bytes())
        self.assertEqual(len(self.json("findings")["files"]), 1)
        self.assertTrue(self.json("session")["has_pipe"])

    def test_the_browser_gets_an_address_that_works_once(self):
        browser = self.write("browser", '#!/bin/sh\necho "$1" >given.new; mv given.new given\n')
        browser.chmod(0o755)
        self.serve(GAME, browser=browser)
        wait_until((self.folder / "given").exists)
        path = urllib.parse.urlsplit((self.folder / "given").read_text().strip()).path
        self.assertNotEqual(path, self.root)
        self.assertEqual(self.ask(path, 303).headers["Location"], self.root)
        self.ask(path, 403)

    def test_a_browser_that_fails_is_reported(self):
        for browser in ("false", "./missing"):
            self.serve(GAME, browser=browser)
            self.server.stderr.readline()
            self.assertIn(b"open the address yourself", self.server.stderr.readline())
            self.ask("")

    def test_faults_end_it_before_it_serves(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            for words, status, message in (
                ((GAME, "--port", taken.getsockname()[1]), 2, "choose another --port"),
                ((GAME, "--port", "65536"), 2, "up to 65535"),
                ((GAME, "--ui", "javascript:1"), 2, "https://"),
                ((GAME, "--temp-dir", "missing"), 2, "temporary file in missing"),
                ((GAME, "--name", "fram"), 1, "no event is selected"),
                (("missing.json",), 2, "missing.json"),
                ((self.write("text", "hello"),), 1, "not a trace"),
            ):
                result = self.tracekit("view", "--no-browser", *words, status=status)
                self.assertIn(message, result.stderr)
                self.assertEqual(result.text, "")
