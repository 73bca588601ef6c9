#include "ops/merge/header.h"

#include <inttypes.h>

#include "base/json_text.h"
#include "base/map.h"
#include "model/notice.h"
#include "model/system_trace.h"
#include "model/wall_clock.h"
#include "ops/merge/stacks.h"

#define INPUTS_MEMBER "mergedInputs"

/* Whether the inputs have the same value under one key. */
typedef struct key_state {
    const tk_member *first;
    size_t count;
    bool differs;
} key_state;

typedef struct header {
    tk_member_writer writer;
    const tk_members *members;
    const tk_merge_inputs *inputs;
    const tk_processes *processes;
    tk_map key_states;
    tk_str label; /* of the current input */
} header;

/* Whether the member could not stand at the top level even if no other input had it. */
static bool is_specific_to_input(const tk_member *member, const tk_merge_input *input)
{
    tk_str key = member->key;
    return tk_is_clock_member(key) || TK_STR_IS(key, INPUTS_MEMBER) ||
           TK_STR_IS(key, TK_LABELS_MEMBER) || TK_STR_IS(key, "stackFrames") ||
           TK_STR_IS(key, "samples") || (TK_STR_IS(key, TK_SYSTEM_MEMBER) && input->shift != 0);
}

static tracekit_status compare_members(header *state, const tk_merge_input *input)
{
    for (size_t index = input->members.start; index < input->members.end; index++) {
        const tk_member *member = &state->members->list.items[index];
        key_state *seen = tk_map_get(&state->key_states, member->key, NULL);
        if (!seen)
            return tk_fail_memory(state->writer.error);
        bool agrees = !seen->differs && !is_specific_to_input(member, input);
        if (!seen->first)
            seen->first = member;
        else if (agrees)
            TK_TRY(tk_members_compare(state->members, seen->first, member, &agrees));
        seen->differs = !agrees;
        seen->count++;
    }
    return TRACEKIT_OK;
}

/* A member stays at the top level if all inputs that have it agree. */
static tracekit_status find_agreed(header *state)
{
    for (size_t index = 0; index < state->inputs->count; index++)
        TK_TRY(compare_members(state, &state->inputs->items[index]));
    for (size_t index = 0; index < state->members->list.count; index++) {
        tk_member *member = &state->members->list.items[index];
        member->placed |=
            !((const key_state *)tk_map_find(&state->key_states, member->key))->differs;
    }
    return TRACEKIT_OK;
}

static tracekit_status write_agreed(header *state)
{
    for (size_t index = 0; index < state->members->list.count; index++) {
        const tk_member *member = &state->members->list.items[index];
        const key_state *seen = tk_map_find(&state->key_states, member->key);
        if (seen->differs || seen->first != member)
            continue;
        state->writer.key = member->key;
        TK_TRY(tk_member_copy(&state->writer, state->members, member));
        TK_TRY(tk_member_end(&state->writer));
    }
    const key_state *system = tk_map_find(&state->key_states, TK_STR(TK_SYSTEM_MEMBER));
    if (system && system->differs)
        tk_notify(state->members->options, TRACEKIT_NOTICE_WARNING, "merge-system-events", NULL,
                  "\"" TK_SYSTEM_MEMBER
                  "\" that is not ftrace text cannot be shifted or joined; it is kept under "
                  "\"" INPUTS_MEMBER "\", where viewers do not show it");
    return TRACEKIT_OK;
}

static tracekit_status write_inner_label(void *context, tk_str key, tk_str inner)
{
    (void)key;
    header *state = context;
    tk_buffer *text = &state->writer.text;
    if (inner.data[0] != '"')
        return TRACEKIT_OK;
    TK_TRY(tk_member_next(&state->writer));
    if (state->label.size > 0) {
        tk_add_json_string(text, state->label);
        text->size -= !text->failed; /* the string goes on */
        tk_buffer_add_text(text, ": ");
        inner = tk_str_of(inner.data + 1, inner.size - 1);
    }
    tk_buffer_add_str(text, inner);
    return TRACEKIT_OK;
}

static tracekit_status write_labels(header *state)
{
    tk_member_writer *writer = &state->writer;
    writer->key = TK_STR(TK_LABELS_MEMBER);
    tk_member_open(writer, "[");
    for (size_t index = 0; index < state->inputs->count; index++) {
        const tk_merge_input *input = &state->inputs->items[index];
        const tk_member *inner = tk_members_find(state->members, input, TK_LABELS_MEMBER);
        state->label = input->label;
        if (inner) {
            TK_TRY(tk_members_visit(state->members, input, inner, write_inner_label, state));
        } else {
            TK_TRY(tk_member_next(writer));
            tk_add_json_string(&writer->text, input->label);
        }
    }
    tk_member_close(writer, ']');
    return tk_member_end(writer);
}

static tracekit_status write_new_pids(header *state, const tk_merge_input *input)
{
    tk_member_writer *writer = &state->writer;
    tk_member_open(writer, ",\"newPids\":{");
    for (size_t index = input->processes.start; index < input->processes.end; index++) {
        const tk_merged_process *process = tk_processes_at(state->processes, index);
        if (!process->renumbered)
            continue;
        TK_TRY(tk_member_next(writer));
        if (tk_id_is_text(process->original))
            tk_add_json_string(&writer->text, tk_id_text(process->original));
        else
            tk_buffer_printf(&writer->text, "\"%" PRId64 "\"", process->original.number);
        tk_buffer_printf(&writer->text, ":%" PRId64, process->pid.number);
    }
    tk_member_close(writer, '}');
    return TRACEKIT_OK;
}

static tracekit_status write_new_tids(tk_member_writer *writer, const tk_merge_input *input)
{
    tk_buffer_printf(&writer->text, ",\"firstCpu\":%" PRId64, input->first_cpu);
    tk_member_open(writer, ",\"newTids\":{");
    size_t cursor = 0;
    uint64_t tid;
    for (const int64_t *output; (output = tk_word_map_next(&input->tids, &cursor, &tid));) {
        if (*output == (int64_t)tid)
            continue;
        TK_TRY(tk_member_next(writer));
        tk_buffer_printf(&writer->text, "\"%" PRId64 "\":%" PRId64, (int64_t)tid, *output);
    }
    tk_member_close(writer, '}');
    return TRACEKIT_OK;
}

/* These two tell a cut which inputs it holds, and which of the top-level members are theirs. */
static tracekit_status write_pids(tk_member_writer *writer, const tk_merge_input *input)
{
    tk_member_open(writer, ",\"pids\":[");
    for (size_t index = 0; index < input->pids.count; index++) {
        TK_TRY(tk_member_next(writer));
        tk_member_add_id(writer, input->pids.items[index]);
    }
    tk_member_close(writer, ']');
    return TRACEKIT_OK;
}

static tracekit_status write_shared_keys(header *state, const tk_merge_input *input)
{
    tk_member_writer *writer = &state->writer;
    tk_member_open(writer, ",\"topLevel\":[");
    for (size_t index = input->members.start; index < input->members.end; index++) {
        tk_str key = state->members->list.items[index].key;
        const key_state *seen = tk_map_find(&state->key_states, key);
        if (seen->differs || seen->count == state->inputs->count)
            continue;
        TK_TRY(tk_member_next(writer));
        tk_add_json_string(&writer->text, key);
    }
    tk_member_close(writer, ']');
    return TRACEKIT_OK;
}

static tracekit_status write_own_members(header *state, const tk_merge_input *input)
{
    tk_member_writer *writer = &state->writer;
    tk_member_open(writer, ",\"members\":{");
    for (size_t index = input->members.start; index < input->members.end; index++) {
        const tk_member *member = &state->members->list.items[index];
        if (member->placed)
            continue;
        TK_TRY(tk_member_next(writer));
        tk_add_json_string(&writer->text, member->key);
        tk_buffer_add_byte(&writer->text, ':');
        TK_TRY(tk_member_copy(writer, state->members, member));
    }
    tk_member_close(writer, '}');
    return TRACEKIT_OK;
}

static tracekit_status write_inputs(header *state)
{
    tk_member_writer *writer = &state->writer;
    writer->key = TK_STR(INPUTS_MEMBER);
    tk_member_open(writer, "[");
    for (size_t index = 0; index < state->inputs->count; index++) {
        const tk_merge_input *input = &state->inputs->items[index];
        TK_TRY(tk_member_next(writer));
        tk_buffer_add_text(&writer->text, "{\"label\":");
        tk_add_json_string(&writer->text, input->label);
        tk_buffer_printf(&writer->text, ",\"shiftNanoseconds\":%" PRId64, input->shift);
        TK_TRY(write_new_pids(state, input));
        if (state->processes->keep_ids)
            TK_TRY(write_pids(writer, input));
        else if (input->tids.count)
            TK_TRY(write_new_tids(writer, input));
        TK_TRY(write_shared_keys(state, input));
        TK_TRY(write_own_members(state, input));
        tk_member_close(writer, '}');
    }
    tk_member_close(writer, ']');
    return tk_member_end(writer);
}

static tracekit_status write_all(header *state, tk_merged_base base)
{
    if (base.known) {
        state->writer.key = base.is_steady ? TK_STR(TK_STEADY_BASE_MEMBER) : TK_STR(TK_BASE_MEMBER);
        tk_buffer_printf(&state->writer.text, "%" PRId64, base.time);
        TK_TRY(tk_member_end(&state->writer));
    }
    if (!state->processes->keep_ids)
        TK_TRY(write_labels(state));
    TK_TRY(find_agreed(state));
    TK_TRY(tk_write_stacks(&state->writer, state->members, state->inputs));
    TK_TRY(write_inputs(state)); /* first, since it tells a cut whose the other members are */
    return write_agreed(state);
}

tracekit_status tk_write_header(tk_source *sort, const tk_members *members,
                                const tk_merge_inputs *inputs, const tk_processes *processes,
                                tk_merged_base base)
{
    header state = {.writer = {.sort = sort, .error = members->error},
                    .members = members,
                    .inputs = inputs,
                    .processes = processes,
                    .key_states = TK_MAP_OF(key_state)};
    tracekit_status status = write_all(&state, base);
    tk_member_writer_free(&state.writer);
    tk_map_free(&state.key_states);
    return status;
}
