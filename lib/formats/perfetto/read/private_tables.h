/* What the notes of a section define: shapes, and the models of tracks. */
#ifndef TK_FORMATS_PERFETTO_READ_PRIVATE_TABLES_H
#define TK_FORMATS_PERFETTO_READ_PRIVATE_TABLES_H

#include "formats/perfetto/private.h"
#include "formats/perfetto/read/sequences.h"
#include "formats/shapes/note_bytes.h"

enum {
    TK_PB_RECENT_MODELS = 256
};

/* Events must not point into a section, so each batch gets a copy. */
typedef struct tk_pb_definition {
    tk_str bytes;
    const void *copy; /* a tk_shape, or for a track a tk_event */
    uint64_t batch;
} tk_pb_definition;

/* Starts as all zeros. A lack of memory fails the reading. */
typedef struct tk_pb_own_tables {
    tk_pb_reading *reading;
    tk_pb_sequence *sequence; /* NULL outside a section */
    tk_arena arena;
    TK_ARRAY(tk_pb_definition) shapes;      /* from index 1 on */
    TK_ARRAY(tk_pb_current_shapes) current; /* by the id of a name */
    tk_word_map tracks;                     /* definitions, by uuid */
    struct tk_pb_recent_model {
        uint64_t uuid;
        uint64_t batch;
        const tk_event *model;
    } recent[TK_PB_RECENT_MODELS];
} tk_pb_own_tables;

/* Empties them for a new section. */
void tk_pb_start_own_tables(tk_pb_own_tables *tables, tk_pb_reading *reading,
                            tk_pb_sequence *sequence);
void tk_pb_free_own_tables(tk_pb_own_tables *tables);

/* The rest give NULL or false for what is not defined, or is broken. */

TK_ALWAYS_INLINE const tk_shape *tk_pb_shape_at(tk_pb_own_tables *tables, uint64_t index)
{
    if (TK_UNLIKELY(index - 1 >= tables->shapes.count))
        return NULL;
    tk_pb_definition *entry = &tables->shapes.items[index - 1];
    if (TK_UNLIKELY(entry->batch != tables->reading->batch_number)) {
        entry->copy = tk_shape_read(entry->bytes, &tables->reading->batch->arena);
        entry->batch = tables->reading->batch_number;
    }
    return entry->copy;
}

/* The shape that a note names or defines. `body` is left at the values. */
const tk_shape *tk_pb_take_shape(tk_pb_own_tables *tables, uint64_t head, tk_note_bytes *body);

/* Where the index of the current shape is kept. */
uint16_t *tk_pb_current_shape(tk_pb_own_tables *tables, uint64_t name, tk_pb_record_kind kind);

/* The event that a note gives without a record. */
bool tk_pb_read_alone(tk_pb_own_tables *tables, uint64_t head, tk_note_bytes body, tk_event *event);

bool tk_pb_define_track(tk_pb_own_tables *tables, uint64_t uuid, tk_str body);

/* The slow path of the next call. */
const tk_event *tk_pb_find_model(tk_pb_own_tables *tables, uint64_t uuid);

/* The event that the track's note gives, in the batch. */
TK_ALWAYS_INLINE const tk_event *tk_pb_model_of(tk_pb_own_tables *tables, uint64_t uuid)
{
    const struct tk_pb_recent_model *recent = &tables->recent[uuid % TK_PB_RECENT_MODELS];
    return TK_LIKELY(recent->uuid == uuid && recent->batch == tables->reading->batch_number)
               ? recent->model
               : tk_pb_find_model(tables, uuid);
}

#endif
