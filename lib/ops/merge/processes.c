#include "ops/merge/processes.h"

#include <stdlib.h>

enum {
    /* Above any pid of Linux, so that it seldom displaces a real one. */
    FIRST_NEW_PID = 10000000,
    PID_SEED = 1,
    TID_SEED = 2
};

/* In a table of processes, all entries have this tid. */
#define NO_THREAD tk_id_of(0)

void tk_processes_init(tk_processes *processes, bool keep_ids)
{
    *processes = (tk_processes){.all = TK_THREADS_OF(tk_merged_process),
                                .input_pids = TK_THREADS_OF(tk_merged_process *),
                                .input_threads = TK_THREADS_OF(tk_merged_process *),
                                .next_pid = FIRST_NEW_PID,
                                .keep_ids = keep_ids};
}

/* Perfetto names a process after a pid that is text, whatever else it is called. */
static bool needs_new_pid(tk_processes *processes, tk_id pid)
{
    return !processes->keep_ids &&
           (tk_id_is_text(pid) || tk_threads_find(&processes->all, pid, NO_THREAD));
}

static tk_merged_process *add_process(tk_processes *processes, tk_id pid)
{
    if (tk_id_is_text(pid))
        pid.text = tk_arena_copy(&processes->kept, tk_id_text(pid)).data;
    if (processes->kept.failed)
        return NULL;
    bool renumbered = needs_new_pid(processes, pid);
    tk_id fresh = pid;
    tk_merged_process *process;
    do {
        if (renumbered)
            fresh = tk_id_of(processes->next_pid++);
        process = tk_threads_get(&processes->all, fresh, NO_THREAD);
    } while (process && process->known && renumbered);
    if (processes->all.key.failed)
        return NULL;
    if (!process || process->known)
        return process;
    processes->renumbered += renumbered;
    *process = (tk_merged_process){.pid = fresh,
                                   .original = pid,
                                   .renumbered = renumbered,
                                   .labelled = processes->labelling,
                                   .known = true};
    return process;
}

tk_merged_process *tk_processes_get(tk_processes *processes, tk_id pid)
{
    tk_merged_process **process = tk_threads_get(&processes->input_pids, pid, NO_THREAD);
    if (process && !*process)
        *process = add_process(processes, pid);
    return process ? *process : NULL;
}

static bool keep_naming(tk_processes *processes, tk_merged_process *process, const tk_event *event)
{
    /* Some producers repeat their metadata with every chunk of events. */
    if (process->naming && tk_str_equal(tk_given_name(event), tk_given_name(process->naming)))
        return true;
    tk_event *copy = tk_arena_take(&processes->kept, sizeof *copy);
    if (!copy)
        return false;
    *copy = *event;
    process->naming = copy;
    return tk_event_detach(copy, &processes->kept);
}

bool tk_processes_take(tk_processes *processes, tk_merged_process *process, const tk_event *event,
                       bool *taken)
{
    if (process->labelled && TK_STR_IS(event->name, "process_name")) {
        *taken = true;
        return keep_naming(processes, process, event);
    }
    *taken = !processes->keep_ids && TK_STR_IS(event->name, "process_sort_index");
    const tk_arg *value = *taken ? TK_ARG(event, "sort_index") : NULL;
    double sort_index;
    if (value && tk_arg_number(value, &sort_index) && !__builtin_isnan(sort_index))
        process->sort_index = sort_index;
    return true;
}

static int compare_ids(tk_id a, tk_id b)
{
    if (tk_id_is_text(a) && tk_id_is_text(b))
        return tk_str_compare(tk_id_text(a), tk_id_text(b));
    if (tk_id_is_text(a) || tk_id_is_text(b))
        return tk_id_is_text(a) - tk_id_is_text(b);
    return (a.number > b.number) - (a.number < b.number);
}

static int compare_places(const void *left, const void *right)
{
    const tk_merged_process *a = *(tk_merged_process *const *)left;
    const tk_merged_process *b = *(tk_merged_process *const *)right;
    int order = (a->sort_index > b->sort_index) - (a->sort_index < b->sort_index);
    return order ? order : compare_ids(a->original, b->original);
}

/* The input's processes keep the order that they had among themselves. */
static bool place_processes(const tk_processes *processes, tk_range range)
{
    size_t count = range.end - range.start;
    tk_merged_process **ordered = calloc(count + 1, sizeof(tk_merged_process *));
    if (!ordered)
        return false;
    for (size_t index = 0; index < count; index++)
        ordered[index] = tk_processes_at(processes, range.start + index);
    qsort((void *)ordered, count, sizeof(tk_merged_process *), compare_places);
    for (size_t index = 0; index < count; index++)
        ordered[index]->place = range.start + index;
    free((void *)ordered);
    return true;
}

/* Where several processes have one tid, the first gets its samples. */
static bool note_sampled(tk_merge_input *input, const tk_threads *table, uint64_t seed)
{
    for (size_t index = 0; index < tk_threads_count(table); index++) {
        tk_id pid;
        tk_id tid;
        tk_threads_ids(table, index, &pid, &tid);
        uint64_t key = tk_id_hash(seed == PID_SEED ? pid : tid, seed);
        tk_merged_process **process = tk_word_map_get(&input->sampled, key, NULL);
        if (!process)
            return false;
        if (!*process)
            *process = *(tk_merged_process **)tk_threads_at(table, index);
    }
    return true;
}

bool tk_processes_end_input(tk_processes *processes, tk_merge_input *input, bool has_samples)
{
    input->processes.end = tk_threads_count(&processes->all);
    input->sampled = TK_WORD_MAP_OF(tk_merged_process *);
    for (size_t index = 0; processes->keep_ids && index < tk_threads_count(&processes->input_pids);
         index++) {
        tk_merged_process **process = tk_threads_at(&processes->input_pids, index);
        if (!TK_PUSH(input->pids, (*process)->pid))
            return false;
    }
    bool done = place_processes(processes, input->processes) &&
                (!has_samples || (note_sampled(input, &processes->input_pids, PID_SEED) &&
                                  note_sampled(input, &processes->input_threads, TID_SEED)));
    tk_threads_free(&processes->input_pids);
    tk_threads_free(&processes->input_threads);
    return done;
}

bool tk_processes_recall(tk_processes *recalled, const tk_processes *all,
                         const tk_merge_input *input)
{
    tk_processes_init(recalled, true);
    for (size_t index = input->processes.start; index < input->processes.end; index++) {
        tk_merged_process *process = tk_processes_at(all, index);
        tk_merged_process **entry =
            tk_threads_get(&recalled->input_pids, process->original, NO_THREAD);
        if (!entry)
            return false;
        *entry = process;
    }
    return true;
}

static const tk_merged_process *find_sampled(const tk_merge_input *input, tk_id id, uint64_t seed)
{
    tk_merged_process **process = tk_word_map_find(&input->sampled, tk_id_hash(id, seed));
    return process ? *process : NULL;
}

const tk_merged_process *tk_process_with_pid(const tk_merge_input *input, tk_id pid)
{
    return find_sampled(input, pid, PID_SEED);
}

const tk_merged_process *tk_process_with_tid(const tk_merge_input *input, tk_id tid)
{
    return find_sampled(input, tid, TID_SEED);
}

static tk_event metadata_of(const tk_merged_process *process, tk_str name)
{
    return (tk_event){
        .phase = TRACEKIT_PHASE_METADATA, .flags = TK_HAS_NAME, .name = name, .pid = process->pid};
}

/* "LABEL: NAME", where a process without a name goes by its old pid. */
static tk_str labelled_name(const tk_merged_process *process, tk_str label, tk_arena *arena)
{
    tk_buffer text = {0};
    tk_buffer_add_str(&text, label);
    tk_str name = process->naming ? tk_given_name(process->naming) : TK_STR("");
    if (name.size == 0 && tk_id_is_text(process->original))
        name = tk_id_text(process->original);
    if (name.size > 0) {
        tk_buffer_add_text(&text, label.size ? ": " : "");
        tk_buffer_add_str(&text, name);
    } else if (!tk_id_is_text(process->original)) {
        tk_buffer_add_text(&text, label.size ? ": pid " : "pid ");
        tk_add_id(&text, process->original);
    }
    name = tk_arena_copy(arena, tk_buffer_str(&text));
    arena->failed |= text.failed;
    tk_buffer_free(&text);
    return name;
}

bool tk_processes_describe(const tk_processes *processes, size_t index, tk_str label,
                           tk_batch *batch)
{
    const tk_merged_process *process = tk_processes_at(processes, index);
    if (process->labelled) {
        tk_event naming =
            process->naming ? *process->naming : metadata_of(process, TK_STR("process_name"));
        tk_arg name =
            tk_arg_of_string(TK_STR("name"), labelled_name(process, label, &batch->arena));
        if (!tk_batch_add_copy(batch, &naming) ||
            !tk_event_set_arg(&TK_LAST(batch->events), name, &batch->arena))
            return false;
    }
    if (processes->keep_ids)
        return true;
    tk_event placing = metadata_of(process, TK_STR("process_sort_index"));
    tk_arg place = tk_arg_of_uint(TK_STR("sort_index"), process->place);
    return tk_event_set_arg(&placing, place, &batch->arena) && TK_PUSH(batch->events, placing);
}

void tk_processes_free(tk_processes *processes)
{
    tk_threads_free(&processes->all);
    tk_threads_free(&processes->input_pids);
    tk_threads_free(&processes->input_threads);
    tk_arena_free(&processes->kept);
}
