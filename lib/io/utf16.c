#include "io/utf16.h"

#include <errno.h>

enum {
    LONGEST_CHARACTER = 4
};

static void convert(tk_utf16 *utf16, tk_str bytes)
{
    char *in =
        (char *)(uintptr_t)bytes.data; // NOLINT(performance-no-int-to-ptr): iconv only reads it
    size_t left = bytes.size;
    char *out = utf16->converted;
    size_t room = sizeof utf16->converted - 1;
    if (iconv(utf16->converter, &in, &left, &out, &room) == (size_t)-1 && errno == EILSEQ) {
        /* Half of a surrogate pair becomes a byte that the reader reports as invalid UTF-8. */
        *out++ = '\xff';
        left -= 2;
    }
    tk_layer_skip(utf16->below, bytes.size - left);
    utf16->unsent = tk_str_of(utf16->converted, (size_t)(out - utf16->converted));
}

static tracekit_status produce(tk_layer *layer, tk_room *room, bool may_wait, tk_error *error)
{
    tk_utf16 *utf16 = (tk_utf16 *)layer;
    /* The mark gives no output, and a slow pipe is not waited on for more than a character. */
    for (size_t needed = 2; needed <= 2 + LONGEST_CHARACTER && !utf16->unsent.size; needed += 2) {
        tk_str bytes;
        TK_TRY(tk_layer_peek(utf16->below, needed, may_wait, &bytes, error));
        convert(utf16, bytes);
    }
    size_t size = TK_MIN(utf16->unsent.size, room->size - room->used);
    memcpy(room->data + room->used, utf16->unsent.data, size);
    room->used += size;
    utf16->unsent = tk_str_of(utf16->unsent.data + size, utf16->unsent.size - size);
    /* What may be left is part of a character, in a file that was cut there. */
    layer->ended = size == 0 && utf16->below->ended;
    return TRACEKIT_OK;
}

tracekit_status tk_utf16_open(tk_utf16 *utf16, tk_layer *below, const char *name, tk_error *error)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return tk_fail_errno(error, "%s: cannot convert from UTF-16", name);
    *utf16 = (tk_utf16){.layer.produce = produce, .below = below, .converter = converter};
    return TRACEKIT_OK;
}

void tk_utf16_close(tk_utf16 *utf16)
{
    if (utf16->below)
        iconv_close(utf16->converter);
    utf16->below = NULL;
    tk_layer_reset(&utf16->layer);
}
