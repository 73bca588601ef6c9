/* Reading the numbers, texts and values of a note, whose bytes may be damaged. */
#ifndef TK_FORMATS_SHAPES_NOTE_BYTES_H
#define TK_FORMATS_SHAPES_NOTE_BYTES_H

#include "base/json_text.h"
#include "formats/shapes/shape.h"

/* Reading past the end gives zeros, and marks it as broken. */
typedef struct tk_note_bytes {
    const char *at;
    const char *end;
    bool is_broken;
} tk_note_bytes;

static inline tk_note_bytes tk_note_bytes_of(const char *data, size_t size)
{
    return (tk_note_bytes){data, size ? data + size : data, false};
}

static inline tk_str tk_note_rest(const tk_note_bytes *bytes)
{
    return tk_str_of(bytes->at, (size_t)(bytes->end - bytes->at));
}

static inline bool tk_note_is_used_up(const tk_note_bytes *bytes)
{
    return !bytes->is_broken && bytes->at == bytes->end;
}

TK_ALWAYS_INLINE uint64_t tk_note_varint(tk_note_bytes *bytes)
{
    uint64_t value = 0;
    for (unsigned shift = 0; bytes->at < bytes->end && shift < 64; shift += 7) {
        uint64_t byte = (unsigned char)*bytes->at++;
        value |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    bytes->is_broken = true;
    return 0;
}

/* A size and so many bytes, which stay where they are. */
TK_ALWAYS_INLINE tk_str tk_note_sized(tk_note_bytes *bytes)
{
    uint64_t size = tk_note_varint(bytes);
    if (size > (uint64_t)(bytes->end - bytes->at)) {
        bytes->is_broken = true;
        return TK_STR("");
    }
    bytes->at += size;
    return tk_str_of(bytes->at - size, (size_t)size);
}

TK_ALWAYS_INLINE uint64_t tk_note_word(tk_note_bytes *bytes)
{
    if (bytes->end - bytes->at < 8) {
        bytes->is_broken = true;
        return 0;
    }
    bytes->at += 8;
    return tk_load64(bytes->at - 8);
}

/* Whether the text can stand as an argument's value, or a field's, in JSON that we would read. */
static inline bool tk_is_readable_json(tk_str text, bool is_field)
{
    return tk_json_is_compact(text, TK_JSON_MAX_DEPTH - (is_field ? 1 : 2));
}

/* Sets all of `value` but its key. Text is copied to `arena` unless that is NULL. */
TK_ALWAYS_INLINE void tk_note_value(tk_note_bytes *bytes, unsigned type, bool is_field,
                                    tk_arg *value, tk_arena *arena)
{
    if (type == TK_SHAPE_TYPE_MICROSECONDS) {
        value->type = TRACEKIT_TYPE_TIME;
        bytes->is_broken |=
            __builtin_mul_overflow(tk_unzigzag(tk_note_varint(bytes)), 1000, &value->integer);
        return;
    }
    value->type = (tracekit_type)type;
    if (tk_type_has_text(value->type)) {
        tk_str text = tk_note_sized(bytes);
        bytes->is_broken |= type == TRACEKIT_TYPE_JSON && !tk_is_readable_json(text, is_field);
        value->text = arena ? tk_arena_copy(arena, text) : text;
        return;
    }
    if (type == TRACEKIT_TYPE_DOUBLE) {
        value->word = tk_note_word(bytes);
        return;
    }
    value->integer = tk_unzigzag(tk_note_varint(bytes));
    if (type == TRACEKIT_TYPE_NULL || type == TRACEKIT_TYPE_BOOL)
        bytes->is_broken |= value->word > (type == TRACEKIT_TYPE_BOOL);
    else if (type == TRACEKIT_TYPE_UINT)
        bytes->is_broken |= value->word <= INT64_MAX;
}

#endif
