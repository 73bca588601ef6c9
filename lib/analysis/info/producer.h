/* Guessing which program wrote a trace, from strings that only that program uses. */
#ifndef TK_ANALYSIS_INFO_PRODUCER_H
#define TK_ANALYSIS_INFO_PRODUCER_H

#include "model/event.h"

typedef enum tk_clue_kind {
    TK_CLUE_MEMBER,      /* the key of a top-level member */
    TK_CLUE_MEMBER_TEXT, /* text near the start of a member */
    TK_CLUE_METADATA,    /* the name of a metadata event */
    TK_CLUE_PROVIDER,    /* the name of an FXT provider */
    TK_CLUE_THREAD,      /* the name of a thread or process */
    TK_CLUE_CATEGORY,
    TK_CLUE_NAME
} tk_clue_kind;

/* All zeros has seen no clue. */
typedef struct tk_producer_guess {
    const char *name; /* static, or NULL */
    size_t rank;
} tk_producer_guess;

void tk_producer_consider(tk_producer_guess *producer, tk_clue_kind kind, tk_str text);

#endif
