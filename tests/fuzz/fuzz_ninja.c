/* The .ninja_log reader: it survives anything, and no two edges of a lane overlap. */
#include "fuzz.h"
#include "model/threads.h"

static uint64_t check_lanes(bytes log, tracekit_builds builds)
{
    tracekit_options *options = fuzz_options(NULL);
    tracekit_options_set_builds(options, builds);
    tracekit_source *source =
        tracekit_sort(tracekit_read_memory(log.data, log.size, "input", options));
    tk_threads lanes = TK_THREADS_OF(int64_t);
    uint64_t count = 0;
    const tracekit_event *edge;
    while (tracekit_source_next(source, &edge) == TRACEKIT_OK) {
        if (edge->phase != TRACEKIT_PHASE_COMPLETE)
            continue;
        int64_t *busy = tk_thread_of(&lanes, edge);
        REQUIRE(busy && edge->time >= *busy, "an edge has its lane to itself", "");
        REQUIRE(edge->name.size && edge->duration >= 0, "an edge has a name and a length", "");
        *busy = tk_event_end(edge);
        count++;
    }
    tk_threads_free(&lanes);
    tracekit_source_free(source);
    tracekit_options_free(options);
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bytes log = {data, size};
    tracekit_source *source = tracekit_read_memory(data, size, "input", NULL);
    bool is_log = tracekit_source_format(source) == TRACEKIT_FORMAT_NINJA;
    tracekit_source_free(source);
    if (!is_log || read_every_way(log).status != TRACEKIT_OK)
        return 0;
    uint64_t last = check_lanes(log, TRACEKIT_BUILDS_LAST);
    uint64_t all = check_lanes(log, TRACEKIT_BUILDS_ALL);
    REQUIRE(last <= all && !last == !all, "the last build is a part of all", "");
    bytes json = converted(log, TRACEKIT_FORMAT_JSON, true);
    read_own_output(json);
    free_bytes(json);
    return 0;
}
