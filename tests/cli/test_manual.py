"""--help, the man pages and the completions agree, and the pages cover the library."""

import re
import shlex

from harness import ROOT, CommandTest, needs

MAN = ROOT / "man"
COMMANDS = sorted(file.stem for file in (ROOT / "cli/commands").glob("*.c"))

# Asks bash what it offers after the words given.
BASH = """
source ./script
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
_tracekit
printf '%s\\n' "${COMPREPLY[@]}"
"""

# Shows what the script hands to zsh's completion system.
ZSH = """
_arguments() { print -rl -- "$@" }
_describe() { print -rl -- ${(P)2} }
completer() { source ./script }
words=("$@") CURRENT=$#
completer
"""


def options_in(page):
    """The long options that a page names as its own, which leaves out its examples."""
    text = re.sub(r"^\.Bd.*?^\.Ed", "", page.read_text(), flags=re.S | re.M)
    return {name.replace("\\-", "-") for name in re.findall(r"\bFl \\?-([a-z][-\\a-z]*)", text)}


def listed_options_in(page):
    items = "\n".join(re.findall(r"^\.It Fl .*", page.read_text(), re.M))
    return set(re.findall(r"\bFl -([a-z][-a-z]*)", items))


def names_in(page):
    section = page.read_text().split(".Sh NAME\n")[1].split(".Nd")[0]
    return set(re.findall(r"^\.Nm (\w+)", section, re.M))


def declared_calls():
    """Without those of the subfolders, which only serve the recorder's macros."""
    headers = (header.read_text() for header in (ROOT / "include/tracekit").glob("*.h"))
    found = (re.findall(r"^TRACEKIT_API[^;(]*?(\w+)\(", text, re.M) for text in headers)
    return {name for names in found for name in names}


class ManualTest(CommandTest):
    def help_options(self, command):
        text = self.tracekit(command, "--help").text
        return set(re.findall(r"^  (?:-\w,|   ) --([-a-z]+)", text, re.M))

    def selection_options(self, command):
        """Other pages leave these to that of filter."""
        text = self.tracekit(command, "--help").text
        groups = re.findall(r"^(?:Selection|Trimming):\n(?: .*\n)+", text, re.M)
        return set(re.findall(r"^      --([-a-z]+)", "".join(groups), re.M))

    def complete(self, shell, *words):
        self.write("script", self.tracekit("--completions", shell).stdout)
        driver = {"bash": BASH, "zsh": ZSH}[shell]
        result = self.run_program(shell, "-c", driver, shell, "tracekit", *words)
        self.assertEqual(result.stderr, "")
        return result.text.splitlines()

    def test_every_command_is_listed(self):
        overview = self.tracekit("--help").text
        self.assertEqual(sorted(re.findall(r"^  ([a-z]+)  ", overview, re.M)), COMMANDS)
        listed = re.findall(r"^\.It Xr tracekit-(\w+) 1", (MAN / "tracekit.1").read_text(), re.M)
        self.assertEqual(sorted(listed), COMMANDS)

    def test_help_fits_a_terminal_and_its_examples_parse(self):
        for command in ("help", *COMMANDS):
            text = self.tracekit(command, *(["--help"] if command != "help" else [])).text
            with self.subTest(command):
                self.assertEqual([line for line in text.splitlines() if len(line) > 80], [])
                examples = text.split("Examples:\n")[1].split("The manual")[0].replace("\\\n", "")
                calls = re.findall(r"^[^#\n]*?\btracekit (\w+) ([^|>&;\n]*)", examples, re.M)
                self.assertTrue(calls)
                for name, rest in calls:
                    words = shlex.split(rest.split("-- ")[0], comments=True)
                    self.assertIn("Usage:", self.tracekit(name, *words, "--help").text)

    def test_help_lists_the_choices(self):
        text = " ".join(self.tracekit("diff", "--help").text.split())
        self.assertIn(
            "total, self, count, mean, p50, p99, max, min, cpu, wall or peak (default: total)", text
        )

    def test_pages_name_the_options_of_help(self):
        for command in COMMANDS:
            with self.subTest(command):
                page, options = MAN / f"tracekit-{command}.1", self.help_options(command)
                missing = options - options_in(page) - listed_options_in(MAN / "tracekit.1")
                if command != "filter" and ".Xr tracekit-filter 1" in page.read_text():
                    missing -= self.selection_options(command)
                self.assertEqual(missing, set(), "missing from the page")
                self.assertEqual(listed_options_in(page) - options, set(), "only in the page")

    @needs("bash")
    def test_bash_offers_commands_options_and_values(self):
        self.assertEqual(self.complete("bash", ""), COMMANDS)
        for command in COMMANDS:
            offered = {word[2:] for word in self.complete("bash", command, "--")}
            self.assertEqual(offered, self.help_options(command))
        self.write("a b/trace.json", "[]")
        for words, expected in (
            (["-f", "fxt."], ["fxt.gz", "fxt.zst"]),
            (["--format", "=", "jsonl.g"], ["jsonl.gz"]),
            (["--temp-dir", ""], ["a b"]),
            (["a b/"], ["a b/trace.json"]),
        ):
            self.assertEqual(self.complete("bash", "convert", *words), expected)

    @needs("zsh")
    def test_zsh_offers_commands_and_options(self):
        self.assertEqual([line.split(":")[0] for line in self.complete("zsh", "")], COMMANDS)
        for command in COMMANDS:
            specs = "\n".join(self.complete("zsh", command, "--"))
            offered = re.findall(r"^\*--([-a-z]+?)(?:=-?)?\[", specs, re.M)
            self.assertEqual(set(offered), self.help_options(command))

    @needs("mandoc")
    def test_pages_are_clean(self):
        report = self.run_program("mandoc", "-T", "lint", *sorted(MAN.iterdir()), status=None)
        # What is installed on this machine, and its date, say nothing about the pages.
        beside_the_point = "referenced manual not found|outdated mandoc.db|date in the future"
        lines = (report.text + report.stderr).splitlines()
        self.assertEqual([line for line in lines if not re.search(beside_the_point, line)], [])

    def test_references_lead_somewhere(self):
        known = {page.name for page in MAN.iterdir()}
        known |= {f"{name}.3" for page in MAN.glob("*.3") for name in names_in(page)}
        for page in MAN.iterdir():
            references = re.findall(r"\bXr ((?:lib)?tracekit\S*) (\d)", page.read_text())
            self.assertEqual({".".join(parts) for parts in references} - known, set(), page.name)

    def test_the_front_pages_list_all_others(self):
        for front, pages in (("tracekit.1", "tracekit-*"), ("libtracekit.3", "tracekit_*")):
            listed = re.findall(r"^\.It Xr (\S+) (\d)", (MAN / front).read_text(), re.M)
            names = [page.name for page in MAN.glob(pages)]
            self.assertCountEqual([".".join(parts) for parts in listed], names)

    def test_every_public_call_has_a_page(self):
        named = {name for page in MAN.glob("*.3") for name in names_in(page)}
        self.assertIn("tracekit_read_path", declared_calls())
        self.assertEqual(declared_calls() - named, set())
