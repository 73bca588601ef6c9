/* Figures as reports spell them, whatever the locale. */
#ifndef TK_REPORT_FIGURES_H
#define TK_REPORT_FIGURES_H

#include <stdint.h>

#include "base/buffer.h"
#include "base/str.h"

/* "1,234,567". */
void tk_add_count(tk_buffer *text, uint64_t count);

/* "1 span", "1,234 spans". */
void tk_add_counted(tk_buffer *text, uint64_t count, const char *one, const char *several);

/* A length of time in three digits: "950ns", "1.50ms", "-12.3s". */
void tk_add_length(tk_buffer *text, int64_t nanoseconds);
char *tk_put_length(char *at, int64_t nanoseconds); /* needs TK_NUMBER_MAX bytes */

/* A point in time, exactly, as options take it. */
void tk_add_time(tk_buffer *text, int64_t nanoseconds);

/* In three digits, as options take it: "512B", "1.50K", "130M". */
void tk_add_size(tk_buffer *text, uint64_t bytes);

/* "0.4%", "12.5%", "250%", of a magnitude. */
void tk_add_percent(tk_buffer *text, double fraction);

/* "1.00x", "12.5x", of a factor that is not negative. */
void tk_add_factor(tk_buffer *text, double factor);

/* About six digits, with no ".0" after a whole number. */
void tk_add_short_real(tk_buffer *text, double value);

/* Indents a row of a tree. Past a depth that fits a screen, it gives the depth as a number. */
void tk_add_indent(tk_buffer *text, size_t depth);

/* A name from a trace in printable form, or "(none)". */
void tk_add_name(tk_buffer *text, tk_str name);

/*
 * Likewise for folded stacks, which have no escapes. A semicolon becomes a comma, and "frame 1"
 * becomes "frame_1", since flamegraph.pl would take its number for a count.
 */
void tk_add_folded_name(tk_buffer *text, tk_str name);

/* The nearest whole number that fits. */
int64_t tk_round_clamped(double value);

static inline double tk_fraction(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

#endif
