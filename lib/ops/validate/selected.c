#include "ops/validate/selected.h"

#include "model/edit.h"
#include "ops/validate/diversion.h"
#include "timeline/role.h"

/* Lends the input to a filter. */
typedef struct loan {
    tk_source base;
    tk_source *lent;
} loan;

/*
 * A filter drops a flow event whose other end it does not take. That must not hide its faults, so
 * each gets a twin without an id, which is judged by itself.
 */
static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    tk_source *lent = ((loan *)source)->lent;
    tracekit_status status = tk_pull(lent, batch);
    if (status != TRACEKIT_OK)
        return status == TRACEKIT_EOF ? status : tk_fail_like(&source->error, &lent->error);
    for (size_t index = 0, count = batch->events.count; index < count; index++) {
        tk_event twin = batch->events.items[index];
        if (tk_role_of(&twin) != TK_ROLE_FLOW)
            continue;
        twin.field_count = 0;
        twin.flags &= (uint16_t)~TK_FLOW_FLAGS;
        if (!TK_PUSH(batch->events, twin))
            return tk_fail_memory(&source->error);
    }
    return TRACEKIT_OK;
}

static tracekit_status rewind_loan(tk_source *source)
{
    tk_source *lent = ((loan *)source)->lent;
    tracekit_source_rewind(lent);
    return tk_fail_like(&source->error, &lent->error);
}

static tracekit_format format(tk_source *source)
{
    return tracekit_source_format(((loan *)source)->lent);
}

/* In the order of the file, events keep their places. */
static tk_source *new_filter(tk_source *input, const tracekit_selection *selection)
{
    static const tk_source_class class = {.pull = pull, .rewind = rewind_loan, .format = format};
    loan *self = tk_source_new(&class, sizeof *self, &input->options);
    if (!self)
        return NULL;
    self->lent = input;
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
    tk_divert_notices(input, options.notice_handler, options.notice_context);
    tk_fail_like(&input->error, &filter->error);
    tk_batch_free(&batch);
    tracekit_source_free(filter);
    return tracekit_source_rewind(input);
}
