#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static char *move_to(const tk_buffer *buffer, size_t size)
{
    if (!buffer->arena)
        return realloc(buffer->data, size);
    char *grown = tk_arena_take(buffer->arena, size);
    if (grown && buffer->data)
        memcpy(grown, buffer->data, buffer->size);
    return grown;
}

bool tk_buffer_grow(tk_buffer *buffer, size_t more)
{
    char *grown = NULL;
    size_t capacity = 0;
    if (more < SIZE_MAX / 4 && buffer->size < SIZE_MAX / 4) {
        capacity = TK_MAX(buffer->size + more + 1, buffer->capacity + buffer->capacity / 2 + 64);
        grown = move_to(buffer, capacity + TK_BUFFER_SLACK);
    }
    if (!grown) {
        buffer->failed = true;
        return false;
    }
    buffer->data = grown;
    buffer->capacity = capacity;
    return true;
}

void tk_buffer_printf(tk_buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int size = vsnprintf(NULL, 0, format, values);
    va_end(values);
    char *at = size > 0 ? tk_buffer_room(buffer, (size_t)size) : NULL;
    if (!at)
        return;
    va_start(values, format);
    buffer->size += (size_t)vsnprintf(at, (size_t)size + 1, format, values);
    va_end(values);
}

char *tk_buffer_terminate(tk_buffer *buffer)
{
    if (!buffer->data && !tk_buffer_grow(buffer, 0))
        return NULL;
    memset(buffer->data + buffer->size, 0, TK_BUFFER_SLACK);
    return buffer->data;
}

void tk_buffer_drop(tk_buffer *buffer, size_t size)
{
    if (size == 0)
        return;
    buffer->size -= size;
    memmove(buffer->data, buffer->data + size, buffer->size);
}

void tk_buffer_free(tk_buffer *buffer)
{
    if (!buffer->arena)
        free(buffer->data);
    *buffer = (tk_buffer){0};
}
