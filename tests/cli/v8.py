"""Making V8's CPU profiles, and reading them back without tracekit."""

import itertools

CATEGORY = "disabled-by-default-v8.cpu_profiler"


def nodes_of(stacks, frames=None):
    """The nodes for stacks such as "main;work", with their parents, and each stack's node."""
    ids = {(): 1}
    nodes = [{"id": 1, "callFrame": {"functionName": "(root)", "url": "", "lineNumber": -1}}]
    paths = [tuple(stack.split(";")) if stack else () for stack in stacks]
    for path in (whole[: depth + 1] for whole in paths for depth in range(len(whole))):
        if path not in ids:
            ids[path] = len(ids) + 1
            frame = {"functionName": path[-1], **(frames or {}).get(path[-1], {})}
            nodes.append({"id": ids[path], "callFrame": frame, "parent": ids[path[:-1]]})
    return nodes, [ids[path] for path in paths]


def cpuprofile(stacks, deltas=None, start=1000, frames=None):
    """As Node writes it. By default there is a sample every 10 us."""
    nodes, samples = nodes_of(stacks, frames)
    for node in nodes:
        node["children"] = [child["id"] for child in nodes if child.get("parent") == node["id"]]
    for node in nodes:
        node.pop("parent", None)
    deltas = deltas or [10] * len(samples)
    times = {"startTime": start, "endTime": start + sum(deltas) + 5}
    return {"nodes": nodes, **times, "samples": samples, "timeDeltas": deltas}


def event(name, ts, data, **more):
    head = {"ph": "P", "name": name, "cat": CATEGORY, "pid": 1, "tid": 1, "id": "0x1", "ts": ts}
    return {**head, "args": {"data": data}, **more}


def chunked(stacks, size=3, start=1000, deltas=None, frames=None, **ids):
    """As Chrome writes it: chunks come from thread 99, and each has only the nodes that are new."""
    nodes, samples = nodes_of(stacks, frames)
    deltas = deltas or [10] * len(samples)
    events, given = [event("Profile", start, {"startTime": start}, **ids)], 0
    for at in range(0, len(samples), size):
        own = slice(at, at + size)
        profile = {"nodes": nodes[given : max(samples[own])], "samples": samples[own]}
        given = max(given, *samples[own])
        data = {"cpuProfile": profile, "timeDeltas": deltas[own], "lines": samples[own]}
        flushed = start + sum(map(abs, deltas[: at + size])) + 5
        events.append(event("ProfileChunk", flushed, data, **{**ids, "tid": 99}))
    return events


def samples_in(events):
    """Each sample's tid, time and stack. A KeyError means that something it builds on is absent."""
    found, profiles = [], {}
    for each in events:
        if each["name"] not in ("Profile", "ProfileChunk", "CpuProfile"):
            continue
        key, data = (each["pid"], each.get("id")), each["args"]["data"]
        data = {**data.get("cpuProfile", {}), **data}
        if each["name"] != "ProfileChunk":
            profiles[key] = {"tid": each["tid"], "time": data["startTime"], "nodes": {}, "up": {}}
        profile = profiles[key]
        for node in data.get("nodes", []):
            profile["nodes"][node["id"]] = node["callFrame"]["functionName"]
            profile["up"].update(dict.fromkeys(node.get("children", []), node["id"]))
            if "parent" in node:
                profile["up"][node["id"]] = node["parent"]
        for node, delta in itertools.zip_longest(
            data.get("samples", []), data.get("timeDeltas", [])
        ):
            profile["time"] += delta
            names = [profile["nodes"][node]]
            while node := profile["up"].get(node):
                names.insert(0, profile["nodes"][node])
            found.append((profile["tid"], profile["time"], ";".join(names[1:])))
    return sorted(found)
