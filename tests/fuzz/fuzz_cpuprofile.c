/* The .cpuprofile reader: it survives anything, and its spans have a length and nest. */
#include "fuzz.h"

static void check_spans(tracekit_source *source)
{
    static int64_t ends[1 << 16];
    size_t depth = 0;
    int64_t latest = INT64_MIN;
    const tracekit_event *span;
    while (tracekit_source_next(source, &span) == TRACEKIT_OK &&
           depth < sizeof ends / sizeof *ends) {
        int64_t start = tracekit_event_time(span);
        int64_t length = tracekit_event_duration(span);
        REQUIRE(length > 0, "a span has a length", "");
        REQUIRE(start >= latest, "spans come in time order", "");
        latest = start;
        while (depth && ends[depth - 1] <= start)
            depth--;
        /* The longest length stands for any longer one. */
        int64_t end = length == INT64_MAX ? INT64_MAX : start + length;
        REQUIRE(!depth || end <= ends[depth - 1], "a span lies within its parent", "");
        ends[depth++] = end;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bytes profile = {data, size};
    tracekit_source *source = tracekit_read_memory(data, size, "input", NULL);
    bool is_profile = tracekit_source_format(source) == TRACEKIT_FORMAT_CPUPROFILE;
    if (is_profile)
        check_spans(source);
    tracekit_source_free(source);
    if (!is_profile || read_every_way(profile).status != TRACEKIT_OK)
        return 0;
    bytes json = converted(profile, TRACEKIT_FORMAT_JSON, true);
    REQUIRE(read_own_output(json).count == digest_of(profile, 0, 1).count, "no span is lost", "");
    free_bytes(json);
    tracekit_profile_free(tracekit_profile_read(tracekit_read_memory(data, size, "input", NULL)));
    return 0;
}
