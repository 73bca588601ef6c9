/* The records that are not event records, as events: see kinds.h. */
#include "base/number_format.h"
#include "base/utf8.h"
#include "formats/fxt/kinds.h"
#include "formats/fxt/read/tables.h"

typedef struct walk {
    tk_fxt_reading *reading;
    tk_fxt_record *record;
    tk_event *event;
    uint64_t header[2];
    uint64_t used[2];
    tk_arg own_args[TK_FXT_MAX_ARGS];
    uint32_t own_count;
} walk;

static tk_str read_frames(walk *state, uint64_t count)
{
    char *text = tk_arena_take(&state->reading->batch->arena,
                               2 + (size_t)count * sizeof "\"0x0123456789abcdef\"");
    if (!text)
        return TK_STR("[]");
    char *at = TK_PUT_LITERAL(text, "[");
    for (uint64_t index = 0; index < count; index++) {
        at = tk_put_spelled_id(TK_PUT_LITERAL(at, "\""), tk_fxt_word(state->record),
                               TK_SPELLED_WITH_0X);
        at = TK_PUT_LITERAL(at, "\",");
    }
    return tk_str_of(text, (size_t)(TK_PUT_LITERAL(at - (count > 0), "]") - text));
}

static uint64_t read_id(walk *state, const tk_part *part, uint64_t ref)
{
    if (ref == 0)
        return tk_fxt_word(state->record);
    tk_fxt_thread thread = tk_fxt_indexed_thread(state->reading, state->record, ref);
    return part->form == TK_PART_PID ? thread.pid : thread.tid;
}

static tk_str read_stream(walk *state, const tk_part *part, uint64_t size)
{
    tk_str bytes = tk_fxt_stream(state->record, size);
    if (part->type == TRACEKIT_TYPE_STRING && !tk_utf8_is_valid(bytes))
        tk_fxt_mark_fault(state->record, TK_FAULT_FXT_INVALID_UTF8);
    return tk_arena_copy(&state->reading->batch->arena, bytes);
}

static void read_own_part(walk *state, const tk_part *part, uint64_t bits)
{
    if (part->form == TK_PART_TIME) {
        state->event->time = tk_fxt_time(state->reading, state->record, tk_fxt_word(state->record));
    } else if (part->form == TK_PART_ARGS) {
        state->own_count = (uint32_t)bits;
        tk_fxt_read_args(state->reading, state->record, state->own_args, state->own_count);
    } else {
        tk_id *id = part->form == TK_PART_PID ? &state->event->pid : &state->event->tid;
        *id = tk_id_of((int64_t)read_id(state, part, bits));
    }
}

static tk_arg read_keyed_part(walk *state, const tk_part *part, uint64_t bits)
{
    tk_str key = tk_str_from(part->key);
    switch (part->form) {
    case TK_PART_STRING_REF:
        return tk_arg_of_string(key, tk_fxt_string(state->reading, state->record, bits));
    case TK_PART_STREAM:
        return tk_arg_of_text(key, part->type, read_stream(state, part, bits));
    case TK_PART_LONG_STREAM:
        return tk_arg_of_text(key, part->type,
                              read_stream(state, part, tk_fxt_word(state->record)));
    case TK_PART_FRAMES:
        return tk_arg_of_text(key, part->type, read_frames(state, bits));
    case TK_PART_BITS:
        return tk_arg_of_uint(key, bits);
    case TK_PART_WORD:
        bits = tk_fxt_word(state->record);
        return part->type == TRACEKIT_TYPE_INT ? tk_arg_of_uint(key, bits)
                                               : tk_arg_of_word(key, part->type, bits);
    default:
        return tk_arg_of_uint(key, read_id(state, part, bits));
    }
}

static void read_kind(tk_fxt_reading *reading, tk_fxt_record *record, const tk_record_kind *kind,
                      tk_event *event)
{
    bool is_large = tk_fxt_bits(record->header, 0, 4) == TK_FXT_LARGE;
    walk state = {reading, record, event,
                  .header = {record->header, is_large ? tk_fxt_word(record) : 0},
                  .used = {kind->mask | (is_large ? UINT64_C(0xfffffffff) : 0), 0}};
    tk_arg parts[TK_MOST_PARTS];
    uint32_t count = 0;
    for (const tk_part *part = kind->parts; part->form && !record->is_broken; part++) {
        unsigned word = part->first_bit / 64;
        unsigned first = part->first_bit % 64;
        uint64_t bits = state.header[word] >> first & tk_fxt_mask(part->bit_count);
        state.used[word] |= tk_fxt_mask(part->bit_count) << first;
        if (part->key)
            parts[count++] = read_keyed_part(&state, part, bits);
        else
            read_own_part(&state, part, bits);
    }
    tk_fxt_check_reserved(record, state.header[0], state.used[0]);
    tk_fxt_check_reserved(record, state.header[1], state.used[1]);
    tk_arg *lists =
        tk_arena_take(&reading->batch->arena, (2 + count + state.own_count) * sizeof *lists);
    if (!lists || record->is_broken)
        return;
    tk_kind_start_event(kind, event, lists);
    event->args = lists + 2;
    event->arg_count = count + state.own_count;
    memcpy(event->args, parts, count * sizeof *parts);
    memcpy(event->args + count, state.own_args, state.own_count * sizeof *parts);
}

/* Turns the kernel object of a process or a thread into the metadata that names it. */
static void make_name_event(tk_event *event)
{
    uint64_t type = event->args[0].word;
    if (type != TK_FXT_PROCESS_OBJECT && type != TK_FXT_THREAD_OBJECT)
        return;
    tk_id koid = tk_id_of((int64_t)event->args[1].word);
    event->field_count = 0;
    event->args += 2;
    event->arg_count -= 2;
    if (type == TK_FXT_PROCESS_OBJECT) {
        event->name = TK_STR("process_name");
        event->pid = koid;
        return;
    }
    event->name = TK_STR("thread_name");
    event->pid = tk_id_of(0);
    event->tid = koid;
    tk_arg *process = tk_find(event->args + 1, event->arg_count - 1, TK_STR("process"));
    if (process && (process->type == TRACEKIT_TYPE_KOID || process->type == TRACEKIT_TYPE_INT)) {
        event->pid = tk_id_of(process->integer);
        size_t after = (size_t)(event->args + --event->arg_count - process);
        memmove(process, process + 1, after * sizeof *process);
    }
}

/* ocaml-trace gives the length of a provider's name in words. */
static void recover_provider_name(tk_fxt_record *record)
{
    size_t stated = tk_fxt_bits(record->header, 52, 8);
    size_t size = (size_t)(record->end - record->at);
    if (stated * 8 != size)
        return;
    while (size > stated && record->at[size - 1] == '\0')
        size--;
    if (size == stated || size > 0xff)
        return;
    record->header ^= (uint64_t)(stated ^ size) << 52;
    tk_fxt_mark_fault(record, TK_FAULT_FXT_PROVIDER_NAME);
}

static void keep_unknown(tk_fxt_reading *reading, tk_fxt_record *record, tk_event *event)
{
    tk_arena *arena = &reading->batch->arena;
    tk_str bytes =
        tk_arena_copy(arena, tk_str_of(record->start, (size_t)(record->end - record->start)));
    tk_fxt_mark_fault(record, TK_FAULT_FXT_UNKNOWN_RECORD);
    event->phase = TRACEKIT_PHASE_METADATA;
    event->name = TK_STR("fxt_record");
    event->flags = TK_HAS_NAME;
    tk_event_set_arg(event, tk_arg_of_text(TK_STR("data"), TRACEKIT_TYPE_BLOB, bytes), arena);
    tk_event_set_field(event, tk_arg_of_string(TK_STR(TK_KIND_FIELD), TK_STR("record")), arena);
}

void tk_fxt_read_other(tk_fxt_reading *reading, tk_fxt_record *record, tk_event *event)
{
    const tk_record_kind *kind = tk_kind_of_header(record->header);
    if (!kind) {
        keep_unknown(reading, record, event);
        return;
    }
    if (kind->value == (TK_FXT_METADATA | TK_FXT_PROVIDER_INFO << 16))
        recover_provider_name(record);
    read_kind(reading, record, kind, event);
    if (kind->value == TK_FXT_KERNEL_OBJECT && event->args)
        make_name_event(event);
}
