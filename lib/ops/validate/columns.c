#include "ops/validate/columns.h"

#include "base/compiler.h"

uint64_t tk_find_column(tk_column_finder *finder, tk_place place)
{
    if (place.column <= 1)
        return 1;
    if (!finder->path || finder->error.status)
        return 0;
    if (!finder->input && tk_input_open(&(tk_origin){.path = finder->path}, finder->path,
                                        &finder->input, &finder->error) != TRACEKIT_OK)
        return 0;
    while (finder->offset < place.offset) {
        char bytes[TK_KIB(16)];
        size_t size = (size_t)TK_MIN(place.offset - finder->offset, sizeof bytes);
        if (tk_input_read(finder->input, bytes, size, &size, &finder->error) || size == 0)
            return 0;
        for (size_t at = 0; at < size; at++)
            finder->characters =
                bytes[at] == '\n' ? 0 : finder->characters + ((bytes[at] & 0xc0) != 0x80);
        finder->offset += size;
    }
    return finder->characters + 1;
}

void tk_column_finder_close(tk_column_finder *finder)
{
    if (finder->input)
        tk_input_close(finder->input);
}
