#include "formats/probe.h"

#include "base/text_parts.h"
#include "formats/table.h"

/* Its name has nothing before the suffix. */
bool tk_is_own_log_of_build(const tk_source *reader)
{
    const tk_format *row = tk_format_row(tracekit_format_of_name(reader->name));
    return row->is_build_log &&
           tk_str_equal(tk_base_name(tk_str_from(reader->name)), tk_str_from(row->suffixes[0]));
}

/* It is named like a trace, and is not some other JSON. */
bool tk_is_lost_trace(const tk_source *reader)
{
    return !reader->read.is_other_format &&
           tracekit_format_of_name(reader->name) != TRACEKIT_FORMAT_AUTO;
}

tracekit_content tracekit_probe(tracekit_source *reader)
{
    if (!reader)
        return TRACEKIT_CONTENT_TRACE;
    if (tk_is_own_log_of_build(reader))
        return TRACEKIT_CONTENT_OTHER;
    reader->options.jobs = 1;
    reader->options.notice_handler = NULL;
    reader->options.progress_handler = NULL;
    const tk_event *event;
    while (tracekit_source_next(reader, &event) == TRACEKIT_OK) {
        if (event->phase != TRACEKIT_PHASE_MEMBER)
            return TRACEKIT_CONTENT_TRACE;
    }
    if (reader->error.status != TRACEKIT_ERROR_NOT_A_TRACE)
        return TRACEKIT_CONTENT_TRACE;
    return tk_is_lost_trace(reader) ? TRACEKIT_CONTENT_LOST : TRACEKIT_CONTENT_OTHER;
}
