#include "formats/perfetto/read/track_event.h"

#include "formats/perfetto/read/annotations.h"
#include "formats/perfetto/read/metadata.h"
#include "formats/perfetto/read/samples.h"
#include "formats/perfetto/read/sequences.h"
#include "timeline/links.h"

static void add_location(tk_pb_reading *reading, tk_str location, const tk_str keys[3])
{
    tk_pb_cursor fields = tk_pb_open(location);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_BYTES(TK_PB_LOCATION_FILE) ||
            field.tag == TK_PB_BYTES(TK_PB_LOCATION_FUNCTION))
            tk_pb_add_arg(reading, tk_arg_of_string(keys[tk_pb_number(field) - TK_PB_LOCATION_FILE],
                                                    tk_pb_copy(reading, tk_pb_bytes(field))));
        else if (field.tag == TK_PB_VARINT(TK_PB_LOCATION_LINE))
            tk_pb_add_arg(reading, tk_arg_of_uint(keys[2], field.value));
    }
    tk_pb_close(reading, fields);
}

/* The keys are those of Perfetto's own JSON. Returns false for a field of another kind. */
static bool read_built_in_arg(tk_pb_reading *reading, tk_pb_sequence *sequence, tk_pb_field field)
{
    static const tk_str of_event[] = {TK_STR_INIT("file_name"), TK_STR_INIT("function_name"),
                                      TK_STR_INIT("line_number")};
    static const tk_str of_task[] = {TK_STR_INIT("src_file"), TK_STR_INIT("src_func"),
                                     TK_STR_INIT("src_line")};
    const tk_str correlation = TK_STR("correlation_id");
    const uint32_t locations = TK_PB_INTERNED_SOURCE_LOCATIONS;
    tk_str text;
    switch (field.tag) {
    case TK_PB_BYTES(TK_PB_EVENT_LOCATION):
        add_location(reading, tk_pb_bytes(field), of_event);
        return true;
    case TK_PB_VARINT(TK_PB_EVENT_LOCATION_IID):
        add_location(reading, tk_pb_interned_value(reading, sequence, locations, field.value),
                     of_event);
        return true;
    case TK_PB_BYTES(TK_PB_EVENT_TASK):
        reading->is_broken |= !tk_pb_is_message(tk_pb_bytes(field));
        if (tk_pb_find(tk_pb_bytes(field), TK_PB_VARINT(TK_PB_TASK_POSTED_FROM), &field))
            add_location(reading, tk_pb_interned_value(reading, sequence, locations, field.value),
                         of_task);
        return true;
    case TK_PB_VARINT(TK_PB_EVENT_CORRELATION_ID):
        tk_pb_add_arg(reading, tk_arg_of_uint(correlation, field.value));
        return true;
    case TK_PB_BYTES(TK_PB_EVENT_CORRELATION_TEXT):
        tk_pb_add_arg(reading,
                      tk_arg_of_string(correlation, tk_pb_copy(reading, tk_pb_bytes(field))));
        return true;
    case TK_PB_VARINT(TK_PB_EVENT_CORRELATION_IID):
        text = tk_pb_interned_text(reading, sequence, TK_PB_INTERNED_CORRELATION_IDS, field.value);
        if (text.data)
            tk_pb_add_arg(reading, tk_arg_of_string(correlation, text));
        return true;
    default:
        return false;
    }
}

static const struct {
    uint8_t list; /* plus 1 */
    uint8_t type;
} list_fields[] = {
    [TK_PB_EVENT_FLOW_IDS] = {1 + TK_PB_LIST_FLOWS, TK_PB_WIRE_FIXED64},
    [TK_PB_EVENT_OLD_FLOW_IDS] = {1 + TK_PB_LIST_FLOWS, TK_PB_WIRE_VARINT},
    [TK_PB_EVENT_TERMINATING_FLOW_IDS] = {1 + TK_PB_LIST_TERMINATING_FLOWS, TK_PB_WIRE_FIXED64},
    [TK_PB_EVENT_OLD_TERMINATING_FLOW_IDS] = {1 + TK_PB_LIST_TERMINATING_FLOWS, TK_PB_WIRE_VARINT},
    [TK_PB_EVENT_EXTRA_VALUES] = {1 + TK_PB_LIST_EXTRA_VALUES, TK_PB_WIRE_VARINT},
    [TK_PB_EVENT_EXTRA_TRACKS] = {1 + TK_PB_LIST_EXTRA_TRACKS, TK_PB_WIRE_VARINT},
    [TK_PB_EVENT_EXTRA_DOUBLE_VALUES] = {1 + TK_PB_LIST_EXTRA_DOUBLES, TK_PB_WIRE_FIXED64},
    [TK_PB_EVENT_EXTRA_DOUBLE_TRACKS] = {1 + TK_PB_LIST_EXTRA_DOUBLE_TRACKS, TK_PB_WIRE_VARINT}};

TK_ALWAYS_INLINE tk_pb_words *open_list(tk_pb_reading *reading, tk_pb_event *event, unsigned list)
{
    for (size_t each = 0; !event->lists && each < TK_PB_EVENT_LISTS; each++)
        reading->lists[each].count = 0;
    event->lists |= (uint8_t)(1U << list);
    return &reading->lists[list];
}

TK_ALWAYS_INLINE bool add_word(tk_pb_reading *reading, tk_pb_words *list, uint64_t word)
{
    return (tk_pb_check_count(reading, list->count, "items in a list") && TK_PUSH(*list, word)) ||
           tk_pb_check(reading, NULL);
}

static void add_to_list(tk_pb_reading *reading, tk_pb_event *event, tk_pb_field field,
                        tk_pb_cursor after)
{
    tk_pb_wire_type type = list_fields[tk_pb_number(field)].type;
    tk_pb_words *list = open_list(reading, event, list_fields[tk_pb_number(field)].list - 1U);
    if (tk_pb_wire_type_of(field) == TK_PB_WIRE_BYTES)
        tk_pb_diagnose(reading, TK_PB_FAULT(PACKED_LIST));
    else
        type = tk_pb_wire_type_of(field); /* flow ids have been varints under both numbers */
    tk_pb_cursor items = tk_pb_open_items(field, after);
    for (uint64_t word; tk_pb_next_item(&items, type, &word);) {
        if (!add_word(reading, list, word))
            return;
    }
    tk_pb_close(reading, items);
}

static TK_NEVER_INLINE void parse_rare_field(tk_pb_reading *reading, tk_pb_event *event,
                                             tk_pb_field field, tk_pb_cursor after)
{
    uint32_t number = tk_pb_number(field);
    if (reading->error->status)
        return;
    if (number < TK_COUNT(list_fields) && list_fields[number].list) {
        add_to_list(reading, event, field, after);
        return;
    }
    switch (field.tag) {
    case TK_PB_VARINT(TK_PB_EVENT_COUNTER_VALUE):
    case TK_PB_FIXED64(TK_PB_EVENT_DOUBLE_COUNTER_VALUE):
        event->counter_value = field.value;
        event->counter_type =
            number == TK_PB_EVENT_COUNTER_VALUE ? TRACEKIT_TYPE_INT : TRACEKIT_TYPE_DOUBLE;
        break;
    case TK_PB_BYTES(TK_PB_EVENT_LEGACY):
        event->legacy = tk_pb_bytes(field);
        break;
    case TK_PB_VARINT(TK_PB_EVENT_TIME_US):
    case TK_PB_VARINT(TK_PB_EVENT_TIME_DELTA_US):
    case TK_PB_VARINT(TK_PB_EVENT_THREAD_TIME_US):
    case TK_PB_VARINT(TK_PB_EVENT_THREAD_TIME_DELTA_US):
    case TK_PB_VARINT(TK_PB_EVENT_INSTRUCTIONS):
    case TK_PB_VARINT(TK_PB_EVENT_INSTRUCTIONS_DELTA):
        event->has_old_times = true;
        break;
    case TK_PB_BYTES(TK_PB_EVENT_CALLSTACK):
    case TK_PB_VARINT(TK_PB_EVENT_CALLSTACK_IID):
    case TK_PB_FIXED64(TK_PB_EVENT_CALLSTACK_WEIGHT):
        event->has_stack = true;
        break;
    default:
        if (!read_built_in_arg(reading, event->packet->sequence, field))
            tk_pb_push_field(reading, field);
    }
}

/* Interned categories come first, wherever they stand. */
static TK_NEVER_INLINE void join_categories(tk_pb_reading *reading, tk_pb_event *event)
{
    tk_buffer *text = &reading->text;
    tk_str bytes = tk_pb_bytes(event->packet->payload);
    tk_pb_list iids = tk_pb_open_list(bytes, TK_PB_VARINT(TK_PB_EVENT_CATEGORY_IIDS));
    text->size = 0;
    for (uint64_t iid;
         text->size <= reading->options->max_event_size && tk_pb_next_in_list(&iids, &iid);) {
        tk_str category =
            tk_pb_interned_value(reading, event->packet->sequence, TK_PB_INTERNED_CATEGORIES, iid);
        if (text->size && category.size)
            tk_buffer_add_byte(text, ',');
        tk_buffer_add_str(text, category);
    }
    tk_pb_join(text, bytes, TK_PB_EVENT_CATEGORIES);
    if (text->size > reading->options->max_event_size)
        tk_fail_event_size(reading->error, reading->name, tk_pb_place(reading),
                           reading->options->max_event_size);
    else
        event->category = tk_pb_copy(reading, tk_buffer_str(text));
}

/* Takes a field whose tag is longer than a byte, or rare. */
TK_ALWAYS_INLINE bool take_other_field(tk_pb_reading *reading, tk_pb_event *event,
                                       tk_pb_cursor *fields)
{
    tk_pb_field field;
    if (!tk_pb_next(fields, &field))
        return false;
    if (field.tag == TK_PB_BYTES(TK_PB_EVENT_NAME)) {
        event->name = tk_pb_copy(reading, tk_pb_bytes(field));
    } else if (field.tag == TK_PB_BYTES(TK_PB_EVENT_CATEGORIES)) {
        if (!event->categories++)
            event->category = tk_pb_copy(reading, tk_pb_bytes(field));
    } else if (field.tag == TK_PB_BYTES(TK_PB_EVENT_CATEGORY_IIDS)) {
        tk_pb_diagnose(reading, TK_PB_FAULT(PACKED_LIST));
        event->categories += 2;
    } else {
        parse_rare_field(reading, event, field, *fields);
    }
    return true;
}

TK_ALWAYS_INLINE bool take_field(tk_pb_reading *reading, tk_pb_event *event, tk_pb_cursor *fields)
{
    tk_pb_sequence *sequence = event->packet->sequence;
    uint64_t word;
    tk_str bytes;
    switch (*fields->at) {
    case TK_PB_VARINT(TK_PB_EVENT_TYPE):
        return tk_pb_take_number(fields, &event->type);
    case TK_PB_VARINT(TK_PB_EVENT_TRACK_UUID):
        event->has_track = true;
        return tk_pb_take_number(fields, &event->track_uuid);
    case TK_PB_VARINT(TK_PB_EVENT_NAME_IID):
        if (!tk_pb_take_number(fields, &word))
            return false;
        event->name = tk_pb_interned_text(reading, sequence, TK_PB_INTERNED_EVENT_NAMES, word);
        return true;
    case TK_PB_VARINT(TK_PB_EVENT_CATEGORY_IIDS):
        if (!tk_pb_take_number(fields, &word))
            return false;
        if (!event->categories++)
            event->category =
                tk_pb_interned_text(reading, sequence, TK_PB_INTERNED_CATEGORIES, word);
        return true;
    case TK_PB_VARINT(TK_PB_EVENT_EXTRA_VALUES):
        return tk_pb_take_number(fields, &word) &&
               add_word(reading, open_list(reading, event, TK_PB_LIST_EXTRA_VALUES), word);
    case TK_PB_BYTES(TK_PB_EVENT_ANNOTATIONS):
        if (!tk_pb_take_bytes(fields, &bytes))
            return false;
        tk_pb_read_annotation(reading, sequence, bytes);
        return true;
    default:
        return take_other_field(reading, event, fields);
    }
}

TK_ALWAYS_INLINE void parse_event(tk_pb_reading *reading, tk_pb_event *event)
{
    const tk_pb_field *payload = &event->packet->payload;
    tk_pb_cursor fields = {payload->data, payload->data + payload->value};
    while (!tk_pb_at_end(fields)) {
        if (TK_UNLIKELY(!take_field(reading, event, &fields))) {
            reading->is_broken = true;
            break;
        }
    }
    if (TK_UNLIKELY(event->categories > 1))
        join_categories(reading, event);
    if (TK_UNLIKELY(reading->fields.count))
        tk_pb_read_typed_fields(reading, event->packet->sequence);
}

/* Whether Perfetto draws the phase on the event's track, and not on one that its id names. */
static bool lies_on_track(char phase)
{
    return tk_is_begin_or_end(phase) || phase == TRACEKIT_PHASE_COMPLETE || tk_is_instant(phase) ||
           tk_is_flow(phase);
}

static bool is_dropped_on(const tk_pb_track *track, char phase)
{
    return (phase == TRACEKIT_PHASE_COMPLETE || tk_is_flow(phase)) &&
           track->kind != TK_PB_KIND_THREAD &&
           !(track->is_of_thread && track->merge_behavior == TK_PB_MERGE_NEVER);
}

typedef struct thread_ids {
    int64_t pid;
    int64_t tid;
} thread_ids;

/*
 * The event's track, or NULL with its thread. Without a track it is of the sequence's thread, and
 * so is a legacy event that names track 0.
 */
TK_ALWAYS_INLINE tk_pb_track *find_track(tk_pb_reading *reading, const tk_pb_event *event,
                                         const tk_pb_legacy *legacy, thread_ids *thread)
{
    tk_pb_sequence *sequence = event->packet->sequence;
    uint64_t uuid = event->has_track ? event->track_uuid : sequence->default_track;
    if (TK_UNLIKELY(!uuid) &&
        (legacy->has_pid ||
         (sequence->has_thread && (!event->has_track || !event->type || legacy->has_tid)))) {
        thread->pid = legacy->has_pid ? legacy->pid : sequence->pid;
        thread->tid = legacy->has_tid ? legacy->tid : legacy->has_pid ? legacy->pid : sequence->tid;
        return NULL;
    }
    return tk_pb_find_track_again(reading, event->packet, uuid, &sequence->last_track);
}

static TK_NEVER_INLINE thread_ids find_thread(tk_pb_reading *reading, const tk_pb_event *event,
                                              tk_pb_track *track, char phase)
{
    const tk_pb_sequence *sequence = event->packet->sequence;
    if (!lies_on_track(phase) && track->is_of_thread)
        return (thread_ids){track->pid, track->tid};
    if (!lies_on_track(phase) && sequence->has_thread && sequence->pid == track->pid)
        return (thread_ids){sequence->pid, sequence->tid};
    tk_pb_make_thread(reading, track, event->name);
    return (thread_ids){track->pid, track->tid};
}

TK_ALWAYS_INLINE tk_event *add_event(tk_pb_reading *reading, const tk_pb_event *event, char phase,
                                     thread_ids thread)
{
    tk_event *added = tk_pb_add_event(reading, phase);
    if (TK_LIKELY(added)) {
        added->time = event->time;
        added->flags = event->has_time ? TK_HAS_TIME : 0;
        added->pid = tk_id_of(thread.pid);
        added->tid = tk_id_of(thread.tid);
    }
    return added;
}

TK_ALWAYS_INLINE void set_labels(tk_event *added, const tk_pb_event *event)
{
    added->name = event->name;
    added->category = event->category;
    added->flags |= (uint16_t)((event->name.data ? TK_HAS_NAME : 0) |
                               (event->category.size ? TK_HAS_CATEGORY : 0));
}

/* Which use of an id is its first shows only in time order: see sort/flow_uses.h. */
static void give_flow(tk_pb_reading *reading, const tk_pb_event *event, char of_slice,
                      thread_ids thread, char phase, uint64_t id)
{
    tk_arena *arena = &reading->batch->arena;
    tk_event *flow = add_event(reading, event, phase, thread);
    if (!flow || !(flow->fields = tk_arena_take(arena, 2 * sizeof *flow->fields)))
        return;
    flow->name = flow->category = TK_STR("flow");
    flow->flags |= TK_HAS_NAME | TK_HAS_CATEGORY | TK_IS_FLOW_USE |
                   (of_slice == TRACEKIT_PHASE_BEGIN ? TK_FOLLOWS_ITS_BEGIN : 0) |
                   (of_slice == TRACEKIT_PHASE_END ? TK_PRECEDES_ITS_END : 0);
    flow->fields[0] = tk_id_field(id, arena);
    flow->fields[1] = tk_arg_of_string(TK_STR("bp"), TK_STR("e"));
    flow->field_count = phase == TRACEKIT_PHASE_FLOW_END ? 2 : 1;
}

static TK_NEVER_INLINE void give_flows(tk_pb_reading *reading, const tk_pb_event *event,
                                       const tk_pb_legacy *legacy, char phase, thread_ids thread)
{
    /* A flow binds only to a thread's slice, so an instant stands in for an async one. */
    tk_event *instant =
        tk_is_async(phase) ? add_event(reading, event, TRACEKIT_PHASE_INSTANT, thread) : NULL;
    if (instant)
        set_labels(instant, event);
    const tk_pb_words *steps = &reading->lists[TK_PB_LIST_FLOWS];
    const tk_pb_words *ends = &reading->lists[TK_PB_LIST_TERMINATING_FLOWS];
    if (legacy->flow_phase)
        give_flow(reading, event, phase, thread, legacy->flow_phase, legacy->flow_id);
    for (size_t index = 0; event->lists && index < steps->count; index++)
        give_flow(reading, event, phase, thread, TRACEKIT_PHASE_FLOW_STEP, steps->items[index]);
    for (size_t index = 0; event->lists && index < ends->count; index++)
        give_flow(reading, event, phase, thread, TRACEKIT_PHASE_FLOW_END, ends->items[index]);
}

TK_ALWAYS_INLINE uint32_t copy_args(tk_arena *arena, const tk_arg *args, size_t count,
                                    tk_arg **copy)
{
    if (!count || TK_UNLIKELY(!(*copy = tk_arena_take(arena, count * sizeof *args))))
        return 0;
    for (size_t index = 0; index < count; index++)
        (*copy)[index] = args[index];
    return (uint32_t)count;
}

TK_ALWAYS_INLINE void give_event(tk_pb_reading *reading, const tk_pb_event *event,
                                 const tk_pb_legacy *legacy, const tk_pb_fields *fields, char phase,
                                 thread_ids thread)
{
    bool has_flows = legacy->flow_phase || (event->lists & TK_PB_FLOW_LISTS);
    if (TK_UNLIKELY(has_flows) && phase == TRACEKIT_PHASE_END)
        give_flows(reading, event, legacy, phase, thread);
    tk_event *added = add_event(reading, event, phase, thread);
    if (TK_UNLIKELY(!added))
        return;
    tk_arena *arena = &reading->batch->arena;
    set_labels(added, event);
    added->arg_count = copy_args(arena, reading->args.items, reading->args.count, &added->args);
    added->field_count = copy_args(arena, fields->items, fields->count, &added->fields);
    added->duration = legacy->duration;
    bool pairs_by_time = tk_is_begin_or_end(phase) && !event->packet->sequence->is_own;
    added->flags |=
        (uint16_t)((pairs_by_time ? TK_PAIRS_BY_TIME : 0) | (added->arg_count ? TK_HAS_ARGS : 0) |
                   (legacy->has_duration ? TK_HAS_DURATION : 0));
    if (TK_UNLIKELY(has_flows) && phase != TRACEKIT_PHASE_END)
        give_flows(reading, event, legacy, phase, thread);
}

/* A state lasts until its track's next one. An event without a name only ends it. */
static char change_state(tk_pb_reading *reading, const tk_pb_event *event, tk_pb_track *track)
{
    if (!track)
        return TRACEKIT_PHASE_INSTANT;
    if (track->has_open_state)
        add_event(reading, event, TRACEKIT_PHASE_END, (thread_ids){track->pid, track->tid});
    track->has_open_state = event->name.size;
    return event->name.size ? TRACEKIT_PHASE_BEGIN : '\0';
}

/* For all but a begin, an end or an instant. Returns the phase of what is still to give, or 0. */
static TK_NEVER_INLINE char read_other_type(tk_pb_reading *reading, const tk_pb_event *event,
                                            tk_pb_track *track)
{
    if (event->type == TK_PB_TYPE_STATE) {
        if (track && !track->has_thread && event->name.size)
            tk_pb_make_thread(reading, track, event->name);
        return change_state(reading, event, track);
    }
    if (event->type != TK_PB_TYPE_COUNTER)
        tk_pb_diagnose(reading, TK_PB_FAULT(NO_TYPE));
    else if (track || (track = tk_pb_find_track(reading, event->packet, 0)))
        tk_pb_give_sample(reading, event, track);
    return '\0';
}

void tk_pb_read_track_event(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    static const char phases[] = {[TK_PB_TYPE_BEGIN] = TRACEKIT_PHASE_BEGIN,
                                  [TK_PB_TYPE_END] = TRACEKIT_PHASE_END,
                                  [TK_PB_TYPE_INSTANT] = TRACEKIT_PHASE_INSTANT};
    tk_pb_event event = {.packet = packet};
    tk_pb_legacy legacy = {0};
    tk_pb_fields fields;
    fields.count = 0;
    reading->args.count = reading->arg_bytes = 0;
    parse_event(reading, &event);
    if (TK_UNLIKELY(event.legacy.data))
        tk_pb_read_legacy(reading, &event, &legacy, &fields);
    if (TK_UNLIKELY(event.has_old_times) && !tk_pb_read_old_times(reading, &event, &fields))
        return;
    uint64_t stack = TK_UNLIKELY(event.has_stack) ? tk_pb_find_event_stack(reading, packet) : 0;
    if (TK_UNLIKELY(tk_pb_is_lost(reading, packet->sequence) || reading->error->status))
        return;
    if (TK_LIKELY(!event.has_time && packet->has_timestamp) &&
        !(event.has_time = tk_pb_packet_time(reading, packet, &event.time)))
        return;
    if (TK_UNLIKELY(!packet->sequence_id))
        tk_pb_diagnose(reading, TK_PB_FAULT(NO_SEQUENCE));
    if (event.lists & TK_PB_EXTRA_LISTS)
        tk_pb_read_extra_counters(reading, &event, &fields);

    thread_ids thread = {0};
    tk_pb_track *track = find_track(reading, &event, &legacy, &thread);
    char phase = legacy.phase || event.type >= TK_COUNT(phases) ? legacy.phase : phases[event.type];
    if (TK_UNLIKELY(!phase || event.type == TK_PB_TYPE_COUNTER) &&
        !(phase = read_other_type(reading, &event, track)))
        return;
    if (track)
        thread = TK_LIKELY(track->has_thread) ? (thread_ids){track->pid, track->tid}
                                              : find_thread(reading, &event, track, phase);
    if (TK_UNLIKELY(legacy.phase) && track && is_dropped_on(track, phase))
        tk_pb_diagnose(reading, TK_PB_FAULT(LEGACY_TRACK));
    give_event(reading, &event, &legacy, &fields, phase, thread);
    if (TK_UNLIKELY(stack) && event.has_time)
        tk_pb_give_event_stack(reading, packet, stack, event.time, thread.pid, thread.tid);
}
