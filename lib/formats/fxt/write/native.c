#include "formats/fxt/write/native.h"

#include "base/number_format.h"
#include "base/number_parse.h"
#include "formats/fxt/kinds.h"
#include "formats/fxt/note.h"

/* Strings go inline, which keeps the tables out of it: these records are rare or have none. */
typedef struct builder {
    const tk_event *event;
    uint32_t next_arg;
    uint32_t keyed_parts;
    uint64_t header[2];
    char *at;
    const char *end;
} builder;

static bool set_bits(builder *record, const tk_part *part, uint64_t value)
{
    record->header[part->first_bit / 64] |= value << part->first_bit % 64;
    return value >> part->bit_count == 0;
}

static bool has_room(const builder *record, size_t words)
{
    return words <= (size_t)(record->end - record->at) / 8;
}

static bool add_word(builder *record, uint64_t word)
{
    if (!has_room(record, 1))
        return false;
    record->at = tk_put64(record->at, word);
    return true;
}

static bool add_stream(builder *record, tk_str bytes)
{
    if (!has_room(record, tk_fxt_words(bytes.size)))
        return false;
    record->at = tk_put_stream(record->at, bytes.data, bytes.size);
    return true;
}

static bool add_frames(builder *record, const tk_part *part, tk_str list)
{
    if (list.data[0] != '[')
        return false;
    uint64_t count = 0;
    for (size_t at = 1; at + 1 < list.size; count++) {
        const char *start = list.data + at + 1;
        const char *quote = start[-1] == '"' ? memchr(start, '"', list.size - at - 1) : NULL;
        tk_str text = tk_str_of(start, quote ? (size_t)(quote - start) : 0);
        char canonical[TK_NUMBER_MAX];
        uint64_t frame;
        if (!tk_parse_hex(text, &frame) || !add_word(record, frame))
            return false;
        char *canonical_end = tk_put_spelled_id(canonical, frame, TK_SPELLED_WITH_0X);
        if (!tk_str_equal(text, tk_str_of(canonical, (size_t)(canonical_end - canonical))))
            return false;
        at += text.size + 3;
    }
    return set_bits(record, part, count);
}

static bool add_own_args(builder *record, const tk_part *part)
{
    const tk_arg *args = record->event->args + record->keyed_parts;
    uint32_t count = record->event->arg_count - record->keyed_parts;
    if (!set_bits(record, part, count))
        return false;
    for (uint32_t index = 0; index < count; index++) {
        const tk_arg *arg = &args[index];
        if (arg->type == TRACEKIT_TYPE_JSON || arg->type == TRACEKIT_TYPE_TIME ||
            arg->key.size > TK_FXT_MAX_STRING ||
            (tk_type_has_text(arg->type) && arg->text.size > TK_FXT_MAX_STRING))
            return false;
    }
    tk_ready_arg ready[TK_FXT_MAX_ARGS];
    if (count && !has_room(record, tk_ready_args(&(tk_records){0}, args, count, ready)))
        return false;
    record->at = tk_put_args(record->at, ready, count);
    return true;
}

static bool add_own_part(builder *record, const tk_part *part)
{
    const tk_event *event = record->event;
    if (part->form == TK_PART_ARGS)
        return add_own_args(record, part);
    if (part->form == TK_PART_TIME)
        return event->time >= 0 && add_word(record, (uint64_t)event->time);
    return add_word(record, (uint64_t)(part->form == TK_PART_PID ? event->pid : event->tid).number);
}

static bool add_keyed_part(builder *record, const tk_part *part)
{
    const tk_arg *arg = &record->event->args[record->next_arg++];
    bool is_number = part->type == TRACEKIT_TYPE_INT;
    tracekit_type type = is_number ? tk_arg_of_uint(arg->key, arg->word).type : part->type;
    if (arg->type != type || !tk_str_equal(arg->key, tk_str_from(part->key)))
        return false;
    switch (part->form) {
    case TK_PART_BITS:
        return set_bits(record, part, arg->word);
    case TK_PART_STRING_REF:
        return arg->text.size <= TK_FXT_MAX_STRING && add_stream(record, arg->text) &&
               set_bits(record, part, arg->text.size ? TK_FXT_INLINE_STRING | arg->text.size : 0);
    case TK_PART_STREAM:
        return set_bits(record, part, arg->text.size) && add_stream(record, arg->text);
    case TK_PART_LONG_STREAM:
        return add_word(record, arg->text.size) && add_stream(record, arg->text);
    case TK_PART_FRAMES:
        return add_frames(record, part, arg->text);
    default:
        return add_word(record, arg->word);
    }
}

static uint32_t count_keyed_parts(const tk_record_kind *kind)
{
    uint32_t count = 0;
    for (const tk_part *part = kind->parts; part->form; part++)
        count += part->key != NULL;
    return count;
}

/* Compares all that the parts do not cover. */
static bool has_form_of(const tk_record_kind *kind, const tk_event *event, uint32_t keyed_parts)
{
    tk_arg fields[2];
    tk_event canonical = *event;
    tk_kind_start_event(kind, &canonical, fields);
    canonical.pid = tk_kind_has_own(kind, TK_PART_PID) ? tk_id_of(event->pid.number) : (tk_id){0};
    canonical.tid = tk_kind_has_own(kind, TK_PART_TID) ? tk_id_of(event->tid.number) : (tk_id){0};
    if (!tk_kind_has_own(kind, TK_PART_ARGS) || event->arg_count < keyed_parts)
        canonical.arg_count = keyed_parts;
    return tk_event_equal(event, &canonical);
}

/* Whether the reader would take the record for something other than its kind. */
static bool has_other_meaning(uint64_t header, const tk_event *event)
{
    tk_str name = tk_arg_string_or_empty(TK_ARG(event, "name"));
    uint64_t object_type = tk_fxt_bits(header, 16, 8);
    switch (tk_fxt_bits(header, 0, 4)) {
    case TK_FXT_METADATA:
        return tk_str_starts_with(name, TK_STR(TK_OWN_PROVIDER));
    case TK_FXT_BLOB:
        return tk_str_starts_with(name, TK_STR(TK_NOTE_PREFIX));
    case TK_FXT_KERNEL_OBJECT:
        return object_type == TK_FXT_PROCESS_OBJECT || object_type == TK_FXT_THREAD_OBJECT;
    default:
        return false;
    }
}

bool tk_write_native(tk_notes *notes, const tk_event *event)
{
    tk_records *records = notes->records;
    const tk_record_kind *kind =
        tk_kind_of_name(tk_arg_string_or_empty(TK_FIELD(event, TK_KIND_FIELD)));
    builder record = {.event = event, .keyed_parts = kind ? count_keyed_parts(kind) : 0};
    if (!kind || !has_form_of(kind, event, record.keyed_parts))
        return false;
    bool is_provider = TK_STR_IS(event->name, "fxt_provider");
    char *start = tk_buffer_room(records->out, (size_t)TK_FXT_MAX_WORDS * 8);
    if (!start || (is_provider && !records->tables))
        return false;
    bool is_large = tk_fxt_bits(kind->value, 0, 4) == TK_FXT_LARGE;
    record.at = start + (is_large ? 16 : 8);
    record.end = start + (size_t)TK_FXT_MAX_WORDS * 8;
    for (const tk_part *part = kind->parts; part->form; part++) {
        if (!(part->key ? add_keyed_part(&record, part) : add_own_part(&record, part)))
            return false;
    }
    uint64_t header = record.header[0] | kind->value | (uint64_t)(record.at - start) / 8 << 4;
    if (has_other_meaning(header, event))
        return false;
    tk_put64(start, header);
    if (is_large)
        tk_put64(start + 8, record.header[1]);
    tk_buffer_commit(records->out, record.at);
    if (is_provider)
        tk_notes_restart(notes);
    return true;
}
