#include "ops/validate/selected.h"

#include "model/edit.h"
#include "ops/filter/queries.h"
#include "ops/validate/diversion.h"
#include "timeline/role.h"

/* A source over the input that a filter can own and free, while the input stays the caller's. */
typedef struct borrower {
    tk_source base;
    tk_source *input;
} borrower;

/*
 * A filter drops a flow event whose other end it does not take. That must not hide its faults, so
 * each gets a copy without an id, which is judged by itself.
 */
static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    tk_source *input = ((borrower *)source)->input;
    tracekit_status status = tk_pull(input, batch);
    if (status != TRACEKIT_OK)
        return status == TRACEKIT_EOF ? status : tk_fail_like(&source->error, &input->error);
    for (size_t index = 0, count = batch->events.count; index < count; index++) {
        tk_event copy = batch->events.items[index];
        if (tk_role_of(&copy) != TK_ROLE_FLOW)
            continue;
        copy.field_count = 0;
        copy.flags &= (uint16_t)~TK_FLOW_FLAGS;
        if (!TK_PUSH(batch->events, copy))
            return tk_fail_memory(&source->error);
    }
    return TRACEKIT_OK;
}

static tracekit_status rewind_input(tk_source *source)
{
    tk_source *input = ((borrower *)source)->input;
    tracekit_source_rewind(input);
    return tk_fail_like(&source->error, &input->error);
}

static tracekit_format format(tk_source *source)
{
    return tracekit_source_format(((borrower *)source)->input);
}

/* In the order of the file, events keep their places. */
static tk_source *new_filter(tk_source *input, const tracekit_selection *selection)
{
    static const tk_source_class class = {.pull = pull, .rewind = rewind_input, .format = format};
    borrower *self = tk_source_new(&class, sizeof *self, &input->options);
    if (!self)
        return NULL;
    self->input = input;
    self->base.name = input->name;
    self->base.options.keep_order = true;
    return tracekit_filter(&self->base, selection);
}

tracekit_status tk_find_selected(tk_paged_array *offsets, tk_source *input,
                                 const tracekit_selection *selection)
{
    if (!tk_is_unread_file(input))
        return tk_fail(&input->error, TRACEKIT_ERROR_USAGE,
                       "%s: to check a selection, the trace must be a file", input->name);
    tk_source *filter = new_filter(input, selection);
    if (!filter)
        return tk_fail_memory(&input->error);
    /* The reader keeps its faults for the pass that listens. */
    tk_options options = input->options;
    tk_divert_notices(input, NULL, NULL);
    tk_batch batch = {0};
    while (tk_pull(filter, &batch) == TRACEKIT_OK) {
        for (size_t index = 0; index < batch.events.count; index++) {
            const tk_event *event = &batch.events.items[index];
            if (event->phase != TRACEKIT_PHASE_MEMBER && event->offset != TK_NO_OFFSET)
                *TK_PAGED_AT(offsets, uint8_t, event->offset / 8) |= 1U << event->offset % 8;
        }
    }
    if (tk_filter_matched_nothing(filter))
        tk_paged_array_free(offsets);
    tk_divert_notices(input, options.notice_handler, options.notice_context);
    tk_fail_like(&input->error, &filter->error);
    tk_batch_free(&batch);
    tracekit_source_free(filter);
    return tracekit_source_rewind(input);
}
