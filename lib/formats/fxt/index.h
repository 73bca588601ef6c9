/* The sections of a sorted file, and the notes of its index: see tracekit-fxt(5). */
#ifndef TK_FORMATS_FXT_INDEX_H
#define TK_FORMATS_FXT_INDEX_H

#include "formats/fxt/seal.h"
#include "model/event.h"

/* What an extension note is, by its first byte. */
typedef enum tk_extension {
    TK_EXTENSION_INDEX_START = 1,
    TK_EXTENSION_SUMMARY = 2,
    TK_EXTENSION_SECTIONS = 3,
    TK_EXTENSION_THREADS = 4,
    TK_EXTENSION_CROSSINGS = 5,
    TK_EXTENSION_ACTIVITY = 6,
    TK_EXTENSION_OPENING = 7, /* promises a note of sections, so that any cut shows */
    TK_EXTENSION_LANDMARK =
        8 /* tells the section, so that a gap cannot hide the start of another */
} tk_extension;

/* The flags of the summary. */
enum {
    TK_INDEX_SERVES_WINDOWS = 1,
    TK_INDEX_HAS_FLOWS = 2,
    TK_INDEX_HAS_COUNTERS = 4,
    TK_INDEX_HAS_CROSSED_ASYNC = 8,
    TK_INDEX_IS_SIMPLE = 16
};

/* The low bits of a crossing's first number. The first two tell the section of its event. */
enum {
    TK_CROSSING_IN_FIRST = 0,
    TK_CROSSING_IN_LAST = 1,
    TK_CROSSING_ELSEWHERE = 2,
    TK_CROSSING_HAS_RANGE = 4,
    TK_CROSSING_SHIFT = 3
};

typedef struct tk_fxt_section {
    uint64_t offset;
    tk_sealed_bytes bytes;
    uint64_t events;
    int64_t first_time; /* above `last_time` in a section of members and untimed events */
    int64_t last_time;
    int64_t latest_end; /* of the spans that it holds whole: see tk_is_whole_span */
} tk_fxt_section;

/* A span that is one event. */
static inline bool tk_is_whole_span(const tk_event *event)
{
    return event->phase == TRACEKIT_PHASE_COMPLETE || (event->flags & TK_PASSED_OVER);
}

/* An event's address: the number of its section, and its number in that. */
static inline uint64_t tk_address_of(uint64_t section, uint64_t number)
{
    return section << 32 | number;
}

static inline uint32_t tk_section_of(uint64_t address)
{
    return (uint32_t)(address >> 32);
}

/* How many of the sections start no later than that time. Untimed ones come first, and count. */
static inline size_t tk_sections_until(const tk_fxt_section *sections, size_t count, int64_t time)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        const tk_fxt_section *section = &sections[middle];
        if (section->first_time <= time || section->first_time > section->last_time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

#endif
