/* Reading a shape, and rebuilding an event by it. Both take bytes that may be damaged. */
#ifndef TK_FXT_READ_SHAPES_H
#define TK_FXT_READ_SHAPES_H

#include "fxt/note.h"

/* Reading past the end gives zeros, and marks it as broken. */
typedef struct tk_note_bytes {
    const char *at;
    const char *end;
    bool is_broken;
} tk_note_bytes;

typedef struct tk_shape tk_shape;

static inline tk_note_bytes tk_note_bytes_of(const char *data, size_t size)
{
    return (tk_note_bytes){data, size ? data + size : data, false};
}

static inline tk_str tk_note_rest(const tk_note_bytes *bytes)
{
    return tk_str_of(bytes->at, (size_t)(bytes->end - bytes->at));
}

static inline uint64_t tk_note_varint(tk_note_bytes *bytes)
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
tk_str tk_note_sized(tk_note_bytes *bytes);

/* The shape, with all that it points to, in the arena; or NULL. */
const tk_shape *tk_shape_read(tk_str bytes, tk_arena *arena);

bool tk_shape_takes_values(const tk_shape *shape);

/* Turns the event of a record into the one described. If that fails, the event is spoilt. */
bool tk_shape_apply(const tk_shape *shape, tk_note_bytes values, uint64_t last_word,
                    tk_event *event, tk_arena *arena);

#endif
