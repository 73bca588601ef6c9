/* Reads a trace of either format in time order, and prints its spans. */
#include <inttypes.h>
#include <stdio.h>

#include <tracekit/tracekit.h>

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : "testdata/game.json";
    tracekit_source *source = tracekit_sort(tracekit_read_path(path, NULL));
    const tracekit_event *event;
    while (tracekit_source_next(source, &event) == TRACEKIT_OK) {
        if (tracekit_event_phase(event) != TRACEKIT_PHASE_COMPLETE)
            continue;
        tracekit_string name = tracekit_event_name(event);
        printf("%.*s at %" PRId64 " for %" PRId64 " ns\n", (int)name.size, name.data,
               tracekit_event_time(event), tracekit_event_duration(event));
    }

    tracekit_status status = tracekit_source_status(source);
    if (status != TRACEKIT_OK)
        fprintf(stderr, "%s\n", tracekit_source_message(source));
    else if (tracekit_source_was_damaged(source))
        fprintf(stderr, "%s is damaged, and some events were skipped\n", path);
    tracekit_source_free(source);
    return status != TRACEKIT_OK;
}
