/* The FXT reader, tracekit's own blobs included: it survives anything, and gives sound events. */
#include <stdlib.h>
#include <string.h>

#include "base/json_text.h"
#include "fuzz.h"
#include "model/options.h"

/* As the checks of a trace's display read it, and as `print` shows it. */
static void describe_records(bytes trace)
{
    tracekit_options *options = fuzz_options(NULL);
    options->as_displayed = trace.size / 8 % 2;
    tracekit_source *source = tracekit_read_memory(trace.data, trace.size, "input", options);
    const tracekit_event *event;
    while (tracekit_source_next(source, &event) == TRACEKIT_OK) {
        char line[256];
        tracekit_event_describe(event, line, sizeof line);
        for (const char *at = line; *at; at++)
            REQUIRE((unsigned char)*at >= ' ', "no control reaches a terminal", line);
    }
    tracekit_source_free(source);
    tracekit_options_free(options);
}

static void check(bytes trace)
{
    describe_records(trace);
    if (read_every_way(trace).status != TRACEKIT_OK)
        return;
    bytes json = converted(trace, TRACEKIT_FORMAT_JSON, true);
    REQUIRE(tk_json_is_valid(tk_str_of(json.data, json.size), TK_JSON_MAX_DEPTH),
            "output is strictly valid", strndup(json.data, json.size));
    free_bytes(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char little_magic[8] = {0x10, 0x00, 0x04, 0x46, 0x78, 0x54, 0x16, 0x00};
    static const char big_magic[8] = {0x00, 0x16, 0x54, 0x78, 0x46, 0x04, 0x00, 0x10};
    if (size < sizeof little_magic)
        return 0;
    /* Whatever became of the magic, the input goes to the FXT reader. */
    char *trace = malloc(size);
    REQUIRE(trace, "there is memory", "");
    memcpy(trace, data, size);
    memcpy(trace, data[0] == 0 ? big_magic : little_magic, sizeof little_magic);
    check((bytes){trace, size});
    free(trace);
    return 0;
}
