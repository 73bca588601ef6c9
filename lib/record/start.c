/* Choosing and opening the sink of a recording. */
#include <errno.h>

#include "record/core/embed.h"
#include "record/core/session.h"
#include "record/environment.h"
#include "record/relay.h"

/* What the program has asked for. At most one of path, stream and sink is set. */
typedef struct start_request {
    const char *path;
    FILE *stream;
    tracekit_record_sink sink;
    void *context;
    const tracekit_options *options;
    uint64_t ring_size;
    bool follows_environment;
    bool appends;
} start_request;

/* The part of the session's plan that only this file needs. */
static tk_relay_output output;
static bool program_is_starting;

static bool is_plain_fxt(const tk_options *options)
{
    return options->format == TRACEKIT_FORMAT_FXT &&
           options->compression == TRACEKIT_COMPRESSION_NONE;
}

static const tk_sink *open_in_file(tk_error *error)
{
    if (tk_session.plan.ring_size) {
        if (output.file.is_regular)
            return tk_ring_sink_open(&output.file, tk_session.plan.ring_size, error);
        tk_fail(error, TRACEKIT_ERROR_USAGE, "a ring needs a regular file, which %s is not",
                output.file.path);
        return NULL;
    }
    if (is_plain_fxt(&output.options) && tk_trace_file_is_local(&output.file)) {
        const tk_sink *sink = tk_file_sink_open(&output.file, error);
        /* That is how mmap says that this file system cannot do it. */
        if (sink || errno != ENODEV)
            return sink;
        *error = (tk_error){0};
    }
    return tk_relay_open(&output, error);
}

static const tk_sink *open_path(tk_error *error)
{
    if (!tk_trace_file_create(&output.file, error))
        return NULL;
    tk_session.plan.is_for_children = output.file.is_regular;
    const tk_sink *sink = open_in_file(error);
    if (!sink)
        tk_trace_file_discard(&output.file);
    return sink;
}

static const tk_sink *open_relay(tk_error *error)
{
    return tk_relay_open(&output, error);
}

static const tk_sink *open_ring_in_memory(tk_error *error)
{
    return tk_ring_sink_open(NULL, tk_session.plan.ring_size, error);
}

static void choose_format(tk_options *options, const char *path)
{
    if (path && !options->format)
        options->format = tracekit_format_of_name(path);
    if (!options->format)
        options->format = path ? TRACEKIT_FORMAT_FXT : TRACEKIT_FORMAT_JSON;
    if (path && !options->compression)
        options->compression = tracekit_compression_of_name(path);
    if (!options->compression)
        options->compression = TRACEKIT_COMPRESSION_NONE;
}

static tracekit_status make_plan(const start_request *request, tk_error *error)
{
    output = (tk_relay_output){.sink = request->sink,
                               .context = request->context,
                               .stream = request->stream,
                               .options = *tk_options_or_default(request->options)};
    choose_format(&output.options, request->path);
    tk_plan *plan = &tk_session.plan;
    plan->ring_size = request->ring_size;
    plan->is_inherited = plan->is_from_environment = request->follows_environment;
    plan->appends = request->appends;
    plan->is_for_children = plan->ring_size > 0;
    plan->open = plan->ring_size ? open_ring_in_memory : open_relay;
    if (plan->ring_size && plan->ring_size < TK_SMALLEST_RING)
        return tk_fail(error, TRACEKIT_ERROR_USAGE, "a ring needs at least 64 KiB");
    if (!request->path)
        return TRACEKIT_OK;
    plan->open = open_path;
    if (plan->ring_size && !is_plain_fxt(&output.options))
        return tk_fail(error, TRACEKIT_ERROR_USAGE,
                       "a ring is plain FXT, so it cannot be %s; name it .fxt", request->path);
    if (!request->path[0])
        return tk_fail(error, TRACEKIT_ERROR_USAGE, "the path of the trace is empty");
    if (!tk_pattern_make_absolute(plan->pattern, request->path))
        return tk_fail_errno(error, "cannot record to that path");
    return TRACEKIT_OK;
}

static void protect_from_children(void)
{
    const char *pattern = tk_session.plan.pattern;
    bool get_files = tk_session.plan.is_for_children;
    if (!get_files || (!tk_pattern_has(pattern, 'p') && !tk_pattern_has(pattern, 't')))
        tk_environment_divert_children(pattern, get_files);
}

/* A plugin that is loaded again continues its FXT file or its stream. Else it is like a child. */
static tracekit_status read_environment(start_request *request, tk_error *error)
{
    request->path = tk_environment_output();
    const char *left = tk_environment_left_output();
    if (!request->path && !left)
        return TRACEKIT_OK;
    TK_TRY(tk_environment_ring_size(&request->ring_size, error));
    tk_options options = *tk_options_or_default(request->options);
    choose_format(&options, left);
    request->appends = left && (!request->path || (is_plain_fxt(&options) && !request->ring_size));
    request->path = request->appends ? left : request->path;
    return TRACEKIT_OK;
}

/* Needs the lock, and an idle session. */
static tracekit_status begin(start_request request)
{
    tk_session.error = tk_session.refusal = (tk_error){0};
    tk_error *error = &tk_session.error;
    if (request.follows_environment && read_environment(&request, error) == TRACEKIT_OK &&
        !request.path)
        return TRACEKIT_OK;
    if (error->status || make_plan(&request, error) != TRACEKIT_OK) {
        if (request.follows_environment)
            tk_session_complain(error);
        return error->status;
    }
    tk_session_plan();
    tk_session_open();
    if (tk_session.sink && request.follows_environment)
        protect_from_children();
    return tk_session.error.status;
}

void tk_record_follow_environment(void)
{
    tk_environment_follow();
    if (tk_session.phase == TK_SESSION_IDLE && !program_is_starting && !tk_is_sandboxed)
        begin((start_request){.follows_environment = true});
}

/* A recording that only the environment has asked for gives way to the program's own. */
static tracekit_status begin_if_allowed(const start_request *request)
{
    program_is_starting = true;
    tk_session_wake();
    if (tk_session.plan.is_imposed || tk_is_sandboxed)
        return TRACEKIT_OK;
    bool is_from_environment = tk_session.plan.is_from_environment;
    if (tk_session.phase != TK_SESSION_IDLE && is_from_environment && request->follows_environment)
        return tk_session.error.status;
    /* A forked child that has yet to record may choose another output too. */
    if (is_from_environment || tk_session.phase == TK_SESSION_PLANNED)
        tk_session_close();
    if (tk_session.phase != TK_SESSION_IDLE)
        return tk_fail(tk_session_new_refusal(), TRACEKIT_ERROR_USAGE,
                       "a recording is running; stop it first");
    return begin(*request);
}

static tracekit_status start(start_request request, const char *fault)
{
    if (tk_inside)
        return TRACEKIT_ERROR_USAGE;
    tk_locked locked;
    tk_lock(&locked);
    tracekit_status status =
        fault ? tk_fail(tk_session_new_refusal(), TRACEKIT_ERROR_USAGE, "%s", fault)
              : begin_if_allowed(&request);
    tk_unlock(&locked);
    return status;
}

tracekit_status tracekit_record_start(const char *path)
{
    return tracekit_record_start_with(path, NULL);
}

tracekit_status tracekit_record_start_with(const char *path, const tracekit_options *options)
{
    return start((start_request){.path = path, .options = options, .follows_environment = !path},
                 NULL);
}

tracekit_status tracekit_record_start_ring(const char *path, uint64_t size)
{
    return start((start_request){.path = path, .ring_size = TK_MAX(size, 1U)}, NULL);
}

tracekit_status tracekit_record_start_stream(FILE *stream, const tracekit_options *options)
{
    /* The trace goes to the stream's descriptor, after what the stream holds. */
    int saved_errno = errno;
    if (stream)
        (void)fflush(stream);
    errno = saved_errno;
    return start((start_request){.stream = stream, .options = options},
                 stream ? NULL : "the stream is NULL");
}

tracekit_status tracekit_record_start_sink(tracekit_record_sink sink, void *context)
{
    return start((start_request){.sink = sink, .context = context},
                 sink ? NULL : "the sink is NULL");
}
