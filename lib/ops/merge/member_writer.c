#include "ops/merge/member_writer.h"

#include "base/json_text.h"
#include "base/utf8.h"
#include "model/threads.h"
#include "sort/sort.h"

#define PIECE_SIZE TK_KIB(64)

static tracekit_status give_piece(tk_member_writer *writer, tk_str text, bool continues)
{
    tk_batch_clear(&writer->batch);
    if (writer->text.failed || !tk_batch_add_member(&writer->batch, writer->key, text, continues))
        return tk_fail_memory(writer->error);
    tk_buffer_drop(&writer->text, text.size);
    if (tk_sort_add(writer->sort, &writer->batch) != TRACEKIT_OK)
        return tk_fail_like(writer->error, &writer->sort->error);
    return TRACEKIT_OK;
}

/* Holds back a few bytes, so that no piece is empty or splits a character. */
static tracekit_status drain(tk_member_writer *writer)
{
    if (writer->text.size < PIECE_SIZE)
        return TRACEKIT_OK;
    return give_piece(writer, tk_utf8_prefix(tk_buffer_str(&writer->text), writer->text.size - 4),
                      true);
}

void tk_member_open(tk_member_writer *writer, const char *text)
{
    tk_buffer_add_text(&writer->text, text);
    writer->follows = false;
}

tracekit_status tk_member_next(tk_member_writer *writer)
{
    if (writer->follows)
        tk_buffer_add_byte(&writer->text, ',');
    writer->follows = true;
    return drain(writer);
}

void tk_member_close(tk_member_writer *writer, char bracket)
{
    tk_buffer_add_byte(&writer->text, bracket);
    writer->follows = true;
}

void tk_member_add_id(tk_member_writer *writer, tk_id id)
{
    if (tk_id_is_text(id))
        tk_add_json_string(&writer->text, tk_id_text(id));
    else
        tk_add_id(&writer->text, id);
}

tracekit_status tk_member_copy(tk_member_writer *writer, const tk_members *members,
                               const tk_member *member)
{
    for (uint64_t done = 0; done < member->size; done += PIECE_SIZE) {
        size_t size = (size_t)TK_MIN(member->size - done, PIECE_SIZE);
        char *room = tk_buffer_room(&writer->text, size);
        if (!room)
            return tk_fail_memory(writer->error);
        TK_TRY(tk_members_read(members, member, done, room, size));
        tk_buffer_commit(&writer->text, room + size);
        TK_TRY(drain(writer));
    }
    return TRACEKIT_OK;
}

tracekit_status tk_member_end(tk_member_writer *writer)
{
    return give_piece(writer, tk_buffer_str(&writer->text), false);
}

void tk_member_writer_free(tk_member_writer *writer)
{
    tk_buffer_free(&writer->text);
    tk_batch_free(&writer->batch);
}
