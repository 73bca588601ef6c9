/* Conditions on the number in an argument, such as "bytes>=4096". */
#ifndef TK_OPS_FILTER_COMPARISON_H
#define TK_OPS_FILTER_COMPARISON_H

#include "base/str.h"

/* A whole number is also kept exactly, as a double may round it. */
typedef struct tk_number_bound {
    double real;
    uint64_t word;
    bool is_whole;
    bool is_set;
    bool is_inclusive;
} tk_number_bound;

/* All zeros is no comparison. */
typedef struct tk_comparison {
    tk_number_bound low;
    tk_number_bound high;
} tk_comparison;

static inline bool tk_is_comparison(const tk_comparison *comparison)
{
    return comparison->low.is_set || comparison->high.is_set;
}

/* False, with nothing changed, unless the text is a key, <, <=, > or >=, and a number. */
bool tk_parse_comparison(const char *text, tk_str *key, tk_comparison *comparison);

/*
 * Makes a lower and an upper bound one range, if any number meets both. As alternatives they would
 * match every number, which nobody means.
 */
void tk_join_comparisons(tk_comparison *a, tk_comparison *b);

/* False for a value that is not a number. */
bool tk_comparison_holds(const tk_comparison *comparison, tk_str value);

#endif
