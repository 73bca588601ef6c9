/* The indexes of a merge's inputs as one, so that a window of it is read without the rest. */
#ifndef TK_OPS_MERGE_JOINT_INDEX_H
#define TK_OPS_MERGE_JOINT_INDEX_H

#include "model/source.h"

/*
 * Loads an unread merge. NULL for any other source, and unless every input is a stream. The index
 * is the merge's, and can only be narrowed. An error stays the source's.
 */
tk_index *tk_joint_index(tk_source *source);

#endif
