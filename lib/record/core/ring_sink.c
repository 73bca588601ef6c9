/* The flight recorder: a fixed set of chunks, of which the one longest out of use is reused. */
#include "record/core/bus_error.h"
#include "record/core/records.h"
#include "record/core/session.h"

enum {
    /* One padding record can cover so much, so one store empties a chunk. */
    MOST_CHUNK_PAGES = TK_FXT_MAX_WORDS / TK_PAGE_WORDS,
    /* Each thread holds a chunk, so small rings get small chunks. */
    WANTED_CHUNKS = 64,
    /* Notes may keep one chunk in so many for good. */
    CHUNKS_A_PIN = 4
};

typedef struct slot {
    struct slot *newer;
    uint64_t *const *cursor; /* of the buffer that has it, if any */
    uint64_t *filled;        /* otherwise, how far it was filled */
    bool is_pinned;
} slot;

/* It outlives its recording until the last buffer has given its chunk back. */
typedef struct ring {
    size_t users;
    uint64_t *words;
    size_t size;
    size_t own_size;
    size_t chunk_words;
    size_t capacity;
    size_t count;
    size_t pinned;
    bool has_wrapped;
    slot *oldest;
    slot *newest;
    slot slots[];
} ring;

static tk_sink sink;
static ring *current;
static tk_trace_file file;
static bool has_file;

static uint64_t *start_of(const ring *self, size_t number)
{
    return self->words + TK_PAGE_WORDS + number * self->chunk_words;
}

static void let_go(ring *self)
{
    if (--self->users > 0)
        return;
    if (self->words)
        tk_unmap(self->words, self->size);
    tk_unmap(self, self->own_size);
}

static void release(const tk_chunk *chunk, uint64_t *cursor)
{
    ring *self = chunk->owner;
    slot *given = &self->slots[chunk->place];
    given->cursor = NULL;
    given->filled = cursor;
    if (!given->is_pinned) {
        *(self->oldest ? &self->newest->newer : &self->oldest) = given;
        self->newest = given;
    }
    let_go(self);
}

/* The file grows as it is needed. On a full disk the ring makes do with what it has. */
static slot *add_slot(ring *self)
{
    if (self->count == self->capacity)
        return NULL;
    if (has_file) {
        bool added = tk_trace_file_reach(&file) >= 0 &&
                     tk_trace_file_append_padding(&file, self->chunk_words / TK_PAGE_WORDS);
        if (!added)
            tk_fail_errno(&tk_session.error, "cannot extend %s to the ring's size", file.path);
        tk_trace_file_rest(&file);
        if (!added)
            return NULL;
    }
    tk_prefault(start_of(self, self->count), self->chunk_words * sizeof(uint64_t));
    return &self->slots[self->count++];
}

static slot *reuse_slot(ring *self)
{
    slot *oldest = self->oldest;
    if (oldest)
        self->oldest = oldest->newer;
    if (oldest && !self->has_wrapped)
        tk_front_note_wrap(self->words);
    self->has_wrapped |= oldest != NULL;
    return oldest;
}

static void empty(uint64_t *start, size_t words)
{
    TK_PUBLISH(*start, tk_padding(words));
    for (size_t at = TK_PAGE_WORDS; at < words; at += TK_PAGE_WORDS)
        TK_PUBLISH(start[at], tk_padding(TK_PAGE_WORDS));
    TK_PUBLISH(*start, tk_padding(TK_PAGE_WORDS));
}

static bool take(const tk_chunk_order *order, tk_chunk *chunk)
{
    slot *taken = add_slot(current);
    if (!taken)
        taken = reuse_slot(current);
    if (!taken) {
        tk_fail(&tk_session.error, TRACEKIT_ERROR_LIMIT,
                "events were lost: the ring has too few chunks (%zu) for so many threads",
                current->count);
        return false;
    }
    bool pins = order->for_notes && current->pinned < current->capacity / CHUNKS_A_PIN;
    current->pinned += pins;
    current->users++;
    *taken = (slot){.cursor = order->cursor, .is_pinned = pins};
    size_t number = (size_t)(taken - current->slots);
    uint64_t *start = start_of(current, number);
    empty(start, current->chunk_words);
    *chunk = (tk_chunk){start, start + current->chunk_words, release, current, number};
    return true;
}

static void close_ring(void)
{
    let_go(current);
    current = NULL;
    if (has_file && !tk_trace_file_is_intact(&file))
        tk_session_break();
    if (has_file)
        tk_trace_file_close(&file, !tk_session.is_broken);
}

static void forget(void)
{
    current = NULL;
    if (has_file)
        tk_trace_file_let_go(&file);
}

static ring *new_ring(uint64_t wanted_size)
{
    size_t pages = (size_t)TK_MIN(wanted_size, (uint64_t)SIZE_MAX / 2) / TK_PAGE_SIZE;
    size_t chunk_pages = TK_MAX(TK_MIN(pages / WANTED_CHUNKS, (size_t)MOST_CHUNK_PAGES), 1U);
    size_t capacity = (pages - 1) / chunk_pages;
    size_t own_size = sizeof(ring) + capacity * sizeof(slot);
    ring *self = tk_map_memory(own_size);
    if (!self)
        return NULL;
    self->users = 1;
    self->size = (1 + capacity * chunk_pages) * TK_PAGE_SIZE;
    self->own_size = own_size;
    self->chunk_words = chunk_pages * TK_PAGE_WORDS;
    self->capacity = capacity;
    return self;
}

static bool map_words(ring *self)
{
    if (has_file) {
        tk_bus_errors_catch();
        if (tk_trace_file_append(&file, tk_front_page(true), 1))
            self->words = tk_map_file(file.fd, 0, self->size);
    } else {
        self->words = tk_map_memory(self->size);
        if (self->words)
            memcpy(self->words, tk_front_page(true), TK_PAGE_SIZE);
    }
    return self->words != NULL;
}

const tk_sink *tk_ring_sink_open(const tk_trace_file *given, uint64_t size, tk_error *error)
{
    has_file = given != NULL;
    if (given)
        file = *given;
    ring *self = new_ring(size);
    if (!self || !map_words(self)) {
        tk_fail_errno(error, "cannot make a ring in %s", has_file ? file.path : "memory");
        if (self)
            let_go(self);
        return NULL;
    }
    if (has_file)
        tk_trace_file_rest(&file);
    current = self;
    sink = (tk_sink){.begins = TK_BEGINS_FOLLOW,
                     .most_words = self->chunk_words,
                     .front = self->words,
                     .front_words = self->size / sizeof(uint64_t),
                     .is_mapped_file = has_file,
                     .take = take,
                     .close = close_ring,
                     .forget = forget};
    return &sink;
}

size_t tk_ring_size(void)
{
    return current ? (size_t)(start_of(current, current->count) - current->words) * 8 : 0;
}

/* Meanwhile a thread may end a span, which changes its header and its last word. */
static uint64_t *copy_records(uint64_t *to, const uint64_t *at, const uint64_t *end)
{
    while (at < end) {
        uint64_t header = TK_ACQUIRE(*at);
        size_t words = tk_record_words(header);
        /* Another program has cut or overwritten the file. */
        if (words == 0 || words > (size_t)(end - at))
            break;
        if (!tk_record_is_padding(header)) {
            for (size_t i = 1; i < words; i++)
                to[i] = TK_LOAD(at[i]);
            *to = header;
            to += words;
        }
        at += words;
    }
    return to;
}

uint64_t *tk_ring_copy(uint64_t *to)
{
    to = copy_records(to, current->words, current->words + TK_PAGE_WORDS);
    for (size_t i = 0; i < current->count; i++) {
        const slot *used = &current->slots[i];
        to = copy_records(to, start_of(current, i),
                          used->cursor ? TK_ACQUIRE(*used->cursor) : used->filled);
    }
    return to;
}
