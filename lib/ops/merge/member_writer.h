/* Composing top-level members of any size, and adding them to a sort in pieces. */
#ifndef TK_OPS_MERGE_MEMBER_WRITER_H
#define TK_OPS_MERGE_MEMBER_WRITER_H

#include "model/source.h"
#include "ops/merge/members.h"

/* Start with all zeros but for the sort and the error. */
typedef struct tk_member_writer {
    tk_source *sort;
    tk_error *error;
    tk_str key;     /* set it, add the value to `text`, then end the member */
    tk_buffer text; /* what the sort has not got yet */
    bool follows;   /* the current container has an item already */
    tk_batch batch;
} tk_member_writer;

/* Opens an array or object. Its items each start with tk_member_next, which adds the commas. */
void tk_member_open(tk_member_writer *writer, const char *text);
tracekit_status tk_member_next(tk_member_writer *writer);
void tk_member_close(tk_member_writer *writer, char bracket);

void tk_member_add_id(tk_member_writer *writer, tk_id id);
tracekit_status tk_member_copy(tk_member_writer *writer, const tk_members *members,
                               const tk_member *member);
tracekit_status tk_member_end(tk_member_writer *writer);

void tk_member_writer_free(tk_member_writer *writer);

#endif
