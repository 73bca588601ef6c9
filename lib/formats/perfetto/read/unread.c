/* Counting the payloads that are left out, by kind. */
#include "formats/perfetto/read/reading.h"
#include "formats/perfetto/system.h"

enum {
    MOST_UNNAMED = 8 /* kinds that the message gives by number */
};

void tk_pb_count_unread(tk_pb_reading *reading, uint32_t payload_number)
{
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
        const char *name = tk_pb_payload_type_of((uint32_t)number).name;
        total += *count;
        if (!name && ++unnamed > MOST_UNNAMED)
            continue;
        tk_buffer_printf(&message, "%s%llu ", separator, (unsigned long long)*count);
        if (name)
            tk_buffer_add_text(&message, name);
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
