/* Telling traces from the other files of a folder, as a merge does. */
#ifndef TRACEKIT_PROBE_H
#define TRACEKIT_PROBE_H

#include "source.h"
#include "status.h"

typedef enum tracekit_content {
    TRACEKIT_CONTENT_TRACE = 0, /* or a file with an error that reading it will report */
    TRACEKIT_CONTENT_OTHER = 1, /* not a trace, or the log that a build keeps for itself */
    TRACEKIT_CONTENT_LOST = 2   /* named like a trace, but empty or too damaged to give an event */
} tracekit_content;

/*
 * Reads up to the first event of an unread reader, and gives no notices. Afterwards the reader is
 * good only for tracekit_source_message, which says why a trace is lost, and for freeing.
 */
TRACEKIT_API tracekit_content tracekit_probe(tracekit_source *reader);

#endif
