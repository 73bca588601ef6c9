/* The top-level members that a trace's metadata becomes. */
#include "base/json_text.h"
#include "base/number_format.h"
#include "base/utf8.h"
#include "formats/perfetto/read/annotations.h"
#include "formats/perfetto/read/metadata.h"
#include "model/wall_clock.h"

enum {
    PIECE_SIZE = 256 * 1024
};

void tk_pb_give_member(tk_pb_reading *reading, tk_str key, tk_str text, bool continues)
{
    if (tk_batch_add_member(reading->batch, key, text, continues))
        tk_event_set_place(&TK_LAST(reading->batch->events), tk_pb_place(reading));
    else
        tk_fail_memory(reading->error);
}

/* The last value of a key holds. */
static void keep(tk_pb_reading *reading, tk_str entry, tk_arg value)
{
    reading->is_broken |= !tk_pb_is_message(entry);
    reading->text.size = 0;
    tk_pb_add_json(reading, &value);
    tk_str key = tk_pb_find_bytes(entry, TK_PB_METADATA_KEY);
    tk_str *kept = key.size && !reading->is_broken
                       ? tk_pb_check(reading, tk_map_get(&reading->metadata, key, NULL))
                       : NULL;
    if (kept && !tk_str_equal(*kept, tk_buffer_str(&reading->text)))
        *kept = tk_arena_copy(&reading->kept, tk_buffer_str(&reading->text));
}

static void read_chrome_metadata(tk_pb_reading *reading, tk_str entry)
{
    tk_arg value = {0};
    tk_pb_cursor fields = tk_pb_open(entry);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_BYTES(TK_PB_CHROME_METADATA_STRING))
            value = tk_arg_of_string(value.key, tk_pb_bytes(field));
        else if (field.tag == TK_PB_VARINT(TK_PB_CHROME_METADATA_BOOL))
            value = tk_arg_of_word(value.key, TRACEKIT_TYPE_BOOL, field.value != 0);
        else if (field.tag == TK_PB_VARINT(TK_PB_CHROME_METADATA_INT))
            value = tk_arg_of_int(value.key, (int64_t)field.value);
        else if (field.tag == TK_PB_BYTES(TK_PB_CHROME_METADATA_JSON))
            tk_pb_read_json(reading, tk_pb_bytes(field), 1, &value);
    }
    keep(reading, entry, value);
}

void tk_pb_read_chrome_events(tk_pb_reading *reading, tk_str bundle)
{
    bool has_more = false;
    tk_pb_cursor fields = tk_pb_open(bundle);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_BYTES(TK_PB_CHROME_EVENTS_METADATA))
            read_chrome_metadata(reading, tk_pb_bytes(field));
        else
            has_more = true;
    }
    tk_pb_close(reading, fields);
    if (has_more)
        tk_pb_count_unread(reading, TK_PB_PACKET_CHROME_EVENTS);
}

void tk_pb_read_attributes(tk_pb_reading *reading, tk_str attributes)
{
    tk_pb_cursor fields = tk_pb_open(attributes);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag != TK_PB_BYTES(TK_PB_ATTRIBUTES_ENTRIES))
            continue;
        tk_str entry = tk_pb_bytes(field);
        tk_str text = tk_pb_find_bytes(entry, TK_PB_ATTRIBUTE_STRING);
        int64_t number = (int64_t)tk_pb_find_varint(entry, TK_PB_ATTRIBUTE_INT);
        keep(reading, entry,
             text.data ? tk_arg_of_string(TK_STR(""), text) : tk_arg_of_int(TK_STR(""), number));
    }
    tk_pb_close(reading, fields);
}

void tk_pb_give_metadata(tk_pb_reading *reading)
{
    if (reading->trace_clock.has_unix_base) {
        char digits[TK_NUMBER_MAX];
        char *end = tk_put_int(digits, reading->trace_clock.unix_base);
        tk_pb_give_member(reading, TK_STR(TK_BASE_MEMBER),
                          tk_str_of(digits, (size_t)(end - digits)), false);
    }
    tk_buffer *text = &reading->text;
    size_t count = reading->metadata.entries.count;
    text->size = 0;
    for (size_t index = 0; index < count && !text->failed; index++) {
        const tk_map_entry *entry = &reading->metadata.entries.items[index];
        tk_buffer_add_byte(text, index ? ',' : '{');
        tk_add_json_string(text, entry->key);
        tk_buffer_add_byte(text, ':');
        tk_buffer_add_str(text, *(const tk_str *)entry->value);
    }
    if (count)
        tk_buffer_add_byte(text, '}');
    for (tk_str rest = tk_buffer_str(text); rest.size && !text->failed && !reading->kept.failed;) {
        tk_str piece = tk_utf8_prefix(rest, PIECE_SIZE);
        rest = tk_str_of(rest.data + piece.size, rest.size - piece.size);
        tk_pb_give_member(reading, TK_STR("metadata"), piece, rest.size);
    }
}
