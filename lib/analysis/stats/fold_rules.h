/* The built-in rules of folding. Each adds to `out` what it makes of a name. */
#ifndef TK_ANALYSIS_STATS_FOLD_RULES_H
#define TK_ANALYSIS_STATS_FOLD_RULES_H

#include "base/buffer.h"
#include "base/demangle.h"

/* "ProfilerStep#551" gives "ProfilerStep#N". */
void tk_fold_numbers(tk_buffer *out, tk_str name);

/* "<Task at 0x7f3a10>" gives "<Task at ADDR>". */
void tk_fold_addresses(tk_buffer *out, tk_str name);

/* "vector<pair<int, int>>::size" gives "vector<T>::size". */
void tk_fold_templates(tk_buffer *out, tk_str name);

/* Demangles each word that is a mangled name. */
void tk_fold_mangled(tk_buffer *out, tk_str name, tk_demangler *demangler);

#endif
