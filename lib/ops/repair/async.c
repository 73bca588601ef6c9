/* Balances async spans, and parts those that viewers would put on one track without nesting. */
#include <stdlib.h>

#include "model/edit.h"
#include "model/system_trace.h"
#include "ops/repair/fixer.h"
#include "ops/validate/id_clashes.h"

enum {
    ENDS_AROUND_OPEN_SPAN = 1,
    NEVER_ENDS = 2
};

static uint8_t *faults_of(tk_fixer *fixer, const tk_slice *span)
{
    return TK_PAGED_AT(&fixer->async_faults, uint8_t, span->ordinal);
}

void tk_prescan_async(tk_fixer *fixer, const tk_event *event, const tk_step *step)
{
    tk_fixed_slice *fixed = TK_DATA(tk_fixed_slice, step->slice);
    if (step->role == TK_ROLE_ASYNC_BEGIN)
        fixed->id_spelling = tk_id_text_hash(event);
    if (step->role != TK_ROLE_ASYNC_END)
        return;
    if (fixed->id_spelling != tk_id_text_hash(event) &&
        (fixer->from->reads_ids_as_text || fixer->to->reads_ids_as_text))
        fixer->respells_async |= tk_fix(fixer->changes, TK_RULE_ASYNC_ID_SPELLING, event);
    if (step->oddities & TK_CROSSES)
        *faults_of(fixer, step->slice) = ENDS_AROUND_OPEN_SPAN;
}

bool tk_prescan_unclosed_async(tk_fixer *fixer)
{
    tk_slices open = {0};
    bool succeeded = tk_timeline_list_open(&fixer->timeline, &open);
    for (size_t index = 0; index < open.count; index++)
        *faults_of(fixer, open.items[index]) = NEVER_ENDS;
    free(open.items);
    return succeeded;
}

static bool choose_id(tk_fixer *fixer, const tk_event *begin, tk_slice *span)
{
    tk_fixed_slice *fixed = TK_DATA(tk_fixed_slice, span);
    *fixed = (tk_fixed_slice){0};
    if (*faults_of(fixer, span) == ENDS_AROUND_OPEN_SPAN &&
        tk_fix(fixer->changes, TK_RULE_ASYNC_OVERLAP, begin)) {
        fixed->new_id = tk_made_up_id(span->track, span->ordinal);
        return true;
    }
    /* A child stays with a parent that has moved for a clash. */
    const tk_fixed_slice *parent = span->below ? TK_DATA(tk_fixed_slice, span->below) : NULL;
    uint64_t id = tk_made_up_id(span->track, 0);
    if (parent && parent->new_id == id) {
        fixed->new_id = id;
        return true;
    }
    bool is_legacy = begin->phase == 'S';
    if (!fixer->may_clash || (is_legacy && fixer->changes->ignored[TK_RULE_LEGACY_PHASE]))
        return true;
    if (!tk_enter_viewer_track(&fixer->viewer_tracks, begin, span, &fixed->viewer_track))
        return false;
    if (!fixed->viewer_track && (is_legacy || tk_fix(fixer->changes, TK_RULE_ASYNC_SCOPE, begin)))
        fixed->new_id = id;
    return true;
}

static bool add_end(tk_fixer *fixer, const tk_event *begin, const tk_slice *span)
{
    static const tk_str linking[] = {TK_STR_INIT("id"), TK_STR_INIT("id2"), TK_STR_INIT("scope")};
    tk_event end = tk_bare_copy(begin, begin->phase == 'S' ? 'F' : 'e');
    end.time = tk_retimer_end(&fixer->retimer);
    tk_end_like_mark(&end, begin, &fixer->out.arena);
    for (size_t index = 0; index < TK_COUNT(linking); index++) {
        const tk_arg *field = tk_find(begin->fields, begin->field_count, linking[index]);
        if (field)
            tk_event_set_field(&end, *field, &fixer->out.arena);
    }
    return TK_PUSH(fixer->added_ends.events, end) &&
           TK_PUSH(fixer->added_ends.keys, (uint64_t)INT64_MAX - span->ordinal);
}

static void take_category(tk_fixer *fixer, tk_event *event, const tk_slice *span)
{
    if (!tk_str_equal(event->category, span->labels->category))
        tk_set_category(event, tk_arena_copy(&fixer->out.arena, span->labels->category));
}

bool tk_fix_async(tk_fixer *fixer, tk_event *event, const tk_step *step)
{
    tk_changes *changes = fixer->changes;
    tk_slice *span = step->slice;
    bool begins = step->role == TK_ROLE_ASYNC_BEGIN;
    tk_rule stray =
        step->oddities & TK_MISNAMED ? TK_RULE_ASYNC_MISNAMED_END : TK_RULE_ASYNC_STRAY_END;
    if ((step->oddities & TK_STRAY) && tk_fix(changes, stray, event))
        return true;
    if (fixer->respells_async)
        tk_respell_id(event, &fixer->out.arena);
    if (begins && !choose_id(fixer, event, span))
        return false;
    const tk_fixed_slice *fixed = span ? TK_DATA(tk_fixed_slice, span) : NULL;
    if (fixed && fixed->new_id)
        tk_set_id(event, TK_STR("id"), fixed->new_id, &fixer->out.arena);
    if (fixed && step->role == TK_ROLE_ASYNC_END) {
        tk_leave_viewer_track(&fixer->viewer_tracks, fixed->viewer_track);
        if ((step->oddities & TK_NO_CATEGORY) && tk_fix(changes, TK_RULE_ASYNC_END_CATEGORY, event))
            take_category(fixer, event, span);
    }
    /* Only now, since old phases pair otherwise than new ones, which need the same category. */
    if (tk_is_legacy_async(event->phase) && tk_fix(changes, TK_RULE_LEGACY_PHASE, event)) {
        event->phase = tk_modern_phase(event->phase);
        if (span && !begins)
            take_category(fixer, event, span);
    }
    bool needs_end = begins && *faults_of(fixer, span) == NEVER_ENDS &&
                     tk_fix(changes, TK_RULE_ASYNC_UNCLOSED, event);
    return TK_PUSH(fixer->out.events, *event) && (!needs_end || add_end(fixer, event, span));
}
