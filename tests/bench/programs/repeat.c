/*
 * repeat IN COPIES OUT: writes the trace that many times, each an hour after the last. Every copy
 * keeps the order of the input, so that sorting it is as much work.
 */
#include <stdio.h>
#include <stdlib.h>

#include <tracekit/tracekit.h>

#define HOUR INT64_C(3600000000000)

static void add_copy(tracekit_writer *writer, tracekit_source *source, long copy)
{
    const tracekit_event *event;
    while (tracekit_source_next(source, &event) == TRACEKIT_OK) {
        if (copy > 0 && tracekit_event_phase(event) == TRACEKIT_PHASE_MEMBER)
            continue;
        tracekit_draft *draft = tracekit_writer_add(writer, event);
        if (tracekit_event_has_time(event))
            tracekit_draft_set_time(draft, tracekit_event_time(event) + copy * HOUR);
    }
    tracekit_source_rewind(source);
}

int main(int count, char **words)
{
    if (count != 4)
        return 2;
    tracekit_options *options = tracekit_options_new();
    tracekit_options_set_keep_order(options, true);
    tracekit_options_set_jobs(options, 0);
    tracekit_source *source = tracekit_read_path(words[1], options);
    tracekit_writer *writer = tracekit_write_path(words[3], options);
    for (long copy = 0; copy < strtol(words[2], NULL, 10); copy++)
        add_copy(writer, source, copy);
    bool failed = tracekit_source_status(source) || tracekit_writer_close(writer);
    if (failed)
        fprintf(stderr, "%s%s\n", tracekit_source_message(source), tracekit_writer_message(writer));
    tracekit_writer_free(writer);
    tracekit_source_free(source);
    tracekit_options_free(options);
    return failed;
}
