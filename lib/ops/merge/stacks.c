#include "ops/merge/stacks.h"

#include "base/json_text.h"
#include "base/number_parse.h"
#include "model/samples.h"
#include "ops/merge/ids.h"

typedef struct joiner {
    tk_member_writer *writer;
    const tk_merge_input *input;
    size_t index;
    tk_arena arena; /* for one sample */
} joiner;

typedef struct sample_reader {
    tk_merge_input *input;
    tk_processes *processes;
    tk_error *error;
    tk_arena arena;
} sample_reader;

static tracekit_status note_sample(void *context, tk_str key, tk_str item)
{
    (void)key;
    sample_reader *reader = context;
    tk_arena_clear(&reader->arena);
    tk_event sample = tk_sample_event(item, &reader->arena);
    if (sample.flags & TK_HAS_TIME) {
        reader->input->first = TK_MIN(reader->input->first, sample.time);
        reader->input->last = TK_MAX(reader->input->last, sample.time);
    }
    if (reader->arena.failed ||
        (sample.pid.kind != TK_ID_ABSENT && !tk_processes_get(reader->processes, sample.pid)))
        return tk_fail_memory(reader->error);
    return TRACEKIT_OK;
}

tracekit_status tk_note_samples(const tk_members *members, tk_merge_input *input,
                                tk_processes *processes)
{
    sample_reader reader = {.input = input, .processes = processes, .error = members->error};
    tracekit_status status = tk_members_visit(
        members, input, tk_members_find(members, input, TK_SAMPLES_MEMBER), note_sample, &reader);
    tk_arena_free(&reader.arena);
    return status;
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

/* Adds an object, whose value at `key` refers to a frame. */
static void add_with_frame(const joiner *join, tk_str object, const char *key)
{
    tk_str value;
    if (tk_json_find(object, key, &value)) {
        tk_buffer_add_str(&join->writer->text, tk_text_before(object, value));
        add_frame(join, value);
        object = tk_text_after(object, value);
    }
    tk_buffer_add_str(&join->writer->text, object);
}

static tracekit_status write_frame(void *context, tk_str key, tk_str frame)
{
    const joiner *join = context;
    tk_buffer *text = &join->writer->text;
    TK_TRY(tk_member_next(join->writer));
    tk_buffer_add_byte(text, '"');
    tk_add_frame_key(text, join->index, key);
    tk_buffer_add_text(text, "\":");
    add_with_frame(join, frame, "parent");
    return TRACEKIT_OK;
}

static tk_event in_output(const tk_merge_input *input, tk_event sample)
{
    const tk_merged_process *process =
        sample.pid.kind == TK_ID_ABSENT ? NULL : tk_process_with_pid(input, sample.pid);
    if (process && process->renumbered)
        sample.pid = process->pid;
    if (input->tids.count && !tk_id_is_text(sample.tid))
        sample.tid = tk_id_of(tk_output_tid(input, sample.tid.number));
    sample.time = tk_add_clamped(sample.time, sample.flags & TK_HAS_TIME ? input->shift : 0);
    return sample;
}

static tracekit_status write_sample(void *context, tk_str index, tk_str item)
{
    (void)index;
    joiner *join = context;
    tk_member_writer *writer = join->writer;
    TK_TRY(tk_member_next(writer));
    tk_arena_clear(&join->arena);
    tk_event was = tk_sample_event(item, &join->arena);
    tk_event sample = in_output(join->input, was);
    tk_buffer moved = {.arena = &join->arena};
    tk_add_moved_sample(&moved, item, &was, &sample);
    if (moved.failed || join->arena.failed)
        return tk_fail_memory(writer->error);
    add_with_frame(join, tk_buffer_str(&moved), "sf");
    /* Within one input a tid was enough to find the thread; now it is not. */
    tk_str pid;
    const tk_merged_process *process =
        was.tid.kind != TK_ID_ABSENT && !tk_json_find(item, "pid", &pid)
            ? tk_process_with_tid(join->input, was.tid)
            : NULL;
    if (process && !writer->text.failed) {
        writer->text.size--; /* the closing brace */
        tk_buffer_add_text(&writer->text, ",\"pid\":");
        tk_member_add_id(writer, process->pid);
        tk_buffer_add_byte(&writer->text, '}');
    }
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
        joiner join = {.writer = writer, .input = &inputs->items[index], .index = index};
        tk_member *member = tk_members_find(members, join.input, joined->key);
        if (!member || !member->opening || !strchr(joined->accepted, member->opening))
            continue;
        if (!opened) {
            writer->key = tk_str_from(joined->key);
            tk_member_open(writer, joined->opening);
        }
        opened = member->placed = true;
        tracekit_status status =
            tk_members_visit(members, join.input, member, joined->write_item, &join);
        tk_arena_free(&join.arena);
        TK_TRY(status);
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
    static const joined_member samples = {TK_SAMPLES_MEMBER, "[", ']', "[", write_sample};
    TK_TRY(join_member(writer, members, inputs, &frames));
    return join_member(writer, members, inputs, &samples);
}
