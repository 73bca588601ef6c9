#include "analysis/stats/timesheet.h"

/* Up to this depth, searching a track for a group is faster than keeping a table. */
enum {
    SEARCHED_DEPTH = 12
};

static uint64_t table_key(const tk_stats_track *track, const tk_group *group)
{
    return (uint64_t)track->serial << 32 | group->index;
}

/* Gives the time up to `time` to the top span. */
TK_ALWAYS_INLINE void advance(tk_timesheet *timesheet, tk_stats_track *track, int64_t time)
{
    if (time <= track->clock)
        return;
    const tk_stats_span *top = tk_timesheet_span(timesheet, track->top);
    int64_t elapsed = tk_subtract_clamped(time, track->clock);
    track->clock = time;
    top->group->self = tk_add_clamped(top->group->self, elapsed);
    if (TK_UNLIKELY(timesheet->stacks) && top->frame) {
        tk_stack_frame *frame = &timesheet->stacks->frames.items[top->frame];
        frame->self = tk_add_clamped(frame->self, elapsed);
    }
}

TK_ALWAYS_INLINE void count_length(tk_timesheet *timesheet, const tk_stats_span *span,
                                   int64_t length)
{
    tk_group *group = span->group;
    bool first = group->lengths.count == 0;
    if (TK_UNLIKELY(length >= group->max) &&
        (first || length > group->max || span->start < group->max_start)) {
        group->max = length;
        group->max_start = span->start;
        group->max_site = span->site;
    }
    group->min = first ? length : TK_MIN(group->min, length);
    group->sum = tk_add_clamped(group->sum, length);
    if (TK_UNLIKELY(
            !tk_histogram_add(&group->lengths, (uint64_t)length, &timesheet->histogram_bytes)))
        timesheet->failed = true;
}

static void count_total(tk_timesheet *timesheet, const tk_stats_track *track,
                        const tk_stats_span *outermost)
{
    tk_group *group = outermost->group;
    group->total =
        tk_add_clamped(group->total, tk_subtract_clamped(outermost->latest_end, outermost->start));
    void *entry =
        track->serial ? tk_word_map_find(&timesheet->outermost, table_key(track, group)) : NULL;
    if (entry)
        tk_word_map_remove(&timesheet->outermost, entry);
}

TK_ALWAYS_INLINE void finish(tk_timesheet *timesheet, tk_stats_track *track, tk_span_number *link,
                             int64_t end)
{
    tk_span_number index = tk_span_pool_unlink(&timesheet->spans, link);
    track->depth--;
    tk_stats_span *span = tk_timesheet_span(timesheet, index);
    /* Damage to a sealed file can put an end before its start. */
    count_length(timesheet, span, end > span->start ? tk_subtract_clamped(end, span->start) : 0);

    tk_span_number outermost_index = span->outermost;
    tk_stats_span *outermost = tk_timesheet_span(timesheet, outermost_index);
    outermost->latest_end = TK_MAX(outermost->latest_end, end);
    if (outermost != span)
        tk_span_pool_release(&timesheet->spans, index);
    if (--outermost->members == 0) {
        count_total(timesheet, track, outermost);
        tk_span_pool_release(&timesheet->spans, outermost_index);
    }
}

/* Ends the spans that do not hold all of the time from `start` to `end`. */
static void make_way(tk_timesheet *timesheet, tk_stats_track *track, int64_t start, int64_t end)
{
    while (track->top) {
        int64_t top_end = tk_timesheet_span(timesheet, track->top)->end;
        advance(timesheet, track, TK_MIN(top_end, start));
        if (top_end == TK_OPEN_ENDED || (top_end > start && top_end >= end))
            return;
        finish(timesheet, track, &track->top, top_end);
    }
    track->clock = start;
    track->serial = 0;
}

/* The outermost span of the group in the track's table, which becomes `index` if there is none. */
static tk_span_number look_up(tk_timesheet *timesheet, const tk_stats_track *track,
                              tk_span_number index)
{
    bool added;
    uint64_t key = table_key(track, tk_timesheet_span(timesheet, index)->group);
    tk_span_number *entry = tk_word_map_get(&timesheet->outermost, key, &added);
    if (!entry) {
        timesheet->failed = true;
        return index;
    }
    if (added)
        *entry = index;
    return *entry;
}

static void start_table(tk_timesheet *timesheet, tk_stats_track *track, tk_span_number from)
{
    timesheet->last_serial = timesheet->last_serial % UINT32_MAX + 1;
    track->serial = timesheet->last_serial;
    for (tk_span_number at = from; at; at = tk_timesheet_span(timesheet, at)->stacked.below)
        look_up(timesheet, track, tk_timesheet_span(timesheet, at)->outermost);
}

static tk_span_number find_outermost(tk_timesheet *timesheet, tk_stats_track *track)
{
    const tk_stats_span *span = tk_timesheet_span(timesheet, track->top);
    if (TK_UNLIKELY(track->depth > SEARCHED_DEPTH && !track->serial))
        start_table(timesheet, track, span->stacked.below);
    for (tk_span_number at = span->stacked.below; at;
         at = tk_timesheet_span(timesheet, at)->stacked.below) {
        if (tk_timesheet_span(timesheet, at)->group == span->group)
            return tk_timesheet_span(timesheet, at)->outermost;
        if (track->serial)
            break;
    }
    return track->serial ? look_up(timesheet, track, track->top) : track->top;
}

tk_stats_span *tk_timesheet_open(tk_timesheet *timesheet, tk_stats_track *track, tk_group *group,
                                 int64_t start, int64_t end)
{
    make_way(timesheet, track, start, end);
    tk_stats_span *span = tk_span_pool_push(&timesheet->spans, &track->top);
    if (TK_UNLIKELY(!span)) {
        timesheet->failed = true;
        return NULL;
    }
    track->depth++;
    *span = (tk_stats_span){.start = start,
                            .end = end,
                            .group = group,
                            .stacked.below = span->stacked.below,
                            .latest_end = start};
    span->outermost = find_outermost(timesheet, track);
    tk_timesheet_span(timesheet, span->outermost)->members++;
    if (TK_UNLIKELY(timesheet->stacks)) {
        uint32_t parent =
            span->stacked.below ? tk_timesheet_span(timesheet, span->stacked.below)->frame : 0;
        span->frame = tk_stacks_enter(timesheet->stacks, parent, group);
        timesheet->failed |= !span->frame;
    }
    return span;
}

void tk_timesheet_close(tk_timesheet *timesheet, tk_stats_track *track, tk_span_number *link,
                        int64_t time)
{
    advance(timesheet, track, time);
    finish(timesheet, track, link, time);
}

void tk_timesheet_close_all(tk_timesheet *timesheet, tk_stats_track *track, int64_t time)
{
    while (track->top) {
        tk_stats_span *top = tk_timesheet_span(timesheet, track->top);
        bool unfinished = top->end == TK_OPEN_ENDED;
        top->group->unfinished += unfinished;
        tk_timesheet_close(timesheet, track, &track->top,
                           unfinished ? TK_MAX(time, track->clock) : top->end);
    }
}

void tk_timesheet_free(tk_timesheet *timesheet)
{
    tk_span_pool_free(&timesheet->spans);
    tk_word_map_free(&timesheet->async);
    tk_word_map_free(&timesheet->outermost);
}
