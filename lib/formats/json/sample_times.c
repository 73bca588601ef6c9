#include "formats/json/sample_times.h"

#include "formats/json/values.h"

/* The digits are read again, as microseconds would have rounded a second's fraction. */
static tracekit_status scale(void *context, tk_str item, tk_event *sample)
{
    const tracekit_time_unit *unit = context;
    tk_str text;
    if ((sample->flags & TK_HAS_TIME) && tk_json_find(item, "ts", &text) &&
        !tk_json_parse_time(tk_unquoted(text), *unit, &sample->time))
        sample->time = sample->time < 0 ? -INT64_MAX : INT64_MAX;
    return TRACEKIT_OK;
}

tracekit_status tk_json_scale_samples(tk_sample_mover *mover, tk_batch *batch,
                                      const tk_options *options, tk_error *error)
{
    tracekit_time_unit unit = options->time_unit;
    mover->move = scale;
    mover->context = &unit;
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        tk_event event = batch->events.items[index];
        tk_str text;
        if (event.phase == TRACEKIT_PHASE_MEMBER &&
            tk_move_sample_piece(mover, &event, options->max_event_size, &text, error)) {
            event.args[0].text = tk_arena_copy(&batch->arena, text);
            /* No item has ended in it. The faults that follow are then one event earlier. */
            for (size_t at = 0; !text.size && at < batch->diagnostics.count; at++)
                batch->diagnostics.items[at].events_before -=
                    batch->diagnostics.items[at].events_before > kept;
            if (!text.size)
                continue;
        }
        batch->events.items[kept++] = event;
    }
    batch->events.count = kept;
    mover->context = NULL;
    return batch->arena.failed ? tk_fail_memory(error) : error->status;
}
