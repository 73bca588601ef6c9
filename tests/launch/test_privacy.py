"""What a recording tells about its user, and to whom."""

import shlex

from recording import RecordTest

# Arguments, with each secret between < and >.
ARGUMENTS = [
    "DB_PASSWORD=<a> --token=<b> --api-key <c> -Dapp.secret=<d> --credentials=<e> apiKey=<f>",
    "'PASSWORD=<two words>' --passphrase '<two; words>' MYSQL_PWD=<g> --env=AWS_KEY_ID=<h>",
    "-H 'Authorization: <Bearer i>' '--header=Proxy-Authorization: <Basic j>' 'X-Api-Key:<k>'",
    "Authorization: <Bearer> <l> next 'Cookie: <a=1; b=2>'",
    "https://user:<m>@host/a user:<n>@host postgres://u:<o@p>@host:5432/db amqp://u:<q/r>@host",
    "https://<s>@host/repo 'http://host/?access_token=<t>&page=2' -u me:<u> --user=me:<v>",
    """'{"password": <"w", "user": "me"}>' --no-password --verbose""",
    "'Server=a;Pwd=<x;>' --pwd=<y> --creds <z>",
    "/usr/bin/mysql -u root '-p<a b>' db",
    "sshpass -p <c> ssh -p 22 host",
    "docker login -p<d> host redis-cli -a <e>",
    # Nothing here is a secret.
    "mysql -p db",
    "mysql.c login/x -p 22 -I/usr/include/mysql -pthread",
    "--keyboard=us PWD=/tmp --author=me http://host:8080/a@b ssh://git@host/x git@host:a/b",
    "image:1@sha256:ab src/token.c:12 token secret.txt -u root --password",
]

SCRIPTS = [
    "env DB_PASSWORD=<a> true --token=<b>; TOKEN=<'c d'> make --secret <e> all",
    "export KEY=<$(echo f g)> && env 'API_KEY=<h i>' x; PASSWORD=<j\\ k>|cat",
    """curl -H "Authorization: <Bearer l>" -u 'me:<m>' 'http://u:<n>@h/?token=<o>' -o out""",
    """curl -d '{"token":<"p"}' -o out>""",
    "echo Authorization: <Bearer q>; ls",
    "mysql -p<'r s'> db; sshpass -p <t> ssh -p 22 h; mysql db; mkdir -pv x",
]


def raw(text):
    return text.replace("<", "").replace(">", "")


def masked(text):
    return "".join(
        part if index == 0 else "***" + part.split(">", 1)[1]
        for index, part in enumerate(text.split("<"))
    )


class Secrets(RecordTest):
    def recorded(self, *words):
        self.record(*words)
        return shlex.split(self.processes()[0]["args"]["command"])

    def test_arguments(self):
        for line in ARGUMENTS:
            words = shlex.split(line)
            self.assertEqual(self.recorded("true", *map(raw, words))[1:], [*map(masked, words)])

    def test_scripts(self):
        for script in SCRIPTS:
            self.assertEqual(self.recorded("sh", "-nc", raw(script))[2], masked(script))

    def test_no_process_or_name_keeps_a_secret(self):
        script = "env DB_PASSWORD=hunter2 true --token=hunter2; exec -a KEY=hunter2 true"
        self.record("bash", "-c", script)
        self.assertEqual(len(self.processes()), 4)
        self.assertNotIn(b"hunter2", (self.folder / "trace.fxt").read_bytes())

    def test_raw_commands(self):
        self.assertEqual(self.recorded("--raw-commands", "true", "--token=a")[1], "--token=a")


class Permissions(RecordTest):
    def test_the_trace_is_its_owner_s_alone(self):
        self.write("old.json", "[]").chmod(0o666)
        for name in ("new.fxt", "old.json"):
            self.tracekit(*self.command, "-o", name, "true", umask=0)
            self.assertEqual((self.folder / name).stat().st_mode & 0o777, 0o600)
