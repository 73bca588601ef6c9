/* Reading and writing the traces that a command line names, with cli_options(). */
#ifndef CLI_FRAME_TRACES_H
#define CLI_FRAME_TRACES_H

#include <stdbool.h>

#include <tracekit/report_file.h>
#include <tracekit/source.h>
#include <tracekit/writer.h>

/* Whether it is "-" or NULL, which stand for standard input or output. */
bool cli_is_standard_stream(const char *operand);

/* What messages call an input. */
const char *cli_input_name(const char *operand);

/* Whether it is a regular file, and not a pipe or the like. */
bool cli_input_is_file(const char *operand);

/* Whether an input is the regular file that an output's path names. */
bool cli_is_same_file(const char *operand, const char *path);

/* Whether a path names a regular file that cli_read has been given. */
bool cli_is_input(const char *path);

/* Makes the file no more readable than any input that is read from now on. NULL ends that. */
void cli_restrict_to_inputs(tracekit_report_file *file);

/* A reader, in file order. Its errors show later, as the library's do. */
tracekit_source *cli_read(const char *operand);

/*
 * For an input that must be read twice: copies a pipe to a temporary file, and sets `*copy` to its
 * descriptor, which the caller closes. Other inputs leave it alone. Returns an exit status.
 */
int cli_copy_if_pipe(const char *operand, int *copy);

/* Prints the source's error, if it has one, and returns the exit status. */
int cli_report_source(const tracekit_source *source);

/*
 * Writes all of `source`, which stays the caller's, to the output that -o and -f describe, and
 * returns the exit status. Where binary data would reach a terminal it writes the file `instead`,
 * unless that is NULL or exists.
 */
int cli_write(tracekit_source *source, const char *instead);

/* For a command that drives a writer itself. */

/* The usage error for a name that tells no format. Returns the exit status. */
int cli_refuse_output_name(const char *path);

/* From the first call to the second, a signal removes what the writer has on disk. */
void cli_guard_writer(const tracekit_writer *writer);
void cli_free_guarded_writer(tracekit_writer *writer);

#endif
