/* Writing notes: what a record leaves unsaid about its event, with each shape stated once. */
#ifndef TK_FXT_WRITE_NOTES_H
#define TK_FXT_WRITE_NOTES_H

#include "fxt/note.h"
#include "fxt/write/records.h"

typedef struct tk_notes {
    tk_records *records;
    bool omitted;    /* the output is plain */
    tk_buffer shape; /* of the event at hand, with the values that it calls for */
    tk_buffer values;
    tk_buffer content;
    tk_buffer blobs; /* the finished note, which the next record takes */

    uint32_t generation; /* of the tables that the rest belongs to */
    tk_string_ref name;
    tk_map shapes;
    uint32_t current[TK_FXT_EVENT_TYPES]; /* what a record without a note has; 0 is plain */
    uint32_t latest[TK_FXT_EVENT_TYPES + 1];
} tk_notes;

static inline bool tk_notes_are_crowded(const tk_notes *notes)
{
    return notes->generation == notes->records->generation &&
           (notes->shapes.entries.count == TK_MAX_SHAPE_INDEX ||
            notes->shapes.arena.size > TK_MIB(1));
}

/* Whether a record of this type that has no note is read as it stands. */
static inline bool tk_notes_are_plain(const tk_notes *notes, tk_fxt_event_type type)
{
    return notes->current[type] == 0 || notes->generation != notes->records->generation;
}

/* Makes the note for an event record from `shape` and `values`, unless the reader needs none. */
void tk_note_event(tk_notes *notes, tk_fxt_event_type type, bool is_plain);

/* Likewise for any other record. */
void tk_note_object(tk_notes *notes);

/* Makes the note that marks the next record as being for display only. */
void tk_note_hidden(tk_notes *notes);

/* These write their notes at once, as no record follows. */
void tk_write_alone(tk_notes *notes);
void tk_write_member(tk_notes *notes, const tk_event *piece, bool is_first);

bool tk_notes_failed(const tk_notes *notes);
void tk_notes_free(tk_notes *notes);

#endif
