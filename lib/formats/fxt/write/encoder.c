/*
 * The encoder: it places events, and cuts sorted ones into sections. A section whose events it has
 * taken over is written by a worker; any other is written as it comes.
 */
#include "formats/fxt/encoder.h"

#include "base/workers.h"
#include "formats/fxt/write/display.h"
#include "formats/fxt/write/placer.h"
#include "model/held_batches.h"

enum {
    MOST_WORKERS = 3,           /* beyond this, placing is the limit */
    MOST_HELD_BYTES = 30 << 20, /* by all sections together */
    WORTH_A_WORKER = 1024,      /* placements */
    EVENTS_PER_LANDMARK = 512
};

typedef struct section {
    tk_job job;
    size_t number;
    tk_placements placements; /* that are still to be written */
    tk_held_batches batches;  /* a batch goes with the last section that has one of its events */
    tk_display display;
    tk_buffer bytes;
    tk_sealed_bytes written;
    bool is_ready; /* its display has been started */
    bool has_failed;
} section;

typedef struct fxt_encoder {
    tk_encoder encoder;
    tk_options options;
    tk_placer placer;
    tk_workers workers;
    size_t section_count;
    size_t section_events; /* of the last so far */
    bool is_in_head;       /* which has the members and the events without a time */
    bool in_member;
    section sections[MOST_WORKERS + 1]; /* a ring */
} fxt_encoder;

static section *section_at(fxt_encoder *fxt, size_t number)
{
    return &fxt->sections[number % (fxt->workers.most_threads + 1)];
}

static section *last_section(fxt_encoder *fxt)
{
    return section_at(fxt, fxt->section_count - 1);
}

static void write_placements(section *own, tk_buffer *out)
{
    size_t before = out->size;
    own->display.records.out = out;
    if (own->written.size == 0) {
        char magic[8];
        tk_put64(magic, TK_FXT_MAGIC);
        tk_buffer_add(out, magic, own->number ? 0 : sizeof magic);
        tk_notes_restart(&own->display.notes);
        if (own->number == 0 && own->display.notes.gives_lengths)
            tk_fxt_add_extension(out, TK_EXTENSION_OPENING, TK_STR(""));
        own->display.section = own->number + 1;
        if (own->display.notes.gives_lengths)
            tk_display_write_landmark(&own->display);
    }
    own->display.expects_events = own->batches.count > 1;
    own->has_failed |= own->placements.arena.failed || out->failed ||
                       !tk_display_write(&own->display, &own->placements);
    if (own->display.notes.gives_lengths && !own->has_failed)
        tk_sealed_bytes_add(&own->written, out->data + before, out->size - before);
    else
        own->written.size += out->size - before;
    own->placements.list.count = 0;
    tk_arena_clear(&own->placements.arena);
    tk_held_batches_clear(&own->batches);
}

static void run(tk_job *job)
{
    write_placements((section *)job, &((section *)job)->bytes);
}

/* Its first bytes, if any, are in `out`. */
static void end_section(fxt_encoder *fxt, section *own, tk_buffer *out, tk_error *error)
{
    tk_output *output = fxt->encoder.output;
    if (own->has_failed)
        tk_fail_memory(error);
    if (!fxt->placer.sorted || error->status)
        return;
    fxt->placer.indexer.sections.items[own->number].bytes = own->written;
    if (own->bytes.size && out->size)
        tk_output_write(output, out, error);
    if (output && !error->status)
        tk_output_end_part(output, own->bytes.size ? &own->bytes : out, error);
}

/* Ends the sections that workers have written, and waits until they hold no more than `most`. */
static void collect(fxt_encoder *fxt, size_t most, tk_buffer *out, tk_error *error)
{
    for (tk_job *job; (job = tk_workers_take(&fxt->workers, fxt->workers.count > most));)
        end_section(fxt, (section *)job, out, error);
}

/* Writes all that has been placed. After this no worker runs, whatever fails. */
static tracekit_status catch_up(fxt_encoder *fxt, tk_buffer *out, tk_error *error)
{
    collect(fxt, 0, out, error);
    TK_TRY(error->status);
    write_placements(last_section(fxt), out);
    return last_section(fxt)->has_failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

static tracekit_status start_section(fxt_encoder *fxt, const tk_event *first, tk_error *error)
{
    section *next = section_at(fxt, fxt->section_count);
    next->job.run = run;
    next->number = fxt->section_count++;
    next->written = (tk_sealed_bytes){0};
    next->display.notes.omitted = fxt->options.plain;
    next->display.notes.gives_lengths = fxt->placer.sorted && !fxt->options.plain;
    next->is_ready = next->is_ready || tk_display_start(&next->display, true);
    fxt->section_events = 0;
    fxt->is_in_head = !first || !tk_event_is_timed(first);
    return next->is_ready && tk_indexer_open_section(&fxt->placer.indexer, first)
               ? TRACEKIT_OK
               : tk_fail_memory(error);
}

static tracekit_status place_landmark(section *own, tk_error *error)
{
    return !own->display.notes.gives_lengths ||
                   tk_place_as(&own->placements, (tk_placement){.kind = TK_PLACED_LANDMARK})
               ? TRACEKIT_OK
               : tk_fail_memory(error);
}

static tracekit_status next_section(fxt_encoder *fxt, const tk_event *first, bool is_held,
                                    tk_buffer *out, tk_error *error)
{
    section *last = last_section(fxt);
    TK_TRY(place_landmark(last, error));
    if (is_held &&
        last->placements.list.count >= TK_MIN(WORTH_A_WORKER, fxt->options.section_events)) {
        tk_workers_add(&fxt->workers, &last->job);
        collect(fxt, fxt->workers.most_threads, out, error);
    } else if (catch_up(fxt, out, error) == TRACEKIT_OK) {
        end_section(fxt, last, out, error);
    }
    TK_TRY(error->status);
    return start_section(fxt, first, error);
}

/* How many of these events the last section takes in one run. A member is never split. */
static size_t room_for(const fxt_encoder *fxt, const tk_event *events, size_t count)
{
    if (!fxt->placer.sorted)
        return count;
    size_t most = fxt->options.section_events;
    size_t room = TK_MIN(most - TK_MIN(fxt->section_events, most), count);
    if (!fxt->is_in_head)
        return TK_MIN(room, EVENTS_PER_LANDMARK - fxt->section_events % EVENTS_PER_LANDMARK);
    size_t taken = 0;
    for (bool in_member = fxt->in_member;
         taken < count && (in_member || (taken < room && !tk_event_is_timed(&events[taken])));)
        in_member = events[taken++].flags & TK_MEMBER_CONTINUES;
    return taken;
}

static tracekit_status place(fxt_encoder *fxt, const tk_event *events, size_t count, bool is_held,
                             tk_buffer *out, tk_error *error)
{
    if (fxt->section_count == 0) {
        if (!fxt->encoder.output || fxt->options.plain)
            tk_indexer_stop(&fxt->placer.indexer);
        TK_TRY(start_section(fxt, count ? events : NULL, error));
    }
    for (size_t taken; count; events += taken, count -= taken) {
        taken = room_for(fxt, events, count);
        if (taken == 0) {
            TK_TRY(next_section(fxt, events, is_held, out, error));
            continue;
        }
        if (!fxt->is_in_head && fxt->section_events &&
            fxt->section_events % EVENTS_PER_LANDMARK == 0)
            TK_TRY(place_landmark(last_section(fxt), error));
        if (!tk_place_events(&fxt->placer, events, taken, &last_section(fxt)->placements))
            return tk_fail_memory(error);
        fxt->section_events += taken;
        fxt->in_member = events[taken - 1].flags & TK_MEMBER_CONTINUES;
    }
    return TRACEKIT_OK;
}

static tracekit_status encode(tk_encoder *encoder, const tk_event *events, size_t count,
                              tk_buffer *out, tk_error *error)
{
    fxt_encoder *fxt = (fxt_encoder *)encoder;
    if (!error->status)
        place(fxt, events, count, false, out, error);
    return catch_up(fxt, out, error);
}

static tracekit_status take(tk_encoder *encoder, tk_batch *batch, tk_buffer *out, tk_error *error)
{
    fxt_encoder *fxt = (fxt_encoder *)encoder;
    TK_TRY(place(fxt, batch->events.items, batch->events.count, true, out, error));
    tk_held_batches *held = &last_section(fxt)->batches;
    tk_batch *spare = held->bytes < MOST_HELD_BYTES / (fxt->workers.most_threads + 1)
                          ? tk_spare_batch(held)
                          : NULL;
    if (!spare)
        return catch_up(fxt, out, error);
    tk_batch_swap(spare, batch);
    tk_hold_batch(held);
    collect(fxt, SIZE_MAX, out, error);
    return error->status;
}

static tracekit_status finish(tk_encoder *encoder, tk_buffer *out, tk_error *error)
{
    fxt_encoder *fxt = (fxt_encoder *)encoder;
    if (fxt->in_member)
        return tk_fail_in_member(error);
    tk_layout_warn(&fxt->placer.tracks.layout, &fxt->options);
    if (fxt->section_count && !error->status)
        place_landmark(last_section(fxt), error);
    TK_TRY(encode(encoder, NULL, 0, out, error));
    end_section(fxt, last_section(fxt), out, error);
    if (error->status || !last_section(fxt)->display.notes.gives_lengths)
        return error->status;
    if (!encoder->doubts_order && !fxt->placer.indexer.is_disordered)
        return tk_write_index(&fxt->placer.indexer, encoder->output, out, error);
    /* Without an index, this alone tells that the file is whole. */
    tk_fxt_add_extension(out, TK_EXTENSION_SECTIONS, TK_STR(""));
    return out->failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

static void free_encoder(tk_encoder *encoder)
{
    fxt_encoder *fxt = (fxt_encoder *)encoder;
    tk_workers_free(&fxt->workers);
    for (section *own = fxt->sections; own < fxt->sections + TK_COUNT(fxt->sections); own++) {
        free(own->placements.list.items);
        tk_arena_free(&own->placements.arena);
        tk_held_batches_free(&own->batches);
        tk_display_free(&own->display);
        tk_buffer_free(&own->bytes);
    }
    tk_placer_free(&fxt->placer);
    free(fxt);
}

tk_encoder *tk_fxt_encoder_new(tracekit_format format, bool sorted, const tk_options *options)
{
    (void)format;
    fxt_encoder *fxt = calloc(1, sizeof *fxt);
    if (!fxt)
        return NULL;
    unsigned workers = sorted ? tk_section_workers(options, MOST_WORKERS) : 0;
    fxt->encoder = (tk_encoder){encode, finish, free_encoder, .take = workers ? take : NULL};
    fxt->options = *options;
    tk_workers_init(&fxt->workers, workers);
    tk_placer_start(&fxt->placer, sorted, &fxt->options);
    return &fxt->encoder;
}

tracekit_status tk_fxt_encode_standalone(const tk_event *event, tk_buffer *out, tk_error *error)
{
    tk_placement list[2];
    tk_linked_record linked[2];
    tk_placements placements = {{list, 0, TK_COUNT(list)},
                                {(char *)linked, sizeof linked, .is_lent = true}};
    tk_buffer empty = {.arena = out->arena};
    tk_display display = {
        .records.out = out,
        .notes = {.shaper = {.shape = empty, .values = empty}, .content = empty, .blobs = empty}};
    bool done = tk_place_standalone(event, &placements) && tk_display_start(&display, false) &&
                tk_display_write(&display, &placements);
    tk_display_free(&display);
    return done ? TRACEKIT_OK : tk_fail_memory(error);
}
