/* A growable run of bytes. */
#ifndef TK_BASE_BUFFER_H
#define TK_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>

#include "base/arena.h"
#include "base/bytes.h"
#include "base/str.h"

/* Bytes past the room that was asked for, which wide loads and stores may touch. */
enum {
    TK_BUFFER_SLACK = 64
};

/* All zeros is an empty buffer. A failed allocation sets `failed`, so check once at the end. */
typedef struct tk_buffer {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
    tk_arena *arena; /* where it grows; NULL for the heap */
} tk_buffer;

bool tk_buffer_grow(tk_buffer *buffer, size_t more);

/* Where `more` bytes can be written, or NULL. tk_buffer_commit then says how far writing got. */
static inline char *tk_buffer_room(tk_buffer *buffer, size_t more)
{
    if (TK_UNLIKELY(buffer->capacity - buffer->size <= more) && !tk_buffer_grow(buffer, more))
        return NULL;
    return buffer->data + buffer->size;
}

static inline void tk_buffer_commit(tk_buffer *buffer, const char *end)
{
    buffer->size = (size_t)(end - buffer->data);
}

static inline void tk_buffer_add(tk_buffer *buffer, const void *data, size_t size)
{
    char *at = tk_buffer_room(buffer, size);
    if (TK_LIKELY(at && size)) {
        memcpy(at, data, size);
        buffer->size += size;
    }
}

static inline void tk_buffer_add_byte(tk_buffer *buffer, int byte)
{
    if (TK_LIKELY(tk_buffer_room(buffer, 1)))
        buffer->data[buffer->size++] = (char)byte;
}

static inline void tk_buffer_add_varint(tk_buffer *buffer, uint64_t value)
{
    char *at = tk_buffer_room(buffer, TK_VARINT_MAX);
    if (TK_LIKELY(at))
        tk_buffer_commit(buffer, tk_put_varint(at, value));
}

static inline void tk_buffer_add_str(tk_buffer *buffer, tk_str text)
{
    tk_buffer_add(buffer, text.data, text.size);
}

static inline void tk_buffer_add_text(tk_buffer *buffer, const char *terminated)
{
    tk_buffer_add(buffer, terminated, strlen(terminated));
}

/* Not for doubles, whose spelling follows the locale: see number_format.h. */
void tk_buffer_printf(tk_buffer *buffer, const char *format, ...) TK_PRINTF(2, 3);

/* Zeroes the slack after the content, which ends it for C and stops every scan. Returns `data`. */
char *tk_buffer_terminate(tk_buffer *buffer);

/* Removes the first `size` bytes. */
void tk_buffer_drop(tk_buffer *buffer, size_t size);

static inline tk_str tk_buffer_str(const tk_buffer *buffer)
{
    return buffer->data ? tk_str_of(buffer->data, buffer->size) : TK_STR("");
}

void tk_buffer_free(tk_buffer *buffer);

#endif
