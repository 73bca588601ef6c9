/* The FXT reader, tracekit's own blobs included: it survives anything, and gives sound events. */
#include <stdlib.h>
#include <string.h>

#include <tracekit/filter.h>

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

/* A forged index may spoil a window, but nothing worse. */
static void cut_by_forged_index(bytes trace)
{
    bytes forged = with_forged_index(trace);
    tracekit_options *options = fuzz_options(NULL);
    options->jobs = trace.size / 8 % 8 ? 1 : 2;
    tracekit_selection *window = tracekit_selection_new();
    tracekit_selection_set_start(window, (int64_t)trace.size * 4, TRACEKIT_ORIGIN_TRACE);
    tracekit_selection_set_duration(window, 3000);
    tracekit_source *cut =
        tracekit_filter(tracekit_read_memory(forged.data, forged.size, "input", options), window);
    for (const tracekit_event *event; tracekit_source_next(cut, &event) == TRACEKIT_OK;)
        continue;
    REQUIRE(tracekit_source_status(cut) != TRACEKIT_ERROR_MEMORY, "it takes little memory", "");
    tracekit_source_free(cut);
    tracekit_selection_free(window);
    tracekit_options_free(options);
    free_bytes(forged);
}

static void check(bytes trace)
{
    describe_records(trace);
    cut_by_forged_index(trace);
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
