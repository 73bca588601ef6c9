/* The reader of Perfetto's protobuf: it survives anything, and gives valid events. */
#include <string.h>

#include "base/json_text.h"
#include "fuzz.h"
#include "model/options.h"

static bool is_protobuf(bytes trace)
{
    tracekit_source *source = tracekit_read_memory(trace.data, trace.size, "input", NULL);
    tracekit_format format = tracekit_source_format(source);
    tracekit_source_free(source);
    return format == TRACEKIT_FORMAT_PERFETTO;
}

/* As validate reads it, and as print shows it. */
static void describe_events(bytes trace)
{
    tracekit_options *options = fuzz_options(NULL);
    options->as_displayed = true;
    tracekit_source *source = tracekit_read_memory(trace.data, trace.size, "input", options);
    const tracekit_event *event;
    while (tracekit_source_next(source, &event) == TRACEKIT_OK) {
        char line[256];
        tracekit_event_describe(event, line, sizeof line);
    }
    tracekit_source_free(source);
    tracekit_options_free(options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bytes trace = {data, size};
    if (!is_protobuf(trace))
        return 0;
    describe_events(trace);
    if (read_every_way(trace).status != TRACEKIT_OK)
        return 0;
    bytes json = converted(trace, TRACEKIT_FORMAT_JSON, size % 2);
    REQUIRE(tk_json_is_valid(tk_str_of(json.data, json.size), TK_JSON_MAX_DEPTH + 2),
            "output is strictly valid", strndup(json.data, json.size));
    free_bytes(json);
    return 0;
}
