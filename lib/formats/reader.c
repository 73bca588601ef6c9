/* The reader: it opens an input, picks its decoder, and reports the faults that it finds. */
#include <stdlib.h>

#include "formats/table.h"
#include "model/notice.h"
#include "model/prefetcher.h"
#include "model/source.h"

typedef struct reader {
    tk_source source;
    tk_origin origin;
    tk_input *input;
    tk_decoder *decoder;
    tracekit_format format;
    tk_prefetcher prefetcher;
    tk_index *index;
    bool has_sought_index;
    bool is_indexed; /* the decoder is the index's */
    bool has_begun;
    bool is_done;
    uint64_t faults_met;       /* in this pass */
    uint64_t faults_delivered; /* in any */
    char name[];
} reader;

static tracekit_status decode(void *context, tk_batch *batch, tk_error *error)
{
    reader *read = context;
    read->decoder->gives_lengths = read->source.sorted;
    return read->decoder->decode(read->decoder, batch, error);
}

static void start_prefetching(reader *read)
{
    const tk_source *source = &read->source;
    bool threaded = !read->decoder->has_threads && !source->live && source->options.jobs > 1;
    read->prefetcher = (tk_prefetcher){.produce = decode, .context = read, .threaded = threaded};
}

static tracekit_status open_decoder(reader *read)
{
    tk_source *source = &read->source;
    if (!read->input)
        TK_TRY(tk_input_open(&read->origin, source->name, &read->input, &source->error));
    if (!source->files.count && !TK_PUSH(source->files, *tk_input_file(read->input)))
        return tk_fail_memory(&source->error);
    source->live = !tk_input_is_seekable(read->input);
    TK_TRY(tk_sniff(read->input, source->name, &read->format, &source->error));
    source->read.compression = tk_input_compression(read->input);
    TK_TRY(tk_format_row(read->format)
               ->open_decoder(read->input, source->name, &source->options, &read->decoder,
                              &source->error));
    if (read->decoder->format)
        read->format = read->decoder->format;
    start_prefetching(read);
    return TRACEKIT_OK;
}

static void close_decoder(reader *read)
{
    tk_prefetcher_stop(&read->prefetcher);
    if (read->decoder)
        read->decoder->free(read->decoder);
    read->decoder = NULL;
    read->is_indexed = false;
}

/* Viewers join flows across sections, so what they see cannot be decoded by section. */
static tk_index *find_index(reader *read)
{
    tk_source *source = &read->source;
    if (source->options.as_displayed)
        return NULL;
    const tk_format *format = tk_format_row(tracekit_source_format(source));
    if (!read->has_sought_index && format->read_index)
        format->read_index(read->input, source->name, &source->options, &read->index,
                           &source->error);
    read->has_sought_index = true;
    return read->index;
}

static tracekit_status begin(reader *read)
{
    if (!find_index(read))
        return read->source.error.status;
    close_decoder(read);
    read->is_indexed = true;
    TK_TRY(read->index->open_decoder(read->index, &read->decoder, &read->source.error));
    start_prefetching(read);
    return TRACEKIT_OK;
}

static void get_progress(const reader *read, uint64_t *done, uint64_t *total)
{
    tk_input_progress(read->input, done, total);
    if (read->is_indexed)
        *done = tk_input_stored_offset(read->input, read->index->reached);
}

/* A second pass finds the same faults again, and does not repeat them. */
static void deliver_once(reader *read, const tk_notice *notice)
{
    if (++read->faults_met > read->faults_delivered && read->source.options.notice_handler) {
        read->faults_delivered++;
        tk_deliver_notice(&read->source.options, notice);
    }
}

/* Returns false if strict reading has to stop. */
static bool report_seen(tk_source *source, const tk_diagnostic *seen)
{
    const tk_fault *fault = seen->fault;
    tk_place place = seen->place;
    source->read.cut |= fault == TK_FAULT(TRUNCATED);
    source->read.damaged |= fault->level == TRACEKIT_NOTICE_LOST;
    source->read.broke_order |= source->read.damaged && source->sorted;
    source->read.left_out |= fault->leaves_out;
    /* A reader warns of what it cannot read, such as a newer version's records. */
    source->read.partial |= source->read.damaged || fault->level == TRACEKIT_NOTICE_WARNING ||
                            fault == TK_FAULT(TRAILING_BYTES);
    if (source->options.strict && fault->level >= TRACEKIT_NOTICE_MENDED) {
        /* Leave out the part after the semicolon, which describes the recovery. */
        tk_fail_at(&source->error, TRACEKIT_ERROR_DAMAGED, source->name, place,
                   "%.*s; strict reading does not recover from this [%s]",
                   (int)strcspn(fault->cause, ";"), fault->cause, fault->name);
        return false;
    }
    const char *message = seen->message ? seen->message : fault->cause;
    deliver_once((reader *)source, &(tk_notice){fault->level, fault, fault->name, message,
                                                source->name, place, seen->count});
    return true;
}

static void report(tk_source *source, const tk_fault *fault, tk_place place, uint64_t count)
{
    report_seen(source, &(tk_diagnostic){.fault = fault, .place = place, .count = count});
}

static void report_diagnostics(tk_source *source, tk_batch *batch)
{
    for (size_t index = 0; index < batch->diagnostics.count; index++) {
        const tk_diagnostic *seen = &batch->diagnostics.items[index];
        if (!report_seen(source, seen)) {
            batch->events.count = TK_MIN(batch->events.count, seen->events_before);
            break;
        }
    }
    batch->diagnostics.count = 0;
}

static void report_lost_start(reader *read)
{
    uint64_t zeros;
    uint32_t line = !tk_format_row(read->format)->is_binary;
    if (tk_input_lost_start(read->input, &zeros))
        report(&read->source, zeros ? TK_FAULT(HOLE) : TK_FAULT(COMPRESSION_DAMAGED),
               (tk_place){.line = line, .column = line}, 1);
}

static void report_ending(reader *read)
{
    tk_source *source = &read->source;
    tk_place end = read->decoder->end;
    uint64_t total;
    tk_input_progress(read->input, &source->read.stored_size, &total);
    source->read.size = end.offset;
    if (read->is_indexed) {
        source->read.stored_size = total;
        return;
    }
    tk_ending ending = tk_input_ending(read->input);
    if (ending == TK_ENDED_CUT && !source->read.cut)
        report(source, TK_FAULT(TRUNCATED), end, 1);
    else if (ending == TK_ENDED_DAMAGED || ending == TK_ENDED_AT_GAP)
        report(source, TK_FAULT(COMPRESSION_DAMAGED), end, 1);
    else if (ending == TK_ENDED_TRAILING_BYTES)
        report(source, TK_FAULT(TRAILING_BYTES), end, 1);
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    reader *read = (reader *)source;
    if (read->is_done)
        return TRACEKIT_EOF;
    if (!read->decoder)
        TK_TRY(open_decoder(read));
    if (!read->has_begun) {
        TK_TRY(begin(read));
        report_lost_start(read);
    }
    read->has_begun = true;

    tk_error error;
    error.status = TRACEKIT_OK;
    tracekit_status status = tk_prefetcher_next(&read->prefetcher, batch, &error);
    if (status == TRACEKIT_ERROR_MEMORY)
        return tk_fail_like(&source->error, &error);
    source->read.is_other_format =
        status == TRACEKIT_ERROR_NOT_A_TRACE && read->decoder->met_other_format;
    report_diagnostics(source, batch);
    tk_fail_like(&source->error, &error);
    uint64_t done;
    uint64_t total;
    get_progress(read, &done, &total);
    if (status == TRACEKIT_EOF && !source->error.status) {
        report_ending(read);
        close_decoder(read);
        read->is_done = true;
    }
    if (!source->error.status)
        TK_TRY(tk_report_progress(&source->options, TRACEKIT_WORK_READING, done, total,
                                  &source->error));
    /* The events before an error are still given; the next pull gives the error. */
    return batch->events.count ? TRACEKIT_OK : source->error.status;
}

static tracekit_status rewind_reader(tk_source *source)
{
    reader *read = (reader *)source;
    if (!read->has_begun)
        return TRACEKIT_OK;
    if (!tk_input_is_seekable(read->input))
        return tk_fail(&source->error, TRACEKIT_ERROR_USAGE,
                       "%s: a pipe cannot be read twice; sort it, or save it to a file first",
                       source->name);
    close_decoder(read);
    read->has_begun = false;
    read->is_done = false;
    read->faults_met = 0;
    source->read = (tk_read_facts){0};
    return tk_input_rewind(read->input, &source->error);
}

static void release(tk_source *source)
{
    reader *read = (reader *)source;
    close_decoder(read);
    if (read->index)
        read->index->free(read->index);
    tk_input_close(read->input);
}

static tracekit_format find_format(tk_source *source)
{
    reader *read = (reader *)source;
    if (!read->decoder && !read->is_done && open_decoder(read) != TRACEKIT_OK)
        return TRACEKIT_FORMAT_AUTO;
    return read->format;
}

static void trust_seal(tk_source *source)
{
    reader *read = (reader *)source;
    if (!read->has_begun && find_index(read)) {
        source->sorted = true;
        source->index = read->index;
    }
}

static const tk_source_class reader_class = {pull, rewind_reader, release, find_format, trust_seal};

static reader *new_reader(tk_origin origin, const char *name, const tk_options *options)
{
    if (!name)
        name = "input";
    size_t name_size = strlen(name) + 1;
    reader *read = tk_source_new(&reader_class, sizeof *read + name_size, options);
    if (!read)
        return NULL;
    read->origin = origin;
    read->source.name = memcpy(read->name, name, name_size);
    read->source.live = !origin.data; /* until the input is open */
    return read;
}

tracekit_source *tracekit_read_path(const char *path, const tracekit_options *options)
{
    reader *read = new_reader((tk_origin){0}, path ? path : "", options);
    if (read)
        read->origin.path = read->name;
    return (tk_source *)read;
}

tracekit_source *tracekit_read_fd(int fd, const char *name, const tracekit_options *options)
{
    return (tk_source *)new_reader((tk_origin){.fd = fd}, name, options);
}

tracekit_source *tracekit_read_memory(const void *data, size_t size, const char *name,
                                      const tracekit_options *options)
{
    tk_origin origin = {.data = data ? data : "", .size = data ? size : 0};
    return (tk_source *)new_reader(origin, name, options);
}

tracekit_source *tracekit_read_with(tracekit_read_callback read, void *context, const char *name,
                                    const tracekit_options *options)
{
    return (tk_source *)new_reader((tk_origin){.read = read, .context = context, .fd = -1}, name,
                                   options);
}
