/* What the page can ask for. Each answer is a report of the library, or close to one. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include <tracekit/tracekit.h>

#include "view/request.h"

enum {
    MOST_ROWS = 50,
    MOST_CATEGORIES = 2000
};

/* As a percent-encoded string, since a word or a name may be any bytes. */
static void write_text(FILE *body, tracekit_string text)
{
    (void)fputc('"', body);
    for (size_t at = 0; at < text.size; at++)
        (void)fprintf(body, view_is_plain(text.data[at]) ? "%c" : "%%%02X",
                      (unsigned char)text.data[at]);
    (void)fputc('"', body);
}

static void write_word(FILE *body, const char *word)
{
    write_text(body, (tracekit_string){word, strlen(word)});
}

static void write_words(FILE *body, const char *key, const cli_list *words)
{
    (void)fprintf(body, ", \"%s\": [", key);
    for (size_t index = 0; index < words->count; index++) {
        (void)fputs(index ? ", " : "", body);
        write_word(body, words->items[index]);
    }
    (void)fputc(']', body);
}

static void answer_session(view_request *request)
{
    const view_trace *trace = request->trace;
    FILE *body = request->body;
    tracekit_format own = tracekit_format_for_writing(trace->format);
    (void)fprintf(body, "{\"own_suffix\": \"%s\", \"has_pipe\": %s, \"ui\": ",
                  tracekit_format_suffix(own), trace->has_pipe ? "true" : "false");
    write_word(body, trace->ui);
    write_words(body, "inputs", &trace->inputs);
    write_words(body, "reading", &trace->reading_words);
    write_words(body, "selection", &trace->selection_words);
    (void)fputs(", \"suffixes\": [", body);
    for (tracekit_format format = 1; tracekit_format_name(format); format++) {
        if (tracekit_format_for_writing(format) == format)
            (void)fprintf(body, "%s\"%s\"", format > 1 ? ", " : "", tracekit_format_suffix(format));
    }
    (void)fputs("]}\n", body);
}

static void answer_activity(view_request *request)
{
    tracekit_source *source = view_read(request);
    tracekit_overview *overview =
        request->start == INT64_MIN && request->end == INT64_MAX
            ? tracekit_overview_read(source)
            : tracekit_overview_read_window(source, request->start, request->end);
    tracekit_overview_write(overview, NULL, tracekit_to_stream, request->body);
    view_report(request, tracekit_overview_status(overview), tracekit_overview_message(overview));
    tracekit_overview_free(overview);
}

static tracekit_layout *new_layout(view_request *request, size_t top)
{
    tracekit_layout *layout = tracekit_layout_new();
    if (!layout)
        view_report(request, TRACEKIT_ERROR_MEMORY, tracekit_status_text(TRACEKIT_ERROR_MEMORY));
    tracekit_layout_set_format(layout, TRACEKIT_LAYOUT_JSON);
    tracekit_layout_set_top(layout, top);
    return layout;
}

static void write_info(view_request *request, tracekit_info *info)
{
    tracekit_layout *layout = new_layout(request, MOST_CATEGORIES);
    tracekit_info_write(info, layout, tracekit_to_stream, request->body);
    view_report(request, tracekit_info_status(info), tracekit_info_message(info));
    tracekit_info_free(info);
    tracekit_layout_free(layout);
}

static void answer_brief(view_request *request)
{
    write_info(request, tracekit_info_read_brief(view_read(request)));
}

static void answer_info(view_request *request)
{
    write_info(request, tracekit_info_read(view_read(request)));
}

static void check_file(tracekit_validator *validator, const cli_input *file,
                       const tracekit_options *options)
{
    tracekit_source *reader = file->is_found ? tracekit_read_path(file->path, options) : NULL;
    bool is_other = reader && tracekit_probe(reader) == TRACEKIT_CONTENT_OTHER;
    tracekit_source_free(reader);
    if (!is_other)
        tracekit_validator_add(validator, tracekit_read_path(file->path, options));
}

/* Converting mends a file's syntax, so its faults show only in the original. */
static void answer_findings(view_request *request)
{
    const view_trace *trace = request->trace;
    tracekit_layout *layout = new_layout(request, 0);
    tracekit_validator *validator = tracekit_validator_new();
    if (trace->has_pipe)
        tracekit_validator_add(validator, view_read(request));
    for (size_t at = 0; !trace->has_pipe && at < trace->files.count && view_goes_on(request); at++)
        check_file(validator, &trace->files.items[at], request->options);
    tracekit_validator_write(validator, layout, tracekit_to_stream, request->body);
    view_report(request, tracekit_validator_status(validator),
                tracekit_validator_message(validator));
    tracekit_validator_free(validator);
    tracekit_layout_free(layout);
}

/* One pass gives the report in each order. */
static void answer_stats(view_request *request)
{
    static const tracekit_metric orders[] = {TRACEKIT_METRIC_SELF, TRACEKIT_METRIC_TOTAL,
                                             TRACEKIT_METRIC_COUNT};
    tracekit_layout *layout = new_layout(request, MOST_ROWS);
    tracekit_stats *stats = tracekit_stats_new();
    tracekit_stats_set_keep_stacks(stats, true);
    tracekit_selection_set_clip(request->selection,
                                request->start != INT64_MIN || request->end != INT64_MAX);
    tracekit_stats_add(stats, view_read_selection(request));
    for (size_t index = 0; index < sizeof orders / sizeof *orders; index++) {
        tracekit_stats_set_sort(stats, orders[index]);
        (void)fputc(index ? ',' : '[', request->body);
        tracekit_stats_write(stats, layout, tracekit_to_stream, request->body);
    }
    (void)fputc(']', request->body);
    view_report(request, tracekit_stats_status(stats), tracekit_stats_message(stats));
    tracekit_stats_free(stats);
    tracekit_layout_free(layout);
}

static void write_id(FILE *body, const tracekit_span *span,
                     tracekit_id_type (*id_of)(const tracekit_span *, int64_t *, tracekit_string *))
{
    int64_t number;
    tracekit_string text;
    if (id_of(span, &number, &text) == TRACEKIT_ID_TEXT)
        write_text(body, text);
    else
        (void)fprintf(body, "\"%" PRId64 "\"", number);
}

static void write_span(FILE *body, const tracekit_span *span)
{
    (void)fputs("{\"name\": ", body);
    write_text(body, tracekit_span_name(span));
    (void)fputs(", \"pid\": ", body);
    write_id(body, span, tracekit_span_pid);
    (void)fputs(", \"tid\": ", body);
    write_id(body, span, tracekit_span_tid);
    (void)fprintf(body, ", \"start\": \"%" PRId64 "ns\", \"duration_ns\": %" PRId64 "}",
                  tracekit_span_start(span), tracekit_span_duration(span));
}

/* Only those within the window: the spans around it would always come first. */
static void answer_longest(view_request *request)
{
    tracekit_spans *spans = tracekit_spans_new();
    tracekit_spans_set_sort(spans, TRACEKIT_SPANS_BY_DURATION);
    tracekit_spans_add(spans, view_read_selection(request));
    (void)fputc('[', request->body);
    const tracekit_span *span;
    for (int rows = 0; rows < MOST_ROWS && tracekit_spans_next(spans, &span) == TRACEKIT_OK;) {
        int64_t start = tracekit_span_start(span);
        if (start < request->start ||
            (uint64_t)tracekit_span_duration(span) > (uint64_t)request->end - (uint64_t)start)
            continue;
        (void)fputs(rows++ ? ",\n" : "", request->body);
        write_span(request->body, span);
    }
    (void)fputs("]\n", request->body);
    view_report(request, tracekit_spans_status(spans), tracekit_spans_message(spans));
    tracekit_spans_free(spans);
}

/* Returns the number of its events. */
static uint64_t cut(view_request *request, tracekit_write_callback write, void *context)
{
    tracekit_source *piece = view_read_selection(request);
    tracekit_options_set_format(request->options, request->format);
    tracekit_options_set_compression(request->options, request->compression);
    tracekit_writer *writer = tracekit_write_with(write, context, "the piece", request->options);
    tracekit_writer_close_with(writer, piece);
    view_report(request, tracekit_writer_status(writer), tracekit_writer_message(writer));
    uint64_t events = tracekit_filter_kept(piece);
    tracekit_writer_free(writer);
    tracekit_source_free(piece);
    return request->selects_nothing ? 0 : events;
}

static bool count_bytes(void *total, const void *data, size_t size)
{
    (void)data;
    *(uint64_t *)total += size;
    return true;
}

static void answer_size(view_request *request)
{
    uint64_t bytes = 0;
    uint64_t events = cut(request, count_bytes, &bytes);
    (void)fprintf(request->body,
                  "{\"events\": %" PRIu64 ", \"bytes\": %" PRIu64 ", \"hides\": %s}\n", events,
                  bytes, request->hides ? "true" : "false");
}

static void answer_download(view_request *request)
{
    cut(request, tracekit_to_stream, request->body);
    if (request->selects_nothing)
        view_report(request, TRACEKIT_ERROR_MISSING, "no event is selected");
}

/* Perfetto scrolls only to a window that lies within the piece, so it comes with its times. */
static void answer_piece(view_request *request)
{
    answer_download(request);
    int fd = fileno(request->body);
    if (request->status || lseek(fd, 0, SEEK_SET) != 0)
        return;
    tracekit_info *info = tracekit_info_read_brief(tracekit_read_fd(fd, NULL, request->options));
    int64_t start;
    int64_t end;
    if (tracekit_info_time_range(info, &start, &end))
        (void)snprintf(request->time_range, sizeof request->time_range, "%" PRId64 " %" PRId64,
                       start, end);
    tracekit_info_free(info);
}

#define JSON "application/json"
#define BYTES "application/octet-stream"

const view_route view_routes[] = {
    {"session", JSON, answer_session, false},
    {"activity", JSON, answer_activity, false},
    {"brief", JSON, answer_brief, false},
    {"info", JSON, answer_info, false},
    {"findings", JSON, answer_findings, false},
    {"stats", JSON, answer_stats, false},
    {"longest", JSON, answer_longest, false},
    {"size", JSON, answer_size, false},
    {"piece", BYTES, answer_piece, false},
    {"download", BYTES, answer_download, true},
    {0},
};
