#include "formats/json/encoder.h"

#include <stdlib.h>

#include "base/json_text.h"
#include "formats/json/event_text.h"
#include "formats/json/values.h"
#include "model/ahead.h"
#include "model/notice.h"

/* Members that come after events wait for the array to end, as more events may follow them. */
enum {
    MOST_HELD_BYTES = 4 * 1024 * 1024
};

typedef struct json_encoder {
    tk_encoder encoder;
    tracekit_format format;
    tk_options options;
    bool opened; /* the outermost bracket is written */
    bool in_array;
    bool had_array;
    bool has_items; /* the array has an event */
    bool in_member;
    bool repeated_array;
    tk_buffer held;
    tk_json_text_state text;
} json_encoder;

static void start_object_member(json_encoder *json, tk_buffer *out, tk_str key)
{
    tk_buffer_add_text(out, json->opened ? ",\n" : "{");
    json->opened = true;
    tk_add_json_string(out, key);
    tk_buffer_add_byte(out, ':');
}

static void open_array(json_encoder *json, tk_buffer *out)
{
    if (json->format == TRACEKIT_FORMAT_JSON)
        start_object_member(json, out, TK_STR("traceEvents"));
    if (json->format != TRACEKIT_FORMAT_JSON_LINES)
        tk_buffer_add_byte(out, '[');
    json->repeated_array |= json->had_array;
    json->in_array = true;
    json->had_array = true;
    json->has_items = false;
}

static void close_array(json_encoder *json, tk_buffer *out)
{
    if (json->format != TRACEKIT_FORMAT_JSON_LINES)
        tk_buffer_add_text(out, "\n]");
    tk_buffer_add_str(out, tk_buffer_str(&json->held));
    json->held.size = 0;
    json->in_array = false;
}

static inline void start_item(json_encoder *json, tk_buffer *out)
{
    if (TK_UNLIKELY(!json->in_array))
        open_array(json, out);
    if (json->format == TRACEKIT_FORMAT_JSON_LINES)
        return;
    if (json->has_items)
        tk_buffer_add(out, ",\n", 2);
    else
        tk_buffer_add_byte(out, '\n');
    json->has_items = true;
}

static inline void end_item(const json_encoder *json, tk_buffer *out)
{
    if (json->format == TRACEKIT_FORMAT_JSON_LINES)
        tk_buffer_add_byte(out, '\n');
}

static void add_member_as_event(json_encoder *json, const tk_event *piece, tk_buffer *out)
{
    if (!json->in_member) {
        start_item(json, out);
        tk_buffer_add_text(out, TK_JSON_MEMBERS_START "{");
        tk_add_json_string(out, piece->name);
        tk_buffer_add_byte(out, ':');
    }
    tk_buffer_add_str(out, tk_member_text(piece));
    if (!(piece->flags & TK_MEMBER_CONTINUES)) {
        tk_buffer_add_text(out, "}}");
        end_item(json, out);
    }
}

static void add_member(json_encoder *json, const tk_event *piece, tk_buffer *out)
{
    bool would_hide_events = TK_STR_IS(piece->name, "traceEvents");
    if (would_hide_events && !json->in_member && TK_STR_IS(tk_member_text(piece), "null"))
        return;
    if (json->format != TRACEKIT_FORMAT_JSON || would_hide_events) {
        add_member_as_event(json, piece, out);
    } else {
        tk_buffer *target = json->in_array ? &json->held : out;
        if (!json->in_member)
            start_object_member(json, target, piece->name);
        tk_buffer_add_str(target, tk_member_text(piece));
        if (json->held.size > MOST_HELD_BYTES)
            close_array(json, out);
    }
    json->in_member = piece->flags & TK_MEMBER_CONTINUES;
}

static tracekit_status encode(tk_encoder *encoder, const tk_event *events, size_t count,
                              tk_buffer *out, tk_error *error)
{
    json_encoder *json = (json_encoder *)encoder;
    for (const tk_event *event = events; count; event++, count--) {
        tk_expect_later_events(event, count);
        if (TK_UNLIKELY(event->phase == TRACEKIT_PHASE_MEMBER)) {
            add_member(json, event, out);
        } else if (TK_UNLIKELY(json->in_member)) {
            return tk_fail_in_member(error);
        } else {
            start_item(json, out);
            tk_json_add_event(out, event, &json->text);
            end_item(json, out);
        }
    }
    return out->failed || json->held.failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

static tracekit_status finish(tk_encoder *encoder, tk_buffer *out, tk_error *error)
{
    json_encoder *json = (json_encoder *)encoder;
    if (json->in_member)
        return tk_fail_in_member(error);
    if (!json->had_array)
        open_array(json, out);
    if (json->in_array)
        close_array(json, out);
    if (json->format != TRACEKIT_FORMAT_JSON_LINES)
        tk_buffer_add_text(out, json->format == TRACEKIT_FORMAT_JSON ? "}\n" : "\n");
    if (json->text.replaced)
        tk_notify(&json->options, TRACEKIT_NOTICE_WARNING, "output-not-utf8", NULL,
                  "JSON cannot hold bytes that are not UTF-8; %zu became U+FFFD. FXT keeps them",
                  json->text.replaced);
    if (json->repeated_array)
        tk_notify(&json->options, TRACEKIT_NOTICE_WARNING, "output-events-split", NULL,
                  "events follow a large top-level member, so the output has \"traceEvents\" more "
                  "than once; viewers need it converted again without --keep-order");
    return out->failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

static void free_encoder(tk_encoder *encoder)
{
    tk_buffer_free(&((json_encoder *)encoder)->held);
    free(encoder);
}

tk_encoder *tk_json_encoder_new(tracekit_format format, bool sorted, const tk_options *options)
{
    (void)sorted;
    json_encoder *json = calloc(1, sizeof *json);
    if (!json)
        return NULL;
    json->encoder = (tk_encoder){encode, finish, free_encoder};
    json->format = format;
    json->options = *options;
    return &json->encoder;
}
