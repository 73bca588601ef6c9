/*
 * FXT records as the recorder writes them, in the machine's byte order.
 *
 * Free space is padding: string records of index 0, which readers ignore. A record is built inside
 * such padding, and appears by one store to its header. So the trace is whole at every instant.
 */
#ifndef TK_RECORD_CORE_RECORDS_H
#define TK_RECORD_CORE_RECORDS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/str.h"
#include "formats/fxt/format.h"
#include "record/core/system.h"

enum {
    TK_LONGEST_TITLE = 255, /* the name of a process or thread */
    TK_TITLE_WORDS = 40,    /* holds the record for one */
    TK_PLAIN_SPAN_WORDS = 3,
    TK_CLOCK_WORDS = 4,
    TK_LOSS_WORDS = 11,
    /*
     * The event type of a begin whose last word its buffer and the relay compete for: the buffer to
     * store the end time plus 1, the relay to store TK_BEGIN_TAKEN. It never reaches an output.
     */
    TK_CONTESTED_BEGIN = 15
};

#define TK_BEGIN_TAKEN UINT64_MAX

static inline uint64_t tk_padding(size_t words)
{
    return tk_fxt_string_header(words, 0, 0);
}

static inline size_t tk_record_words(uint64_t header)
{
    return tk_fxt_bits(header, 4, 12);
}

static inline bool tk_record_is(uint64_t header, tk_fxt_record_type type)
{
    return tk_fxt_bits(header, 0, 4) == type;
}

static inline bool tk_record_is_padding(uint64_t header)
{
    return header == tk_padding(tk_record_words(header));
}

static inline uint64_t tk_with_event_type(uint64_t header, unsigned type)
{
    return (header & ~(UINT64_C(15) << 16)) | (uint64_t)type << 16;
}

static inline void tk_record_erase(uint64_t *record)
{
    TK_PUBLISH(record[0], tk_padding(tk_record_words(record[0])));
}

static inline uint64_t tk_inline_ref(tk_str text)
{
    return text.size ? TK_FXT_INLINE_STRING | text.size : 0;
}

/* Each tk_put function returns the end of what it wrote. */
static inline uint64_t *tk_put_stream(uint64_t *at, tk_str text)
{
    size_t words = tk_fxt_words(text.size);
    if (words > 0) {
        at[words - 1] = 0;
        tk_put_bytes((char *)at, text.data, text.size);
    }
    return at + words;
}

/* Cuts it after a whole character. NULL is the empty title. */
void tk_copy_title(char title[TK_LONGEST_TITLE + 1], const char *text);

/* Names a thread, or for a `tid` of 0 the process. */
uint64_t *tk_put_title(uint64_t *at, int64_t pid, int64_t tid, const char *title);

/* The session's tick rate, followed by a time and the Unix time that it stands for. */
uint64_t *tk_put_clock(uint64_t *at);

/* The notice of lost events, whose last word is their count. */
uint64_t *tk_put_loss(uint64_t *at, uint64_t count);

/* The front page has the clock, room for that notice, and the process's default name. */
const uint64_t *tk_front_page(bool declares_wall_clock);
void tk_front_note_loss(uint64_t *page, uint64_t count);
void tk_front_erase_title(uint64_t *page);

/* Tells readers that a ring has dropped events, so that they do not blame the program. */
void tk_front_note_wrap(uint64_t *page);

#endif
