/*
 * Each CPU gathers its events in a bundle. A switch or a waking is written compactly where a reader
 * can tell the rest of it from the CPU's last switch, so the first of a cut is written in full.
 */
#include <stdlib.h>

#include "formats/atrace/marks.h"
#include "formats/perfetto/read/wire.h"
#include "formats/perfetto/write/native.h"
#include "formats/perfetto/write/text_lines.h"

enum {
    MOST_HELD_BYTES = 128 * 1024,
    MOST_CPUS = 1024,
    MOST_MARKED_THREADS = 1 << 16,
    MOST_SYMBOL_BYTES = 4 * 1024 * 1024,
    LONGEST_VALUE = TK_PB_SIZE_LIMIT / 16,
    COMPACT_BYTES = 8 /* about what a compact event takes */
};

typedef struct tk_pb_bundle {
    uint32_t machine;
    uint32_t cpu;
    tk_pb_running running;
    bool has_started;

    /* Until it is written. */
    bool is_open;
    bool is_for_display; /* notes give its events */
    bool follows_gap;
    int64_t start; /* these two are 0 for none */
    int64_t loss;
    int64_t last_time;
    tk_pb_bundle_part last_part;
    int64_t times[TK_PB_PART_EVENTS]; /* the last of each compact part */
    tk_buffer events;
    tk_buffer lists[TK_PB_COMPACT_LISTS];
    tk_map names;
} bundle;

typedef struct last_mark {
    int64_t time;
    uint32_t cpu;
} last_mark;

static void write_bundle(tk_pb_output *output, bundle *held)
{
    size_t compact_size = 0;
    for (size_t list = 0; list < TK_PB_COMPACT_LISTS; list++) {
        compact_size += held->lists[list].size;
        output->out->failed |= held->lists[list].failed;
    }
    output->out->failed |= held->events.failed;
    char *at = tk_pb_open_native_packet(output, held->machine,
                                        held->events.size + compact_size + 24 * TK_PB_FIELD_ROOM);
    if (!at)
        return;
    if (held->is_for_display && !output->is_plain)
        at = tk_pb_put_text(at, TK_PB_PACKET_PRIVATE, tk_str_of(&(char){TK_PB_NOTE_SKIP}, 1));
    char *start = tk_pb_put_open(at, TK_PB_PACKET_FTRACE_EVENTS);
    at = tk_pb_put_number(start, TK_PB_BUNDLE_CPU, held->cpu);
    if (held->loss) {
        at = tk_pb_put_number(at, TK_PB_BUNDLE_LOST_EVENTS, true);
        at = tk_pb_put_number(at, TK_PB_BUNDLE_LOSS_TIME, (uint64_t)held->loss);
    }
    if (held->follows_gap)
        at = tk_pb_put_number(at, TK_PB_BUNDLE_FOLLOWS_GAP, true);
    if (held->start) {
        at = tk_pb_put_number(at, TK_PB_BUNDLE_OLD_START, (uint64_t)held->start);
        at = tk_pb_put_number(at, TK_PB_BUNDLE_START, (uint64_t)held->start);
    }
    at = tk_put_bytes(at, held->events.data, held->events.size);
    if (compact_size) {
        char *compact = at = tk_pb_put_open(at, TK_PB_BUNDLE_COMPACT);
        for (unsigned list = 1; list < TK_PB_COMPACT_LISTS; list++) {
            tk_str bytes = tk_buffer_str(&held->lists[list]);
            if (bytes.size)
                at = list == TK_PB_COMPACT_NAMES ? tk_put_bytes(at, bytes.data, bytes.size)
                                                 : tk_pb_put_text(at, list, bytes);
        }
        at = tk_pb_put_close(compact, at);
    }
    tk_pb_close_bare_packet(output, tk_pb_put_close(start, at));
}

/* Its memory goes too, since any one of many CPUs may fill the next bundle. */
static void empty_bundle(bundle *held)
{
    tk_buffer_free(&held->events);
    for (size_t list = 0; list < TK_PB_COMPACT_LISTS; list++)
        tk_buffer_free(&held->lists[list]);
    tk_map_free(&held->names);
    *held = (bundle){held->machine, held->cpu, held->running, .has_started = true};
}

static bool has_events(const bundle *held)
{
    return held->events.size || held->names.entries.count;
}

static void flush_bundle(tk_pb_native *native, bundle *held)
{
    if (!held->is_open)
        return;
    write_bundle(native->output, held);
    empty_bundle(held);
}

void tk_pb_flush_bundles(tk_pb_native *native)
{
    size_t cursor = 0;
    for (bundle **slot;
         native->held_bytes && (slot = tk_word_map_next(&native->cpus, &cursor, NULL));) {
        if (*slot)
            flush_bundle(native, *slot);
    }
    native->held_bytes = 0;
}

void tk_pb_free_bundles(tk_pb_native *native)
{
    size_t cursor = 0;
    for (bundle **slot; (slot = tk_word_map_next(&native->cpus, &cursor, NULL));) {
        if (*slot)
            empty_bundle(*slot);
        free(*slot);
    }
    tk_word_map_free(&native->cpus);
    native->last_bundle = NULL;
}

static bundle *find_bundle(tk_pb_native *native, uint32_t machine, uint32_t cpu)
{
    if (native->keeps_order && native->last_bundle)
        flush_bundle(native, native->last_bundle);
    if (native->cpus.count == MOST_CPUS) {
        tk_pb_flush_bundles(native);
        tk_pb_free_bundles(native);
    }
    if (!native->cpus.count)
        native->cpus.slot_words = TK_WORD_MAP_OF(bundle *).slot_words;
    bundle **slot = tk_word_map_get(&native->cpus, (uint64_t)machine << 32 | cpu, NULL);
    if (slot && !*slot && (*slot = calloc(1, sizeof **slot)))
        **slot = (bundle){machine, .cpu = cpu};
    native->output->out->failed |= !slot || !*slot;
    return native->last_bundle = slot ? *slot : NULL;
}

/* The bundle that takes an event of that time, or NULL. */
TK_ALWAYS_INLINE bundle *open_bundle_for(tk_pb_native *native, uint32_t machine, uint32_t cpu,
                                         int64_t time, bool is_for_display)
{
    if (TK_UNLIKELY(native->held_bytes > MOST_HELD_BYTES))
        tk_pb_flush_bundles(native);
    bundle *held = native->last_bundle;
    if ((!held || held->cpu != cpu || held->machine != machine) &&
        !(held = find_bundle(native, machine, cpu)))
        return NULL;
    if (TK_UNLIKELY(time < held->last_time || held->is_for_display != is_for_display))
        flush_bundle(native, held);
    held->is_for_display = is_for_display;
    if (time != held->last_time)
        held->last_part = 0;
    held->last_time = time;
    held->is_open = true;
    native->held_bytes += COMPACT_BYTES;
    return held;
}

TK_ALWAYS_INLINE bundle *open_bundle(tk_pb_native *native, uint32_t machine, uint32_t cpu,
                                     int64_t time)
{
    return open_bundle_for(native, machine, cpu, time, false);
}

static void add_to(bundle *held, unsigned list, const tk_arg *value)
{
    tk_buffer_add_varint(&held->lists[list], value->word);
}

static void add_compact(tk_pb_native *native, bundle *held, tk_pb_bundle_part part,
                        const tk_arg *name)
{
    bool is_switch = part == TK_PB_PART_SWITCHES;
    tk_buffer_add_varint(&held->lists[is_switch ? TK_PB_SWITCH_TIMES : TK_PB_WAKING_TIMES],
                         (uint64_t)(held->last_time - held->times[part]));
    held->times[part] = held->last_time;
    held->last_part = part;
    tk_str text = name->text;
    text.hash = tk_str_hash(text);
    uint32_t index = tk_map_index(&held->names, text, text.hash);
    if (TK_UNLIKELY(index == TK_MAP_ABSENT)) {
        tk_buffer *names = &held->lists[TK_PB_COMPACT_NAMES];
        names->failed |= (index = tk_map_add(&held->names, text)) == TK_MAP_ABSENT;
        char *at = tk_buffer_room(names, text.size + TK_PB_FIELD_ROOM);
        if (at)
            tk_buffer_commit(names, tk_pb_put_text(at, TK_PB_COMPACT_NAMES, text));
        native->held_bytes += text.size;
    }
    tk_buffer_add_varint(&held->lists[is_switch ? TK_PB_SWITCH_COMMS : TK_PB_WAKING_COMMS], index);
}

/* After damage an event does not know who ran, and a reader must not take the last for that. */
static void forget_running(tk_pb_native *native, bundle *held)
{
    int64_t time = held->last_time;
    if (!held->running.is_known)
        return;
    if (has_events(held))
        flush_bundle(native, held);
    held->is_open = held->follows_gap = true;
    held->last_time = time;
    held->running.is_known = false;
}

/* An event that does not know who ran before it can only be compact. */
static bool add_compact_switch(tk_pb_native *native, bundle *held,
                               const tk_pb_ftrace_values *values)
{
    const tk_arg *const *fields = values->fields;
    const tk_pb_running *running = &held->running;
    const tk_arg *name = fields[TK_PB_PREV_COMM];
    const tk_arg *tid = fields[TK_PB_PREV_PID];
    const tk_arg *priority = fields[TK_PB_PREV_PRIO];
    if (values->tid || values->flags || !fields[TK_PB_PREV_STATE] || !fields[TK_PB_NEXT_COMM] ||
        !fields[TK_PB_NEXT_PID] || !fields[TK_PB_NEXT_PRIO])
        return false;
    if ((name || tid || priority) &&
        !(name && tid && priority && running->is_known && held->last_part == TK_PB_PART_SWITCHES &&
          running->tid == tid->integer && running->priority == priority->integer &&
          tk_str_equal(name->text, tk_comm_text(&running->name))))
        return false;
    if (!tid)
        forget_running(native, held);
    add_compact(native, held, TK_PB_PART_SWITCHES, fields[TK_PB_NEXT_COMM]);
    add_to(held, TK_PB_SWITCH_STATES, fields[TK_PB_PREV_STATE]);
    add_to(held, TK_PB_SWITCH_PIDS, fields[TK_PB_NEXT_PID]);
    add_to(held, TK_PB_SWITCH_PRIOS, fields[TK_PB_NEXT_PRIO]);
    return true;
}

static bool add_compact_waking(tk_pb_native *native, bundle *held,
                               const tk_pb_ftrace_values *values)
{
    const tk_arg *const *fields = values->fields;
    if (!fields[TK_PB_WAKING_COMM] || !fields[TK_PB_WAKING_PID] || !fields[TK_PB_WAKING_PRIO] ||
        !fields[TK_PB_WAKING_CPU] || fields[TK_PB_WAKING_CPU - 1] ||
        (held->lists[TK_PB_WAKING_TIMES].size &&
         !values->flags != !held->lists[TK_PB_WAKING_FLAGS].size))
        return false;
    if (values->tid && !(held->running.is_known && held->running.tid == values->tid->integer &&
                         held->last_part != TK_PB_PART_EVENTS))
        return false;
    if (!values->tid)
        forget_running(native, held);
    add_compact(native, held, TK_PB_PART_WAKINGS, fields[TK_PB_WAKING_COMM]);
    add_to(held, TK_PB_WAKING_PIDS, fields[TK_PB_WAKING_PID]);
    add_to(held, TK_PB_WAKING_CPUS, fields[TK_PB_WAKING_CPU]);
    add_to(held, TK_PB_WAKING_PRIOS, fields[TK_PB_WAKING_PRIO]);
    if (values->flags)
        add_to(held, TK_PB_WAKING_FLAGS, values->flags);
    return true;
}

/* Its message has `data` and then the values' fields; with the number 0 there is only `data`. */
static void add_event(tk_pb_native *native, bundle *held, const tk_pb_ftrace_values *values,
                      uint32_t number, tk_str data)
{
    size_t room = data.size + (8 + TK_PB_MOST_FTRACE_FIELDS) * TK_PB_FIELD_ROOM;
    for (unsigned field = 1; field <= TK_PB_MOST_FTRACE_FIELDS; field++) {
        const tk_arg *value = values->fields[field];
        room += value && tk_type_has_text(value->type) ? value->text.size : 0;
    }
    char *first = tk_buffer_room(&held->events, room);
    if (TK_UNLIKELY(!first))
        return;
    char *start = tk_pb_put_open(first, TK_PB_BUNDLE_EVENTS);
    char *at = tk_pb_put_number(start, TK_PB_FTRACE_TIME, (uint64_t)held->last_time);
    const tk_arg *tid = !values->tid && number == TK_PB_FTRACE_SWITCH
                            ? values->fields[TK_PB_PREV_PID]
                            : values->tid;
    at = tk_pb_put_number(at, TK_PB_FTRACE_TID, tid ? tid->word : 0);
    if (values->flags)
        at = tk_pb_put_number(at, TK_PB_FTRACE_FLAGS, values->flags->word);
    char *message = number ? tk_pb_put_open(at, number) : at;
    at = tk_put_bytes(message, data.data, data.size);
    for (unsigned field = 1; field <= TK_PB_MOST_FTRACE_FIELDS; field++) {
        const tk_arg *value = values->fields[field];
        if (value)
            at = tk_type_has_text(value->type) ? tk_pb_put_text(at, field, value->text)
                                               : tk_pb_put_number(at, field, value->word);
    }
    at = tk_pb_put_close(start, number ? tk_pb_put_close(message, at) : at);
    tk_buffer_commit(&held->events, at);
    held->last_part = TK_PB_PART_EVENTS;
    native->held_bytes += (size_t)(at - first);
}

/* A definition is written at once, and so comes before the bundle that uses it. */
static uint64_t intern_symbol(tk_pb_native *native, uint32_t machine, tk_str symbol)
{
    tk_pb_output *output = native->output;
    if (machine != native->symbol_machine || tk_map_bytes(&native->symbols) > MOST_SYMBOL_BYTES) {
        tk_pb_flush_bundles(native);
        tk_map_free(&native->symbols);
        native->symbol_machine = machine;
    }
    uint32_t iid = tk_map_index(&native->symbols, symbol, tk_str_hash(symbol)) + 1;
    if (iid)
        return iid;
    iid = tk_map_add(&native->symbols, symbol) + 1;
    char *at = tk_pb_open_native_packet(output, machine, symbol.size + 4 * TK_PB_FIELD_ROOM);
    output->out->failed |= !iid;
    if (!at)
        return 0;
    if (iid == 1)
        at = tk_pb_put_number(at, TK_PB_PACKET_SEQUENCE_FLAGS, TK_PB_SEQUENCE_CLEARED);
    char *interned = tk_pb_put_open(at, TK_PB_PACKET_INTERNED_DATA);
    char *entry = tk_pb_put_open(interned, TK_PB_INTERNED_KERNEL_SYMBOLS);
    at = tk_pb_put_text(tk_pb_put_number(entry, TK_PB_ENTRY_IID, iid), TK_PB_ENTRY_TEXT, symbol);
    tk_pb_close_bare_packet(output, tk_pb_put_close(interned, tk_pb_put_close(entry, at)));
    return iid;
}

static bool take_fields(tk_pb_arg_list args, const tk_pb_ftrace_type *type,
                        tk_pb_ftrace_values *values)
{
    for (unsigned number = 1; number <= TK_PB_MOST_FTRACE_FIELDS && args.at != args.end; number++) {
        const tk_arg *arg = args.at;
        if (!type->keys[number].size || !tk_str_equal(type->keys[number], arg->key))
            continue;
        bool is_text = arg->type == TRACEKIT_TYPE_STRING || arg->type == TRACEKIT_TYPE_BLOB;
        bool takes_text = type->texts >> number & 1;
        if (is_text ? !(takes_text || number == type->symbol) || arg->text.size > LONGEST_VALUE
                    : takes_text || arg->type != TRACEKIT_TYPE_INT)
            return false;
        values->fields[number] = args.at++;
    }
    return args.at == args.end;
}

static bool write_typed(tk_pb_native *native, const tk_event *event, uint32_t machine, uint32_t cpu,
                        tk_pb_arg_list args, tk_pb_ftrace_values *values)
{
    const tk_pb_ftrace_type *type = tk_pb_ftrace_type_named(event->name);
    if (!type || !type->keys || !take_fields(args, type, values))
        return false;
    const tk_arg **fields = values->fields;
    tk_arg iid;
    if (fields[type->symbol] && fields[type->symbol]->type != TRACEKIT_TYPE_INT) {
        iid =
            tk_arg_of_uint(TK_STR(""), intern_symbol(native, machine, fields[type->symbol]->text));
        fields[type->symbol] = &iid;
    }
    bundle *held = open_bundle(native, machine, cpu, event->time);
    bool is_switch = type->number == TK_PB_FTRACE_SWITCH;
    if (held && !(is_switch ? add_compact_switch(native, held, values)
                            : type->number == TK_PB_FTRACE_WAKING &&
                                  add_compact_waking(native, held, values)))
        add_event(native, held, values, type->number, TK_STR(""));
    if (held && is_switch)
        tk_pb_run(&held->running, fields[TK_PB_NEXT_COMM], fields[TK_PB_NEXT_PID],
                  fields[TK_PB_NEXT_PRIO]);
    fields[type->symbol] = NULL;
    return true;
}

/* Both go into the header of the CPU's next bundle. A start counts only in its first. */
static bool write_bound(tk_pb_native *native, const tk_event *event, uint32_t machine, uint32_t cpu)
{
    bool is_loss = TK_STR_IS(event->name, TK_PB_FTRACE_LOSS);
    bundle *held = event->time ? open_bundle(native, machine, cpu, event->time) : NULL;
    if (held && (has_events(held) || held->loss))
        flush_bundle(native, held);
    if (!held || (!is_loss && (held->has_started || held->start)))
        return false;
    held->is_open = true;
    *(is_loss ? &held->loss : &held->start) = event->time;
    return true;
}

static bool has_name_of(const tk_event *event, uint64_t number)
{
    char room[TK_PB_NAME_ROOM];
    const tk_pb_ftrace_type *type = tk_pb_ftrace_type_of(number);
    return tk_str_equal(event->name, type ? type->name : tk_pb_unnamed_ftrace_type(number, room));
}

/* No ftrace event can keep the text of a line, so a note has that. */
static bool write_text_line(tk_pb_native *native, const tk_event *event)
{
    tk_pb_text_line line;
    if (!tk_pb_parse_text_line(event, &line))
        return false;
    if (native->keeps_order)
        tk_pb_flush_bundles(native);
    tk_pb_write_alone(native->output, event);
    bundle *held = open_bundle_for(native, 0, line.cpu, event->time, true);
    if (held) {
        add_event(native, held, &line.values, line.type, TK_STR(""));
        held->running.is_known = false;
    }
    return true;
}

bool tk_pb_write_ftrace_event(tk_pb_native *native, const tk_event *event)
{
    tk_pb_arg_list args = tk_pb_args_of(event);
    const tk_arg *cpu = tk_pb_take_arg(&args, TK_STR("cpu"), TRACEKIT_TYPE_INT);
    const tk_arg *other = tk_pb_take_arg(&args, TK_STR("machine"), TRACEKIT_TYPE_INT);
    if (!cpu || cpu->word > UINT32_MAX || (other && other->word - 1 >= UINT32_MAX) ||
        !tk_pb_is_record(event, TK_STR(TK_FTRACE_KIND), TK_STR("ftrace")))
        return write_text_line(native, event);
    uint32_t machine = other ? (uint32_t)other->word : 0;
    if (TK_UNLIKELY(args.at == args.end) &&
        (TK_STR_IS(event->name, TK_PB_FTRACE_START) || TK_STR_IS(event->name, TK_PB_FTRACE_LOSS)))
        return write_bound(native, event, machine, (uint32_t)cpu->word);
    tk_pb_ftrace_values values = {.tid = tk_pb_take_arg(&args, TK_STR("tid"), TRACEKIT_TYPE_INT)};
    values.flags = tk_pb_take_arg(&args, TK_STR("flags"), TRACEKIT_TYPE_INT);
    const tk_arg *type = tk_pb_take_arg(&args, TK_STR("type"), TRACEKIT_TYPE_INT);
    if (!type)
        return write_typed(native, event, machine, (uint32_t)cpu->word, args, &values);
    const tk_arg *data = tk_pb_take_arg(&args, TK_STR("data"), TRACEKIT_TYPE_BLOB);
    if (!data || !values.tid || args.at != args.end || type->word >= TK_PB_NUMBER_LIMIT ||
        data->text.size > LONGEST_VALUE || !has_name_of(event, type->word) ||
        (!type->word && !tk_pb_is_message(data->text)))
        return false;
    bundle *held = open_bundle(native, machine, (uint32_t)cpu->word, event->time);
    if (held) {
        add_event(native, held, &values, (uint32_t)type->word, data->text);
        held->running.is_known &= type->word != TK_PB_FTRACE_SWITCH;
    }
    return true;
}

/* A cut moves begins to one time, at which only the order within one CPU tells how they nest. */
static uint32_t cpu_for_mark(tk_pb_native *native, const tk_event *event, uint32_t cpu)
{
    tk_word_map *marks = &native->last_marks;
    if (!marks->count || marks->count == MOST_MARKED_THREADS) {
        tk_word_map_free(marks);
        *marks = TK_WORD_MAP_OF(last_mark);
    }
    bool is_first;
    last_mark *last = tk_word_map_get(marks, (uint64_t)event->tid.number, &is_first);
    native->output->out->failed |= !last;
    if (last && (is_first || last->time != event->time))
        *last = (last_mark){event->time, cpu};
    return last ? last->cpu : cpu;
}

static const tk_arg *field_of_type(const tk_arg *field, tracekit_type type)
{
    return field && field->type == type ? field : NULL;
}

/* Puts the mark into `native->text`, as `own` has it if that still fits. True if it has a pid. */
static bool spell_mark(tk_pb_native *native, const tk_atrace_mark *mark, const tk_arg *own)
{
    tk_buffer *text = &native->text;
    tk_atrace_mark spelled;
    text->size = 0;
    if (own && tk_atrace_parse(own->text, &spelled) && tk_atrace_spells(&spelled, mark)) {
        tk_buffer_add_str(text, own->text);
    } else {
        spelled = *mark;
        tk_atrace_add_text(text, mark);
        tk_buffer_add_byte(text, '\n');
    }
    native->output->out->failed |= text->failed;
    return spelled.pid;
}

bool tk_pb_write_mark(tk_pb_native *native, const tk_event *event)
{
    const tk_arg *cpu = field_of_type(TK_FIELD(event, TK_MARK_FIELD), TRACEKIT_TYPE_INT);
    const tk_arg *ip = field_of_type(TK_FIELD(event, TK_PB_MARK_IP_FIELD), TRACEKIT_TYPE_INT);
    const tk_arg *flags = field_of_type(TK_FIELD(event, TK_PB_MARK_FLAGS_FIELD), TRACEKIT_TYPE_INT);
    const tk_arg *own = field_of_type(TK_FIELD(event, TK_PB_MARK_TEXT_FIELD), TRACEKIT_TYPE_STRING);
    tk_atrace_mark mark;
    if (!cpu || cpu->word > UINT32_MAX ||
        !tk_atrace_mark_of(event, 1U + !!ip + !!flags + !!own, &mark) ||
        (size_t)mark.name.size + mark.track.size + (own ? own->text.size : 0) > LONGEST_VALUE)
        return false;
    bool gives_pid = spell_mark(native, &mark, own);
    bool is_on_thread = tk_atrace_is_on_thread(&mark);
    uint32_t number =
        is_on_thread ? cpu_for_mark(native, event, (uint32_t)cpu->word) : (uint32_t)cpu->word;
    char private_fields[2 * TK_PB_FIELD_ROOM];
    char *end = private_fields;
    /* A reader would go by the thread's last mark in the file, and bundles are in no order. */
    if (is_on_thread && !gives_pid)
        end = tk_pb_put_number(end, TK_PB_PRINT_PID, (uint64_t)mark.pid);
    if (number != cpu->word)
        end = tk_pb_put_number(end, TK_PB_PRINT_CPU, cpu->word);
    size_t private_size = native->output->is_plain ? 0 : (size_t)(end - private_fields);
    tk_arg tid = tk_arg_of_int(TK_STR(""), event->tid.number);
    tk_arg print = tk_arg_of_string(TK_STR(""), tk_buffer_str(&native->text));
    bundle *held = open_bundle(native, 0, number, event->time);
    if (held)
        add_event(native, held,
                  &(tk_pb_ftrace_values){
                      &tid, flags, {[TK_PB_PRINT_IP] = ip, [TK_PB_PRINT_TEXT] = &print}},
                  TK_PB_FTRACE_PRINT, tk_str_of(private_fields, private_size));
    return true;
}
