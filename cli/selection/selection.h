/* The options that select events, which several commands share. */
#ifndef CLI_SELECTION_SELECTION_H
#define CLI_SELECTION_SELECTION_H

#include <tracekit/filter.h>

#include "frame/command.h"

extern const cli_group cli_selection_group; /* --category, --start, --min-duration and so on */
extern const cli_group cli_trimming_group;  /* --clip, --drop-args, --drop-members */

/* Whether the options of these groups select or trim anything. */
bool cli_has_selection(void);

/* As --fixed and --regex have set it. */
tracekit_syntax cli_pattern_syntax(void);

/* Sets `*selection`, which the caller frees, or NULL after an error. Returns an exit status. */
int cli_make_selection(tracekit_selection **selection);

/* Puts a filter after the source if there is a selection, or frees it after an error. */
int cli_select(tracekit_source **source, bool clips, bool must_match);

/* cli_read_as_one, then cli_select with `must_match`. `*source` is NULL after an error. */
int cli_read_selection(size_t count, const char *const *operands, bool clips,
                       tracekit_source **source);

#endif
