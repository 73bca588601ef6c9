/* The JSON reader: it survives anything, and agrees with jansson on what that accepts. */
#include <jansson.h>
#include <math.h>
#include <string.h>

#include "base/json_text.h"
#include "fuzz.h"

static bool is_time_key(const char *key)
{
    return !strcmp(key, "ts") || !strcmp(key, "dur") || !strcmp(key, "tts") || !strcmp(key, "tdur");
}

/* 1 and 1.0 are one number. A time may be rounded to a nanosecond, and jansson's to a double. */
static bool same_number(const json_t *a, const json_t *b, bool is_time)
{
    if (json_is_integer(a) && json_is_integer(b))
        return json_integer_value(a) == json_integer_value(b);
    double error = fabs(json_number_value(a) - json_number_value(b));
    return error <= (is_time ? 0.0005001 + fabs(json_number_value(a)) * 0x1p-51 : 0);
}

static bool same_value(json_t *a, json_t *b, bool is_time);

static bool same_object(json_t *a, json_t *b, bool is_event)
{
    if (!json_is_object(b) || json_object_size(a) != json_object_size(b))
        return false;
    for (void *member = json_object_iter(a); member; member = json_object_iter_next(a, member)) {
        const char *key = json_object_iter_key(member);
        if (!same_value(json_object_iter_value(member), json_object_get(b, key),
                        is_event && is_time_key(key)))
            return false;
    }
    return true;
}

static bool same_value(json_t *a, json_t *b, bool is_time)
{
    if (json_is_number(a) && json_is_number(b))
        return same_number(a, b, is_time);
    if (json_is_object(a))
        return same_object(a, b, false);
    if (!json_is_array(a))
        return json_equal(a, b);
    bool same = json_is_array(b) && json_array_size(a) == json_array_size(b);
    for (size_t index = 0; same && index < json_array_size(a); index++)
        same = same_value(json_array_get(a, index), json_array_get(b, index), false);
    return same;
}

static json_t *events_of(json_t *trace)
{
    return json_is_object(trace) ? json_object_get(trace, "traceEvents") : trace;
}

/* An array of objects, of which the first that is no filler has a phase. */
static bool is_plain_trace(json_t *trace)
{
    json_t *events = events_of(trace);
    json_t *first = NULL;
    for (size_t index = 0; index < json_array_size(events); index++) {
        json_t *event = json_array_get(events, index);
        if (!json_is_object(event))
            return false;
        if (!first && json_object_size(event) > 0)
            first = event;
    }
    return json_string_length(json_object_get(first, "ph")) == 1 &&
           !json_object_get(trace, "ph"); /* which would make it a line of JSON Lines */
}

static void require_same_trace(json_t *input, json_t *output, const char *text)
{
    json_t *read = events_of(input);
    json_t *written = events_of(output);
    size_t count = 0;
    for (size_t index = 0; index < json_array_size(read); index++) {
        json_t *event = json_array_get(read, index);
        if (json_object_size(event) > 0)
            REQUIRE(same_object(event, json_array_get(written, count++), true),
                    "events are as jansson reads them", text);
    }
    REQUIRE(count == json_array_size(written), "no event is added", text);
    json_object_del(output, "traceEvents");
    json_object_del(input, "traceEvents");
    REQUIRE(json_is_object(input) ? same_object(input, output, false) : !json_object_size(output),
            "members are as jansson reads them", text);
}

static void compare_with_jansson(json_t *input, digest sum, bytes trace)
{
    if (sum.status == TRACEKIT_ERROR_LIMIT) /* jansson nests deeper */
        return;
    REQUIRE(sum.status == TRACEKIT_OK, "a valid trace is read", tracekit_status_text(sum.status));
    REQUIRE(sum.worst.level < TRACEKIT_NOTICE_MENDED, "valid JSON needs no mending",
            sum.worst.rule);
    bytes json = converted(trace, TRACEKIT_FORMAT_JSON, true);
    char *text = strndup(json.data, json.size);
    json_error_t error;
    json_t *output = json_loadb(json.data, json.size, JSON_ALLOW_NUL, &error);
    REQUIRE(output, "jansson reads the output", error.text);
    require_same_trace(input, output, text);
    json_decref(output);
    free(text);
    free_bytes(json);
}

static void require_valid_output(bytes trace)
{
    bytes json = converted(trace, TRACEKIT_FORMAT_JSON, true);
    REQUIRE(tk_json_is_valid(tk_str_of(json.data, json.size), TK_JSON_MAX_DEPTH),
            "output is strictly valid", strndup(json.data, json.size));
    free_bytes(json);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bytes trace = {data, size};
    digest sum = read_every_way(trace);
    json_t *input =
        json_loadb((const char *)data, size, JSON_ALLOW_NUL | JSON_REJECT_DUPLICATES, NULL);
    /* jansson overlooks a zero byte after a number. */
    if (input && is_plain_trace(input) && !memchr(data, 0, size))
        compare_with_jansson(input, sum, trace);
    else if (sum.status == TRACEKIT_OK)
        require_valid_output(trace);
    json_decref(input);
    return 0;
}
