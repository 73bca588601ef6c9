#include "formats/json_syntax/member.h"

#include "base/utf8.h"

enum {
    PIECE_SIZE = 256 * 1024
};

bool tk_emit_member(tk_recovery *recovery, tk_str key, tk_place place, bool complete,
                    tk_batch *batch)
{
    if (recovery->out.failed)
        return false;
    tk_str rest = tk_buffer_str(&recovery->out);
    while (rest.size > PIECE_SIZE || (complete && rest.size)) {
        tk_str piece = tk_utf8_prefix(rest, PIECE_SIZE);
        rest = tk_str_of(rest.data + piece.size, rest.size - piece.size);
        if (!tk_batch_add_member(batch, key, piece, rest.size > 0))
            return false;
        tk_event_set_place(&TK_LAST(batch->events), place);
    }
    tk_buffer_drop(&recovery->out, recovery->out.size - rest.size);
    return true;
}
