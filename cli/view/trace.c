#include "view/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <tracekit/overview.h>

#include "frame/cli.h"
#include "selection/selection.h"

enum {
    NS_PER_SECOND = 1000000000,
    MOMENT_NS = 100000000
};

static bool open_all(const char *path, int mode, int *descriptors, size_t count)
{
    for (size_t opened = 0; opened < count; opened++) {
        descriptors[opened] = open(path, mode | O_CLOEXEC);
        if (descriptors[opened] < 0) {
            while (opened--)
                close(descriptors[opened]);
            return false;
        }
    }
    return true;
}

const char *view_temp_dir(void)
{
    const char *folder = cli_settings.temp_dir ? cli_settings.temp_dir : getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

bool view_open_temporary(int *descriptors, size_t count)
{
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%s/tracekit-XXXXXX", view_temp_dir());
    int fd = mkstemp(path);
    if (fd < 0)
        return false;
    bool is_open = open_all(path, O_RDWR, descriptors, count);
    unlink(path);
    close(fd);
    return is_open;
}

bool view_tells_of_hiding(const tracekit_notice *notice)
{
    static const char family[] = "output-hides-";
    return strncmp(tracekit_notice_rule(notice), family, strlen(family)) == 0;
}

/* The page gives Perfetto a format that hides nothing, so these warnings would mislead. */
static void show_notice(void *context, const tracekit_notice *notice)
{
    if (!view_tells_of_hiding(notice))
        cli_show_notice(context, notice);
}

static int convert(view_trace *trace, tracekit_source *source)
{
    if (!view_open_temporary(trace->descriptors, VIEW_READERS))
        return cli_error(CLI_TROUBLE, "cannot create a temporary file in %s: %s", view_temp_dir(),
                         strerror(errno));
    char name[PATH_MAX];
    (void)snprintf(name, sizeof name, "a temporary file in %s", view_temp_dir());
    tracekit_options_set_format(cli_options(), TRACEKIT_FORMAT_FXT);
    tracekit_options_set_compression(cli_options(), TRACEKIT_COMPRESSION_NONE);
    tracekit_options_set_notice_handler(cli_options(), show_notice, NULL);
    tracekit_writer *writer = tracekit_write_fd(trace->descriptors[0], name, cli_options());
    tracekit_status written = tracekit_writer_close_with(writer, source);
    int status = cli_report(written, tracekit_writer_message(writer));
    tracekit_writer_free(writer);
    return status;
}

static bool has_pipe(const cli_inputs *files)
{
    for (const cli_input *file = files->items; file < files->items + files->count; file++) {
        if (cli_is_standard_stream(file->path) || !cli_input_is_file(file->path))
            return true;
    }
    return false;
}

int view_open_trace(view_trace *trace)
{
    tracekit_source *source;
    int status =
        cli_read_and_list(trace->inputs.count, trace->inputs.items, &source, &trace->files);
    if (status == CLI_DONE)
        status = cli_select(&source, false, true);
    if (status != CLI_DONE)
        return status;
    trace->has_pipe = has_pipe(&trace->files);
    trace->format = tracekit_source_format(source);
    if (trace->files.count == 1 && !trace->has_pipe && tracekit_source_has_index(source)) {
        const char *path = trace->files.items[0].path;
        if (!open_all(path, O_RDONLY, trace->descriptors, VIEW_READERS))
            status = cli_error(CLI_TROUBLE, "cannot open %s: %s", path, strerror(errno));
    } else {
        source = tracekit_sort(source);
        status = convert(trace, source);
    }
    tracekit_source_free(source);
    return status;
}

static int *find_descriptor(view_trace *trace, bool is_lent)
{
    for (int *at = trace->descriptors; at < trace->descriptors + VIEW_READERS; at++) {
        if ((*at < 0) == is_lent)
            return at;
    }
    return NULL;
}

int view_borrow_descriptor(view_trace *trace)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + MOMENT_NS) / NS_PER_SECOND;
    deadline.tv_nsec = (deadline.tv_nsec + MOMENT_NS) % NS_PER_SECOND;
    pthread_mutex_lock(&trace->lock);
    if (!find_descriptor(trace, false))
        pthread_cond_timedwait(&trace->returned, &trace->lock, &deadline);
    int *place = find_descriptor(trace, false);
    int fd = place ? *place : -1;
    if (place) {
        *place = -1;
        lseek(fd, 0, SEEK_SET);
    }
    pthread_mutex_unlock(&trace->lock);
    return fd;
}

void view_return_descriptor(view_trace *trace, int fd)
{
    pthread_mutex_lock(&trace->lock);
    *find_descriptor(trace, true) = fd;
    pthread_cond_signal(&trace->returned);
    pthread_mutex_unlock(&trace->lock);
}
