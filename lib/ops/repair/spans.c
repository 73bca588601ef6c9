/* Balances each thread's begins and ends, and moves what it cannot show to lanes. */
#include "model/edit.h"
#include "model/system_trace.h"
#include "ops/repair/fixer.h"

static bool add_lane(tk_fixer *fixer, tk_thread *thread, tk_id pid)
{
    tk_thread_ids *ids = tk_ids_of(thread);
    unsigned count = ids->lane_count;
    if ((count & (count - 1)) == 0) {
        int64_t *tids = tk_arena_take(&fixer->timeline.names, (2 * count + 1) * sizeof *tids);
        if (!tids)
            return false;
        ids->lane_tids = count ? memcpy(tids, ids->lane_tids, count * sizeof *tids) : tids;
    }
    ids->lane_tids[ids->lane_count++] = tk_fresh_id(&fixer->renumberer);
    tk_buffer name = {0};
    tk_add_lane_name(&name, &fixer->timeline, thread, ids->lane_count);
    bool added =
        !name.failed && tk_add_naming(&fixer->out, TK_STR("thread_name"), pid,
                                      tk_id_of(ids->lane_tids[count]), tk_buffer_str(&name));
    tk_buffer_free(&name);
    return added;
}

bool tk_move_to_lane(tk_fixer *fixer, tk_event *event, tk_thread *thread, unsigned lane)
{
    while (tk_ids_of(thread)->lane_count < lane) {
        if (!add_lane(fixer, thread, event->pid))
            return false;
    }
    if (lane)
        event->tid = tk_id_of(tk_ids_of(thread)->lane_tids[lane - 1]);
    return true;
}

tk_rule tk_choose_lane(const tk_fixer *fixer, const tk_step *step)
{
    const tk_slice *slice = step->slice;
    tk_rule rule = step->oddities & TK_TOO_DEEP ? TK_RULE_SPAN_TOO_DEEP : TK_RULE_SPAN_OVERLAP;
    bool moves =
        slice->lane != (slice->parent ? slice->parent->lane : 0) && !fixer->changes->ignored[rule];
    TK_DATA(tk_fixed_slice, step->slice)->lane = moves ? slice->lane : tk_lane_of(slice->parent);
    return moves ? rule : TK_RULE_COUNT;
}

bool tk_fix_slice(tk_fixer *fixer, tk_event *event, const tk_step *step)
{
    tk_changes *changes = fixer->changes;
    /* The sort has made these two fixes; they are only counted here. */
    if (tk_note_written_slice(&tk_ids_of(step->thread)->written, event, step->slice, fixer->from))
        tk_count_change(
            changes, fixer->from->keeps_tie_order ? TK_RULE_FXT_TIE_ORDER : TK_RULE_JSON_TIE_ORDER,
            tk_event_place(event), 1);
    if (event->flags & TK_DISPUTED)
        tk_fix(changes, TK_RULE_SPAN_AMBIGUOUS_ORDER, event);
    tk_rule rule = tk_choose_lane(fixer, step);
    if (rule != TK_RULE_COUNT)
        tk_fix(changes, rule, event);
    fixer->is_out_of_lanes |= (step->oddities & TK_OUT_OF_LANES) != 0;
    if (!tk_move_to_lane(fixer, event, step->thread, tk_lane_of(step->slice)))
        return false;
    bool needs_end =
        (event->flags & TK_PASSED_OVER) && tk_fix(changes, TK_RULE_SPAN_UNCLOSED, event);
    tk_event_forget_length(event);
    tk_event end = tk_bare_copy(event, 'E');
    end.time = step->slice->end;
    if (needs_end)
        tk_end_like_mark(&end, event, &fixer->out.arena);
    tk_ids_of(step->thread)->has_empty_end |=
        needs_end && event->time == tk_retimer_end(&fixer->retimer);
    return TK_PUSH(fixer->out.events, *event) && (!needs_end || TK_PUSH(fixer->out.events, end));
}

bool tk_fix_end(tk_fixer *fixer, tk_event *end, const tk_step *step)
{
    if (!step->slice)
        return tk_fix(fixer->changes, TK_RULE_SPAN_STRAY_END, end) ||
               TK_PUSH(fixer->out.events, *end);
    tk_note_written_end(&tk_ids_of(step->thread)->written, end, step->slice);
    const tk_labels *begin = step->slice->labels;
    bool differs = (step->oddities & TK_MISNAMED) ||
                   (end->category.size && !tk_str_equal(end->category, begin->category));
    if (differs && tk_fix(fixer->changes, TK_RULE_SPAN_MISNAMED_END, end)) {
        tk_rename_end(end, begin->name, &fixer->out.arena);
        tk_set_category(end, tk_arena_copy(&fixer->out.arena, begin->category));
    }
    return tk_move_to_lane(fixer, end, step->thread, tk_lane_of(step->slice)) &&
           TK_PUSH(fixer->out.events, *end);
}
