/* The few events that a window takes from sections outside it, kept for a second pass. */
#ifndef TK_FORMATS_FXT_READ_EXTRACTS_H
#define TK_FORMATS_FXT_READ_EXTRACTS_H

#include "base/word_map.h"
#include "model/batch.h"

/* All zeros has none. What finds no room here is read again, so only tk_extract_give can fail. */
typedef struct tk_extracts {
    tk_batch events;
    tk_word_map sections; /* each one's range of those */
    size_t start;         /* of the section that is being taken */
    bool is_spoiled;
} tk_extracts;

/* Takes all the batches of one section. */
void tk_extract_start(tk_extracts *extracts);
void tk_extract_add(tk_extracts *extracts, const tk_batch *batch);
void tk_extract_finish(tk_extracts *extracts, uint32_t section);

bool tk_has_extract(const tk_extracts *extracts, uint32_t section);

/* Copies the events of a section that has an extract. False if there is no memory. */
bool tk_extract_give(const tk_extracts *extracts, uint32_t section, tk_batch *batch);

/* Leaves them empty and ready for use. */
void tk_extracts_free(tk_extracts *extracts);

#endif
