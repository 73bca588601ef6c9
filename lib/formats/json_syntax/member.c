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

/* The value is read as the item of an array, which gives it its depth in JSON and an end. */
static void start_member(tk_member_reader *reader, tk_str key)
{
    tk_recovery *recovery = &reader->recovery;
    tk_recovery_start(recovery);
    recovery->streaming = true;
    tk_recover_token(recovery, &(tk_recovery_input){.data = "[", .size = 1});
    recovery->out.size = 0;
    recovery->expect = TK_EXPECT_VALUE;
    reader->key.size = 0;
    reader->text.size = 0;
    tk_buffer_add_str(&reader->key, key);
    reader->is_open = true;
}

static void emit(tk_member_reader *reader, bool complete, tk_member_target target)
{
    reader->is_open = !complete;
    if (!target.batch)
        reader->recovery.out.size = 0;
    if (reader->key.failed || reader->text.failed ||
        !tk_emit_member(&reader->recovery, tk_buffer_str(&reader->key),
                        (tk_place){.offset = target.offset}, complete, target.batch))
        tk_fail_memory(target.error);
}

void tk_member_reader_close(tk_member_reader *reader, tk_member_target target)
{
    if (!reader->is_open)
        return;
    tk_recovery_close_to(&reader->recovery, 1);
    emit(reader, true, target);
}

bool tk_member_reader_take(tk_member_reader *reader, const tk_str *key, tk_str text, bool continues,
                           tk_member_target target)
{
    tk_recovery *recovery = &reader->recovery;
    tk_buffer *held = &reader->text;
    if (key)
        start_member(reader, *key);
    tk_buffer_add_str(held, text);
    if (!continues)
        tk_buffer_add_byte(held, ']');
    tk_recovery_input rest = {held->data, held->size, 0, !continues};
    tk_recovery_result result = TK_RECOVERY_OK;
    while (result == TK_RECOVERY_OK && !tk_recovery_is_after_value(recovery, 1))
        result = tk_recover_token(recovery, &rest);
    tk_buffer_drop(held, rest.at);
    if (result == TK_RECOVERY_MORE && continues && held->size <= TK_MIB(4)) {
        emit(reader, false, target);
        return true;
    }
    tk_member_reader_close(reader, target);
    return result == TK_RECOVERY_OK && !continues && held->size == 1 && !recovery->faults;
}

void tk_member_reader_free(tk_member_reader *reader)
{
    tk_buffer_free(&reader->recovery.out);
    tk_buffer_free(&reader->key);
    tk_buffer_free(&reader->text);
}
