/* Counting the payloads that are left out, by kind. */
#include "formats/perfetto/read/reading.h"

enum {
    MOST_UNNAMED = 8 /* kinds that the message gives by number */
};

/* Those without a name tell of the recording itself, and hold nothing that a viewer draws. */
static const struct {
    uint32_t number;
    const char *name;
} kinds[] = {
    {0, "top-level field"},
    {TK_PB_PACKET_FTRACE_EVENTS, "ftrace"},
    {TK_PB_PACKET_CHROME_EVENTS, "embedded JSON or ftrace text"},
    {7, "system counter"},
    {9, "process counter"},
    {37, "heap profile"},
    {38, "battery"},
    {39, "Android log"},
    {40, "power rail"},
    {TK_PB_PACKET_COMPRESSED_DEFLATE, "twice deflated"},
    {52, "GPU counter"},
    {53, "GPU render stage"},
    {56, "heap graph"},
    {61, "module symbol"},
    {73, "memory dump"},
    {76, "frame timeline"},
    {TK_PB_PACKET_COMPRESSED_ZSTD, "twice compressed"},
    {135, "stack sample"},
    {TK_PB_PACKET_TRACE_CONFIG, NULL},
    {34, NULL}, /* ftrace's statistics */
    {35, NULL}, /* the service's statistics */
    {TK_PB_PACKET_SYNC_MARKER, NULL},
    {45, NULL},  /* system information */
    {47, NULL},  /* packages */
    {51, NULL},  /* Chrome's version and settings */
    {69, NULL},  /* the service's events */
    {89, NULL},  /* the trace's uuid */
    {90, NULL},  /* the range of interest */
    {124, NULL}, /* provenance */
};

static size_t kind_of(uint64_t number)
{
    size_t kind = 0;
    while (kind < TK_COUNT(kinds) && kinds[kind].number != number)
        kind++;
    return kind;
}

void tk_pb_count_unread(tk_pb_reading *reading, uint32_t payload_number)
{
    size_t kind = kind_of(payload_number);
    if (kind < TK_COUNT(kinds) && !kinds[kind].name)
        return;
    if (!reading->unread.count)
        reading->first_unread = tk_pb_place(reading).offset;
    uint64_t *count = tk_pb_check(reading, tk_word_map_get(&reading->unread, payload_number, NULL));
    if (count)
        ++*count;
}

void tk_pb_report_unread(tk_pb_reading *reading)
{
    if (!reading->unread.count)
        return;
    tk_buffer message = {.arena = &reading->batch->arena};
    const char *separator = "packets that tracekit does not read were left out: ";
    uint64_t total = 0;
    size_t unnamed = 0;
    size_t cursor = 0;
    uint64_t number;
    for (const uint64_t *count; (count = tk_word_map_next(&reading->unread, &cursor, &number));) {
        size_t kind = kind_of(number);
        total += *count;
        if (kind == TK_COUNT(kinds) && ++unnamed > MOST_UNNAMED)
            continue;
        tk_buffer_printf(&message, "%s%llu ", separator, (unsigned long long)*count);
        if (kind < TK_COUNT(kinds))
            tk_buffer_add_text(&message, kinds[kind].name);
        else
            tk_buffer_printf(&message, "of field %llu", (unsigned long long)number);
        separator = ", ";
    }
    if (unnamed > MOST_UNNAMED)
        tk_buffer_add_text(&message, ", and others");
    tk_diagnostic unread = {.fault = TK_PB_FAULT(UNREAD_PACKETS),
                            .place.offset = reading->first_unread,
                            .count = total,
                            .events_before = reading->batch->events.count,
                            .message = tk_buffer_terminate(&message)};
    if (!TK_PUSH(reading->batch->diagnostics, unread))
        tk_fail_memory(reading->error);
}
