/* Masking the secrets in a command line. tracekit-record(1) gives the rules. */
#ifndef TK_RECORD_LAUNCH_SECRETS_H
#define TK_RECORD_LAUNCH_SECRETS_H

#include "base/buffer.h"
#include "base/str.h"

/* Adds the arguments, each of which has a NUL after it but maybe the last, with secrets masked. */
void tk_add_masked_arguments(tk_buffer *masked, tk_str arguments);

#endif
