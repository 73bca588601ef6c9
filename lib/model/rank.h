/* The rank of a process in a distributed job, as its trace declares it or a merge has kept it. */
#ifndef TK_MODEL_RANK_H
#define TK_MODEL_RANK_H

#include "base/json_parts.h"
#include "base/word_map.h"
#include "model/event.h"

/* The member in which PyTorch declares the rank of a whole trace. */
#define TK_RANK_MEMBER_KEY "distributedInfo"

/* What the label of a merged input starts with, before its rank. */
#define TK_RANK_LABEL "rank "

/* Whether an item of that member is the rank. */
static inline bool tk_is_rank_item(tk_str key, tk_str value)
{
    return TK_STR_IS(key, "rank") && value.size <= 32 && !strchr("{[n", value.data[0]);
}

typedef struct tk_rank {
    int64_t number;
    bool is_known;
} tk_rank;

/* What the members of one trace say. Start with tk_ranks_init. */
typedef struct tk_ranks {
    tk_rank declared;
    bool is_declared_by_some; /* of a merged trace's inputs, and not by all */
    tk_word_map inputs;       /* of a merged trace: by label, and by pid where ids were kept */
    tk_json_items items;
    tk_buffer label;
    bool is_skipping; /* the rest of a member with a huge item */
} tk_ranks;

/* The budget is borrowed, and may be NULL. */
void tk_ranks_init(tk_ranks *ranks, tk_budget *budget);

/* Takes note of a piece of any top-level member. Sorted traces have those before all else. */
tracekit_status tk_ranks_read(tk_ranks *ranks, const tk_event *piece, tk_error *error);

/* The rank of the process with that pid and last name, once all members are read. */
tk_rank tk_rank_of(const tk_ranks *ranks, tk_id pid, tk_str name);

/* A hash of the label of the merged input that a process of that name is from, or 0. */
uint64_t tk_merged_input_of(const tk_ranks *ranks, tk_str name);

/* Leaves them empty and ready for use. */
void tk_ranks_free(tk_ranks *ranks);

#endif
