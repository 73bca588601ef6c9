/* Writing notes: what a record leaves unsaid about its event, with each shape stated once. */
#ifndef TK_FORMATS_FXT_WRITE_NOTES_H
#define TK_FORMATS_FXT_WRITE_NOTES_H

#include "formats/fxt/note.h"
#include "formats/fxt/write/records.h"
#include "formats/shapes/build.h"

typedef struct tk_notes {
    tk_records *records;
    bool omitted;       /* the output is plain */
    bool gives_lengths; /* of measured begins, for a file that is to be sealed */
    tk_shaper shaper;
    tk_buffer content;
    tk_buffer blobs; /* the finished note, which the next record takes */

    tk_string_ref name;                   /* of notes, once there has been one */
    tk_map shapes;                        /* to their parsed form, once that is asked for */
    uint32_t current[TK_FXT_EVENT_TYPES]; /* what a record without a note has; 0 is plain */

} tk_notes;

static inline bool tk_notes_are_crowded(const tk_notes *notes)
{
    return notes->shapes.entries.count == TK_MAX_SHAPE_INDEX ||
           notes->shapes.arena.size > TK_MIB(2);
}

static inline bool tk_note_gives_length(const tk_notes *notes, const tk_event *event)
{
    return (event->flags & TK_MEASURED) && notes->gives_lengths;
}

/* Completes a blob that lacks only its header and its padding, and returns its end. */
TK_ALWAYS_INLINE char *tk_end_blob(const tk_notes *notes, char *start, const char *payload,
                                   char *end)
{
    tk_put64(end, 0);
    size_t words = tk_fxt_words((size_t)(end - start));
    tk_put64(start,
             tk_fxt_blob_header(words, notes->name.ref, (size_t)(end - payload), TK_FXT_RAW_BLOB));
    return start + words * 8;
}

/* Empties the tables, those of strings and threads too. */
void tk_notes_restart(tk_notes *notes);

/*
 * Makes the note for an event record from `shaper`, unless the reader needs none.
 * Returns the index of the shape, 0 for none, or TK_UNLISTED_SHAPE.
 */
uint32_t tk_note_event(tk_notes *notes, tk_fxt_event_type type, bool is_plain);

#define TK_UNLISTED_SHAPE UINT32_MAX

/* The shape of an index other than 0, which lasts as long as the tables; or NULL. */
const tk_shape *tk_noted_shape(tk_notes *notes, uint32_t index);

/* Makes the note for any other record from `shaper`. */
void tk_note_object(tk_notes *notes);

/* Makes the note that marks the next record as being for display only. */
void tk_note_hidden(tk_notes *notes);

/* These write their notes at once, as no record follows. */
void tk_write_alone(tk_notes *notes);
void tk_write_member(tk_notes *notes, const tk_event *piece, bool is_first);

bool tk_notes_failed(const tk_notes *notes);
void tk_notes_free(tk_notes *notes);

#endif
