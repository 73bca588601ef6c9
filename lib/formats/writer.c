/* The writer: it takes events through the sort and an encoder to an output. */
#include <stdio.h>
#include <stdlib.h>

#include "formats/table.h"
#include "formats/writer_state.h"
#include "model/notice.h"
#include "sort/flow_uses.h"
#include "sort/sort.h"
#include "sort/tied_pairs.h"

enum {
    BYTES_PER_WRITE = 256 * 1024
};

static tracekit_status write_bytes(tracekit_writer *writer)
{
    return tk_output_write(writer->output, &writer->bytes, &writer->error);
}

static tracekit_status start_encoder(tracekit_writer *writer)
{
    if (writer->encoder)
        return TRACEKIT_OK;
    bool sorted = writer->comes_sorted || !writer->options.keep_order;
    tracekit_format format = writer->options.format;
    writer->encoder = tk_format_row(format)->new_encoder(format, sorted, &writer->options);
    if (!writer->encoder)
        return tk_fail_memory(&writer->error);
    writer->encoder->output = writer->output;
    return TRACEKIT_OK;
}

static tracekit_status encode(tracekit_writer *writer, const tk_batch *batch)
{
    TK_TRY(start_encoder(writer));
    TK_TRY(writer->encoder->encode(writer->encoder, batch->events.items, batch->events.count,
                                   &writer->bytes, &writer->error));
    tk_look_for_hidden(&writer->hidden, batch, &writer->options);
    return writer->bytes.size >= BYTES_PER_WRITE ? write_bytes(writer) : TRACEKIT_OK;
}

static tracekit_status take(tracekit_writer *writer, const tk_batch *batch)
{
    if (batch->events.count == 0)
        return TRACEKIT_OK;
    writer->has_events = true;
    if (!tk_writer_sorts(writer))
        return encode(writer, batch);
    if (!writer->sort &&
        !(writer->sort = tk_sort_new(&writer->options, writer->joins_ties ? TK_SORT_MEASURE : 0)))
        return tk_fail_memory(&writer->error);
    tk_sort_add(writer->sort, batch);
    return tk_fail_like(&writer->error, &writer->sort->error);
}

/* The encoder may go on using the events, and so their source, until it is next asked to encode. */
static tracekit_status take_over(tracekit_writer *writer, tk_batch *batch)
{
    if (tk_writer_sorts(writer) || start_encoder(writer) != TRACEKIT_OK || !writer->encoder->take)
        return writer->error.status ? writer->error.status : take(writer, batch);
    writer->has_events = true;
    tk_look_for_hidden(&writer->hidden, batch, &writer->options);
    TK_TRY(writer->encoder->take(writer->encoder, batch, &writer->bytes, &writer->error));
    return writer->bytes.size >= BYTES_PER_WRITE ? write_bytes(writer) : TRACEKIT_OK;
}

static tracekit_status check_open(tracekit_writer *writer)
{
    TK_TRY(tracekit_writer_status(writer));
    if (writer->is_closed)
        return tk_fail(&writer->error, TRACEKIT_ERROR_USAGE, "%s: the writer is already closed",
                       writer->name);
    return writer->pending.arena.failed ? tk_fail_memory(&writer->error) : TRACEKIT_OK;
}

static tracekit_status take_pending(tracekit_writer *writer)
{
    TK_TRY(check_open(writer));
    tracekit_status status = take(writer, &writer->pending);
    tk_batch_clear(&writer->pending);
    return status;
}

bool tk_writer_make_room(tracekit_writer *writer)
{
    if (check_open(writer) != TRACEKIT_OK ||
        (tk_batch_is_full(&writer->pending) && take_pending(writer) != TRACEKIT_OK))
        return false;
    return TK_RESERVE(writer->pending.events, 1) || tk_fail_memory(&writer->error) == TRACEKIT_OK;
}

tracekit_status tk_writer_write(tracekit_writer *writer, const tk_batch *batch)
{
    TK_TRY(take_pending(writer));
    return take(writer, batch);
}

void tk_writer_keep_private(tracekit_writer *writer)
{
    if (writer && writer->output)
        tk_output_restrict(writer->output, S_IRWXU, 0);
}

const tk_error *tk_writer_error(const tracekit_writer *writer)
{
    return &writer->error;
}

tracekit_status tracekit_writer_flush(tracekit_writer *writer)
{
    TK_TRY(take_pending(writer));
    if (tk_writer_sorts(writer))
        return TRACEKIT_OK;
    TK_TRY(encode(writer, &writer->pending)); /* a file with no event yet still gets its start */
    TK_TRY(write_bytes(writer));
    return tk_output_flush(writer->output, &writer->error);
}

/* Only the reader at the start of the chain knows, once it is open, whether a pull can block. */
static bool is_live(const tk_source *source)
{
    return source->live && (!source->input || is_live(source->input));
}

/* Tells the output of the source's files, and returns whether it may replace one. */
static bool add_inputs(tracekit_writer *writer, const tk_source *source)
{
    bool may_replace = false;
    for (; source; source = source->input) {
        for (size_t index = 0; index < source->files.count; index++)
            may_replace |= tk_output_add_input(writer->output, &source->files.items[index]);
    }
    return may_replace;
}

static bool is_partial(const tk_source *source)
{
    return source && (source->read.partial || is_partial(source->input));
}

static bool has_left_out(const tk_source *source)
{
    return source && (source->read.left_out || has_left_out(source->input));
}

static tracekit_status take_from_source(tracekit_writer *writer, tk_word_map *flows,
                                        tk_batch *batch)
{
    if (writer->options.keep_order && !writer->comes_sorted && !tk_guess_flow_starts(flows, batch))
        return tk_fail_memory(&writer->error);
    return take_over(writer, batch);
}

static tracekit_status drain(tracekit_writer *writer, tk_source *source)
{
    tk_batch batch = {0};
    tk_word_map flows = TK_WORD_SET;
    tracekit_status status = tk_pull(source, &batch);
    /* The inputs are open by now, and none of their data is written yet. */
    bool may_replace_input = add_inputs(writer, source);
    while (status == TRACEKIT_OK &&
           (status = take_from_source(writer, &flows, &batch)) == TRACEKIT_OK &&
           (!is_live(source) || (status = tracekit_writer_flush(writer)) == TRACEKIT_OK))
        status = tk_pull(source, &batch);
    if (writer->encoder && writer->encoder->take)
        writer->encoder->encode(writer->encoder, NULL, 0, &writer->bytes, &writer->error);
    tk_batch_free(&batch);
    tk_word_map_free(&flows);
    TK_TRY(writer->error.status);
    if (writer->encoder)
        writer->encoder->doubts_order |= tk_broke_order(source);
    if (status == TRACEKIT_EOF && may_replace_input && is_partial(source))
        return tk_fail(&writer->error, TRACEKIT_ERROR_DAMAGED,
                       "%s was not replaced: part of the input was lost, and this may be its only "
                       "copy; write to a new file",
                       writer->name);
    if (status == TRACEKIT_EOF && has_left_out(source))
        tk_notify(&writer->options, TRACEKIT_NOTICE_LOST, "output-incomplete", NULL,
                  "the output lacks the data that tracekit cannot carry; keep the input");
    if (status == TRACEKIT_EOF)
        return TRACEKIT_OK;
    /* An output that is written in place, such as a pipe, gets the events before the error. */
    if (!writer->error.status && writer->encoder)
        tracekit_writer_flush(writer);
    return tk_fail_like(&writer->error, &source->error);
}

tracekit_status tracekit_writer_close(tracekit_writer *writer)
{
    TK_TRY(take_pending(writer));
    if (writer->sort) {
        writer->comes_sorted = true;
        if (writer->joins_ties && !(writer->sort = tk_join_tied_pairs(writer->sort)))
            return tk_fail_memory(&writer->error);
        TK_TRY(drain(writer, writer->sort));
        tracekit_source_free(writer->sort);
        writer->sort = NULL;
    }
    TK_TRY(encode(writer, &writer->pending));
    writer->is_closed = true;
    tk_warn_of_hidden(writer->hidden, &writer->options);
    TK_TRY(writer->encoder->finish(writer->encoder, &writer->bytes, &writer->error));
    TK_TRY(write_bytes(writer));
    return tk_output_close(writer->output, &writer->error);
}

tracekit_status tracekit_writer_close_with(tracekit_writer *writer, tracekit_source *source)
{
    TK_TRY(take_pending(writer));
    if (!source)
        return tk_fail_memory(&writer->error);
    writer->joins_ties = source->clipped && !writer->sort;
    writer->comes_sorted |= source->sorted && !writer->has_events && !writer->joins_ties;
    TK_TRY(drain(writer, source));
    return tracekit_writer_close(writer);
}

static tracekit_status open_output(tracekit_writer *writer, const tk_destination *destination)
{
    tk_options *options = &writer->options;
    if (options->format == TRACEKIT_FORMAT_AUTO)
        options->format = tracekit_format_of_name(writer->name);
    const tk_format *format = tk_format_row(options->format);
    if (format->name && !format->new_encoder)
        return tk_fail(&writer->error, TRACEKIT_ERROR_USAGE,
                       "%s: a %s can be read but not written; give a name that ends in a suffix "
                       "such as %s",
                       writer->name, format->title, tracekit_format_suffix(format->written_as));
    if (!format->new_encoder)
        return tk_fail(&writer->error, TRACEKIT_ERROR_USAGE,
                       "%s: no format that can be written is set, and the name does not end in a "
                       "suffix such as .json",
                       writer->name);
    if (options->compression == TRACEKIT_COMPRESSION_AUTO)
        options->compression = tracekit_compression_of_name(writer->name);
    tk_output_settings settings = {
        .compression = options->compression ? options->compression : TRACEKIT_COMPRESSION_NONE,
        .level = options->level,
        .atomic = options->atomicity == TK_ATOMIC ||
                  (options->atomicity == TK_ATOMIC_IF_SORTED && !options->keep_order),
        .jobs = options->jobs};
    return tk_output_open(destination, writer->name, settings, &writer->output, &writer->error);
}

static tracekit_writer *new_writer(tk_destination destination, const char *name,
                                   const tk_options *options)
{
    if (!name)
        name = "output";
    size_t name_size = strlen(name) + 1;
    tracekit_writer *writer = calloc(1, sizeof *writer + name_size);
    if (!writer)
        return NULL;
    memcpy(writer->name, name, name_size);
    writer->options = *tk_options_or_default(options);
    writer->draft.writer = writer;
    writer->pid = 1;
    writer->tid = 1;
    open_output(writer, &destination);
    return writer;
}

tracekit_writer *tracekit_write_path(const char *path, const tracekit_options *options)
{
    return new_writer((tk_destination){.path = path ? path : ""}, path, options);
}

tracekit_writer *tracekit_write_fd(int fd, const char *name, const tracekit_options *options)
{
    return new_writer((tk_destination){.fd = fd}, name, options);
}

tracekit_writer *tracekit_write_with(tracekit_write_callback write, void *context, const char *name,
                                     const tracekit_options *options)
{
    return new_writer((tk_destination){.write = write, .context = context, .fd = -1}, name,
                      options);
}

tracekit_writer *tracekit_write_memory(void **data, size_t *size, const char *name,
                                       const tracekit_options *options)
{
    return new_writer((tk_destination){.data = data, .size = size, .fd = -1}, name, options);
}

bool tracekit_to_stream(void *stream, const void *data, size_t size)
{
    return fwrite(data, 1, size, stream) == size && fflush(stream) == 0;
}

tracekit_status tracekit_writer_status(const tracekit_writer *writer)
{
    return writer ? writer->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_writer_message(const tracekit_writer *writer)
{
    return writer ? writer->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

void tracekit_writer_remove_partial(const tracekit_writer *writer)
{
    if (writer && writer->output)
        tk_output_remove_partial(writer->output);
}

void tracekit_writer_free(tracekit_writer *writer)
{
    if (!writer)
        return;
    tk_output_free(writer->output);
    if (writer->encoder)
        writer->encoder->free(writer->encoder);
    tracekit_source_free(writer->sort);
    tk_buffer_free(&writer->bytes);
    tk_batch_free(&writer->pending);
    free(writer);
}
