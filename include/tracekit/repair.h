/*
 * Repairing a trace, so that it passes strict validation and viewers show all of it.
 *
 *     tracekit_source *repaired =
 *         tracekit_repair(tracekit_read_path("run.json", options), TRACEKIT_FORMAT_FXT);
 *     tracekit_writer_close_with(writer, repaired);
 *     tracekit_source_free(repaired);
 *
 * When the last event has been given, each kind of change goes to the notice handler of the
 * input's options, at TRACEKIT_NOTICE_INFO, with the name of its rule and a count.
 */
#ifndef TRACEKIT_REPAIR_H
#define TRACEKIT_REPAIR_H

#include "options.h"
#include "source.h"
#include "status.h"

/*
 * `format` is the one that the result will be written in, since a few fixes serve only one;
 * TRACEKIT_FORMAT_AUTO stands for the input's. The result is sorted and can be rewound, even with
 * keep-order.
 */
TRACEKIT_API tracekit_source *tracekit_repair(tracekit_source *input, tracekit_format format);

/*
 * Switches off the fix for a rule of tracekit-rules(7), before the first event is read. An unknown
 * rule, or a fault that reading or sorting alone corrects, gives the source TRACEKIT_ERROR_USAGE.
 */
TRACEKIT_API void tracekit_repair_ignore(tracekit_source *repair, const char *rule);

#endif
