#include "ops/cut/ends.h"

#include "model/edit.h"
#include "timeline/step.h"

enum {
    MOST_SEARCHED = 1024
};

#define NO_END INT64_MIN

void tk_end_keeper_init(tk_end_keeper *keeper, tk_source *owner)
{
    keeper->budget = tk_table_budget(&owner->options, &owner->error, owner->name);
    tk_timeline_init(&keeper->timeline, (tk_data_sizes){.slice = sizeof(int64_t)}, &keeper->budget);
}

static bool will_be_passed_over(const tk_thread *thread, const tk_event *begin)
{
    const tk_slice *open = thread->begins;
    for (int left = MOST_SEARCHED; open && left; left--, open = open->below) {
        if (*TK_DATA(int64_t, open) == tk_event_end(begin))
            return true;
    }
    return false;
}

static bool add_begin(tk_end_keeper *keeper, tk_event *event, tk_arena *arena)
{
    tk_timeline *timeline = &keeper->timeline;
    const tk_thread *thread = tk_timeline_thread(timeline, event, 0);
    if (!thread)
        return false;
    if ((event->flags & TK_PASSED_OVER) && !keeper->is_measured_only &&
        !will_be_passed_over(thread, event)) {
        tk_complete_begin(event, true, arena);
        return !arena->failed;
    }
    tk_event begin = *event;
    int64_t end = begin.flags & TK_PASSED_OVER ? NO_END : tk_event_end(&begin);
    tk_event_forget_length(&begin);
    tk_step step;
    if (!tk_timeline_step(timeline, &begin, &step, TK_PAIRS | TK_SPAN_LABELS))
        return false;
    *TK_DATA(int64_t, step.slice) = end;
    return true;
}

static bool add_end(tk_timeline *timeline, tk_event *end, bool *stays, tk_arena *arena)
{
    tk_step step = {.thread = tk_timeline_thread(timeline, end, 0)};
    if (!step.thread || !tk_timeline_find_begin(timeline, end, &step))
        return false;
    tk_slice *own = step.slice;
    for (int left = MOST_SEARCHED; own && *TK_DATA(int64_t, own) != end->time && left; left--)
        own = own->is_passed_over ? step.thread->begins : own->below;
    *stays = own || !step.slice;
    if (own != step.slice && own)
        tk_rename_end(end, own->labels->name, arena);
    if (!*stays || !tk_timeline_step(timeline, end, &step, TK_PAIRS))
        return !*stays;
    /* No name tells two crossing spans of one name apart, so they trade ends. */
    if (own && step.slice)
        *TK_DATA(int64_t, own) = *TK_DATA(int64_t, step.slice);
    return true;
}

tracekit_status tk_keep_ends(tk_end_keeper *keeper, tk_batch *batch)
{
    tk_timeline *timeline = &keeper->timeline;
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        bool stays = true;
        /* Begins are unmeasured only where none is passed over. */
        if (event->flags & TK_MEASURED
                ? !add_begin(keeper, event, &batch->arena)
                : timeline->slice_count && tk_role_of(event) == TK_ROLE_END &&
                      !add_end(timeline, event, &stays, &batch->arena))
            return tk_fail_memory(keeper->budget.error);
        if (stays && kept++ != index)
            batch->events.items[kept - 1] = *event;
    }
    batch->events.count = kept;
    return TRACEKIT_OK;
}
