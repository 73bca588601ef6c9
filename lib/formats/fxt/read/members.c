/* Top-level members in notes. JSON recovery keeps their text valid if it is damaged. */
#include "formats/fxt/read/reading.h"
#include "formats/json_syntax/member.h"

/* The value is read as the item of an array, which gives it its depth in JSON and an end. */
static void start_member(tk_fxt_reading *reading, tk_str key)
{
    tk_recovery *recovery = &reading->member;
    tk_recovery_start(recovery);
    recovery->streaming = true;
    tk_recover_token(recovery, &(tk_recovery_input){.data = "[", .size = 1});
    recovery->out.size = 0;
    recovery->expect = TK_EXPECT_VALUE;
    reading->member_key.size = 0;
    reading->member_text.size = 0;
    tk_buffer_add_str(&reading->member_key, key);
    reading->in_member = true;
}

static void emit(tk_fxt_reading *reading, bool complete)
{
    reading->in_member = !complete;
    if (reading->options->as_displayed)
        reading->member.out.size = 0;
    if (reading->member_key.failed || reading->member_text.failed ||
        !tk_emit_member(&reading->member, tk_buffer_str(&reading->member_key),
                        (tk_place){.offset = reading->group_offset}, complete, reading->batch))
        tk_fail_memory(reading->error);
}

void tk_fxt_close_member(tk_fxt_reading *reading)
{
    if (!reading->in_member)
        return;
    tk_recovery_close_to(&reading->member, 1);
    emit(reading, true);
}

/* `key` is NULL for a piece after the first. Returns whether the text is valid. */
bool tk_fxt_take_member(tk_fxt_reading *reading, const tk_str *key, tk_str text, bool continues)
{
    tk_recovery *recovery = &reading->member;
    tk_buffer *held = &reading->member_text;
    if (key)
        start_member(reading, *key);
    tk_buffer_add_str(held, text);
    if (!continues)
        tk_buffer_add_byte(held, ']');
    tk_recovery_input rest = {held->data, held->size, 0, !continues};
    tk_recovery_result result = TK_RECOVERY_OK;
    while (result == TK_RECOVERY_OK && !tk_recovery_is_after_value(recovery, 1))
        result = tk_recover_token(recovery, &rest);
    tk_buffer_drop(held, rest.at);
    if (result == TK_RECOVERY_MORE && continues && held->size <= TK_MIB(4)) {
        emit(reading, false);
        return true;
    }
    tk_fxt_close_member(reading);
    return result == TK_RECOVERY_OK && !continues && held->size == 1 && !recovery->faults;
}
