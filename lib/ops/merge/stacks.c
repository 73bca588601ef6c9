#include "ops/merge/stacks.h"

#include "base/json_text.h"
#include "base/number_parse.h"
#include "ops/merge/ids.h"
#include "ops/merge/inner_times.h"

typedef struct joiner {
    tk_member_writer *writer;
    const tk_merge_input *input;
    size_t index;
} joiner;

static bool find_id(tk_str object, const char *key, tk_id *id)
{
    tk_str value;
    if (!tk_json_find(object, key, &value))
        return false;
    *id = tk_id_of_string(tk_unquoted(value));
    if (id->kind == TK_ID_QUOTED && value.data[0] != '"')
        id->kind = TK_ID_NUMBER;
    return id->kind == TK_ID_NUMBER || value.data[0] == '"';
}

typedef struct sample_reader {
    tk_merge_input *input;
    tk_processes *processes;
    tk_error *error;
} sample_reader;

static tracekit_status note_sample(void *context, tk_str key, tk_str sample)
{
    (void)key;
    sample_reader *reader = context;
    tk_str text;
    int64_t time;
    if (tk_json_find(sample, "ts", &text) && tk_parse_scaled(tk_unquoted(text), 3, &time, NULL)) {
        reader->input->first = TK_MIN(reader->input->first, time);
        reader->input->last = TK_MAX(reader->input->last, time);
    }
    tk_id pid;
    if (find_id(sample, "pid", &pid) && !tk_processes_get(reader->processes, pid))
        return tk_fail_memory(reader->error);
    return TRACEKIT_OK;
}

tracekit_status tk_note_samples(const tk_members *members, tk_merge_input *input,
                                tk_processes *processes)
{
    sample_reader reader = {input, processes, members->error};
    return tk_members_visit(members, input, tk_members_find(members, input, "samples"), note_sample,
                            &reader);
}

/* Adds a value that refers to a frame. */
static void add_frame(const joiner *join, tk_str value)
{
    tk_buffer *text = &join->writer->text;
    if (value.data[0] != '"' && value.data[0] != '-' && !tk_is_digit(value.data[0])) {
        tk_buffer_add_str(text, value);
        return;
    }
    tk_buffer_add_byte(text, '"');
    tk_add_frame_key(text, join->index, tk_unquoted(value));
    tk_buffer_add_byte(text, '"');
}

static tracekit_status write_frame(void *context, tk_str key, tk_str frame)
{
    const joiner *join = context;
    tk_buffer *text = &join->writer->text;
    TK_TRY(tk_member_next(join->writer));
    tk_buffer_add_byte(text, '"');
    tk_add_frame_key(text, join->index, key);
    tk_buffer_add_text(text, "\":");
    tk_str parent;
    if (tk_json_find(frame, "parent", &parent)) {
        tk_buffer_add_str(text, tk_text_before(frame, parent));
        add_frame(join, parent);
        frame = tk_text_after(frame, parent);
    }
    tk_buffer_add_str(text, frame);
    return TRACEKIT_OK;
}

static void add_sample_value(const joiner *join, tk_str sample, tk_str key, tk_str value)
{
    tk_buffer *text = &join->writer->text;
    tk_id pid;
    tk_id tid;
    const tk_merged_process *process = TK_STR_IS(key, "pid") && find_id(sample, "pid", &pid)
                                           ? tk_process_with_pid(join->input, pid)
                                           : NULL;
    if (process && process->renumbered)
        tk_member_add_id(join->writer, process->pid);
    else if (TK_STR_IS(key, "tid") && join->input->tids.count && find_id(sample, "tid", &tid) &&
             !tk_id_is_text(tid))
        tk_add_id(text, tk_id_of(tk_output_tid(join->input, tid.number)));
    else if (TK_STR_IS(key, "sf"))
        add_frame(join, value);
    else if (TK_STR_IS(key, "ts"))
        tk_add_shifted_time(text, value, join->input->shift);
    else
        tk_buffer_add_str(text, value);
}

static tracekit_status write_sample(void *context, tk_str index, tk_str sample)
{
    (void)index;
    const joiner *join = context;
    tk_buffer *text = &join->writer->text;
    TK_TRY(tk_member_next(join->writer));
    tk_str rest = sample;
    tk_str key;
    tk_str value;
    for (size_t cursor = 0; tk_json_next_member(sample, &cursor, &key, &value);) {
        tk_buffer_add_str(text, tk_text_before(rest, value));
        add_sample_value(join, sample, key, value);
        rest = tk_text_after(rest, value);
    }
    /* Within one input a tid was enough to find the thread; now it is not. */
    tk_id tid;
    const tk_merged_process *process =
        !tk_json_find(sample, "pid", &value) && find_id(sample, "tid", &tid)
            ? tk_process_with_tid(join->input, tid)
            : NULL;
    if (process) {
        tk_buffer_add_text(text, ",\"pid\":");
        tk_member_add_id(join->writer, process->pid);
    }
    tk_buffer_add_str(text, rest);
    return TRACEKIT_OK;
}

typedef struct joined_member {
    const char *key;
    const char *opening;
    char closing;
    const char *accepted; /* the openings of the inputs' members that can join */
    tk_item_visitor write_item;
} joined_member;

static tracekit_status join_member(tk_member_writer *writer, const tk_members *members,
                                   const tk_merge_inputs *inputs, const joined_member *joined)
{
    bool opened = false;
    for (size_t index = 0; index < inputs->count; index++) {
        joiner join = {writer, &inputs->items[index], index};
        tk_member *member = tk_members_find(members, join.input, joined->key);
        if (!member || !member->opening || !strchr(joined->accepted, member->opening))
            continue;
        if (!opened) {
            writer->key = tk_str_from(joined->key);
            tk_member_open(writer, joined->opening);
        }
        opened = member->placed = true;
        TK_TRY(tk_members_visit(members, join.input, member, joined->write_item, &join));
    }
    if (!opened)
        return TRACEKIT_OK;
    tk_member_close(writer, joined->closing);
    return tk_member_end(writer);
}

tracekit_status tk_write_stacks(tk_member_writer *writer, const tk_members *members,
                                const tk_merge_inputs *inputs)
{
    static const joined_member frames = {"stackFrames", "{", '}', "{[", write_frame};
    static const joined_member samples = {"samples", "[", ']', "[", write_sample};
    TK_TRY(join_member(writer, members, inputs, &frames));
    return join_member(writer, members, inputs, &samples);
}
