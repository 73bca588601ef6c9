#!/usr/bin/env python3
"""Rewrites exports.map from the public headers.

Calls that no earlier release had go under the version in <tracekit/status.h>. What earlier
releases export stays as it is: programs are linked against it.
"""

from __future__ import annotations

import re
from pathlib import Path

MAP = Path(__file__).resolve().with_name("exports.map")
INCLUDE = MAP.parents[2] / "include"
HEADING = "/* The exported symbols, by release. update_exports.py adds new ones. */\n"


def declared_calls() -> set[str]:
    text = "".join(header.read_text() for header in INCLUDE.rglob("*.h"))
    return set(re.findall(r"^TRACEKIT_API[^;(]*?(\w+)\(", text, re.M))


def current_release() -> str:
    text = (INCLUDE / "tracekit/status.h").read_text()
    return "TRACEKIT_" + ".".join(re.findall(r"#define TRACEKIT_VERSION_M\w+ (\d+)", text))


def listed_releases() -> dict[str, set[str]]:
    nodes = re.findall(r"^(TRACEKIT_\S+) \{(.*?)\}", MAP.read_text(), re.S | re.M)
    return {release: set(re.findall(r"(\w+);", body)) for release, body in nodes}


def main() -> None:
    releases = listed_releases()
    releases.pop(current_release(), None)
    releases[current_release()] = declared_calls().difference(*releases.values())
    text, before = HEADING, ""
    for release, calls in releases.items():
        if calls:
            names = "".join(f"        {call};\n" for call in sorted(calls))
            ending = f"}} {before};" if before else "    local:\n        *;\n};"
            text += f"{release} {{\n    global:\n{names}{ending}\n"
            before = release
    MAP.write_text(text)


if __name__ == "__main__":
    main()
