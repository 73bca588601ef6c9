/* The numbers that stand for texts. None lets a reader confirm a guess at its text. */
#ifndef TK_OPS_REDACT_STAND_INS_H
#define TK_OPS_REDACT_STAND_INS_H

#include "base/map.h"

/* Start with tk_stand_ins_init. */
typedef struct tk_stand_ins {
    tk_map numbered;
    bool has_key;
    uint64_t key[2];
} tk_stand_ins;

/* The budget is borrowed. */
void tk_stand_ins_init(tk_stand_ins *stand_ins, tk_budget *budget);

void tk_stand_ins_set_key(tk_stand_ins *stand_ins, tk_str secret);

/* The text's place in the order of appearance, or its hash under the key. False if no memory. */
bool tk_stand_in_number(tk_stand_ins *stand_ins, tk_str text, uint64_t *number);

void tk_stand_ins_free(tk_stand_ins *stand_ins);

/* SipHash-2-4, which unlike the tables' hash does not give its key away. */
uint64_t tk_siphash(const uint64_t key[2], tk_str text);

#endif
