/* The events of a bundle. A compact one becomes the same event as its full form does. */
#include "formats/atrace/marks.h"
#include "formats/perfetto/read/ftrace.h"
#include "formats/perfetto/read/sequences.h"

enum {
    MOST_ARGS = 4 + TK_PB_MOST_FTRACE_FIELDS
};

/* The fields of a message that its type has keys for. A tag of 0 marks an absent one. */
typedef struct typed_fields {
    tk_pb_field by_number[TK_PB_MOST_FTRACE_FIELDS + 1];
    int64_t pid; /* these two are a print's private fields, or -1 */
    int64_t cpu;
} typed_fields;

TK_ALWAYS_INLINE tk_arg *add_number(tk_event *event, tk_str key, uint64_t value)
{
    tk_arg *arg = &event->args[event->arg_count++];
    *arg = tk_arg_of_int(key, (int64_t)value);
    return arg;
}

/* The kernel cuts names in the middle of a character, and JSON keeps such bytes only as a blob. */
TK_ALWAYS_INLINE tk_arg text_arg(tk_pb_reading *reading, tk_str key, tk_str text)
{
    unsigned char bits = 0;
    for (uint32_t index = 0; index < text.size; index++)
        bits |= (unsigned char)text.data[index];
    return tk_arg_of_text(
        key, bits < 0x80 || tk_utf8_is_valid(text) ? TRACEKIT_TYPE_STRING : TRACEKIT_TYPE_BLOB,
        tk_arena_copy(&reading->batch->arena, text));
}

TK_ALWAYS_INLINE tk_arg *add_text(tk_pb_reading *reading, tk_event *event, tk_str key, tk_str text)
{
    tk_arg *arg = &event->args[event->arg_count++];
    *arg = text_arg(reading, key, text);
    return arg;
}

tk_event *tk_pb_add_ftrace_record(tk_pb_reading *reading, tk_str name, int64_t time)
{
    const tk_pb_ftrace *ftrace = reading->ftrace;
    tk_event *event =
        tk_pb_add_record(reading, TK_STR(TK_FTRACE_KIND), TK_STR("ftrace"), MOST_ARGS);
    if (TK_UNLIKELY(!event))
        return NULL;
    event->name = name;
    event->time = time;
    add_number(event, TK_STR("cpu"), ftrace->cpu_number);
    if (TK_UNLIKELY(ftrace->packet.machine_id))
        add_number(event, TK_STR("machine"), ftrace->packet.machine_id);
    return event;
}

static void name_task(tk_pb_reading *reading, const tk_arg *tid, const tk_arg *name)
{
    if (!reading->ftrace->names_tasks || !tid || !name || !tid->integer)
        return;
    tk_ftrace_task *task = tk_pb_find_task(reading, &reading->ftrace->packet, tid->word);
    if (task)
        tk_comm_set(&task->name, name->text);
}

TK_ALWAYS_INLINE bool take(tk_pb_ftrace *ftrace, uint32_t list, uint64_t *value)
{
    return tk_pb_next_in_list(&ftrace->lists[list], value);
}

bool tk_pb_give_compact_switch(tk_pb_reading *reading, int64_t time)
{
    tk_pb_ftrace *ftrace = reading->ftrace;
    uint64_t state;
    uint64_t tid;
    uint64_t priority;
    uint64_t name;
    if (TK_UNLIKELY(!take(ftrace, TK_PB_SWITCH_STATES, &state) ||
                    !take(ftrace, TK_PB_SWITCH_PIDS, &tid) ||
                    !take(ftrace, TK_PB_SWITCH_PRIOS, &priority) ||
                    !take(ftrace, TK_PB_SWITCH_COMMS, &name) || name >= ftrace->names.count))
        return false;
    const tk_pb_ftrace_type *type = tk_pb_ftrace_type_of(TK_PB_FTRACE_SWITCH);
    const tk_str *keys = type->keys;
    tk_pb_running *running = &ftrace->cpu->running;
    tk_event *event = tk_pb_add_ftrace_record(reading, type->name, time);
    if (TK_UNLIKELY(!event))
        return true;
    if (TK_LIKELY(running->is_known)) {
        add_text(reading, event, keys[TK_PB_PREV_COMM], tk_comm_text(&running->name));
        add_number(event, keys[TK_PB_PREV_PID], (uint64_t)running->tid);
        add_number(event, keys[TK_PB_PREV_PRIO], (uint64_t)running->priority);
    }
    add_number(event, keys[TK_PB_PREV_STATE], state);
    const tk_arg *next =
        add_text(reading, event, keys[TK_PB_NEXT_COMM], tk_pb_bytes(ftrace->names.items[name]));
    add_number(event, keys[TK_PB_NEXT_PID], tid);
    add_number(event, keys[TK_PB_NEXT_PRIO], priority);
    tk_pb_run(running, next, next + 1, next + 2);
    name_task(reading, next + 1, next);
    return true;
}

bool tk_pb_give_compact_waking(tk_pb_reading *reading, int64_t time)
{
    tk_pb_ftrace *ftrace = reading->ftrace;
    uint64_t tid;
    uint64_t cpu;
    uint64_t priority;
    uint64_t name;
    uint64_t flags = 0;
    bool has_flags = take(ftrace, TK_PB_WAKING_FLAGS, &flags);
    if (TK_UNLIKELY(!take(ftrace, TK_PB_WAKING_PIDS, &tid) ||
                    !take(ftrace, TK_PB_WAKING_CPUS, &cpu) ||
                    !take(ftrace, TK_PB_WAKING_PRIOS, &priority) ||
                    !take(ftrace, TK_PB_WAKING_COMMS, &name) || name >= ftrace->names.count))
        return false;
    const tk_pb_ftrace_type *type = tk_pb_ftrace_type_of(TK_PB_FTRACE_WAKING);
    tk_event *event = tk_pb_add_ftrace_record(reading, type->name, time);
    if (TK_UNLIKELY(!event))
        return true;
    if (TK_LIKELY(ftrace->cpu->running.is_known))
        add_number(event, TK_STR("tid"), (uint64_t)ftrace->cpu->running.tid);
    if (has_flags)
        add_number(event, TK_STR("flags"), flags);
    add_text(reading, event, type->keys[TK_PB_WAKING_COMM], tk_pb_bytes(ftrace->names.items[name]));
    add_number(event, type->keys[TK_PB_WAKING_PID], tid);
    add_number(event, type->keys[TK_PB_WAKING_PRIO], priority);
    add_number(event, type->keys[TK_PB_WAKING_CPU], cpu);
    return true;
}

static bool is_common(tk_pb_field field)
{
    return field.tag == TK_PB_VARINT(TK_PB_FTRACE_TIME) ||
           field.tag == TK_PB_VARINT(TK_PB_FTRACE_TID) ||
           field.tag == TK_PB_VARINT(TK_PB_FTRACE_FLAGS);
}

bool tk_pb_parse_ftrace_event(tk_str bytes, tk_pb_ftrace_event *event)
{
    *event = (tk_pb_ftrace_event){.bytes = bytes};
    tk_pb_cursor fields = tk_pb_open(bytes);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (!is_common(field)) {
            event->message = field;
            event->message_count++;
        } else if (field.tag == TK_PB_VARINT(TK_PB_FTRACE_TIME)) {
            event->time = field.value;
        } else if (field.tag == TK_PB_VARINT(TK_PB_FTRACE_TID)) {
            event->tid = field.value;
        } else {
            event->flags = field.value;
            event->has_flags = true;
        }
    }
    return tk_pb_at_end(fields);
}

static bool take_private(tk_pb_field field, typed_fields *print)
{
    if (field.tag == TK_PB_VARINT(TK_PB_PRINT_PID) && field.value <= INT32_MAX)
        print->pid = (int64_t)field.value;
    else if (field.tag == TK_PB_VARINT(TK_PB_PRINT_CPU) && field.value <= UINT32_MAX)
        print->cpu = (int64_t)field.value;
    else
        return false;
    return true;
}

/* False if the message has a field that the type lacks, so that only its bytes say all. */
static bool parse_typed(const tk_pb_ftrace_type *type, tk_str message, typed_fields *typed)
{
    for (uint32_t number = 0; number <= TK_PB_MOST_FTRACE_FIELDS; number++)
        typed->by_number[number].tag = 0;
    typed->pid = typed->cpu = -1;
    tk_pb_cursor fields = tk_pb_open(message);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        uint32_t number = tk_pb_number(field);
        if (number <= TK_PB_MOST_FTRACE_FIELDS && type->keys[number].size &&
            field.tag == (type->texts >> number & 1 ? TK_PB_BYTES(number) : TK_PB_VARINT(number)))
            typed->by_number[number] = field;
        else if (type->number != TK_PB_FTRACE_PRINT || !take_private(field, typed))
            return false;
    }
    return tk_pb_at_end(fields);
}

/* An end that gives no pid may be in an earlier bundle than the begin that does. */
static bool settle_pid(tk_pb_reading *reading, const typed_fields *print, tk_atrace_mark *mark)
{
    if (!mark->pid && print->pid >= 0) {
        mark->pid = print->pid;
        return true;
    }
    const tk_pb_packet *packet = &reading->ftrace->packet;
    uint64_t tid = reading->ftrace->event.tid;
    tk_ftrace_task *task = tk_pb_find_task(reading, packet, tid);
    if (task && !task->pid && !mark->pid && tk_pb_look_ahead(reading))
        task = tk_pb_find_task(reading, packet, tid);
    if (task)
        tk_task_settle_pid(task, (int32_t)tid, mark);
    return task;
}

static bool is_usual_text(tk_pb_reading *reading, const tk_atrace_mark *mark, tk_str text)
{
    reading->text.size = 0;
    tk_atrace_add_text(&reading->text, mark);
    tk_buffer_add_byte(&reading->text, '\n');
    return tk_str_equal(text, tk_buffer_str(&reading->text));
}

/* False if the print is no mark. */
static bool give_mark(tk_pb_reading *reading, const typed_fields *print, int64_t time)
{
    tk_pb_ftrace *ftrace = reading->ftrace;
    const tk_pb_ftrace_event *read = &ftrace->event;
    tk_arena *arena = &reading->batch->arena;
    tk_pb_field ip = print->by_number[TK_PB_PRINT_IP];
    tk_atrace_mark mark;
    if (!print->by_number[TK_PB_PRINT_TEXT].tag || read->tid > INT32_MAX)
        return false;
    tk_str text = tk_pb_copy(reading, tk_pb_bytes(print->by_number[TK_PB_PRINT_TEXT]));
    if (!tk_atrace_parse(text, &mark))
        return false;
    if (tk_atrace_is_on_thread(&mark) && !settle_pid(reading, print, &mark))
        return true;
    bool is_usual = is_usual_text(reading, &mark, text);
    tk_event *event = tk_pb_add_event(reading, TRACEKIT_PHASE_NONE);
    if (!event ||
        !tk_atrace_make_event(&mark, 1U + !is_usual + read->has_flags + !!ip.tag, event, arena))
        return true;
    event->time = time;
    event->pid.number = tk_pb_pid(&ftrace->packet, (uint64_t)mark.pid);
    event->tid = tk_id_of((int64_t)read->tid);
    event->flags |= mark.kind == 'B' || mark.kind == 'E' ? TK_PAIRS_BY_TIME : 0;
    tk_arg *field = event->fields + event->field_count;
    *field++ =
        tk_arg_of_int(TK_STR(TK_MARK_FIELD), print->cpu < 0 ? ftrace->cpu_number : print->cpu);
    if (!is_usual)
        *field++ = tk_arg_of_string(TK_STR(TK_PB_MARK_TEXT_FIELD), text);
    if (read->has_flags)
        *field++ = tk_arg_of_int(TK_STR(TK_PB_MARK_FLAGS_FIELD), (int64_t)read->flags);
    if (ip.tag)
        *field++ = tk_arg_of_int(TK_STR(TK_PB_MARK_IP_FIELD), (int64_t)ip.value);
    event->field_count = (uint32_t)(field - event->fields);
    return true;
}

static void add_typed(tk_pb_reading *reading, tk_event *event, const tk_pb_ftrace_type *type,
                      const typed_fields *typed)
{
    tk_pb_ftrace *ftrace = reading->ftrace;
    const tk_arg *args[TK_PB_MOST_FTRACE_FIELDS + 1] = {0};
    for (uint32_t number = 1; number <= TK_PB_MOST_FTRACE_FIELDS; number++) {
        tk_pb_field field = typed->by_number[number];
        if (!field.tag)
            continue;
        const tk_pb_interned *symbol =
            number == type->symbol ? tk_pb_find_interned(ftrace->packet.sequence,
                                                         TK_PB_INTERNED_KERNEL_SYMBOLS, field.value)
                                   : NULL;
        tk_str key = type->keys[number];
        args[number] = symbol ? add_text(reading, event, key, symbol->value)
                       : type->texts >> number & 1
                           ? add_text(reading, event, key, tk_pb_bytes(field))
                           : add_number(event, key, field.value);
    }
    if (type->number != TK_PB_FTRACE_SWITCH)
        return;
    tk_pb_run(&ftrace->cpu->running, args[TK_PB_NEXT_COMM], args[TK_PB_NEXT_PID],
              args[TK_PB_NEXT_PRIO]);
    name_task(reading, args[TK_PB_PREV_PID], args[TK_PB_PREV_COMM]);
    name_task(reading, args[TK_PB_NEXT_PID], args[TK_PB_NEXT_COMM]);
}

/* An event that is not one message has the type 0, and all its other fields as its bytes. */
static void add_bytes(tk_pb_reading *reading, tk_event *event, uint32_t number)
{
    tk_pb_ftrace *ftrace = reading->ftrace;
    reading->text.size = 0;
    tk_pb_cursor fields = tk_pb_open(number ? (tk_str){0} : ftrace->event.bytes);
    const char *start = fields.at;
    for (tk_pb_field field; tk_pb_next(&fields, &field); start = fields.at) {
        if (!is_common(field))
            tk_pb_copy_field(&reading->text, start, fields);
    }
    tk_str bytes = number ? tk_pb_bytes(ftrace->event.message) : tk_buffer_str(&reading->text);
    add_number(event, TK_STR("type"), number);
    event->args[event->arg_count++] = tk_arg_of_text(TK_STR("data"), TRACEKIT_TYPE_BLOB,
                                                     tk_arena_copy(&reading->batch->arena, bytes));
    ftrace->cpu->running.is_known &= number != TK_PB_FTRACE_SWITCH;
}

bool tk_pb_give_ftrace_event(tk_pb_reading *reading, int64_t time)
{
    const tk_pb_ftrace_event *read = &reading->ftrace->event;
    bool is_one = read->message_count == 1 && tk_pb_wire_type_of(read->message) == TK_PB_WIRE_BYTES;
    uint32_t number = is_one ? tk_pb_number(read->message) : 0;
    const tk_pb_ftrace_type *type = tk_pb_ftrace_type_of(number);
    typed_fields typed;
    bool is_typed = type && type->keys && parse_typed(type, tk_pb_bytes(read->message), &typed);
    if (is_typed && number == TK_PB_FTRACE_PRINT && give_mark(reading, &typed, time))
        return true;
    char room[TK_PB_NAME_ROOM];
    tk_str name =
        type ? type->name
             : tk_arena_copy(&reading->batch->arena, tk_pb_unnamed_ftrace_type(number, room));
    tk_event *event = tk_pb_add_ftrace_record(reading, name, time);
    if (TK_UNLIKELY(!event))
        return true;
    /* A switch is an event of the outgoing thread, and so need not name that twice. */
    const tk_pb_field *previous = &typed.by_number[TK_PB_PREV_PID];
    if (!is_typed || number != TK_PB_FTRACE_SWITCH || !previous->tag ||
        previous->value != read->tid)
        add_number(event, TK_STR("tid"), read->tid);
    if (read->has_flags)
        add_number(event, TK_STR("flags"), read->flags);
    if (is_typed)
        add_typed(reading, event, type, &typed);
    else
        add_bytes(reading, event, number);
    return true;
}
