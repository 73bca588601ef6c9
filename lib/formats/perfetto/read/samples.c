#include "formats/perfetto/read/samples.h"

#include "base/json_text.h"
#include "base/number_format.h"
#include "base/text_parts.h"
#include "base/utf8.h"
#include "formats/perfetto/read/metadata.h"
#include "formats/perfetto/read/sequences.h"

enum {
    PIECE_SIZE = 256 * 1024,
    LONGEST_CHARACTER = 4
};

/* The id of the frame below `parent`, which is 0 for the root. Each is written out once. */
static uint64_t enter_frame(tk_pb_reading *reading, uint64_t parent, tk_str name, tk_str module)
{
    uint64_t key =
        tk_hash_bytes(name.data, name.size, tk_hash_bytes(module.data, module.size, parent));
    uint64_t *id = tk_pb_check(reading, tk_word_map_get(&reading->frames, key, NULL));
    if (!id || *id)
        return id ? *id : 0;
    *id = reading->frames.count;
    tk_buffer *text = &reading->text;
    text->size = 0;
    tk_buffer_printf(text, "%c\"%llu\":{\"name\":", *id == 1 ? '{' : ',', (unsigned long long)*id);
    tk_add_json_string(text, name);
    if (module.size) {
        tk_buffer_add_text(text, ",\"category\":");
        tk_add_json_string(text, module);
    }
    if (parent)
        tk_buffer_printf(text, ",\"parent\":\"%llu\"", (unsigned long long)parent);
    tk_buffer_add_byte(text, '}');
    if (!reading->frame_text)
        reading->frame_text =
            tk_spool_new(reading->options->memory / 8, tk_temp_dir(reading->options));
    /* A long name may stand in any number of frames, so the budget limits their text too. */
    if (tk_pb_check(reading, reading->frame_text) && !text->failed &&
        tk_budget_take(&reading->budget, text->size))
        tk_spool_append(reading->frame_text, text->data, text->size, reading->error);
    return *id;
}

/* An id of 0 says that there is no value. */
static tk_str find_interned(tk_pb_reading *reading, tk_pb_sequence *sequence, uint32_t table,
                            uint64_t iid)
{
    return iid ? tk_pb_interned_value(reading, sequence, table, iid) : (tk_str){0};
}

/* The last part of the path of the file that a frame's code is in. */
static tk_str find_module(tk_pb_reading *reading, tk_pb_sequence *sequence, tk_str frame)
{
    tk_str mapping = find_interned(reading, sequence, TK_PB_INTERNED_MAPPINGS,
                                   tk_pb_find_varint(frame, TK_PB_FRAME_MAPPING));
    uint64_t iid = 0;
    tk_pb_list parts = tk_pb_open_list(mapping, TK_PB_VARINT(TK_PB_MAPPING_PATH));
    for (uint64_t part; tk_pb_next_in_list(&parts, &part);)
        iid = part;
    return tk_base_name(find_interned(reading, sequence, TK_PB_INTERNED_MAPPING_PATHS, iid));
}

/* Code without a symbol is named by its place in its file. */
static uint64_t enter_interned_frame(tk_pb_reading *reading, tk_pb_sequence *sequence,
                                     uint64_t parent, uint64_t iid)
{
    tk_str frame = tk_pb_interned_value(reading, sequence, TK_PB_INTERNED_FRAMES, iid);
    tk_str module = find_module(reading, sequence, frame);
    tk_str name = find_interned(reading, sequence, TK_PB_INTERNED_FUNCTION_NAMES,
                                tk_pb_find_varint(frame, TK_PB_FRAME_FUNCTION));
    char place[256 + sizeof "+0x" + TK_NUMBER_MAX];
    tk_pb_field offset;
    if (!name.size && tk_pb_find(frame, TK_PB_VARINT(TK_PB_FRAME_OFFSET), &offset)) {
        tk_str file = tk_utf8_prefix(module, 256);
        char *end = TK_PUT_LITERAL(tk_put_bytes(place, file.data, file.size), "+0x");
        name = tk_str_of(place + !file.size,
                         (size_t)(tk_put_hex(end, offset.value) - place) - !file.size);
    }
    return enter_frame(reading, parent, name.size ? name : TK_STR("[unknown]"), module);
}

static uint64_t find_stack(tk_pb_reading *reading, tk_pb_sequence *sequence, uint64_t iid)
{
    tk_pb_interned *stack = tk_pb_look_up(reading, sequence, TK_PB_INTERNED_CALLSTACKS, iid);
    if (!stack || stack->number)
        return stack ? stack->number : 0;
    uint64_t id = 0;
    tk_pb_list frames = tk_pb_open_list(stack->value, TK_PB_VARINT(TK_PB_CALLSTACK_FRAMES));
    for (uint64_t frame; !reading->error->status && tk_pb_next_in_list(&frames, &frame);)
        id = enter_interned_frame(reading, sequence, id, frame);
    stack->number = reading->lacks_value ? 0 : id;
    return id;
}

/* A sample whose stack could not be taken still counts. */
static tk_event *give_sample(tk_pb_reading *reading, uint64_t frame, int64_t time, int64_t pid,
                             int64_t tid)
{
    frame = frame ? frame : enter_frame(reading, 0, TK_STR("[unknown]"), TK_STR(""));
    tk_event *sample = tk_pb_add_event(reading, 'P');
    if (!sample)
        return NULL;
    sample->flags = TK_HAS_TIME | TK_HAS_NAME;
    sample->time = time;
    sample->name = TK_STR("sample");
    sample->pid = tk_id_of(pid);
    sample->tid = tk_id_of(tid);
    tk_event_set_field(sample, tk_arg_of_uint(TK_STR("sf"), frame), &reading->batch->arena);
    return sample;
}

void tk_pb_read_perf_sample(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_str bytes = tk_pb_bytes(packet->payload);
    tk_pb_field tid;
    tk_pb_field field;
    reading->is_broken |= !tk_pb_is_message(bytes);
    if (tk_pb_find_varint(bytes, TK_PB_PERF_RECORDS_LOST))
        tk_pb_diagnose(reading, TK_PB_FAULT(PACKET_LOSS));
    /* Without a thread, it tells of the profiler itself. */
    if (!tk_pb_find(bytes, TK_PB_VARINT(TK_PB_PERF_TID), &tid))
        return;
    uint64_t iid = tk_pb_find_varint(bytes, TK_PB_PERF_CALLSTACK);
    uint64_t frame = iid ? find_stack(reading, packet->sequence, iid) : 0;
    int64_t time;
    if (tk_pb_is_lost(reading, packet->sequence) || !tk_pb_packet_time(reading, packet, &time))
        return;
    tk_event *sample = give_sample(reading, frame, time,
                                   tk_pb_pid(packet, tk_pb_find_varint(bytes, TK_PB_PERF_PID)),
                                   (int64_t)tid.value);
    if (sample && tk_pb_find(bytes, TK_PB_VARINT(TK_PB_PERF_CPU), &field))
        tk_event_set_arg(sample, tk_arg_of_uint(TK_STR("cpu"), field.value),
                         &reading->batch->arena);
}

/* Chrome's sampler: stacks of the sequence's thread, and steps from its descriptor's time. */
void tk_pb_read_streaming_profile(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_pb_sequence *sequence = packet->sequence;
    tk_str bytes = tk_pb_bytes(packet->payload);
    reading->is_broken |= !tk_pb_is_message(bytes);
    if (!sequence->bases.is_known) {
        tk_pb_report_no_state(reading, sequence);
        return;
    }
    tk_pb_list stacks = tk_pb_open_list(bytes, TK_PB_VARINT(TK_PB_PROFILE_CALLSTACKS));
    tk_pb_list steps = tk_pb_open_list(bytes, TK_PB_VARINT(TK_PB_PROFILE_STEPS_US));
    uint64_t iid;
    uint64_t step;
    for (size_t count = 0; tk_pb_next_in_list(&stacks, &iid) && tk_pb_next_in_list(&steps, &step) &&
                           tk_pb_check_count(reading, count, "samples");
         count++) {
        sequence->bases.time_us = (int64_t)((uint64_t)sequence->bases.time_us + step);
        int64_t time = (int64_t)((uint64_t)sequence->bases.time_us * 1000);
        uint64_t frame = find_stack(reading, sequence, iid);
        tk_pb_convert_time(reading, packet, TK_PB_MONOTONIC, &time);
        if (!tk_pb_is_lost(reading, sequence))
            give_sample(reading, frame, time, sequence->pid, sequence->tid);
    }
}

uint64_t tk_pb_find_event_stack(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_str event = tk_pb_bytes(packet->payload);
    uint64_t iid = tk_pb_find_varint(event, TK_PB_EVENT_CALLSTACK_IID);
    if (iid)
        return find_stack(reading, packet->sequence, iid);
    uint64_t id = 0;
    tk_pb_cursor frames = tk_pb_open(tk_pb_find_bytes(event, TK_PB_EVENT_CALLSTACK));
    for (tk_pb_field frame; !reading->error->status && tk_pb_next(&frames, &frame);) {
        if (frame.tag != TK_PB_BYTES(TK_PB_INLINE_STACK_FRAMES))
            continue;
        tk_str name = tk_pb_find_bytes(tk_pb_bytes(frame), TK_PB_INLINE_FRAME_FUNCTION);
        id = enter_frame(reading, id, name.size ? name : TK_STR("[unknown]"),
                         tk_pb_find_bytes(tk_pb_bytes(frame), TK_PB_INLINE_FRAME_FILE));
    }
    tk_pb_close(reading, frames);
    return id;
}

void tk_pb_give_event_stack(tk_pb_reading *reading, const tk_pb_packet *packet, uint64_t frame,
                            int64_t time, int64_t pid, int64_t tid)
{
    tk_pb_field weight;
    tk_event *sample = give_sample(reading, frame, time, pid, tid);
    if (sample && tk_pb_find(tk_pb_bytes(packet->payload),
                             TK_PB_FIXED64(TK_PB_EVENT_CALLSTACK_WEIGHT), &weight))
        tk_event_set_field(sample,
                           tk_arg_of_word(TK_STR("weight"), TRACEKIT_TYPE_DOUBLE, weight.value),
                           &reading->batch->arena);
}

bool tk_pb_give_frames(tk_pb_reading *reading)
{
    if (!reading->frame_text)
        return true;
    uint64_t left = tk_spool_size(reading->frame_text) - reading->frame_text_given;
    size_t size = (size_t)TK_MIN(left, (uint64_t)PIECE_SIZE + LONGEST_CHARACTER);
    reading->text.size = 0;
    char *text = tk_pb_check(reading, tk_buffer_room(&reading->text, size + 1));
    if (!text || tk_spool_read(reading->frame_text, reading->frame_text_given, text, size,
                               reading->error) != TRACEKIT_OK)
        return false;
    bool is_last = size == left;
    text[size] = '}';
    tk_str piece = tk_str_of(text, size + 1);
    piece = is_last ? piece : tk_utf8_prefix(piece, PIECE_SIZE);
    reading->frame_text_given += piece.size;
    tk_pb_give_member(reading, TK_STR("stackFrames"), piece, !is_last);
    return is_last;
}
