#!/usr/bin/env python3
"""Prints an unsorted trace that fills several batches, with values that try a 32-bit build."""

import json
import random

EVENTS = 12000


def event(chance: random.Random, number: int) -> dict[str, object]:
    phase = chance.choice("XXXXiCbesf")
    common: dict[str, object] = {
        "ph": phase,
        "name": chance.choice(["load", "größe", "描画", "tab\there"]),
        "cat": "work",
        "pid": chance.choice([1, "gpu", 1 << 40]),
        "tid": chance.choice([2, "3", "stream 7", -1]),
        "ts": (1 << 42) + chance.randrange(10**9) / 1000,
        "args": {"real": chance.random() * 10 ** chance.randrange(-4, 25), "wide": number << 50},
    }
    if phase == "X":
        return {**common, "dur": chance.randrange(10**5) / 1000}
    return {**common, "id": chance.randrange(500) << 33} if phase in "besf" else common


def main() -> None:
    chance = random.Random(1)
    events = [json.dumps(event(chance, number), ensure_ascii=False) for number in range(EVENTS)]
    deep = '{"ph":"i","name":"deep","ts":4398046511104,"args":{"a":' + "[" * 990 + "]" * 990 + "}}"
    events.insert(EVENTS // 2, deep)
    print("[" + ",\n".join(events) + "]")


if __name__ == "__main__":
    main()
