#include "fuzz.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_text.h"
#include "base/utf8.h"
#include "model/event.h"
#include "model/phase.h"
#include "model/system_trace.h"
#include "model/threads.h"

void free_bytes(bytes owned)
{
    free((void *)owned.data);
}

_Noreturn void broken(const char *promise, const char *detail)
{
    (void)fprintf(stderr, "broken promise: %s: %s\n", promise, detail);
    abort();
}

static void note_complaint(void *context, const tracekit_notice *notice)
{
    complaint *worst = context;
    REQUIRE(*tracekit_notice_message(notice), "a notice has a message",
            tracekit_notice_rule(notice));
    if (tracekit_notice_level(notice) <= worst->level)
        return;
    worst->level = tracekit_notice_level(notice);
    (void)snprintf(worst->rule, sizeof worst->rule, "%s", tracekit_notice_rule(notice));
}

tracekit_options *fuzz_options(complaint *worst)
{
    tracekit_options *options = tracekit_options_new();
    tracekit_options_set_max_event_size(options, 1 << 20);
    if (worst)
        tracekit_options_set_notice_handler(options, note_complaint, worst);
    return options;
}

static uint64_t hash_text(tk_str text, uint64_t seed, digest *sum)
{
    sum->changes_in_json |= !tk_utf8_is_valid(text);
    return tk_hash_bytes(text.data, text.size, seed);
}

static uint64_t hash_id(tk_id id, uint64_t seed)
{
    return tk_id_hash(id, seed + id.kind);
}

static uint64_t hash_arg(const tk_arg *arg, uint64_t seed, digest *sum)
{
    seed = hash_text(arg->key, seed + arg->type, sum);
    if (arg->type == TRACEKIT_TYPE_JSON)
        REQUIRE(tk_json_is_valid(arg->text, TK_JSON_MAX_DEPTH), "nested values are valid JSON", "");
    sum->changes_in_json |= arg->type == TRACEKIT_TYPE_DOUBLE && !isfinite(arg->real);
    if (arg->type == TRACEKIT_TYPE_BLOB)
        return tk_hash_bytes(arg->text.data, arg->text.size, seed);
    return tk_type_has_text(arg->type) ? hash_text(arg->text, seed, sum)
                                       : tk_hash_pair(arg->word, seed);
}

/* A text ends with the names of its threads, or with a line that lacks its newline. */
static void note_line(const tk_arg *line, digest *sum)
{
    tk_str text = tk_arg_string_or_empty(line);
    sum->has_text = true;
    sum->has_several_texts |= sum->has_ended_text && text.size;
    sum->has_ended_text |= !text.size || text.data[text.size - 1] != '\n';
}

/* Like the definition of lossless, this does not count the order of keys. */
static uint64_t hash_event(const tk_event *event, digest *sum)
{
    sum->has_unsettled_flows |= (event->flags & TK_IS_FLOW_USE) != 0;
    if (TK_FIELD(event, TK_LINE_FIELD))
        note_line(TK_FIELD(event, TK_LINE_FIELD), sum);
    uint64_t hash =
        tk_hash_pair((uint64_t)event->phase, event->flags & ~(TK_SORT_FLAGS | TK_MAY_SHARE_ID));
    hash = tk_hash_pair((uint64_t)event->time, hash);
    hash = tk_hash_pair((uint64_t)tracekit_event_duration(event), hash);
    hash = hash_id(event->tid, hash_id(event->pid, hash));
    hash = hash_text(event->category, hash_text(event->name, hash, sum), sum);
    for (uint32_t index = 0; index < event->arg_count; index++)
        hash += hash_arg(&event->args[index], 'a', sum);
    for (uint32_t index = 0; index < event->field_count; index++) {
        /* A sort may give a flow a new id, and keeps the old one. */
        tk_arg field = event->fields[index];
        if (tk_is_flow(event->phase) && TK_STR_IS(field.key, "id") &&
            TK_FIELD(event, TK_OLD_ID_FIELD))
            continue;
        if (tk_is_flow(event->phase) && TK_STR_IS(field.key, TK_OLD_ID_FIELD))
            field.key = TK_STR("id");
        hash += hash_arg(&field, 'f', sum);
    }
    return hash;
}

static void add_member(digest *sum, const tk_event *piece, tk_buffer *value)
{
    tk_buffer_add_str(value, tk_member_text(piece));
    if (piece->flags & TK_MEMBER_CONTINUES)
        return;
    REQUIRE(tk_json_is_valid(tk_buffer_str(value), TK_JSON_MAX_DEPTH), "a member is valid JSON",
            tk_buffer_terminate(value));
    /* A list of events that is null is written as an empty one. */
    if (!TK_STR_IS(piece->name, "traceEvents") || !TK_STR_IS(tk_buffer_str(value), "null"))
        sum->any_order += hash_text(tk_buffer_str(value), hash_text(piece->name, 0, sum), sum);
    value->size = 0;
}

static void add_all(digest *sum, tracekit_source *source)
{
    tk_buffer member = {0};
    const tracekit_event *event;
    uint64_t chain = 0;
    tk_event before = {.time = INT64_MIN};
    while (tracekit_source_next(source, &event) == TRACEKIT_OK) {
        if (event->phase == TRACEKIT_PHASE_MEMBER) {
            add_member(sum, event, &member);
            continue;
        }
        sum->is_unsorted |=
            tk_event_is_timed(&before) && (!tk_event_is_timed(event) || event->time < before.time);
        before = *event;
        uint64_t hash = hash_event(event, sum);
        chain = tk_hash_pair(hash, chain);
        sum->any_order += hash;
        sum->count++;
    }
    sum->in_order = chain + sum->any_order;
    sum->status = tracekit_source_status(source);
    REQUIRE(sum->status != TRACEKIT_OK || member.size == 0, "the last member is whole", "");
    REQUIRE(sum->status == TRACEKIT_OK || *tracekit_source_message(source), "errors say why", "");
    tk_buffer_free(&member);
}

typedef struct trickle {
    bytes left;
    size_t step;
} trickle;

static ptrdiff_t read_trickle(void *context, void *buffer, size_t size)
{
    trickle *input = context;
    size = TK_MIN(TK_MIN(size, input->step), input->left.size);
    if (size > 0)
        memcpy(buffer, input->left.data, size);
    input->left = (bytes){(const char *)input->left.data + size, input->left.size - size};
    return (ptrdiff_t)size;
}

digest digest_of(bytes trace, size_t step, unsigned jobs)
{
    digest sum = {0};
    tracekit_options *options = fuzz_options(&sum.worst);
    tracekit_options_set_jobs(options, jobs);
    trickle input = {trace, step};
    tracekit_source *source = step ? tracekit_read_with(read_trickle, &input, "input", options)
                                   : tracekit_read_memory(trace.data, trace.size, "input", options);
    add_all(&sum, source);
    tracekit_source_free(source);
    tracekit_options_free(options);
    return sum;
}

tracekit_status write_bytes(tracekit_source *source, const tracekit_options *options,
                            bytes *written)
{
    void *data = NULL;
    size_t size = 0;
    tracekit_writer *writer = tracekit_write_memory(&data, &size, "output", options);
    tracekit_status status = tracekit_writer_close_with(writer, source);
    REQUIRE(status == tracekit_source_status(source), "whatever was read can be written",
            tracekit_writer_message(writer));
    tracekit_writer_free(writer);
    tracekit_source_free(source);
    *written = (bytes){data, size};
    return status;
}

bytes converted(bytes trace, tracekit_format format, bool keep_order)
{
    tracekit_options *options = fuzz_options(NULL); /* the limit decides what counts as damage */
    tracekit_options_set_format(options, format);
    tracekit_options_set_keep_order(options, keep_order);
    bytes written;
    tracekit_status status = write_bytes(
        tracekit_read_memory(trace.data, trace.size, "input", options), options, &written);
    REQUIRE(status == TRACEKIT_OK, "a trace reads again", tracekit_status_text(status));
    tracekit_options_free(options);
    return written;
}

/* The event before a gap in binary data is dropped, unless a slow input has passed it on. */
static void require_same_reading(digest first, digest again, bool may_take_back,
                                 const char *promise)
{
    REQUIRE(first.status == again.status, promise, tracekit_status_text(again.status));
    if (first.status != TRACEKIT_OK)
        return;
    REQUIRE(first.in_order == again.in_order ||
                (may_take_back && first.worst.level == TRACEKIT_NOTICE_LOST),
            promise, "the events differ");
    REQUIRE(first.worst.level == again.worst.level, promise, "the notices differ");
}

static bool is_binary(bytes trace)
{
    tracekit_source *source = tracekit_read_memory(trace.data, trace.size, "input", NULL);
    tracekit_format format = tracekit_source_format(source);
    tracekit_source_free(source);
    return tracekit_format_is_binary(format);
}

static bool has_loss(digest sum)
{
    return sum.status != TRACEKIT_OK || sum.worst.level == TRACEKIT_NOTICE_LOST;
}

/* RFC 8878: a frame that states its size, and whose first block is stored as it is. */
static bool starts_raw_zstd_frame(const uint8_t *at, size_t size)
{
    static const size_t id_sizes[] = {0, 1, 2, 4};
    if (size < 5 || memcmp(at, "\x28\xb5\x2f\xfd", 4) != 0)
        return false;
    bool is_single = at[4] & 0x20;
    size_t stated = at[4] >> 6 ? (size_t)1 << (at[4] >> 6) : is_single;
    size_t block = 5 + !is_single + id_sizes[at[4] & 3] + stated;
    return stated && block < size && !(at[block] & 6);
}

/*
 * How many bytes ISA-L gives up before damage depends on its buffers: see io/inflate.c. And zstd
 * gives a raw block as it arrives, but none of it if one read also shows the frame's size wrong.
 */
static bool gives_uneven_remains(bytes trace)
{
    tk_str start = tk_str_of(trace.data, trace.size);
    if (!tk_str_starts_with(start, TK_STR("\x28\xb5\x2f\xfd")))
        return tk_str_starts_with(start, TK_STR("\x1f\x8b"));
    for (size_t at = 0; at < trace.size; at++) {
        if (starts_raw_zstd_frame((const uint8_t *)trace.data + at, trace.size - at))
            return true;
    }
    return contains(trace, "\x1f\x8b\x08");
}

digest read_every_way(bytes trace)
{
    digest whole = digest_of(trace, 0, 1);
    tk_str start = tk_str_of(trace.data, trace.size);
    /* The size picks the variant, so that a finding repeats; threads and tiny reads are slow. */
    size_t step = 1 + trace.size / 16 + trace.size % 7;
    if (tk_str_starts_with(start, TK_STR("\x10\x00\x04")))
        step = 8; /* FXT that comes word by word never takes the decoder's short way */
    if (gives_uneven_remains(trace) && has_loss(whole))
        REQUIRE(has_loss(digest_of(trace, step, 1)), "read sizes do not matter", "no damage");
    else if (trace.size % 16 == 0)
        require_same_reading(whole, digest_of(trace, 0, 2), false, "jobs do not change the result");
    else
        require_same_reading(whole, digest_of(trace, step, 1), is_binary(trace),
                             "read sizes do not matter");
    return whole;
}

digest read_own_output(bytes trace)
{
    digest sum = digest_of(trace, 0, 1);
    REQUIRE(sum.status == TRACEKIT_OK || sum.status == TRACEKIT_ERROR_LIMIT, "output is a trace",
            tracekit_status_text(sum.status));
    REQUIRE(sum.worst.level < TRACEKIT_NOTICE_MENDED, "output needs no mending", sum.worst.rule);
    return sum;
}

bool contains(bytes trace, const char *text)
{
    size_t size = strlen(text);
    for (size_t at = 0; at + size <= trace.size; at++) {
        if (memcmp((const char *)trace.data + at, text, size) == 0)
            return true;
    }
    return false;
}
