#include "view/request.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "frame/cli.h"

void view_report(view_request *request, tracekit_status status, const char *message)
{
    if (request->status || status <= TRACEKIT_EOF)
        return;
    request->status = status;
    (void)snprintf(request->message, sizeof request->message, "%s", message);
}

bool view_goes_on(view_request *request)
{
    if (!request->is_wanted(request->client))
        view_report(request, TRACEKIT_ERROR_CANCELLED, "the server is stopping");
    return !request->status;
}

static void take_notice(void *context, const tracekit_notice *notice)
{
    view_request *request = context;
    const char *rule = tracekit_notice_rule(notice);
    request->hides |= view_tells_of_hiding(notice);
    if (strcmp(rule, "filter-no-match") == 0)
        request->selects_nothing = true;
    else if (tracekit_notice_level(notice) >= TRACEKIT_NOTICE_WARNING && !*request->message &&
             strcmp(rule, "filter-unused-pattern") != 0)
        (void)snprintf(request->message, sizeof request->message, "%s",
                       tracekit_notice_message(notice));
}

static bool on_progress(void *context, tracekit_work work, uint64_t done, uint64_t total)
{
    (void)work, (void)done, (void)total;
    const view_request *request = context;
    return request->is_wanted(request->client);
}

void view_start_request(view_request *request)
{
    request->start = INT64_MIN;
    request->end = INT64_MAX;
    request->format = TRACEKIT_FORMAT_FXT;
    request->compression = TRACEKIT_COMPRESSION_NONE;
    request->selection = tracekit_selection_new();
    request->options = tracekit_options_new();
    if (!request->options)
        view_report(request, TRACEKIT_ERROR_MEMORY, tracekit_status_text(TRACEKIT_ERROR_MEMORY));
    cli_apply_settings(request->options);
    tracekit_options_set_notice_handler(request->options, take_notice, request);
    tracekit_options_set_progress_handler(request->options, on_progress, request);
}

static const char *take_time(view_request *request, const char *key, const char *value)
{
    int64_t time;
    const char *fault = cli_parse_duration(value, &time);
    if (fault)
        return fault;
    if (strcmp(key, "start") == 0)
        tracekit_selection_set_start(request->selection, request->start = time,
                                     TRACEKIT_ORIGIN_TRACE);
    else if (strcmp(key, "end") == 0)
        tracekit_selection_set_end(request->selection, request->end = time, TRACEKIT_ORIGIN_TRACE);
    else
        tracekit_selection_set_min_duration(request->selection, time);
    return NULL;
}

static const char *take_suffix(view_request *request, const char *suffix)
{
    char name[CLI_LONGEST_CHOICE];
    (void)snprintf(name, sizeof name, "piece%s", suffix);
    request->format = tracekit_format_of_name(name);
    request->compression = tracekit_compression_of_name(name);
    return request->format && request->format == tracekit_format_for_writing(request->format)
               ? NULL
               : "it is not that of a format which can be written";
}

static const char *take_pattern(view_request *request, const char *key, const char *pattern)
{
    static const char exclude[] = "exclude-";
    static const tracekit_property properties[] = {TRACEKIT_PROPERTY_CATEGORY,
                                                   TRACEKIT_PROPERTY_NAME, TRACEKIT_PROPERTY_PHASE,
                                                   TRACEKIT_PROPERTY_THREAD};
    bool excludes = strncmp(key, exclude, strlen(exclude)) == 0;
    int found =
        cli_find_choice("category|name|phase|thread", excludes ? key + strlen(exclude) : key);
    if (found < 0)
        return "there is no such parameter";
    (excludes ? tracekit_selection_exclude
              : tracekit_selection_include)(request->selection, properties[found], pattern);
    return NULL;
}

void view_take_parameter(view_request *request, const char *key, const char *value)
{
    value = value ? value : "";
    const char *fault = cli_find_choice("start|end|min-duration", key) >= 0
                            ? take_time(request, key, value)
                        : strcmp(key, "suffix") == 0 ? take_suffix(request, value)
                                                     : take_pattern(request, key, value);
    if (!fault)
        return;
    char message[VIEW_LONGEST_MESSAGE];
    (void)snprintf(message, sizeof message, "%.100s '%.100s': %s", key, value, fault);
    view_report(request, TRACEKIT_ERROR_USAGE, message);
}

tracekit_source *view_read(const view_request *request)
{
    const view_trace *trace = request->trace;
    const char *name = trace->inputs.count == 1 ? cli_input_name(trace->inputs.items[0]) : "trace";
    return tracekit_read_fd(request->descriptor, name, request->options);
}

tracekit_source *view_read_selection(const view_request *request)
{
    return tracekit_filter(view_read(request), request->selection);
}

static void fail_to_write(view_request *request)
{
    char message[VIEW_LONGEST_MESSAGE];
    (void)snprintf(message, sizeof message, "cannot write a temporary file in %s: %s",
                   view_temp_dir(), strerror(errno));
    view_report(request, TRACEKIT_ERROR_IO, message);
}

static void answer_in_turn(view_request *request, const view_route *route)
{
    do {
        if (!view_goes_on(request))
            return;
    } while ((request->descriptor = view_borrow_descriptor(request->trace)) < 0);
    route->answer(request);
    view_return_descriptor(request->trace, request->descriptor);
}

/* The body goes to a file, so that it takes no memory, and an error can still be the answer. */
int view_answer(view_request *request, const view_route *route)
{
    view_report(request, tracekit_selection_status(request->selection),
                tracekit_selection_message(request->selection));
    int descriptors[2];
    if (!request->status && !view_open_temporary(descriptors, 2))
        fail_to_write(request);
    if (request->status)
        return -1;
    request->body = fdopen(descriptors[1], "w+");
    if (request->body)
        answer_in_turn(request, route);
    if (!request->body || ferror(request->body) || fflush(request->body) != 0) {
        request->status = TRACEKIT_OK; /* the library's message would not name the folder */
        fail_to_write(request);
    }
    (void)(request->body ? fclose(request->body) : close(descriptors[1]));
    if (!request->status)
        return descriptors[0];
    close(descriptors[0]);
    return -1;
}

void view_free_request(view_request *request)
{
    tracekit_selection_free(request->selection);
    tracekit_options_free(request->options);
}
