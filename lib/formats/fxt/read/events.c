/* Event records. */
#include "formats/fxt/read/tables.h"
#include "model/phase.h"
#include "timeline/links.h"

static uint64_t read_body(tk_fxt_reading *reading, tk_fxt_record *record, tk_event *event,
                          uint64_t thread_ref, uint32_t arg_count)
{
    uint64_t type = tk_fxt_bits(record->header, 16, 4);
    event->phase = TK_FXT_PHASES[type];
    event->time = tk_fxt_time(reading, record, tk_fxt_word(record));
    tk_fxt_thread thread;
    if (thread_ref) {
        thread = tk_fxt_indexed_thread(reading, record, thread_ref);
    } else {
        thread.pid = tk_fxt_word(record);
        thread.tid = tk_fxt_word(record);
    }
    event->pid = tk_id_of((int64_t)thread.pid);
    event->tid = tk_id_of((int64_t)thread.tid);
    event->category = tk_fxt_string(reading, record, tk_fxt_bits(record->header, 32, 16));
    event->name = tk_fxt_string(reading, record, record->header >> 48);
    event->flags = tk_fxt_plain_flags(type, event->name, event->category, arg_count);
    event->arg_count = 0;
    if (arg_count &&
        (event->args = tk_arena_take(&reading->batch->arena, arg_count * sizeof(tk_arg)))) {
        event->arg_count = arg_count;
        tk_fxt_read_args(reading, record, event->args, arg_count);
    }
    /* Fuchsia gives an instant's scope in a word that the format does not mention. */
    bool has_last_word =
        tk_fxt_has_last_word(type) || (type == TK_FXT_INSTANT && record->at != record->end);
    uint64_t last_word = has_last_word ? tk_fxt_word(record) : 0;
    if (type == TK_FXT_COMPLETE)
        event->duration = tk_subtract_clamped(tk_fxt_time(reading, record, last_word), event->time);
    return last_word;
}

/* ocaml-trace lets a count of over 15 arguments spill into the ref of an inline thread. */
static bool read_spilled_count(tk_fxt_reading *reading, tk_fxt_record *record, tk_event *event,
                               uint64_t *last_word)
{
    uint32_t count = (uint32_t)tk_fxt_bits(record->header, 20, 12);
    if (count > (size_t)(record->end - record->at) / 8)
        return false;
    tk_fxt_record attempt = *record;
    *last_word = read_body(reading, &attempt, event, 0, count);
    if (attempt.is_broken || attempt.at != record->end)
        return false;
    /* Viewers misread the ids as the name, and a converted trace must look the same. */
    tk_fxt_record as_viewed = *record;
    tk_fxt_word(&as_viewed);
    tk_fxt_string(reading, &as_viewed, tk_fxt_bits(record->header, 32, 16));
    tk_event_set_field(event, tk_arg_of_string(TK_STR("fxt_name"), event->name),
                       &reading->batch->arena);
    event->name = tk_fxt_string(reading, &as_viewed, record->header >> 48);
    *record = attempt;
    tk_fxt_mark_fault(record, TK_FAULT_FXT_TOO_MANY_ARGUMENTS);
    return true;
}

/* ftr ends a counter with its id, the value and the argument's header, and not the reverse. */
static bool read_swapped_counter(tk_fxt_reading *reading, tk_fxt_record *record, tk_event *event,
                                 uint64_t *last_word)
{
    enum {
        SIZE = 7 * 8,
        ID_AT = 4 * 8,
        HEADER_AT = 6 * 8
    };
    if (record->end - record->start != SIZE || tk_fxt_bits(record->header, 20, 12) != 1)
        return false;
    uint64_t id = tk_fxt_load(record->start + ID_AT, record->is_swapped);
    uint64_t header = tk_fxt_load(record->start + HEADER_AT, record->is_swapped);
    if (id != record->header >> 48 || (header & 0xffff) != tk_fxt_header(TK_FXT_ARG_INT64, 2))
        return false;
    char *bytes = reading->bytes.data + (record->start - reading->bytes.data);
    uint64_t raw_id = tk_load64(bytes + ID_AT);
    tk_put64(bytes + ID_AT, tk_load64(bytes + HEADER_AT));
    tk_put64(bytes + HEADER_AT, raw_id);
    *last_word = read_body(reading, record, event, 0, 1);
    tk_fxt_mark_fault(record, TK_FAULT_FXT_SWAPPED_COUNTER);
    return true;
}

uint64_t tk_fxt_read_event(tk_fxt_reading *reading, tk_fxt_record *record, tk_event *event)
{
    uint64_t thread_ref = tk_fxt_bits(record->header, 24, 8);
    uint64_t last_word;
    if (TK_UNLIKELY(!tk_fxt_has_thread(reading, thread_ref))) {
        bool is_counter = tk_fxt_bits(record->header, 16, 4) == TK_FXT_COUNTER;
        if (thread_ref ? read_spilled_count(reading, record, event, &last_word)
                       : is_counter && read_swapped_counter(reading, record, event, &last_word))
            return last_word;
    }
    return read_body(reading, record, event, thread_ref,
                     (uint32_t)tk_fxt_bits(record->header, 20, 4));
}

void tk_fxt_add_plain_fields(tk_fxt_reading *reading, tk_event *event, uint64_t last_word)
{
    tk_arena *arena = &reading->batch->arena;
    if (event->phase == TRACEKIT_PHASE_INSTANT) {
        if (last_word == 1 || last_word == 2)
            tk_event_set_field(
                event, tk_arg_of_string(TK_STR("s"), last_word == 1 ? TK_STR("p") : TK_STR("g")),
                arena);
    } else if (event->phase == TRACEKIT_PHASE_COUNTER) {
        if (last_word)
            tk_event_set_field(event, tk_arg_of_string(TK_STR("id"), tk_hex_text(last_word, arena)),
                               arena);
    } else if (tk_is_async(event->phase) || tk_is_flow(event->phase)) {
        tk_event_set_field(event,
                           reading->options->as_displayed ? tk_arg_of_uint(TK_STR("id"), last_word)
                                                          : tk_id_field(last_word, arena),
                           arena);
        if (event->phase == TRACEKIT_PHASE_FLOW_END)
            tk_bind_to_enclosing(event, arena);
        if (!tk_is_flow(event->phase))
            return;
        tk_fxt_label_flow(reading, event, last_word);
        if (!reading->provider->is_converted && !reading->options->as_displayed)
            event->flags |= TK_MAY_SHARE_ID;
    }
}
