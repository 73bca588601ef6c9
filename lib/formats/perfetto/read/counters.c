/* The samples of counter tracks, which are events of their own or ride on other events. */
#include "formats/perfetto/read/sequences.h"
#include "formats/perfetto/read/track_event.h"
#include "timeline/links.h"

enum {
    MOST_EXTRA_VALUES = 8 /* that Perfetto takes */
};

static double real_of(const tk_arg *number)
{
    return number->type == TRACEKIT_TYPE_DOUBLE ? number->real : (double)number->integer;
}

/* Scales and sums. Integers stay exact while they fit. False if damage took part of the sum. */
TK_ALWAYS_INLINE bool find_value(tk_pb_reading *reading, tk_pb_sequence *sequence,
                                 tk_pb_track *track, tk_arg *value)
{
    const tk_pb_counter *counter = track->counter;
    tk_arg none = {0};
    tk_arg *total = &none;
    if (counter->is_incremental) {
        if (TK_UNLIKELY(!sequence->last_total || sequence->last_counter != track)) {
            sequence->last_total =
                tk_pb_check(reading, tk_word_map_get(&sequence->totals, track->uuid, NULL));
            sequence->last_counter = track;
        }
        if (TK_UNLIKELY(sequence->may_lack_values || !(total = sequence->last_total)))
            return false;
    }
    int64_t exact;
    if (value->type == TRACEKIT_TYPE_INT && total->type != TRACEKIT_TYPE_DOUBLE &&
        !__builtin_mul_overflow(value->integer, counter->multiplier, &exact) &&
        !__builtin_add_overflow(exact, total->integer, &exact)) {
        value->integer = exact;
    } else if (counter->is_incremental || counter->multiplier != 1) {
        value->real = real_of(value) * (double)counter->multiplier + real_of(total);
        value->type = TRACEKIT_TYPE_DOUBLE;
    }
    total->type = value->type;
    total->word = value->word;
    return true;
}

/* Perfetto drops the samples of other tracks, but their producer meant them to be seen. */
TK_ALWAYS_INLINE bool check_track(tk_pb_reading *reading, tk_pb_track *track)
{
    if (TK_LIKELY(track->kind == TK_PB_KIND_COUNTER && track->is_announced))
        return track->counter;
    tk_pb_diagnose(reading, TK_PB_FAULT(COUNTER_TRACK));
    return track->counter || tk_pb_define_counter(reading, track, TK_STR(""));
}

/* A counter is known by its process and name, so a second track with those gets an id. */
static void name_counter(tk_pb_reading *reading, tk_pb_track *track, tk_str event_name)
{
    tk_pb_counter *counter = track->counter;
    if (!track->name.size)
        track->name = counter->type == TK_PB_COUNTS_THREAD_TIME ? TK_STR("thread_time")
                      : counter->type == TK_PB_COUNTS_INSTRUCTIONS
                          ? TK_STR("thread_instruction_count")
                      : event_name.size ? tk_pb_keep_name(reading, event_name)
                                        : TK_STR("counter");
    tk_pb_name_owner(reading, track);
    counter->needs_id = !tk_pb_claim_counter_name(reading, track);
    counter->is_named = true;
}

static TK_NEVER_INLINE void give_value(tk_pb_reading *reading, const tk_pb_event *event,
                                       tk_pb_track *track, tk_arg value, bool is_extra)
{
    tk_pb_counter *counter = track->counter;
    tk_arena *arena = &reading->batch->arena;
    if (TK_UNLIKELY(!counter->is_named))
        name_counter(reading, track, is_extra ? TK_STR("") : event->name);
    if (TK_UNLIKELY(counter->batch != reading->batch_number)) {
        counter->batch_name = tk_pb_copy(reading, track->name);
        counter->batch_category = tk_pb_copy(reading, counter->category);
        counter->batch = reading->batch_number;
    }
    tk_arg *args = tk_arena_take(arena, (1U + counter->needs_id) * sizeof *args);
    tk_event *sample = args ? tk_pb_add_event(reading, TRACEKIT_PHASE_COUNTER) : NULL;
    if (!sample)
        return;
    sample->time = event->time;
    sample->pid = tk_id_of(track->pid);
    sample->tid = track->is_of_thread ? tk_id_of(track->tid) : (tk_id){0};
    sample->name = counter->batch_name;
    sample->category =
        counter->category.size || is_extra ? counter->batch_category : event->category;
    sample->flags = (uint16_t)(TK_HAS_NAME | TK_HAS_ARGS | (event->has_time ? TK_HAS_TIME : 0) |
                               (sample->category.size ? TK_HAS_CATEGORY : 0));
    args[0] = value;
    args[0].key = TK_STR("value");
    sample->args = args;
    sample->arg_count = 1;
    if (counter->needs_id) {
        args[1] = tk_arg_of_string(TK_STR("id"), tk_hex_text(track->uuid, arena));
        sample->fields = &args[1];
        sample->field_count = 1;
    }
}

void tk_pb_give_sample(tk_pb_reading *reading, const tk_pb_event *event, tk_pb_track *track)
{
    /* Proto3 writes nothing for a value of 0. */
    tk_arg value = {.word = event->counter_value,
                    .type = event->counter_type ? event->counter_type : TRACEKIT_TYPE_INT};
    if (!check_track(reading, track))
        return;
    if (find_value(reading, event->packet->sequence, track, &value))
        give_value(reading, event, track, value, false);
    else
        tk_pb_diagnose(reading, TK_PB_FAULT(LOST_DEFINITION));
}

TK_ALWAYS_INLINE void read_extra_value(tk_pb_reading *reading, const tk_pb_event *event,
                                       uint64_t uuid, tk_arg value, tk_pb_fields *fields)
{
    tk_pb_track *track = tk_pb_find_track_again(reading, event->packet, uuid,
                                                &event->packet->sequence->last_extra_track);
    if (!track || !check_track(reading, track) ||
        !find_value(reading, event->packet->sequence, track, &value))
        return;
    uint8_t type = value.type == TRACEKIT_TYPE_INT ? track->counter->type : 0;
    if (type == TK_PB_COUNTS_THREAD_TIME)
        tk_pb_add_field(fields, tk_arg_of_word(TK_STR("tts"), TRACEKIT_TYPE_TIME, value.word));
    else if (type == TK_PB_COUNTS_INSTRUCTIONS)
        tk_pb_add_field(fields, tk_arg_of_int(TK_STR("ticount"), value.integer));
    else
        give_value(reading, event, track, value, true);
}

static TK_NEVER_INLINE void read_extra_lists(tk_pb_reading *reading, const tk_pb_event *event,
                                             tk_pb_fields *fields)
{
    size_t count = 0;
    bool lacks_tracks = false;
    for (size_t is_double = 0; is_double < 2; is_double++) {
        const tk_pb_words *values =
            &reading->lists[is_double ? TK_PB_LIST_EXTRA_DOUBLES : TK_PB_LIST_EXTRA_VALUES];
        const tk_pb_words *tracks =
            values[1].count ? &values[1] : &event->packet->sequence->extra_tracks[is_double];
        tracekit_type type = is_double ? TRACEKIT_TYPE_DOUBLE : TRACEKIT_TYPE_INT;
        for (size_t index = 0; index < TK_MIN(values->count, tracks->count); index++)
            read_extra_value(reading, event, tracks->items[index],
                             (tk_arg){.word = values->items[index], .type = type}, fields);
        count += values->count;
        lacks_tracks |= values->count > tracks->count;
    }
    if (TK_UNLIKELY(lacks_tracks || count > MOST_EXTRA_VALUES))
        tk_pb_diagnose(reading, TK_PB_FAULT(EXTRA_COUNTERS));
}

/* Most of Chrome's events have thread time alone, on the sequence's default track for it. */
void tk_pb_read_extra_counters(tk_pb_reading *reading, const tk_pb_event *event,
                               tk_pb_fields *fields)
{
    const tk_pb_words *values = &reading->lists[TK_PB_LIST_EXTRA_VALUES];
    const tk_pb_words *tracks = &event->packet->sequence->extra_tracks[0];
    if ((event->lists & TK_PB_EXTRA_LISTS) == 1U << TK_PB_LIST_EXTRA_VALUES && values->count == 1 &&
        tracks->count)
        read_extra_value(reading, event, tracks->items[0],
                         (tk_arg){.word = values->items[0], .type = TRACEKIT_TYPE_INT}, fields);
    else
        read_extra_lists(reading, event, fields);
}
