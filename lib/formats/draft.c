/* Building events through the public calls. */
#include "base/json_text.h"
#include "formats/json/values.h"
#include "formats/writer_state.h"
#include "timeline/links.h"

/* NULL once the writer has failed. */
static tk_event *event_of(tracekit_draft *draft)
{
    if (!draft || draft->writer->error.status)
        return NULL;
    tk_batch *pending = &draft->writer->pending;
    if (pending->events.count && TK_LAST(pending->events).phase != TRACEKIT_PHASE_MEMBER)
        return &TK_LAST(pending->events);
    tk_fail(&draft->writer->error, TRACEKIT_ERROR_USAGE,
            "%s: a draft was used after its writer had moved on", draft->writer->name);
    return NULL;
}

static void set_flag(tk_event *event, uint16_t flag, bool is_set)
{
    event->flags = is_set ? event->flags | flag : event->flags & (uint16_t)~flag;
}

static tk_str keep_bytes(tracekit_writer *writer, const char *data, size_t size)
{
    if (size <= TK_LARGEST_EVENT)
        return tk_arena_copy(&writer->pending.arena, tk_str_of(data, data ? size : 0));
    tk_fail(&writer->error, TRACEKIT_ERROR_LIMIT, "%s: a string is over the limit of %zu MiB",
            writer->name, TK_LARGEST_EVENT >> 20);
    return TK_STR("");
}

static tk_str keep(tracekit_writer *writer, const char *text)
{
    return keep_bytes(writer, text, text ? strlen(text) : 0);
}

/* A compact copy of one valid value. */
static bool keep_json(tracekit_writer *writer, const char *key, const char *json, tk_str *compact)
{
    tk_str text = keep(writer, json);
    if (!writer->pending.arena.failed && !tk_json_is_valid(text, TK_JSON_MAX_DEPTH - 2))
        tk_fail(&writer->error, TRACEKIT_ERROR_USAGE,
                "%s: the value of \"%.100s\" is not valid JSON", writer->name, key ? key : "");
    char *copy = tk_arena_take(&writer->pending.arena, text.size);
    if (writer->error.status || writer->pending.arena.failed || !copy)
        return false;
    *compact = tk_str_of(copy, (size_t)(tk_put_json_compact(copy, text) - copy));
    return true;
}

/* The typed value that JSON text stands for, as a reader would give it. */
static bool keep_value(tracekit_writer *writer, const char *key, const char *json, tk_arg *value)
{
    tk_str text;
    if (!keep_json(writer, key, json, &text))
        return false;
    value->key = keep(writer, key);
    return tk_value_of_json(text, value, &writer->pending.arena);
}

static tracekit_draft *start_draft(tracekit_writer *writer, const tk_event *event)
{
    writer->pending.events.items[writer->pending.events.count++] = *event;
    writer->draft.arg_room = event->arg_count;
    return &writer->draft;
}

static tracekit_draft *start_event(tracekit_writer *writer, int phase, const char *category,
                                   const char *name)
{
    if (!tk_writer_make_room(writer))
        return NULL;
    if (phase != (char)phase || !tk_is_phase((char)phase)) {
        tk_fail(&writer->error, TRACEKIT_ERROR_USAGE, "%s: %d is not a phase", writer->name, phase);
        return NULL;
    }
    tk_event event = {.phase = (char)phase,
                      .flags = (name ? TK_HAS_NAME : 0) | (category ? TK_HAS_CATEGORY : 0),
                      .pid = tk_id_of(writer->pid),
                      .tid = tk_id_of(writer->tid),
                      .name = keep(writer, name),
                      .category = keep(writer, category)};
    return start_draft(writer, &event);
}

void tracekit_writer_set_thread(tracekit_writer *writer, int64_t pid, int64_t tid)
{
    if (writer) {
        writer->pid = pid;
        writer->tid = tid;
    }
}

void tracekit_writer_name_process(tracekit_writer *writer, const char *name)
{
    tracekit_draft *draft = start_event(writer, TRACEKIT_PHASE_METADATA, NULL, "process_name");
    tracekit_draft_add_string(draft, "name", name ? name : "");
    tk_event *event = event_of(draft);
    if (event)
        event->tid = (tk_id){0};
}

void tracekit_writer_name_thread(tracekit_writer *writer, const char *name)
{
    tracekit_draft *draft = start_event(writer, TRACEKIT_PHASE_METADATA, NULL, "thread_name");
    tracekit_draft_add_string(draft, "name", name ? name : "");
}

tracekit_draft *tracekit_writer_event(tracekit_writer *writer, int phase, const char *category,
                                      const char *name, int64_t time)
{
    tracekit_draft *draft = start_event(writer, phase, category, name);
    tracekit_draft_set_time(draft, time);
    return draft;
}

tracekit_draft *tracekit_writer_span(tracekit_writer *writer, const char *category,
                                     const char *name, int64_t start, int64_t duration)
{
    tracekit_draft *draft =
        tracekit_writer_event(writer, TRACEKIT_PHASE_COMPLETE, category, name, start);
    tracekit_draft_set_duration(draft, duration);
    return draft;
}

tracekit_draft *tracekit_writer_counter(tracekit_writer *writer, const char *name, int64_t time,
                                        const char *series, double value)
{
    tracekit_draft *draft = tracekit_writer_event(writer, TRACEKIT_PHASE_COUNTER, NULL, name, time);
    tracekit_draft_add_double(draft, series, value);
    return draft;
}

tracekit_draft *tracekit_writer_add(tracekit_writer *writer, const tracekit_event *event)
{
    if (!tk_writer_make_room(writer))
        return NULL;
    tk_event copy = *event;
    tk_event_forget_length(&copy);
    if (!tk_event_detach(&copy, &writer->pending.arena))
        return NULL;
    tracekit_draft *draft = start_draft(writer, &copy);
    return copy.phase == TRACEKIT_PHASE_MEMBER ? NULL : draft;
}

void tracekit_writer_member(tracekit_writer *writer, const char *key, const char *json)
{
    tk_str text;
    if (tk_writer_make_room(writer) && keep_json(writer, key, json, &text) &&
        !tk_batch_add_member(&writer->pending, keep(writer, key), text, false))
        tk_fail_memory(&writer->error);
}

static void add_arg(tracekit_draft *draft, tk_event *event, tk_arg arg)
{
    if (event->arg_count == draft->arg_room) {
        uint32_t room = 2 * draft->arg_room + 2;
        tk_arg *args = tk_arena_take(&draft->writer->pending.arena, room * sizeof *args);
        if (!args)
            return;
        if (event->arg_count)
            memcpy(args, event->args, event->arg_count * sizeof *args);
        event->args = args;
        draft->arg_room = room;
    }
    tk_event_remove_field(event, TK_STR("args"));
    event->flags |= TK_HAS_ARGS;
    event->args[event->arg_count++] = arg;
}

static void add_word(tracekit_draft *draft, const char *key, tracekit_type type, uint64_t word)
{
    tk_event *event = event_of(draft);
    if (event)
        add_arg(draft, event, tk_arg_of_word(keep(draft->writer, key), type, word));
}

static void add_bytes(tracekit_draft *draft, const char *key, tracekit_type type, const char *data,
                      size_t size)
{
    tk_event *event = event_of(draft);
    if (event)
        add_arg(
            draft, event,
            tk_arg_of_text(keep(draft->writer, key), type, keep_bytes(draft->writer, data, size)));
}

void tracekit_draft_add_null(tracekit_draft *draft, const char *key)
{
    add_word(draft, key, TRACEKIT_TYPE_NULL, 0);
}

void tracekit_draft_add_bool(tracekit_draft *draft, const char *key, bool value)
{
    add_word(draft, key, TRACEKIT_TYPE_BOOL, value);
}

void tracekit_draft_add_int(tracekit_draft *draft, const char *key, int64_t value)
{
    add_word(draft, key, TRACEKIT_TYPE_INT, (uint64_t)value);
}

void tracekit_draft_add_uint(tracekit_draft *draft, const char *key, uint64_t value)
{
    add_word(draft, key, value > INT64_MAX ? TRACEKIT_TYPE_UINT : TRACEKIT_TYPE_INT, value);
}

void tracekit_draft_add_double(tracekit_draft *draft, const char *key, double value)
{
    add_word(draft, key, TRACEKIT_TYPE_DOUBLE, tk_double_bits(value));
}

void tracekit_draft_add_pointer(tracekit_draft *draft, const char *key, uint64_t address)
{
    add_word(draft, key, TRACEKIT_TYPE_POINTER, address);
}

void tracekit_draft_add_koid(tracekit_draft *draft, const char *key, uint64_t koid)
{
    add_word(draft, key, TRACEKIT_TYPE_KOID, koid);
}

void tracekit_draft_add_string(tracekit_draft *draft, const char *key, const char *value)
{
    if (value)
        tracekit_draft_add_text(draft, key, value, strlen(value));
    else
        tracekit_draft_add_null(draft, key);
}

void tracekit_draft_add_text(tracekit_draft *draft, const char *key, const char *data, size_t size)
{
    add_bytes(draft, key, TRACEKIT_TYPE_STRING, data, size);
}

void tracekit_draft_add_blob(tracekit_draft *draft, const char *key, const void *data, size_t size)
{
    add_bytes(draft, key, TRACEKIT_TYPE_BLOB, data, size);
}

void tracekit_draft_add_json(tracekit_draft *draft, const char *key, const char *json)
{
    tk_event *event = event_of(draft);
    tk_arg value;
    if (event && keep_value(draft->writer, key, json, &value))
        add_arg(draft, event, value);
}

void tracekit_draft_copy_arg(tracekit_draft *draft, const char *key, const tracekit_arg *arg)
{
    tk_event *event = event_of(draft);
    if (!event || !arg)
        return;
    tk_arg copy = *arg;
    tk_arena *arena = &draft->writer->pending.arena;
    copy.key = key ? keep(draft->writer, key) : tk_arena_copy(arena, arg->key);
    if (tk_type_has_text(arg->type))
        copy.text = tk_arena_copy(arena, arg->text);
    /* Only fields are times. */
    if (arg->type == TRACEKIT_TYPE_TIME)
        copy.type = TRACEKIT_TYPE_INT;
    add_arg(draft, event, copy);
}

void tracekit_draft_remove_arg(tracekit_draft *draft, const char *key)
{
    tk_event *event = event_of(draft);
    if (!event)
        return;
    tk_str unwanted = tk_str_from(key ? key : "");
    uint32_t kept = 0;
    for (uint32_t index = 0; index < event->arg_count; index++) {
        if (!tk_str_equal(event->args[index].key, unwanted))
            event->args[kept++] = event->args[index];
    }
    if (kept == 0 && event->arg_count)
        set_flag(event, TK_HAS_ARGS, false);
    event->arg_count = kept;
}

void tracekit_draft_clear_args(tracekit_draft *draft)
{
    tk_event *event = event_of(draft);
    if (!event)
        return;
    tk_event_remove_field(event, TK_STR("args"));
    event->arg_count = 0;
    set_flag(event, TK_HAS_ARGS, false);
}

void tracekit_draft_set_id(tracekit_draft *draft, uint64_t id)
{
    tk_event *event = event_of(draft);
    if (!event)
        return;
    tk_arena *arena = &draft->writer->pending.arena;
    /* Only an id in a string tells counters apart for viewers. */
    tk_event_set_field(event,
                       event->phase == TRACEKIT_PHASE_COUNTER
                           ? tk_arg_of_string(TK_STR("id"), tk_hex_text(id, arena))
                           : tk_id_field(id, arena),
                       arena);
}

void tracekit_draft_set_field(tracekit_draft *draft, const char *key, const char *json)
{
    tk_event *event = event_of(draft);
    tk_arg value;
    tk_str literal;
    if (!event || !keep_value(draft->writer, key, json, &value))
        return;
    bool is_thread_time = TK_STR_IS(value.key, "tts") || TK_STR_IS(value.key, "tdur");
    if (is_thread_time && keep_json(draft->writer, key, json, &literal))
        tk_json_take_known_key(event, &value, literal, TRACEKIT_TIME_UNIT_US);
    if (is_thread_time || !tk_json_is_known_key(value.key))
        tk_event_set_field(event, value, &draft->writer->pending.arena);
    else
        tk_fail(&draft->writer->error, TRACEKIT_ERROR_USAGE,
                "%s: \"%s\" is set by a call of its own, not as a field", draft->writer->name, key);
}

void tracekit_draft_remove_field(tracekit_draft *draft, const char *key)
{
    tk_event *event = event_of(draft);
    if (event)
        tk_event_remove_field(event, tk_str_from(key ? key : ""));
}

void tracekit_draft_set_name_text(tracekit_draft *draft, const char *data, size_t size)
{
    tk_event *event = event_of(draft);
    if (!event)
        return;
    tk_event_remove_field(event, TK_STR("name"));
    event->name = keep_bytes(draft->writer, data, size);
    set_flag(event, TK_HAS_NAME, data);
}

void tracekit_draft_set_category_text(tracekit_draft *draft, const char *data, size_t size)
{
    tk_event *event = event_of(draft);
    if (!event)
        return;
    tk_event_remove_field(event, TK_STR("cat"));
    event->category = keep_bytes(draft->writer, data, size);
    set_flag(event, TK_HAS_CATEGORY, data);
}

void tracekit_draft_set_name(tracekit_draft *draft, const char *name)
{
    tracekit_draft_set_name_text(draft, name, name ? strlen(name) : 0);
}

void tracekit_draft_set_category(tracekit_draft *draft, const char *category)
{
    tracekit_draft_set_category_text(draft, category, category ? strlen(category) : 0);
}

void tracekit_draft_set_time(tracekit_draft *draft, int64_t time)
{
    tk_event *event = event_of(draft);
    if (!event)
        return;
    tk_event_remove_field(event, TK_STR("ts"));
    event->time = time;
    event->flags |= TK_HAS_TIME;
}

void tracekit_draft_set_duration(tracekit_draft *draft, int64_t duration)
{
    tk_event *event = event_of(draft);
    if (!event)
        return;
    tk_event_remove_field(event, TK_STR("dur"));
    if (event->phase == TRACEKIT_PHASE_COMPLETE) {
        event->duration = duration;
        event->flags |= TK_HAS_DURATION;
    } else {
        tk_event_set_field(event,
                           tk_arg_of_word(TK_STR("dur"), TRACEKIT_TYPE_TIME, (uint64_t)duration),
                           &draft->writer->pending.arena);
    }
}

static void set_pid(tk_event *event, tk_id pid)
{
    if (event) {
        tk_event_remove_field(event, TK_STR("pid"));
        event->pid = pid;
    }
}

static void set_tid(tk_event *event, tk_id tid)
{
    if (event) {
        tk_event_remove_field(event, TK_STR("tid"));
        event->tid = tid;
    }
}

static tk_id keep_id(tracekit_draft *draft, const char *data, size_t size)
{
    return event_of(draft) && data ? tk_id_of_string(keep_bytes(draft->writer, data, size))
                                   : (tk_id){0};
}

void tracekit_draft_set_pid(tracekit_draft *draft, int64_t pid)
{
    set_pid(event_of(draft), tk_id_of(pid));
}

void tracekit_draft_set_tid(tracekit_draft *draft, int64_t tid)
{
    set_tid(event_of(draft), tk_id_of(tid));
}

void tracekit_draft_set_pid_text(tracekit_draft *draft, const char *data, size_t size)
{
    set_pid(event_of(draft), keep_id(draft, data, size));
}

void tracekit_draft_set_tid_text(tracekit_draft *draft, const char *data, size_t size)
{
    set_tid(event_of(draft), keep_id(draft, data, size));
}

void tracekit_draft_set_thread(tracekit_draft *draft, int64_t pid, int64_t tid)
{
    tracekit_draft_set_pid(draft, pid);
    tracekit_draft_set_tid(draft, tid);
}
