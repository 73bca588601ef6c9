#include "formats/fxt/read/framing.h"

#include "formats/fxt/kinds.h"
#include "formats/fxt/note.h"

/* Adds up the fields of a record. `at` may pass the end of the bytes. */
typedef struct walk {
    tk_fxt_bytes bytes;
    uint64_t at;
    bool is_invalid;
} walk;

static uint64_t take_word(walk *state)
{
    state->at += 8;
    state->is_invalid |= state->at > state->bytes.size;
    return state->is_invalid
               ? 0
               : tk_fxt_load(state->bytes.data + state->at - 8, state->bytes.is_swapped);
}

static void skip_stream(walk *state, uint64_t size)
{
    state->is_invalid |= size >> 36 != 0;
    state->at += (size + 7) / 8 * 8; /* which may be more than a size_t holds */
}

static void skip_string(walk *state, size_t ref)
{
    if (ref & TK_FXT_INLINE_STRING)
        state->at += tk_fxt_words(ref - TK_FXT_INLINE_STRING) * 8;
}

static void skip_args(walk *state, uint64_t count)
{
    for (; count && !state->is_invalid; count--) {
        uint64_t start = state->at;
        uint64_t header = take_word(state);
        uint64_t type = tk_fxt_bits(header, 0, 4);
        skip_string(state, tk_fxt_bits(header, 16, 16));
        if (type == TK_FXT_ARG_STRING)
            skip_string(state, tk_fxt_bits(header, 32, 16));
        else if (type == TK_FXT_ARG_BLOB)
            skip_stream(state, header >> 32);
        else if (type >= TK_FXT_ARG_INT64 && type <= TK_FXT_ARG_KOID)
            state->at += 8;
        state->is_invalid |=
            type > TK_FXT_ARG_BLOB || state->at - start != tk_fxt_bits(header, 4, 12) * 8;
    }
}

static void skip_event(walk *state, uint64_t header, uint64_t end)
{
    uint64_t type = tk_fxt_bits(header, 16, 4);
    state->is_invalid |= type >= TK_FXT_EVENT_TYPES;
    state->at += tk_fxt_bits(header, 24, 8) ? 8 : 24;
    skip_string(state, tk_fxt_bits(header, 32, 16));
    skip_string(state, tk_fxt_bits(header, 48, 16));
    skip_args(state, tk_fxt_bits(header, 20, 4));
    /* Fuchsia adds a word to an instant for its scope, and our recorder to a begin for its end. */
    if (tk_fxt_has_last_word(type) || (state->at != end && type != TK_FXT_END))
        state->at += 8;
}

/* Returns the bits of the header that mean something. */
static uint64_t skip_kind(walk *state, uint64_t first_word)
{
    const tk_record_kind *kind = tk_kind_of_header(first_word);
    if (!kind) {
        state->is_invalid = true;
        return 0;
    }
    bool is_large = tk_fxt_bits(first_word, 0, 4) == TK_FXT_LARGE;
    uint64_t header[2] = {first_word, is_large ? take_word(state) : 0};
    uint64_t used = kind->mask | (is_large ? UINT64_C(0xfffffffff) : 0);
    for (const tk_part *part = kind->parts; part->form; part++) {
        uint64_t bits =
            header[part->first_bit / 64] >> part->first_bit % 64 & tk_fxt_mask(part->bit_count);
        if (part->first_bit < 64)
            used |= tk_fxt_mask(part->bit_count) << part->first_bit;
        if (part->form == TK_PART_STRING_REF)
            skip_string(state, (size_t)bits);
        else if (part->form == TK_PART_STREAM)
            skip_stream(state, bits);
        else if (part->form == TK_PART_LONG_STREAM)
            skip_stream(state, take_word(state));
        else if (part->form == TK_PART_FRAMES)
            state->at += bits * 8;
        else if (part->form == TK_PART_ARGS)
            skip_args(state, bits);
        else if (part->form != TK_PART_BITS && !bits) /* a word, a time or an inline id */
            state->at += 8;
    }
    return used;
}

uint64_t tk_fxt_valid_size(tk_fxt_bytes bytes, size_t at)
{
    walk state = {bytes, at, false};
    uint64_t header = take_word(&state);
    uint64_t size = tk_fxt_record_size(header);
    uint64_t type = tk_fxt_bits(header, 0, 4);
    uint64_t used = 0;
    if (size == 0 || header == TK_FXT_MAGIC || tk_fxt_is_padding(header))
        return size;
    if (type == TK_FXT_EVENT) {
        used = UINT64_MAX;
        skip_event(&state, header, at + size);
    } else if (type == TK_FXT_STRING) {
        used = UINT64_C(0x7fff7fff0000);
        skip_stream(&state, tk_fxt_bits(header, 32, 15));
    } else if (type == TK_FXT_BLOB) { /* a kind too, but notes make it common */
        used = UINT64_C(0xff7fffffff0000);
        skip_string(&state, tk_fxt_bits(header, 16, 16));
        skip_stream(&state, tk_fxt_bits(header, 32, 15));
    } else if (type == TK_FXT_THREAD) {
        used = 0xff0000;
        state.at += 16;
    } else if (type == TK_FXT_INITIALIZATION) {
        state.at += size == 32 ? 24 : 8; /* see read_clock_base */
    } else if (type == TK_FXT_METADATA && tk_fxt_bits(header, 16, 4) == TK_FXT_PROVIDER_SECTION) {
        used = UINT64_C(0xfffffffff0000);
    } else {
        used = skip_kind(&state, header);
    }
    return state.is_invalid || state.at != at + size || header & ~(used | 0xffff) ? 0 : size;
}

/* False for what an argument or a small number looks like, since a run could start a word early. */
static bool can_start_run(uint64_t header)
{
    uint64_t type = tk_fxt_bits(header, 0, 4);
    if (type == TK_FXT_STRING)
        return header >> 32 || header == TK_ENCODER_MARK;
    if (type == TK_FXT_EVENT)
        return header >> 32 || tk_fxt_bits(header, 16, 8) == TK_FXT_END ||
               tk_fxt_record_size(header) > 16;
    return header >> 16 || type == TK_FXT_INITIALIZATION;
}

unsigned tk_fxt_count_records(tk_fxt_bytes bytes, size_t *at, unsigned most)
{
    if (bytes.size - *at < 8 || !can_start_run(tk_fxt_load(bytes.data + *at, bytes.is_swapped)))
        return 0;
    unsigned count = 0;
    for (uint64_t size;
         count < most && (size = tk_fxt_valid_size(bytes, *at)) && size <= bytes.size - *at;
         count++)
        *at += (size_t)size;
    return count;
}

size_t tk_fxt_find_run(tk_fxt_bytes bytes, size_t from, size_t limit)
{
    for (size_t start = from; start < limit; start++) {
        size_t end = start;
        unsigned count = tk_fxt_count_records(bytes, &end, TK_FXT_RUN_RECORDS);
        if (count == 0)
            continue;
        /* One record is enough if it is a note, such as the seal: its name is evidence too. */
        bool is_note = tk_str_starts_with(tk_str_of(bytes.data + start + 8, end - start - 8),
                                          TK_STR(TK_NOTE_NAME));
        if (count == TK_FXT_RUN_RECORDS || (end == bytes.size && (count > 1 || is_note)))
            return start;
    }
    return limit;
}
