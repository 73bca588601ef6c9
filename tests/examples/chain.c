/* Chains two operations: merges two ranks of a job, and keeps what their devices did. */
#include <stdio.h>

#include <tracekit/tracekit.h>

int main(void)
{
    tracekit_merger *merger = tracekit_merger_new(NULL);
    tracekit_merger_add(merger, tracekit_read_path("testdata/cases/merge-rank0.json", NULL));
    tracekit_merger_add(merger, tracekit_read_path("testdata/cases/merge-rank1.json", NULL));

    tracekit_selection *selection = tracekit_selection_new();
    tracekit_selection_include(selection, TRACEKIT_PROPERTY_CATEGORY, "device");
    tracekit_selection_set_must_match(selection, true);
    tracekit_source *source = tracekit_filter(tracekit_merge(merger), selection);
    tracekit_selection_free(selection);

    /* An error anywhere in the chain ends up here. */
    tracekit_writer *writer = tracekit_write_path("devices.fxt.gz", NULL);
    tracekit_status status = tracekit_writer_close_with(writer, source);
    if (status != TRACEKIT_OK)
        fprintf(stderr, "%s\n", tracekit_writer_message(writer));
    tracekit_writer_free(writer);
    tracekit_source_free(source);
    return status != TRACEKIT_OK;
}
