#include "formats/whole_input.h"

#define READ_SIZE TK_KIB(64)

/* The size of a string has 32 bits. */
#define LARGEST TK_MIB(2048)

tk_place tk_whole_input_place(tk_whole_input *whole, size_t offset)
{
    tk_place *place = &whole->place;
    if (!place->line || offset < place->offset)
        *place = (tk_place){.line = 1, .column = 1};
    while (place->offset < offset) {
        const char *from = whole->bytes.data + place->offset;
        size_t left = offset - (size_t)place->offset;
        const char *end = memchr(from, '\n', left);
        size_t step = end ? (size_t)(end + 1 - from) : left;
        *place = (tk_place){place->offset + step, end ? 1 : place->column + step,
                            place->line + (end != NULL)};
    }
    return *place;
}

tracekit_status tk_whole_input_read(tk_whole_input *whole, tk_batch *batch, tk_error *error)
{
    tk_buffer *bytes = &whole->bytes;
    size_t limit = TK_MIN(whole->options->table_memory, LARGEST);
    for (;;) {
        size_t got;
        char *room = tk_buffer_room(bytes, READ_SIZE);
        if (!room)
            return tk_fail_memory(error);
        TK_TRY(tk_input_read(whole->input, room, READ_SIZE, &got, error));
        bytes->size += got;
        if (bytes->size > limit)
            return tk_fail_at(error, TRACEKIT_ERROR_LIMIT, whole->name, TK_NOWHERE,
                              "a file of this format is read whole, and this one is over %zuM%s",
                              limit >> 20,
                              limit < LARGEST ? "; raise --memory above its size" : "");
        if (got)
            continue;
        if (!tk_input_resume(whole->input))
            break;
        whole->has_gap = true;
        if (!tk_batch_diagnose(batch, TK_FAULT(COMPRESSION_DAMAGED),
                               tk_whole_input_place(whole, bytes->size)))
            return tk_fail_memory(error);
        tk_buffer_add_byte(bytes, '\0');
    }
    while (bytes->size && bytes->data[bytes->size - 1] == '\0')
        bytes->size--;
    return tk_buffer_terminate(bytes) ? TRACEKIT_OK : tk_fail_memory(error);
}
