/* Reads a trace of any format, and prints its spans, indented by their depth. */
#include <inttypes.h>
#include <stdio.h>

#include <tracekit/tracekit.h>

int main(int argc, char **argv)
{
    const char *path = argc > 1 ? argv[1] : "testdata/game.json";
    tracekit_spans *spans = tracekit_spans_new();
    tracekit_spans_add(spans, tracekit_read_path(path, NULL));
    const tracekit_span *span;
    while (tracekit_spans_next(spans, &span) == TRACEKIT_OK) {
        tracekit_string name = tracekit_span_name(span);
        printf("%*s%.*s at %" PRId64 " for %" PRId64 " ns, %" PRId64 " of them its own\n",
               2 * (int)(tracekit_span_depth(span) - 1), "", (int)name.size, name.data,
               tracekit_span_start(span), tracekit_span_duration(span),
               tracekit_span_self_time(span));
    }

    tracekit_status status = tracekit_spans_status(spans);
    if (status != TRACEKIT_OK)
        fprintf(stderr, "%s\n", tracekit_spans_message(spans));
    tracekit_spans_free(spans);
    return status != TRACEKIT_OK;
}
