#include "formats/fxt/write/shapes.h"

#include "base/utf8.h"
#include "formats/display/layout.h"

bool tk_plotted_arg(const tk_records *records, const tk_event *counter, uint32_t index,
                    tk_arg *plotted)
{
    if (!tk_plotted_value(counter, index, plotted))
        return false;
    plotted->key = tk_utf8_prefix(plotted->key, tk_longest_string(records));
    return true;
}

static bool shown_arg(const tk_records *records, const tk_arg *arg, tk_arg *shown)
{
    *shown = *arg;
    shown->key = tk_utf8_prefix(arg->key, tk_longest_string(records));
    if (arg->type == TRACEKIT_TYPE_BLOB)
        return arg->text.size <= TK_LONGEST_INLINE;
    if (tk_type_has_text(arg->type))
        shown->text = tk_utf8_prefix(arg->text, tk_longest_string(records));
    if (arg->type == TRACEKIT_TYPE_TIME)
        shown->type = TRACEKIT_TYPE_INT;
    return true;
}

static bool is_unchanged(const tk_arg *arg, const tk_arg *shown)
{
    return shown->type == arg->type && shown->key.size == arg->key.size &&
           (!tk_type_has_text(arg->type) || shown->text.size == arg->text.size);
}

bool tk_args_fit_record(const tk_event *event, size_t longest)
{
    for (uint32_t index = 0; index < event->arg_count; index++) {
        const tk_arg *arg = &event->args[index];
        if (arg->key.size > longest || arg->type >= TRACEKIT_TYPE_BLOB ||
            (tk_type_has_text(arg->type) && arg->text.size > longest))
            return false;
    }
    return event->arg_count <= TK_FXT_MAX_ARGS;
}

static bool choose(const tk_records *records, const tk_event *event, uint32_t index, tk_arg_use use,
                   uint32_t chosen, tk_arg *shown)
{
    const tk_arg *arg = &event->args[index];
    if (use == TK_ARGS_UNSHOWN || chosen == TK_FXT_MAX_ARGS)
        return false;
    if (use == TK_ARGS_PLOTTED)
        return tk_plotted_arg(records, event, index, shown);
    /* Viewers take an argument of this name for the thread's process. */
    if (use == TK_ARGS_NAMING && TK_STR_IS(arg->key, "process"))
        return false;
    return shown_arg(records, arg, shown);
}

const tk_arg *tk_shape_args(tk_notes *notes, const tk_event *event, tk_arg_use use, tk_arg *room,
                            uint32_t *count)
{
    tk_buffer *shape = &notes->shaper.shape;
    if (use == TK_ARGS_SHOWN && tk_args_fit_record(event, tk_longest_string(notes->records))) {
        /* Items are needed only up to the last nested value. */
        uint32_t last_nested = event->arg_count;
        while (last_nested && event->args[last_nested - 1].type != TRACEKIT_TYPE_JSON)
            last_nested--;
        for (uint32_t index = 0; index < last_nested; index++) {
            bool is_nested = event->args[index].type == TRACEKIT_TYPE_JSON;
            tk_buffer_add_byte(shape, is_nested ? TK_ITEM_JSON_ARG : TK_ITEM_RECORD_ARG);
        }
        *count = event->arg_count;
        return event->args;
    }

    *count = 0;
    size_t size_that_matters = shape->size; /* the record's last arguments need no items */
    for (uint32_t index = 0; index < event->arg_count; index++) {
        const tk_arg *arg = &event->args[index];
        tk_arg shown;
        bool is_shown = choose(notes->records, event, index, use, *count, &shown);
        if (is_shown)
            room[(*count)++] = shown;
        if (is_shown && is_unchanged(arg, &shown)) {
            bool is_nested = arg->type == TRACEKIT_TYPE_JSON;
            tk_buffer_add_byte(shape, is_nested ? TK_ITEM_JSON_ARG : TK_ITEM_RECORD_ARG);
            size_that_matters = is_nested ? shape->size : size_that_matters;
            continue;
        }
        if (is_shown)
            tk_buffer_add_byte(shape, TK_ITEM_SKIP_ARG);
        tk_shaper_add_arg(&notes->shaper, arg);
        size_that_matters = shape->size;
    }
    shape->size = size_that_matters;
    return room;
}
