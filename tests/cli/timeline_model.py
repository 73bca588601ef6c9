"""Which events belong together, worked out slowly and plainly. Times are microseconds."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Optional

from cut_model import thread_of

BEGINS, ENDS = ("B", "b", "S"), ("E", "e", "F")


@dataclass(eq=False)
class Span:
    """A complete event, a begin with the end that closes it if any, or a thread's instant."""

    head: dict
    position: int
    end: Optional[float] = None
    tail: Optional[dict] = None

    def __post_init__(self):
        self.name = self.head.get("name")
        self.start = self.head["ts"]
        # Old async spans nest only under their own name.
        self.track = track_of(self.head) + ((self.name,) if self.head["ph"] == "S" else ())
        self.is_async = self.head["ph"] in "bS"

    @property
    def length(self):
        return self.end - self.start

    @property
    def is_finished(self):
        return self.tail is not None or "dur" in self.head

    def holds(self, other):
        """Async spans have no lanes, so one holds all that start inside it."""
        return self.start <= other.start < self.end and (other.end <= self.end or self.is_async)


def track_of(event):
    """Spans pair and nest within a thread, or within an async id."""
    if event["ph"] not in "beSF":
        return thread_of(event)
    return event["ph"] in "SF", event.get("scope"), event.get("id", ("process", event["pid"]))


def begin_of(end, unclosed):
    """The span that an end closes. A span that was passed over has its `end` already."""
    if end["ph"] == "E":
        fitting = [span for span in unclosed if span.name == end.get("name")]
        fitting = fitting or [span for span in unclosed if span.end is None]
    else:
        given = [key for key in ("cat", "name") if key in end]
        fitting = [s for s in unclosed if all(s.head.get(key) == end[key] for key in given)]
    return fitting[-1] if fitting else None


def pair(halves):
    """The spans of one track's (position, begin or end), and whether each end had a begin."""
    spans, pairs_up = [], True
    for position, event in halves:
        unclosed = [span for span in spans if not span.tail]
        if event["ph"] in BEGINS:
            spans.append(Span(event, position))
        elif span := begin_of(event, unclosed):
            span.tail, span.end = event, event["ts"]
            pairs_up &= span.length >= 0
            for later in unclosed[unclosed.index(span) + 1 :]:
                if later.end is None and not later.is_async:
                    later.end = event["ts"]
        else:
            pairs_up = False
    return spans, pairs_up


def pair_track(halves, follow_file):
    """Time order counts, and file order settles ties.

    No track that is given to the model both has ties and reads in two ways.
    """
    spans, pairs_up = pair(halves)
    has_ties = len({event["ts"] for _, event in halves}) < len(halves)
    if pairs_up and (has_ties or follow_file):
        return spans
    return pair(sorted(halves, key=lambda half: half[1]["ts"]))[0]


def writes_children_first(spans):
    """Of one thread's spans, in file order."""
    neighbours = list(zip(spans, spans[1:]))
    return sum(b.holds(a) - a.holds(b) for a, b in neighbours) > 0


class Timeline:
    """`spans` is in file order; `tracks` has them by start, outermost first."""

    def __init__(self, events, follow_file=False):
        self.events = events
        self.spans, self.instants, halves = [], [], defaultdict(list)
        for position, event in enumerate(events):
            if event["ph"] in BEGINS + ENDS:
                halves[track_of(event)].append((position, event))
            elif event["ph"] == "X":
                end = event["ts"] + event["dur"] if "dur" in event else None
                self.spans.append(Span(event, position, end))
            elif event["ph"] == "i":
                self.instants.append(Span(event, position, event["ts"]))
        for track in halves.values():
            self.spans += pair_track(track, follow_file)
        self.spans.sort(key=lambda span: span.position)

        self.tracks = defaultdict(list)
        trace_end = max((e["ts"] + e.get("dur", 0) for e in events if "ts" in e), default=0)
        for span in self.spans:
            span.end = trace_end if span.end is None else span.end
            self.tracks[span.track].append(span)
        for spans in self.tracks.values():
            if not spans[0].is_async and writes_children_first(spans):
                spans.reverse()
            spans.sort(key=lambda span: (span.start, -span.end))

    def holders(self, span):
        track = self.tracks[span.track]
        return [other for other in track[: track.index(span)] if other.holds(span)]

    def stack(self, span):
        """The span's ancestors from the outermost, and itself."""
        holders = self.holders(span)
        return [*self.stack(holders[-1]), span] if holders else [span]

    def self_time(self, span):
        """For whole microseconds only."""
        track = self.tracks[span.track]
        later = track[track.index(span) + 1 :]
        moments = range(span.start, span.end)
        return sum(not any(s.start <= moment < s.end for s in later) for moment in moments)

    def added_time(self, span, group_of):
        """What it adds to its group's total, in which recursion counts once."""
        if not span.is_async:
            is_inside = any(group_of(s) == group_of(span) for s in self.stack(span)[:-1])
            return 0 if is_inside else span.length
        track = self.tracks[span.track]
        ends = [s.end for s in track[: track.index(span)] if group_of(s) == group_of(span)]
        return max(0, span.end - max([span.start, *ends]))

    def figures(self, group_of):
        """Those of stats for each group. Spans whose group is None are left out."""
        groups, running = defaultdict(Counter), defaultdict(Counter)
        for span in self.spans:
            if (group := group_of(span)) is not None:
                added = self.added_time(span, group_of)
                running[group].update(range(span.end - added, span.end))
                groups[group].update(
                    count=1,
                    unfinished=int(not span.is_finished),
                    total_ns=1000 * added,
                    self_ns=1000 * self.self_time(span),
                )
        for group, moments in running.items():
            groups[group]["wall_ns"] = 1000 * len(moments)
            groups[group]["peak_concurrency"] = max(moments.values(), default=1)
        return {group: dict(figures) for group, figures in groups.items()}

    def folded(self):
        stacks = Counter()
        for span in self.spans:
            if not span.is_async:
                stacks[";".join(s.name for s in self.stack(span))] += self.self_time(span)
        return dict(+stacks)

    def slices_at(self, thread, time):
        """The slices and instants that started last among those that hold the time."""
        slices = [s for s in self.spans + self.instants if s.track == thread]
        slices = [s for s in slices if s.start <= time <= s.end]
        return [s for s in slices if s.start == max(other.start for other in slices)]

    def slice_of(self, flow_event):
        thread, time = thread_of(flow_event), flow_event["ts"]
        if flow_event["ph"] == "f" and flow_event.get("bp") != "e":
            slices = [s for s in self.spans + self.instants if s.track == thread]
            return min((s for s in slices if s.start >= time), key=lambda s: s.start, default=None)
        at = next(at for at, event in enumerate(self.events) if event is flow_event)
        later = [e for e in self.events[at:] if e.get("ts") == time and thread_of(e) == thread]
        starts_complete = any(s.head["ph"] == "X" and s.start == time for s in self.tracks[thread])
        for span in () if starts_complete else self.tracks[thread][::-1]:
            if span.position < at and any(span.tail is event for event in later):
                return span
        return min(self.slices_at(thread, time), key=lambda s: s.end, default=None)

    def flow_points(self):
        """Each (event, slice, flow, whether an arrow arrives, whether one leaves), by time."""
        points = [
            (
                e,
                self.slice_of(e),
                (e.get("cat"), e["name"], e["id"]),
                e["ph"] != "s",
                e["ph"] != "f",
            )
            for e in self.events
            if e["ph"] in "stf"
        ]
        points += [
            (s.head, s, s.head["bind_id"], s.head.get("flow_in"), s.head.get("flow_out"))
            for s in self.spans
            if "bind_id" in s.head
        ]
        return sorted(points, key=lambda point: point[0]["ts"])

    def arrows(self):
        """Each is a start and an end, and each of those an (event, slice) or, if missing, None."""
        arrows, waiting, taken = [], defaultdict(list), {}
        for event, bound, flow, arrives, leaves in self.flow_points():
            if arrives and waiting[flow]:
                own = [start for start in waiting[flow] if start[0]["pid"] == event["pid"]]
                taken[flow] = (own or waiting[flow])[0]
                waiting[flow].remove(taken[flow])
            if arrives:
                arrows.append((taken.get(flow), (event, bound)))
            if leaves:
                waiting[flow].append((event, bound))
        return arrows + [(start, None) for starts in waiting.values() for start in starts]
