/*
 * Keeping pieces within a size.
 *
 * The plan fills each piece's room with its own events, as an encoder measures them. What a piece
 * repeats of others (open spans, counters, names) has only an estimate set aside for it, so each is
 * then tried on a real writer. Where one is too large, the next plan gives that stretch less room.
 */
#include <stdlib.h>

#include <tracekit/writer.h>

#include "base/time_text.h"
#include "formats/table.h"
#include "ops/split/splitter.h"

enum {
    SMALLEST_EVENT = 16,   /* bytes, in any format */
    SPARE_SHARE = 32,      /* of the size, which is left for open spans and counters at first */
    LEAST_ROOM_SHARE = 32, /* below this, pieces would be nearly all repetition */
    PATIENT_ROUNDS = 4     /* after which every piece gets the least room that any has needed */
};

static uint64_t room_at(tk_size_estimator *estimator, const tk_splitter *splitter, uint64_t ordinal)
{
    const tk_pieces *tried = &splitter->tried;
    uint64_t size = splitter->max_size;
    if (tried->count == 0)
        return size - TK_MIN(estimator->head, size / 4) - size / SPARE_SHARE;
    while (estimator->tried + 1 < tried->count &&
           tried->items[estimator->tried + 1].ordinal <= ordinal)
        estimator->tried++;
    return tried->items[estimator->tried].room;
}

static tracekit_status encode(tk_size_estimator *estimator, tk_splitter *splitter,
                              const tk_event *event)
{
    tk_error *error = &splitter->base.error;
    if (!estimator->encoder) {
        estimator->options = splitter->base.options;
        estimator->options.notice_handler = NULL;
        estimator->encoder = tk_format_row(splitter->format)
                                 ->new_encoder(splitter->format, true, &estimator->options);
    }
    if (!estimator->encoder)
        return tk_fail_memory(error);
    estimator->bytes.size = 0;
    TK_TRY(estimator->encoder->encode(estimator->encoder, event, 1, &estimator->bytes, error));
    return estimator->bytes.failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

static void drop_encoder(tk_size_estimator *estimator)
{
    if (estimator->encoder)
        estimator->encoder->free(estimator->encoder);
    estimator->encoder = NULL;
}

bool tk_size_estimator_fit(tk_size_estimator *estimator, tk_splitter *splitter,
                           const tk_event *event, uint64_t ordinal, bool may_cut)
{
    bool is_sample = tk_sample_key(&splitter->samples, event);
    if (!is_sample && encode(estimator, splitter, event) != TRACEKIT_OK)
        return true;
    uint64_t size = is_sample ? TK_FIELD(event, TK_SAMPLE_SIZE_FIELD)->word : estimator->bytes.size;
    tk_piece *piece = &TK_LAST(splitter->pieces);
    uint64_t room = room_at(estimator, splitter, ordinal);
    if (piece->events)
        room = TK_MIN(room, piece->room);
    if (may_cut && piece->bytes && piece->bytes + size > room) {
        piece->room = piece->events ? piece->room : room;
        drop_encoder(estimator);
        return false;
    }
    piece->room = room;
    piece->bytes += size;
    piece->events += may_cut || piece->events == 0;
    return true;
}

void tk_size_estimator_free(tk_size_estimator *estimator)
{
    drop_encoder(estimator);
    tk_buffer_free(&estimator->bytes);
}

static bool count_bytes(void *context, const void *data, size_t size)
{
    (void)data;
    *(uint64_t *)context += size;
    return true;
}

static tracekit_status measure_next_piece(tk_splitter *splitter, uint64_t *size)
{
    tk_options options = splitter->base.options;
    options.format = splitter->format;
    options.compression = TRACEKIT_COMPRESSION_NONE;
    options.level = 0;
    options.notice_handler = NULL;
    *size = 0;
    tk_source *piece = tk_split_deal(splitter);
    tracekit_writer *writer = tracekit_write_with(count_bytes, size, NULL, &options);
    tracekit_status status = tracekit_writer_close_with(writer, piece);
    if (status != TRACEKIT_OK)
        tk_fail(&splitter->base.error, status, "%s", tracekit_writer_message(writer));
    tracekit_writer_free(writer);
    tracekit_source_free(piece);
    return status;
}

/* `size` is what the piece takes at least. */
static tracekit_status refuse(tk_splitter *splitter, const tk_piece *piece, uint64_t size,
                              bool repeats_too_much)
{
    const char *cause = "one event, or the names of its threads, are too large";
    const char *cure = "--drop-args";
    if (piece->events == 0) {
        cause = "the top-level members or metadata are too large";
        cure = "--drop-members";
    } else if (repeats_too_much) {
        cause = "it must repeat too many open spans and counters";
        cure = "--max-depth or --drop-args";
    }
    return tk_fail(&splitter->base.error, TRACEKIT_ERROR_LIMIT,
                   "%s: the piece at %s needs %llu bytes or more, and cannot be cut to %llu: %s; "
                   "allow more, or first use 'tracekit filter' with %s",
                   splitter->base.name, tk_duration_text(piece->start).text,
                   (unsigned long long)size, (unsigned long long)splitter->max_size, cause, cure);
}

bool tk_count_repeat(tk_splitter *splitter, uint32_t index)
{
    tk_piece *piece = &splitter->pieces.items[index];
    uint64_t size = ++piece->repeats * SMALLEST_EVENT;
    if (splitter->mode != TK_SPLIT_TO_SIZE || size <= splitter->max_size)
        return true;
    refuse(splitter, piece, size, true);
    return false;
}

/* Lessens the room of each piece that is too large, and tells whether all `fit`. */
static tracekit_status try_pieces(tk_splitter *splitter, unsigned round, bool *fit)
{
    uint64_t least = splitter->max_size / LEAST_ROOM_SHARE;
    uint64_t margin = splitter->max_size / 64 * (round + 1);
    *fit = true;
    for (size_t index = 0; index < splitter->pieces.count; index++) {
        tk_piece *piece = &splitter->pieces.items[index];
        uint64_t size;
        TK_TRY(measure_next_piece(splitter, &size));
        if (size <= splitter->max_size)
            continue;
        bool is_one_event = piece->events == 0 || (piece->events == 1 && index > 0);
        bool is_mostly_repeats = piece->repeats > piece->events;
        if (is_one_event || piece->room <= least ||
            (is_mostly_repeats && size - TK_MIN(size, piece->bytes) > splitter->max_size))
            return refuse(splitter, piece, size, is_mostly_repeats);
        uint64_t room = TK_MIN(piece->room, piece->bytes);
        uint64_t loss = size - splitter->max_size + margin;
        /* Fewer events also use fewer frames. */
        if (tk_store_has(&splitter->members, TK_STORED_FRAMES) || splitter->samples.unpacked)
            loss = TK_MAX((uint64_t)((double)room * (double)loss / (double)size), 1);
        piece->room = room > least + loss ? room - loss : least;
        *fit = false;
    }
    return TRACEKIT_OK;
}

static void level_rooms(tk_pieces *pieces)
{
    for (size_t index = 1; index < pieces->count; index++)
        pieces->items[0].room = TK_MIN(pieces->items[0].room, pieces->items[index].room);
    pieces->count = 1;
}

tracekit_status tk_split_within_size(tk_splitter *splitter)
{
    if (splitter->format == TRACEKIT_FORMAT_AUTO)
        splitter->format = tracekit_format_for_writing(tracekit_source_format(&splitter->base));
    for (unsigned round = 0;; round++) {
        bool fit;
        TK_TRY(tk_split_plan(splitter));
        TK_TRY(tk_split_fill_buckets(splitter));
        TK_TRY(try_pieces(splitter, round, &fit));
        TK_TRY(tracekit_source_rewind(&splitter->base));
        if (fit)
            return TRACEKIT_OK;
        free(splitter->tried.items);
        splitter->tried = splitter->pieces;
        splitter->pieces = (tk_pieces){0};
        if (round + 1 >= PATIENT_ROUNDS)
            level_rooms(&splitter->tried);
    }
}
