/* Decoding an indexed file section by section. Workers decode ahead, within their memory. */
#include "base/workers.h"
#include "formats/fxt/read/indexed.h"
#include "model/held_batches.h"

enum {
    MOST_WORKERS = 3,           /* beyond this, the one thread that takes the events is the limit */
    MOST_HELD_BYTES = 30 << 20, /* by all sections together */
    MANY_SKIMS = 25,            /* for each section of the window, which workers would slow */
    FEW_SECTIONS = 8            /* whose memory would cost more than workers save */
};

typedef struct visit {
    tk_job job;
    const tk_fxt_index *index;
    uint64_t address; /* of the next event */
    size_t crossing;  /* the next to take */
    bool gives_lengths;
    bool has_extract; /* from an earlier pass */
    bool makes_extract;
    tk_input *input;
    tk_decoder *decoder;
    tracekit_status status;
    tk_error error;
    size_t most_held;
    tk_held_batches ahead;
    size_t given; /* of those */
} visit;

typedef struct sections_decoder {
    tk_decoder decoder;
    tk_fxt_index *index;
    tk_workers workers;
    size_t next_section;
    size_t next_crossing;
    size_t visit_count;
    visit *current;
    visit visits[MOST_WORKERS + 1]; /* a ring */
} sections_decoder;

static bool is_read_whole(const tk_fxt_index *index, size_t number)
{
    const tk_fxt_section *section = &index->sections.items[number];
    return !index->index.is_narrowed || section->first_time > section->last_time ||
           (number >= index->first && number <= index->last);
}

/* Whether only its crossings are needed, and no span that may reach into the window. */
static bool is_skimmed(const tk_fxt_index *index, size_t number)
{
    return !is_read_whole(index, number) &&
           (number > index->last || index->sections.items[number].latest_end < index->least_end);
}

static void keep_needed(visit *own, tk_batch *batch)
{
    const tk_fxt_index *index = own->index;
    bool is_earlier = tk_section_of(own->address) < index->first;
    size_t kept = 0;
    for (size_t at = 0; at < batch->events.count; at++, own->address++) {
        const tk_event *event = &batch->events.items[at];
        bool is_needed =
            is_earlier && tk_is_whole_span(event) && tk_span_end(event) >= index->least_end;
        for (; own->crossing < index->crossings.count &&
               index->crossings.items[own->crossing] == own->address;
             own->crossing++)
            is_needed = true;
        if (is_needed)
            batch->events.items[kept++] = *event;
    }
    batch->events.count = kept;
}

static void close_section(visit *own)
{
    if (own->decoder)
        own->decoder->free(own->decoder);
    tk_input_close(own->input);
    own->decoder = NULL;
    own->input = NULL;
}

static tracekit_status open_section(visit *own, const tk_fxt_section *section)
{
    TK_TRY(tk_input_open_range(own->index->input, section->offset, section->bytes.size, &own->input,
                               &own->error));
    TK_TRY(tk_fxt_open_section(own->input, own->index, section, &own->decoder, &own->error));
    own->decoder->gives_lengths = own->gives_lengths;
    const tk_fxt_index *index = own->index;
    if (is_skimmed(index, tk_section_of(own->address)))
        tk_fxt_want_only(own->decoder, own->address, index->crossings.items + own->crossing,
                         index->crossings.count - own->crossing);
    return TRACEKIT_OK;
}

static void decode_batch(visit *own, tk_batch *batch)
{
    uint32_t number = tk_section_of(own->address);
    own->status =
        own->decoder ? TRACEKIT_OK : open_section(own, &own->index->sections.items[number]);
    if (own->status == TRACEKIT_OK)
        own->status = own->decoder->decode(own->decoder, batch, &own->error);
    if (!is_read_whole(own->index, number) && !is_skimmed(own->index, number))
        keep_needed(own, batch);
    if (own->status != TRACEKIT_OK)
        close_section(own);
}

static void decode_ahead(tk_job *job)
{
    visit *own = (visit *)job;
    for (tk_batch *batch; own->status == TRACEKIT_OK && own->ahead.bytes < own->most_held &&
                          (batch = tk_spare_batch(&own->ahead));) {
        decode_batch(own, batch);
        if (batch->events.count || batch->diagnostics.count)
            tk_hold_batch(&own->ahead);
        else
            tk_batch_clear(batch);
    }
}

/* Moves on to the next section that has anything to give. False if there is none. */
static bool find_section(sections_decoder *sections)
{
    const tk_fxt_index *index = sections->index;
    for (; sections->next_section < index->sections.count; sections->next_section++) {
        size_t number = sections->next_section;
        size_t *crossing = &sections->next_crossing;
        while (*crossing < index->crossings.count &&
               tk_section_of(index->crossings.items[*crossing]) < number)
            ++*crossing;
        if (is_read_whole(index, number) ||
            (number < index->first &&
             index->sections.items[number].latest_end >= index->least_end) ||
            (*crossing < index->crossings.count &&
             tk_section_of(index->crossings.items[*crossing]) == number))
            return true;
    }
    return false;
}

static void start_visits(sections_decoder *sections)
{
    size_t threads = sections->workers.most_threads;
    while (sections->workers.count <= threads && find_section(sections)) {
        visit *next = &sections->visits[sections->visit_count++ % (threads + 1)];
        next->job.run = decode_ahead;
        next->index = sections->index;
        next->address = tk_address_of(sections->next_section++, 0);
        next->crossing = sections->next_crossing;
        next->gives_lengths = sections->decoder.gives_lengths;
        next->status = TRACEKIT_OK;
        uint32_t number = tk_section_of(next->address);
        bool is_whole = is_read_whole(next->index, number);
        next->has_extract = !is_whole && tk_has_extract(&next->index->extracts, number);
        next->makes_extract = !is_whole && !next->has_extract;
        next->most_held = threads && !next->has_extract ? MOST_HELD_BYTES / (threads + 1) : 0;
        next->given = 0;
        tk_held_batches_clear(&next->ahead);
        tk_workers_add(&sections->workers, &next->job);
    }
}

static tracekit_status decode(tk_decoder *decoder, tk_batch *batch, tk_error *error)
{
    sections_decoder *sections = (sections_decoder *)decoder;
    tk_fxt_index *index = sections->index;
    visit *own = sections->current;
    while (!own || (own->given == own->ahead.count && own->status == TRACEKIT_EOF)) {
        if (own && own->makes_extract)
            tk_extract_finish(&index->extracts, tk_section_of(own->address));
        tk_extract_start(&index->extracts);
        start_visits(sections);
        own = sections->current = (visit *)tk_workers_take(&sections->workers, true);
        sections->index->index.reached = decoder->end.offset =
            own ? index->sections.items[tk_section_of(own->address)].offset : index->index.size;
        if (!own)
            return TRACEKIT_EOF;
    }
    if (own->has_extract) {
        own->status = TRACEKIT_EOF;
        return tk_extract_give(&index->extracts, tk_section_of(own->address), batch)
                   ? TRACEKIT_OK
                   : tk_fail_memory(error);
    }
    if (own->given < own->ahead.count)
        tk_batch_swap(batch, &own->ahead.all.items[own->given++]);
    else if (own->status == TRACEKIT_OK)
        decode_batch(own, batch);
    if (own->makes_extract)
        tk_extract_add(&index->extracts, batch);
    return own->given < own->ahead.count ? TRACEKIT_OK : tk_fail_like(error, &own->error);
}

static void free_decoder(tk_decoder *decoder)
{
    sections_decoder *sections = (sections_decoder *)decoder;
    tk_workers_free(&sections->workers);
    for (size_t at = 0; at < TK_COUNT(sections->visits); at++) {
        close_section(&sections->visits[at]);
        tk_held_batches_free(&sections->visits[at].ahead);
    }
    free(sections);
}

/* As where a window lies after many begins that never end. */
static bool mostly_skims(const tk_fxt_index *index)
{
    size_t count = 0;
    for (size_t at = 0; index->index.is_narrowed && at < index->crossings.count; at++) {
        uint32_t number = tk_section_of(index->crossings.items[at]);
        count += (at == 0 || number != tk_section_of(index->crossings.items[at - 1])) &&
                 !tk_has_extract(&index->extracts, number);
    }
    return count > (size_t)MANY_SKIMS * (index->last - index->first + 1);
}

/* Skimming hands little from core to core, so it gains from workers on few cores too. */
static unsigned count_workers(const tk_fxt_index *index)
{
    if (index->sections.count <= FEW_SECTIONS)
        return 0;
    unsigned jobs = index->options->jobs;
    return jobs > 1 && mostly_skims(index) ? TK_MIN(jobs, (unsigned)MOST_WORKERS)
                                           : tk_section_workers(index->options, MOST_WORKERS);
}

tracekit_status tk_fxt_open_sections(tk_index *index, tk_decoder **decoder, tk_error *error)
{
    sections_decoder *sections = calloc(1, sizeof *sections);
    if (!sections)
        return tk_fail_memory(error);
    sections->decoder = (tk_decoder){.decode = decode, .free = free_decoder};
    sections->index = (tk_fxt_index *)index;
    unsigned workers = count_workers(sections->index);
    sections->decoder.has_threads = workers > 0;
    tk_workers_init(&sections->workers, workers);
    *decoder = &sections->decoder;
    return TRACEKIT_OK;
}
