#include "ops/merge/labels.h"

#include "base/map.h"
#include "model/rank.h"

typedef struct label_chooser {
    const tk_members *members;
    tk_map path_ends; /* how many inputs have each end of a path, */
    tk_map paths;     /* each whole path, */
    tk_map own;       /* and each label of their own, as it is spelled in JSON */
    tk_buffer rank;   /* "rank N" of the current input, or empty */
    tk_buffer label;
    bool shared;
} label_chooser;

static tracekit_status count(label_chooser *state, tk_map *map, tk_str key)
{
    size_t *uses = tk_map_get(map, key, NULL);
    if (!uses)
        return tk_fail_memory(state->members->error);
    ++*uses;
    return TRACEKIT_OK;
}

static bool is_shared(const tk_map *map, tk_str key)
{
    const size_t *uses = tk_map_find(map, key);
    return uses && *uses > 1;
}

/* Widens `*end`, which starts empty, by one part of the path. False once it is the whole path. */
static bool widen(tk_str path, tk_str *end)
{
    if (end->size == path.size)
        return false;
    size_t start = path.size - end->size - 1;
    while (start > 0 && path.data[start - 1] != '/')
        start--;
    *end = tk_str_of(path.data + start, path.size - start);
    return true;
}

static tracekit_status take_rank(void *context, tk_str key, tk_str value)
{
    label_chooser *state = context;
    if (tk_is_rank_item(key, value)) {
        state->rank.size = 0;
        tk_buffer_add_text(&state->rank, TK_RANK_LABEL);
        tk_buffer_add_str(&state->rank, tk_unquoted(value));
    }
    return state->rank.failed ? tk_fail_memory(state->members->error) : TRACEKIT_OK;
}

static tracekit_status count_label(void *context, tk_str key, tk_str value)
{
    (void)key;
    label_chooser *state = context;
    return count(state, &state->own, tk_unquoted(value));
}

static tracekit_status check_label(void *context, tk_str key, tk_str value)
{
    (void)key;
    label_chooser *state = context;
    state->shared |= is_shared(&state->own, tk_unquoted(value));
    return TRACEKIT_OK;
}

/* Visits the labels of a merged trace, or the rank of another, and leaves the rank in `state`. */
static tracekit_status visit_own(label_chooser *state, const tk_merge_input *input,
                                 tk_item_visitor visit)
{
    const tk_members *members = state->members;
    state->rank.size = 0;
    const tk_member *labels = tk_members_find(members, input, TK_LABELS_MEMBER);
    if (labels)
        return tk_members_visit(members, input, labels, visit, state);
    const tk_member *info = tk_members_find(members, input, TK_RANK_MEMBER_KEY);
    TK_TRY(tk_members_visit(members, input, info, take_rank, state));
    return state->rank.size ? visit(state, TK_STR(""), tk_buffer_str(&state->rank)) : TRACEKIT_OK;
}

static tracekit_status count_uses(label_chooser *state, const tk_merge_input *input)
{
    tk_str path = tk_str_from(input->name);
    TK_TRY(count(state, &state->paths, path));
    for (tk_str end = {0}; widen(path, &end);)
        TK_TRY(count(state, &state->path_ends, end));
    if (input->label.size > 0)
        return count(state, &state->own, input->label);
    return visit_own(state, input, count_label);
}

static void add_path(label_chooser *state, const tk_merge_input *input, size_t index)
{
    tk_str path = tk_str_from(input->name);
    bool repeated = is_shared(&state->paths, path);
    const size_t *copies = tk_map_find(&state->paths, path);
    tk_str end = {0};
    while (widen(path, &end) && *(const size_t *)tk_map_find(&state->path_ends, end) > *copies)
        continue;
    tk_buffer_add_str(&state->label, end);
    if (repeated || path.size == 0)
        tk_buffer_printf(&state->label, " #%zu", index + 1);
}

static tracekit_status choose(label_chooser *state, tk_merge_input *input, size_t index,
                              tk_arena *arena)
{
    state->shared = false;
    TK_TRY(visit_own(state, input, check_label));
    bool has_rank = state->rank.size > 0;
    bool has_own = has_rank || tk_members_find(state->members, input, TK_LABELS_MEMBER);
    state->label.size = 0;
    tk_buffer_add_str(&state->label, tk_buffer_str(&state->rank));
    if (state->shared || !has_own) {
        tk_buffer_add_text(&state->label, has_rank ? " (" : "");
        add_path(state, input, index);
        tk_buffer_add_text(&state->label, has_rank ? ")" : "");
    }
    input->label = tk_arena_copy(arena, tk_buffer_str(&state->label));
    return state->label.failed || arena->failed ? tk_fail_memory(state->members->error)
                                                : TRACEKIT_OK;
}

static tracekit_status choose_all(label_chooser *state, tk_merge_inputs *inputs, tk_arena *arena)
{
    for (size_t index = 0; index < inputs->count; index++)
        TK_TRY(count_uses(state, &inputs->items[index]));
    for (size_t index = 0; index < inputs->count; index++) {
        if (inputs->items[index].label.size == 0)
            TK_TRY(choose(state, &inputs->items[index], index, arena));
    }
    return TRACEKIT_OK;
}

tracekit_status tk_choose_labels(tk_merge_inputs *inputs, const tk_members *members,
                                 tk_arena *arena)
{
    label_chooser state = {.members = members,
                           .path_ends = TK_MAP_OF(size_t),
                           .paths = TK_MAP_OF(size_t),
                           .own = TK_MAP_OF(size_t)};
    tracekit_status status = choose_all(&state, inputs, arena);
    tk_map_free(&state.path_ends);
    tk_map_free(&state.paths);
    tk_map_free(&state.own);
    tk_buffer_free(&state.rank);
    tk_buffer_free(&state.label);
    return status;
}
