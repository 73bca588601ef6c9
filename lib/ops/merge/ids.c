#include "ops/merge/ids.h"

#include <math.h>

#include "base/json_parts.h"
#include "base/number_format.h"
#include "base/number_parse.h"
#include "model/phase.h"
#include "timeline/links.h"

#define EXACT_IN_VIEWERS (UINT64_C(1) << 53)

/* Viewers parse the two kinds of id differently, and ids that they see as equal must stay equal. */
typedef enum id_kind {
    ASYNC_ID, /* "10" is 10, and "0xa" is another id */
    FLOW_ID   /* "10" is 16 */
} id_kind;

void tk_ids_next_input(tk_merge_ids *ids)
{
    ids->input++;
    ids->offset = ids->next_offset;
    ids->salt = tk_hash_pair(ids->next_salt, ids->input);
}

static tk_str take_scratch(tk_merge_ids *ids, tk_arena *arena)
{
    tk_str text = tk_arena_copy(arena, tk_buffer_str(&ids->scratch));
    arena->failed |= ids->scratch.failed;
    ids->scratch.size = 0;
    return text;
}

/* Leaves room for a sign, since some viewers read ids as signed. */
static uint64_t scramble(const tk_merge_ids *ids, uint64_t number, bool spelled_apart)
{
    return tk_hash_pair(number, ids->salt + spelled_apart) >> 2 | UINT64_C(1) << 62;
}

static uint64_t separate_number(tk_merge_ids *ids, uint64_t number, bool spelled_apart)
{
    bool small = number < EXACT_IN_VIEWERS;
    if (small && number + ids->offset < EXACT_IN_VIEWERS) {
        number += ids->offset;
        ids->next_offset = TK_MAX(ids->next_offset, number + 1);
        return number;
    }
    if (ids->input > 0)
        number = scramble(ids, number, small && spelled_apart);
    ids->next_salt += number;
    return number;
}

static tk_str separate_text(tk_merge_ids *ids, tk_str text, tk_arena *arena)
{
    enum {
        SUFFIX_DIGITS = 10
    };
    char *copy = ids->input > 0 ? tk_arena_take(arena, text.size + 1UL + TK_NUMBER_MAX) : NULL;
    if (copy) {
        char *suffix = TK_PUT_LITERAL(tk_put_bytes(copy, text.data, text.size), "#");
        char *end = tk_put_hex(suffix, ids->salt >> (64 - 4 * SUFFIX_DIGITS));
        text = tk_str_of(copy, (size_t)(end - copy));
    }
    ids->next_salt += tk_hash_bytes(text.data, text.size, 0);
    return text;
}

static bool read_number(const tk_arg *id, id_kind kind, uint64_t *number, bool *hex)
{
    *hex = false;
    if (tk_type_has_text(id->type)) {
        if (id->type != TRACEKIT_TYPE_STRING)
            return false;
        *hex = kind == FLOW_ID || tk_str_starts_with(id->text, TK_STR("0x"));
        return *hex ? tk_parse_hex(id->text, number) : tk_parse_uint(id->text, number);
    }
    /* 10.0 is 10. Any other double stands for its bits. */
    bool whole = id->type == TRACEKIT_TYPE_DOUBLE && fabs(id->real) < 0x1p63 &&
                 fpclassify(fmod(id->real, 1)) == FP_ZERO;
    *number = whole ? (uint64_t)(int64_t)id->real : id->word;
    return true;
}

static void separate(tk_merge_ids *ids, tk_arg *id, id_kind kind, tk_arena *arena)
{
    if (!id || id->type == TRACEKIT_TYPE_NULL)
        return;
    uint64_t number;
    bool hex;
    if (!read_number(id, kind, &number, &hex)) {
        id->text = separate_text(ids, id->text, arena);
        if (ids->input > 0)
            id->type = TRACEKIT_TYPE_STRING;
        return;
    }
    uint64_t fresh = separate_number(ids, number, hex && kind == ASYNC_ID);
    if (fresh == number)
        return;
    if (hex || fresh >= EXACT_IN_VIEWERS)
        *id = tk_arg_of_string(id->key, tk_hex_text(fresh, arena));
    else
        *id = tk_arg_of_uint(id->key, fresh);
}

/* Adds to the scratch buffer what becomes of an id inside JSON text. Escapes stay as they are. */
static void add_separated(tk_merge_ids *ids, tk_str value, id_kind kind, tk_arena *arena)
{
    uint64_t number;
    tk_arg id = tk_parse_uint(value, &number) ? tk_arg_of_uint(TK_STR(""), number)
                                              : tk_arg_of_string(TK_STR(""), tk_unquoted(value));
    bool scalar = id.type != TRACEKIT_TYPE_STRING || value.data[0] == '"' || value.data[0] == '-';
    if (scalar)
        separate(ids, &id, kind, arena);
    if (!scalar || ids->input == 0)
        tk_buffer_add_str(&ids->scratch, value);
    else if (id.type == TRACEKIT_TYPE_STRING)
        tk_buffer_printf(&ids->scratch, "\"%.*s\"", TK_STR_ARGS(id.text));
    else
        tk_buffer_printf(&ids->scratch, "%llu", (unsigned long long)id.word);
}

/* A local id needs no change: it counts within its process, and processes are kept apart. */
static void separate_id2(tk_merge_ids *ids, tk_arg *id2, id_kind kind, tk_arena *arena)
{
    tk_str value;
    if (!id2 || id2->type != TRACEKIT_TYPE_JSON || !tk_json_find(id2->text, "global", &value))
        return;
    tk_buffer_add_str(&ids->scratch, tk_text_before(id2->text, value));
    add_separated(ids, value, kind, arena);
    tk_buffer_add_str(&ids->scratch, tk_text_after(id2->text, value));
    id2->text = take_scratch(ids, arena);
}

/* Contexts, id links and memory dumps pair by id too; counters and profiles, within a process. */
static bool pairs_like_async(char phase)
{
    return tk_is_async(phase) || tk_is_object(phase) || phase == '(' || phase == ')' ||
           phase == '=' || phase == 'v' || phase == 'V';
}

void tk_ids_separate_links(tk_merge_ids *ids, tk_event *event, tk_arena *arena)
{
    separate(ids, TK_FIELD(event, "bind_id"), FLOW_ID, arena);
    bool is_flow = tk_is_flow(event->phase);
    if (!is_flow && !pairs_like_async(event->phase))
        return;
    id_kind kind = is_flow ? FLOW_ID : ASYNC_ID;
    separate(ids, TK_FIELD(event, "id"), kind, arena);
    separate_id2(ids, TK_FIELD(event, "id2"), kind, arena);
    if (event->phase == '=')
        separate(ids, TK_ARG(event, "linked_id"), kind, arena);
}

/* A snapshot inside another declares itself with "id":"TYPE/ID". Adds that with its ID changed. */
static void add_inner_object(tk_merge_ids *ids, tk_str value, tk_arena *arena)
{
    const char *slash = value.data[0] == '"' ? memchr(value.data, '/', value.size) : NULL;
    if (!slash) {
        tk_buffer_add_str(&ids->scratch, value);
        return;
    }
    tk_str type = tk_str_of(value.data, (size_t)(slash + 1 - value.data));
    tk_arg id = tk_arg_of_string(TK_STR(""), tk_str_of(slash + 1, value.size - type.size - 1));
    separate(ids, &id, ASYNC_ID, arena);
    tk_buffer_add_str(&ids->scratch, type);
    if (id.type == TRACEKIT_TYPE_STRING)
        tk_buffer_printf(&ids->scratch, "%.*s\"", TK_STR_ARGS(id.text));
    else
        tk_buffer_printf(&ids->scratch, "%llu\"", (unsigned long long)id.word);
}

void tk_ids_follow_references(tk_merge_ids *ids, const tk_event *event, tk_arg *arg,
                              tk_arena *arena)
{
    bool is_snapshot = event->phase == 'O';
    if (!is_snapshot && !tk_str_starts_with(arg->text, TK_STR("{\"id_ref\":")))
        return;
    tk_str rest = arg->text;
    tk_str key;
    tk_str value;
    for (size_t cursor = 0; tk_json_next_scalar(arg->text, &cursor, &key, &value);) {
        bool refers = TK_STR_IS(key, "id_ref");
        if (!refers && !(is_snapshot && TK_STR_IS(key, "id")))
            continue;
        tk_buffer_add_str(&ids->scratch, tk_text_before(rest, value));
        if (refers)
            add_separated(ids, value, ASYNC_ID, arena);
        else
            add_inner_object(ids, value, arena);
        rest = tk_text_after(rest, value);
    }
    if (rest.size == arg->text.size)
        return;
    tk_buffer_add_str(&ids->scratch, rest);
    arg->text = take_scratch(ids, arena);
}

void tk_add_frame_key(tk_buffer *buffer, size_t input, tk_str key)
{
    char digits[TK_NUMBER_MAX];
    tk_buffer_add(buffer, digits, (size_t)(tk_put_uint(digits, input + 1) - digits));
    tk_buffer_add_byte(buffer, ':');
    tk_buffer_add_str(buffer, key);
}

static void separate_frame(tk_merge_ids *ids, tk_arg *frame, tk_arena *arena)
{
    char digits[TK_NUMBER_MAX];
    tk_str key;
    if (frame && frame->type == TRACEKIT_TYPE_STRING)
        key = frame->text;
    else if (frame && frame->type == TRACEKIT_TYPE_INT)
        key = tk_str_of(digits, (size_t)(tk_put_int(digits, frame->integer) - digits));
    else if (frame && frame->type == TRACEKIT_TYPE_UINT)
        key = tk_str_of(digits, (size_t)(tk_put_uint(digits, frame->word) - digits));
    else
        return;
    tk_add_frame_key(&ids->scratch, ids->input, key);
    *frame = tk_arg_of_string(frame->key, take_scratch(ids, arena));
}

void tk_ids_separate_frames(tk_merge_ids *ids, tk_event *event, tk_arena *arena)
{
    separate_frame(ids, TK_FIELD(event, "sf"), arena);
    separate_frame(ids, TK_FIELD(event, "esf"), arena);
}

void tk_ids_free(tk_merge_ids *ids)
{
    tk_buffer_free(&ids->scratch);
}
