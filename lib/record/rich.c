/* Events that need more than a plain record go through the model and the lossless FXT encoder. */
#include "base/json_text.h"
#include "formats/fxt/encoder.h"
#include "model/phase.h"
#include "model/value_text.h"
#include "record/core/embed.h"
#include "record/core/request.h"
#include "timeline/links.h"

/* JSON that is not valid is kept as a string. */
static tk_arg json_argument(tk_str key, tk_str text, tk_arena *arena)
{
    char *compact = tk_arena_take(arena, text.size + TK_BUFFER_SLACK);
    if (!compact || !tk_json_is_valid(text, TK_JSON_MAX_DEPTH / 2))
        return tk_arg_of_string(key, text);
    size_t size = (size_t)(tk_put_json_compact(compact, text) - compact);
    return tk_arg_of_text(key, TRACEKIT_TYPE_JSON, tk_str_of(compact, size));
}

static tk_arg argument_of(const tracekit_detail *detail, tk_arena *arena)
{
    tk_str key = tk_detail_key(detail);
    switch (detail->type) {
    case TRACEKIT_DETAIL_BOOL:
        return tk_arg_of_word(key, TRACEKIT_TYPE_BOOL, detail->value.word != 0);
    case TRACEKIT_DETAIL_INT:
        return tk_arg_of_int(key, (int64_t)detail->value.word);
    case TRACEKIT_DETAIL_UINT:
        return tk_arg_of_uint(key, detail->value.word);
    case TRACEKIT_DETAIL_DOUBLE:
        return tk_arg_of_word(key, TRACEKIT_TYPE_DOUBLE, detail->value.word);
    case TRACEKIT_DETAIL_POINTER:
        return tk_arg_of_word(key, TRACEKIT_TYPE_POINTER, detail->value.word);
    case TRACEKIT_DETAIL_KOID:
        return tk_arg_of_word(key, TRACEKIT_TYPE_KOID, detail->value.word);
    default:
        if (!tk_detail_has_text(detail))
            return tk_arg_of_word(key, TRACEKIT_TYPE_NULL, 0);
        if (detail->type == TRACEKIT_DETAIL_JSON)
            return json_argument(key, tk_detail_text(detail), arena);
        return tk_arg_of_string(key, tk_detail_text(detail));
    }
}

static tk_arg stack_field(const tracekit_detail *stack, tk_arena *arena)
{
    const char *const *frames = stack->value.data;
    tk_buffer text = {.arena = arena};
    tk_buffer_add_byte(&text, '[');
    for (size_t i = 0; frames && i < stack->size; i++) {
        if (i > 0)
            tk_buffer_add_byte(&text, ',');
        tk_add_json_string(&text, tk_str_from(frames[i] ? frames[i] : ""));
    }
    tk_buffer_add_byte(&text, ']');
    return tk_arg_of_text(TK_STR("stack"), TRACEKIT_TYPE_JSON, tk_buffer_str(&text));
}

/* Chrome's viewers look for an object's state in the argument "snapshot". */
static void nest_in_snapshot(tk_event *event, tk_arena *arena)
{
    if (TK_ARG(event, "snapshot"))
        return;
    tk_buffer text = {.arena = arena};
    tk_buffer_add_byte(&text, '{');
    for (uint32_t i = 0; i < event->arg_count; i++) {
        if (i > 0)
            tk_buffer_add_byte(&text, ',');
        tk_add_json_string(&text, event->args[i].key);
        tk_buffer_add_byte(&text, ':');
        tk_add_value(&text, &event->args[i]);
    }
    tk_buffer_add_byte(&text, '}');
    event->args[0] = tk_arg_of_text(TK_STR("snapshot"), TRACEKIT_TYPE_JSON, tk_buffer_str(&text));
    event->arg_count = 1;
}

static void add_details(tk_event *event, const tk_request *request, tk_arena *arena)
{
    size_t count = tk_request_detail_count(request);
    event->args = tk_arena_take(arena, (count + 1) * sizeof *event->args);
    if (!event->args)
        return;
    for (size_t i = 0; i < count; i++) {
        const tracekit_detail *detail = tk_request_detail(request, i);
        if (tk_detail_is_argument(detail))
            event->args[event->arg_count++] = argument_of(detail, arena);
        else if (detail->type == TRACEKIT_DETAIL_STACK)
            tk_event_set_field(event, stack_field(detail, arena), arena);
    }
    if (event->phase == 'O')
        nest_in_snapshot(event, arena);
    if (event->arg_count > 0)
        event->flags |= TK_HAS_ARGS;
}

static void add_link(tk_event *event, uint64_t id, tk_arena *arena)
{
    char phase = event->phase;
    if (tk_is_async(phase) || tk_is_flow(phase) || tk_is_object(phase) || id != 0)
        tk_event_set_field(event, tk_id_field(id, arena), arena);
    if (phase == 'f')
        tk_event_set_field(event, tk_arg_of_string(TK_STR("bp"), TK_STR("e")), arena);
}

bool tk_record_encode_rich(const tk_request *request, tk_buffer *records)
{
    tk_event event = {.phase = (char)request->phase,
                      .flags = TK_HAS_NAME,
                      .pid = tk_id_of(request->pid),
                      .tid = tk_id_of(request->tid),
                      .name = request->name->text,
                      .category = request->category->text};
    if (event.category.size > 0)
        event.flags |= TK_HAS_CATEGORY;
    if (event.phase != TRACEKIT_PHASE_METADATA) {
        event.flags |= TK_HAS_TIME;
        event.time = request->time;
    }
    if (event.phase == TRACEKIT_PHASE_COMPLETE) {
        event.flags |= TK_HAS_DURATION;
        event.duration = tk_subtract_clamped(request->end, request->time);
    }
    tk_arena *arena = records->arena;
    tk_error error = {0};
    add_link(&event, request->id, arena);
    add_details(&event, request, arena);
    return !arena->failed && tk_fxt_encode_standalone(&event, records, &error) == TRACEKIT_OK &&
           records->size > 0;
}
