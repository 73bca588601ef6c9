#include "ops/repair/async.h"

#include "model/links.h"
#include "model/phase.h"
#include "ops/repair/edit.h"

static tk_async_span *open_span(tk_async_fixer *fixer, const tk_event *begin, uint64_t key)
{
    tk_async_span *open = tk_async_open(&fixer->stacks, key, begin->name);
    if (open)
        *open = (tk_async_span){.stacked = open->stacked, .number = fixer->begins++};
    return open;
}

bool tk_async_fixer_survey(tk_async_fixer *fixer, const tk_event *event)
{
    tk_link link;
    char phase = tk_modern_phase(event->phase);
    if (phase == 'n' || !tk_async_link(event, &link))
        return true;
    if (phase == 'b')
        return open_span(fixer, event, tk_link_key(link));
    tk_async_match match;
    const tk_async_span *open =
        tk_async_find(&fixer->stacks, tk_link_key(link), event->name, true, &match);
    return match != TK_ASYNC_OUTER || tk_word_map_get(&fixer->overlapping, open->number, NULL);
}

void tk_async_fixer_end_survey(tk_async_fixer *fixer)
{
    tk_async_stacks_free(&fixer->stacks);
    fixer->begins = 0;
}

static bool add_begin(tk_async_fixer *fixer, tk_event *begin, uint64_t key, tk_arena *arena)
{
    static const tk_str linking[] = {TK_STR_INIT("id"), TK_STR_INIT("id2"), TK_STR_INIT("scope")};
    tk_async_span *open = open_span(fixer, begin, key);
    if (!open)
        return false;
    if (tk_word_map_find(&fixer->overlapping, open->number) &&
        tk_fix(fixer->changes, TK_RULE_ASYNC_OVERLAP, begin)) {
        open->new_id = tk_made_up_id(key, open->number);
        tk_set_id(begin, TK_STR("id"), open->new_id, arena);
    }
    tk_arg fields[TK_COUNT(linking)];
    tk_event end = tk_bare_copy(begin, begin->phase == 'S' ? 'F' : 'e');
    end.fields = fields;
    for (size_t index = 0; index < TK_COUNT(linking); index++) {
        const tk_arg *field = tk_find(begin->fields, begin->field_count, linking[index]);
        if (field)
            fields[end.field_count++] = *field;
    }
    open->end = tk_hold(&end, &fixer->bytes);
    return open->end;
}

/* Returns whether the instant or end stays. */
static bool continue_span(tk_async_fixer *fixer, tk_event *event, uint64_t key, tk_arena *arena)
{
    bool is_end = tk_modern_phase(event->phase) == 'e';
    tk_async_match match;
    tk_async_span *open = tk_async_find(&fixer->stacks, key, event->name, is_end, &match);
    if (!open)
        return !is_end || !tk_fix(fixer->changes, TK_RULE_ASYNC_STRAY_END, event);
    if (open->new_id)
        tk_set_id(event, TK_STR("id"), open->new_id, arena);
    if (is_end) {
        if (match == TK_ASYNC_MISNAMED && tk_fix(fixer->changes, TK_RULE_ASYNC_MISNAMED_END, event))
            tk_rename_end(event, open->end->name, arena);
        tk_let_go(open->end, &fixer->bytes);
    }
    return true;
}

bool tk_async_fixer_add(tk_async_fixer *fixer, tk_event *event, tk_batch *out)
{
    tk_link link;
    if (!tk_async_link(event, &link))
        return TK_PUSH(out->events, *event);
    if (tk_modern_phase(event->phase) == 'b')
        return add_begin(fixer, event, tk_link_key(link), &out->arena) &&
               TK_PUSH(out->events, *event);
    return !continue_span(fixer, event, tk_link_key(link), &out->arena) ||
           TK_PUSH(out->events, *event);
}

bool tk_async_fixer_close(tk_async_fixer *fixer, int64_t time, tk_batch *out)
{
    const tk_async_span *open;
    while (!tk_batch_is_full(out) && (open = tk_async_next_open(&fixer->stacks, &fixer->closing))) {
        tk_event *end = open->end;
        end->time = time;
        if (tk_fix(fixer->changes, TK_RULE_ASYNC_UNCLOSED, end) && !tk_batch_add_copy(out, end))
            return false;
    }
    return true;
}

size_t tk_async_fixer_bytes(const tk_async_fixer *fixer)
{
    return fixer->bytes + tk_async_stacks_bytes(&fixer->stacks) +
           tk_word_map_bytes(&fixer->overlapping);
}

void tk_async_fixer_free(tk_async_fixer *fixer)
{
    tk_async_walk walk = {0};
    for (tk_async_span *open; (open = tk_async_next_open(&fixer->stacks, &walk));)
        tk_let_go(open->end, &fixer->bytes);
    tk_async_stacks_free(&fixer->stacks);
    tk_word_map_free(&fixer->overlapping);
    *fixer = TK_ASYNC_FIXER(fixer->changes);
}
