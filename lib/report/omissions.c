#include "report/omissions.h"

#include "model/notice.h"
#include "report/figures.h"

enum {
    WITHOUT_TIME,
    WITHOUT_LENGTH,
    OVERFLOW,
    RING,
    KINDS
};

static bool has_kind(const tk_omissions *omissions, int kind)
{
    const bool has[KINDS] = {omissions->without_time, omissions->without_length,
                             omissions->overflowed, omissions->ring_wrapped};
    return has[kind];
}

static void describe_kind(tk_buffer *text, const tk_omissions *omissions, int kind)
{
    if (kind == WITHOUT_TIME) {
        tk_add_counted(text, omissions->without_time, "span or counter sample",
                       "spans or counter samples");
        tk_buffer_add_text(text, " without a valid time");
    } else if (kind == WITHOUT_LENGTH) {
        tk_add_counted(text, omissions->without_length, "span", "spans");
        tk_buffer_add_text(text, " with a negative or unreadable duration");
    } else if (kind == RING) {
        tk_buffer_add_text(text, "the oldest events, which the flight recorder dropped");
    } else if (omissions->lost_events) {
        tk_buffer_add_text(text, "at least ");
        tk_add_counted(text, omissions->lost_events, "event", "events");
        tk_buffer_add_text(text, " that the producer lost");
    } else {
        tk_buffer_add_text(text, "events that the producer lost and did not count");
    }
}

void tk_describe_omissions(tk_buffer *text, const tk_omissions *omissions)
{
    const char *separator = "";
    for (int kind = 0; kind < KINDS; kind++) {
        if (has_kind(omissions, kind)) {
            tk_buffer_add_text(text, separator);
            describe_kind(text, omissions, kind);
            separator = "; ";
        }
    }
}

json_t *tk_json_omissions(const tk_omissions *omissions)
{
    return json_pack("{sI sI sI sb sb}", "without_time", (json_int_t)omissions->without_time,
                     "without_length", (json_int_t)omissions->without_length, "lost_events",
                     (json_int_t)omissions->lost_events, "overflowed", omissions->overflowed,
                     "ring_wrapped", omissions->ring_wrapped);
}

tracekit_status tk_notify_omissions(const tk_omissions *omissions, const tk_source *source,
                                    tk_error *error)
{
    static const char *const rules[KINDS] = {"missing-time", "negative-duration", "lost-events",
                                             "lost-events"};
    for (int kind = 0; kind < KINDS && !error->status; kind++) {
        if (!has_kind(omissions, kind))
            continue;
        bool is_misread = kind == WITHOUT_TIME && omissions->has_unreadable_time;
        tk_buffer text = {0};
        describe_kind(&text, omissions, kind);
        if (text.failed)
            tk_fail_memory(error);
        else
            tk_notify(&source->options, is_misread ? TRACEKIT_NOTICE_LOST : TRACEKIT_NOTICE_WARNING,
                      rules[kind], source->name, "the figures leave out %.*s%s",
                      TK_STR_ARGS(tk_buffer_str(&text)), is_misread ? "; " TK_TIME_UNIT_HINT : "");
        tk_buffer_free(&text);
    }
    return error->status;
}
