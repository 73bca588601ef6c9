#include "record/reports.h"

#include <tracekit/profile.h>
#include <tracekit/tasks.h>

#include "frame/messages.h"

int cli_show_samples(tracekit_source *source, const tracekit_layout *layout,
                     tracekit_write_callback write, void *context)
{
    tracekit_profile *profile = tracekit_profile_read(source);
    tracekit_status status = tracekit_profile_write(profile, layout, write, context);
    int exit_status = cli_report(status, tracekit_profile_message(profile));
    tracekit_profile_free(profile);
    return exit_status;
}

int cli_show_tasks(tracekit_source *source, const tracekit_layout *layout,
                   tracekit_write_callback write, void *context)
{
    tracekit_tasks *tasks = tracekit_tasks_read(source);
    tracekit_status status = tracekit_tasks_write(tasks, layout, write, context);
    int exit_status = cli_report(status, tracekit_tasks_message(tasks));
    tracekit_tasks_free(tasks);
    return exit_status;
}
