/*
 * A stage that leaves a cut only the members that concern it: the stack frames that it uses, and
 * of a merge the inputs that have a process in it.
 *
 * Members come before the events that refer to them. So on meeting one of these, the stage reads
 * its input to see what is used, and starts it over. Other traces pass in one go.
 */
#ifndef TK_OPS_CUT_TRIM_MEMBERS_H
#define TK_OPS_CUT_TRIM_MEMBERS_H

#include "ops/cut/member_store.h"

/*
 * Takes over the input, as tk_stage_new does. That is a filter, and `store` is NULL; if the filter
 * reads a pipe in file order, all stays. Or it is a sort, whose members the borrowed store holds.
 */
tk_source *tk_trim_members(tk_source *input, const tk_member_store *store);

/* The input of such a stage, or any other source itself. */
const tk_source *tk_before_trimming(const tk_source *source);

#endif
