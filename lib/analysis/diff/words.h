/* The figures and sentences that the forms of a diff share. All are printable. */
#ifndef TK_ANALYSIS_DIFF_WORDS_H
#define TK_ANALYSIS_DIFF_WORDS_H

#include "analysis/diff/diff.h"

/* A side's median of one of the row's figures, in its unit, or "-" if the side lacks the row. */
void tk_add_row_median(tk_buffer *text, const tk_diff *diff, const tk_diff_row *row, size_t side,
                       tk_figure figure);

/* With a sign. The relative one may be "new" or "gone", and is empty for a change from 0. */
void tk_add_row_change(tk_buffer *text, const tk_diff *diff, const tk_diff_row *row);
void tk_add_relative_change(tk_buffer *text, const tk_diff_row *row);

/* An amount as a share of a side's median, or as it is where that is 0. */
void tk_add_share_of_median(tk_buffer *text, const tk_diff *diff, const tk_diff_row *row,
                            size_t side, double amount);

void tk_add_limit(tk_buffer *text, const tk_limit *limit);

/* What was compared, and what was left out. */
void tk_add_diff_summary(tk_buffer *words, const tk_diff *diff, const char *metric,
                         const tk_page *page);

/* The method and what it can see, where there are margins. */
void tk_add_diff_method(tk_buffer *words, const tk_diff *diff);

/* A clause such as "2 inputs are damaged", for a fault that the gate has found. */
void tk_add_gate_fault(tk_buffer *words, const tk_diff *diff, tk_gate_fault fault,
                       const tk_page *page);

/* "Passed: ..." or "Failed: ...", and what to do. */
void tk_add_gate_result(tk_buffer *words, const tk_diff *diff, const tk_page *page);

#endif
