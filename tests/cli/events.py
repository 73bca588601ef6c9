"""Looking at the events of a trace."""

import collections


def spans_of(events):
    """Spans as complete events by start, outermost first. One that is still open has no "dur"."""
    spans, stacks = [], collections.defaultdict(list)
    for event in sorted((e for e in events if e["ph"] in "BEX"), key=lambda e: e["ts"]):
        stack = stacks[event["pid"], event["tid"]]
        if event["ph"] == "E":
            begin = stack.pop()
            begin["dur"] = event["ts"] - begin["ts"]
            begin["args"].update(event.get("args", {}))
        else:
            spans.append({**event, "args": dict(event.get("args", {}))})
            if event["ph"] == "B":
                stack.append(spans[-1])
    return spans


def named(events, name):
    return [event for event in events if event.get("name") == name]


def only(events, name):
    (event,) = named(events, name)
    return event


def pick(events, *keys, ph=None):
    """The values of those keys, for the events of those phases or all but metadata."""
    chosen = [e for e in events if (e["ph"] in ph if ph else e["ph"] != "M")]
    return [tuple(e.get(key) for key in keys) for e in chosen]


def end_of(span):
    return span["ts"] + span["dur"]


def holds(span, event):
    return span["ts"] <= event["ts"] and event["ts"] + event.get("dur", 0) <= end_of(span)
