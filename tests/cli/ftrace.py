"""Building system traces: ftrace bundles, and the text of systemTraceEvents."""

from perfetto_viewer import fields, last, packets, take_varint
from protobuf import (
    BOOTTIME,
    CLEARED,
    REALTIME,
    clock,
    entries,
    message,
    packet,
    snapshot,
    varint,
)

UNIX = 1_750_000_000 * 10**9


def bundle(cpu, *events, beside=None, **more):
    return packet(f1=message(f1=cpu, f2=list(events), **more), **(beside or {}))


def ftrace(time, tid, **more):
    return message(f1=time, f2=tid, **more)


def mark(time, tid, text):
    return ftrace(time, tid, f3=message(f2=text + "\n"))


def switch(time, previous, following):
    old = {"f1": f"t{previous}", "f2": previous, "f3": 120, "f4": 1}
    return ftrace(time, previous, f4=message(**old, f5=f"t{following}", f6=following, f7=120))


def compact(switches=(), wakings=()):
    """Each is a time and the tid that runs or is woken. Thread N is named tN."""
    tids = sorted({tid for _, tid in [*switches, *wakings]})

    def lists(events, *constants):
        times = [0] + [time for time, _ in events]
        columns = [[b - a for a, b in zip(times, times[1:])], [tid for _, tid in events]]
        columns += [[tids.index(tid) for _, tid in events]] + [[c] * len(events) for c in constants]
        return [b"".join(map(varint, column)) for column in columns]

    return message(
        f5=[f"t{tid}" for tid in tids],
        **dict(zip(("f1", "f3", "f6", "f2", "f4"), lists(switches, 1, 120))),
        **dict(zip(("f7", "f8", "f11", "f9", "f10"), lists(wakings, 0, 120))),
    )


def tree(pid, name, *tids):
    threads = [message(f1=tid, f3=pid) for tid in tids]
    return packet(process_tree=message(f1=message(f1=pid, f2=1, f3=name), f2=threads))


def unpacked(data):
    values, at = [], 0
    while at < len(data):
        value, at = take_varint(data, at)
        values.append(value)
    return values


def ftrace_of(data):
    """A file's ftrace events as (time, cpu, type, fields). A compact one has only its tid."""
    found = []
    for each in (fields(p[1]) for p in packets(data) if 1 in p):
        cpu = each.get(1, [0])[0]
        for event in map(last, each.get(2, [])):
            kind = max(event.keys() - {1, 2, 5})
            found.append((event[1], cpu, kind, last(event[kind])))
        lists = last(each.get(4, [b""])[0])
        for kind, times, tids in (("switch", 1, 3), ("waking", 7, 8)):
            time = 0
            for step, tid in zip(unpacked(lists.get(times, b"")), unpacked(lists.get(tids, b""))):
                time += step
                found.append((time, cpu, kind, tid))
    return sorted(found, key=lambda event: event[:2])


def line(seconds, tid, body, kind="tracing_mark_write", task="app", pid=None):
    process = f"({pid:>5}) " if pid else ""
    return f"{task:>16}-{tid:<5} {process}[001] ...1 {seconds}: {kind}: {body}\n"


def switch_line(seconds, previous, following):
    body = f"prev_comm=t{previous} prev_pid={previous} prev_prio=120 prev_state=S ==> "
    body += f"next_comm=t{following} next_pid={following} next_prio=120"
    return line(seconds, previous, body, "sched_switch", f"t{previous}")


MARKS = ["B|7|a|b", "C|7|n|-3", "C|7|x|1.5", "I|7|now", "N|7|lane|tick", "S|7|load|4"]
MARKS += ["G|7|lane|job|4", "F|7|load|4", "H|7|lane|job|4", "E", "hello"]

# One of each thing that a system trace holds. It is also the seed system.pftrace.
SYSTEM = b"".join(
    [
        snapshot(clock(BOOTTIME, 500), clock(REALTIME, UNIX + 500)),
        packet(f45=message(f4="v49")),
        packet(timestamp=600, f69=message(f2=1)),
        tree(7, "app", 8),
        packet(flags=CLEARED, interned_data=message(f26=entries("do_read", first=5))),
        bundle(0, f4=compact([(1000, 8), (3000, 9), (5000, 8), (7000, 0)], [(4000, 8)]), f10=900),
        bundle(0, ftrace(7100, 0, f18=message(f1=8, f2=5, f3=1)), f3=True),
        bundle(1, *(mark(1100 + 100 * n, 8, text) for n, text in enumerate(MARKS))),
        bundle(1, switch(2500, 8, 20), ftrace(3500, 20, f5=1, f50=message(f1=77))),
        bundle(1, ftrace(4500, 20, f11=message(f1=300000, f2=1)), ftrace(5500, 20, f9000=b"")),
        packet(timestamp=2200, f76=message(f5=message(f1=1))),
        packet(f39=message(f1=[message(f5=UNIX + t, f8="log") for t in (2300, 6300)])),
        packet(timestamp=1500, f52=message(f1=message(f1=message(f1=1, f2="gpu")))),
        packet(timestamp=6500, f52=message(f2=message(f1=1, f2=9))),
    ]
)

# Likewise, and the seed systrace.json.
TEXT = "# tracer: nop\n#\n" + "".join(
    [
        switch_line("1.001000", 0, 8),
        *(line(f"1.0{11 + n}000", 8, text, pid=7) for n, text in enumerate(MARKS)),
        switch_line("1.030000", 8, 9),
        line("1.040000", 9, "comm=t8 pid=8 prio=120 target_cpu=001", "sched_wakeup", "t9"),
        "CPU:1 [LOST 3 EVENTS]\n",
        switch_line("1.050000", 9, 0),
        line("0.0", 0, "trace_event_clock_sync: parent_ts=0.0").rstrip(),
    ]
)
