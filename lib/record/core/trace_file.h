/*
 * The file of a recording: choosing its name, never harming another trace, and reaching it after
 * the program has closed its descriptor.
 *
 * A file is locked while it is recorded to, and has the sticky bit until it is complete. That mark
 * outlasts a kill, and costs the same to check for every format and size.
 */
#ifndef TK_RECORD_CORE_TRACE_FILE_H
#define TK_RECORD_CORE_TRACE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "record/core/paths.h"

typedef struct tk_trace_file {
    int fd; /* -1 while none is held */
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    bool is_regular; /* and the recorder's own, unlike a pipe, a device or standard output */
    bool holds_descriptor;
    char path[TK_PATH_SIZE];
} tk_trace_file;

/* Creates the file of the session's plan, and tells the session its path. Needs the lock. */
bool tk_trace_file_create(tk_trace_file *file, tk_error *error);

/* Whether stores to a mapping of it are sure to succeed once the space has been written. */
bool tk_trace_file_is_local(const tk_trace_file *file);

/* A descriptor that still leads to the file, or -1 with errno set. */
int tk_trace_file_reach(tk_trace_file *file);

/* False if another program has changed its size. It reaches the file, if it can. */
bool tk_trace_file_is_intact(tk_trace_file *file);

/* Closes the descriptor, unless the file is to hold it. */
void tk_trace_file_rest(tk_trace_file *file);

/* Appends all of `count` copies of a page, or nothing. The file must have been reached. */
bool tk_trace_file_append(tk_trace_file *file, const uint64_t *page, size_t count);

/* Likewise, with pages of padding. */
bool tk_trace_file_append_padding(tk_trace_file *file, size_t count);

/* Likewise, with the padding that its last page lacks. */
bool tk_trace_file_fill_page(tk_trace_file *file);

void tk_trace_file_truncate(tk_trace_file *file, uint64_t size);

/* Unlocks and closes it. A file that is not complete keeps its mark. */
void tk_trace_file_close(tk_trace_file *file, bool is_complete);

/* Closes a file to which nothing was recorded, and removes it unless it held an earlier trace. */
void tk_trace_file_discard(tk_trace_file *file);

/* Only closes the descriptor, if it is still the file's. */
void tk_trace_file_let_go(tk_trace_file *file);

#endif
