/* The options that replace private text. */
#ifndef CLI_REDACTION_REDACTION_H
#define CLI_REDACTION_REDACTION_H

#include <tracekit/source.h>

#include "frame/command.h"

extern const cli_group cli_redaction_group; /* --redact, --redact-key */

/* Puts a redaction after the source if one is asked for, and returns an exit status. */
int cli_redact(tracekit_source **source);

#endif
