/* The reports on what `record` and the recorder add to a trace. Each returns the exit status. */
#ifndef CLI_RECORD_REPORTS_H
#define CLI_RECORD_REPORTS_H

#include <tracekit/layout.h>
#include <tracekit/source.h>
#include <tracekit/writer.h>

/* Both free the source. */
int cli_show_samples(tracekit_source *source, const tracekit_layout *layout,
                     tracekit_write_callback write, void *context);
int cli_show_tasks(tracekit_source *source, const tracekit_layout *layout,
                   tracekit_write_callback write, void *context);

#endif
