/* Turning the operands of `merge` into inputs: files, folders and lists. */
#ifndef CLI_MERGE_INPUTS_H
#define CLI_MERGE_INPUTS_H

#include <tracekit/merge.h>

/* Adds all that the operands name, except the output, and returns an exit status. */
int cli_add_merge_inputs(tracekit_merger *merger, int count, char **operands);

#endif
