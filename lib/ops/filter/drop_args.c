#include "ops/filter/drop_args.h"

#include "base/json_parts.h"
#include "base/json_text.h"
#include "model/phase.h"

typedef struct arg_dropper {
    tk_matcher *matcher;
    bool has_paths;
    tk_buffer path;
    tk_buffer text; /* what stays of a nested argument */
} arg_dropper;

/* Some arguments are the very content of their event. */
static bool needs_its_args(const tk_event *event)
{
    char phase = event->phase;
    return phase == TRACEKIT_PHASE_MEMBER || phase == TRACEKIT_PHASE_METADATA ||
           phase == TRACEKIT_PHASE_COUNTER || phase == 'c' || phase == 'T' || phase == 'p' ||
           TK_FIELD(event, TK_KIND_FIELD);
}

/* Adds the object at the dropper's path, without the members that match. */
static void add_object(arg_dropper *dropper, tk_str object)
{
    size_t path_size = dropper->path.size;
    const char *separator = "";
    tk_str key;
    tk_str value;
    tk_buffer_add_byte(&dropper->text, '{');
    for (size_t cursor = 0; tk_json_next_member(object, &cursor, &key, &value);) {
        dropper->path.size = path_size;
        tk_buffer_add_byte(&dropper->path, '.');
        char *room = tk_buffer_room(&dropper->path, key.size);
        if (room)
            tk_buffer_commit(&dropper->path, tk_put_json_unescaped(room, key));
        if (tk_hits_of(dropper->matcher, TK_SUBJECT_DROPPED_ARG, tk_buffer_str(&dropper->path)))
            continue;
        tk_buffer_add_text(&dropper->text, separator);
        tk_buffer_add(&dropper->text, key.data - 1, key.size + strlen("\"\":"));
        if (value.data[0] == '{')
            add_object(dropper, value);
        else
            tk_buffer_add_str(&dropper->text, value);
        separator = ",";
    }
    tk_buffer_add_byte(&dropper->text, '}');
}

static void drop_nested(arg_dropper *dropper, tk_arg *arg, tk_arena *arena)
{
    dropper->path.size = dropper->text.size = 0;
    tk_buffer_add_str(&dropper->path, arg->key);
    add_object(dropper, arg->text);
    if (dropper->text.size != arg->text.size)
        arg->text = tk_arena_copy(arena, tk_buffer_str(&dropper->text));
}

static void drop_from_event(arg_dropper *dropper, tk_event *event, tk_arena *arena)
{
    uint32_t kept = 0;
    for (uint32_t index = 0; index < event->arg_count; index++) {
        tk_arg *arg = &event->args[index];
        if (tk_hits_of(dropper->matcher, TK_SUBJECT_DROPPED_ARG, arg->key))
            continue;
        if (dropper->has_paths && arg->type == TRACEKIT_TYPE_JSON &&
            tk_str_starts_with(arg->text, TK_STR("{")))
            drop_nested(dropper, arg, arena);
        event->args[kept++] = *arg;
    }
    event->arg_count = kept;
    if (kept == 0)
        event->flags &= (uint16_t)~TK_HAS_ARGS;
}

void tk_drop_args(tk_matcher *matcher, tk_batch *batch)
{
    const tk_conditions *patterns = &matcher->selection->conditions[TK_SUBJECT_DROPPED_ARG];
    arg_dropper dropper = {.matcher = matcher};
    for (size_t index = 0; index < patterns->count; index++)
        dropper.has_paths |= strchr(patterns->items[index].text, '.') != NULL;
    for (size_t index = 0; patterns->count && index < batch->events.count; index++) {
        tk_event *event = &batch->events.items[index];
        if (event->arg_count && !needs_its_args(event))
            drop_from_event(&dropper, event, &batch->arena);
    }
    if (dropper.path.failed || dropper.text.failed || batch->arena.failed)
        tk_fail_memory(matcher->error);
    tk_buffer_free(&dropper.path);
    tk_buffer_free(&dropper.text);
}
