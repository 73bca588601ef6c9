#include "formats/cpuprofile/stacks.h"

#include <stdlib.h>

#include "base/json_text.h"

static tk_str keep_unescaped(tk_arena *arena, tk_str text)
{
    char *room = tk_arena_take(arena, text.size);
    return room ? tk_str_of(room, (size_t)(tk_put_json_unescaped(room, text) - room)) : TK_STR("");
}

/* Only its place tells one anonymous function from another: "(anonymous app.js:12)". */
static tk_str name_of_anonymous(tk_call_stacks *stacks, const tk_call *call)
{
    if (!call->url.size)
        return TK_STR("(anonymous)");
    size_t start = call->url.size;
    while (start && call->url.data[start - 1] != '/' && call->url.data[start - 1] != '\\')
        start--;
    tk_buffer *name = &stacks->key;
    name->size = 0;
    tk_buffer_add_text(name, "(anonymous ");
    tk_buffer_add(name, call->url.data + start, call->url.size - start);
    if (call->line)
        tk_buffer_printf(name, ":%lld", (long long)call->line);
    tk_buffer_add_byte(name, ')');
    return tk_arena_copy(&stacks->arena, tk_buffer_str(name));
}

/* A lack of memory shows in the arena. */
static tk_call *call_of(tk_call_stacks *stacks, const tk_call *parent, const tk_v8_node *node)
{
    tk_v8_function function = tk_v8_function_of(node);
    const uint64_t head[] = {(uintptr_t)parent, (uint64_t)function.line, (uint64_t)function.column,
                             function.name.size};
    stacks->key.size = 0;
    tk_buffer_add(&stacks->key, head, sizeof head);
    tk_buffer_add_str(&stacks->key, function.name);
    tk_buffer_add_str(&stacks->key, function.url);
    bool added;
    tk_call *call = tk_map_get(&stacks->calls, tk_buffer_str(&stacks->key), &added);
    if (call && added) {
        *call =
            (tk_call){.parent = parent,
                      .url = keep_unescaped(&stacks->arena, function.url),
                      .line = function.line,
                      .column = function.column,
                      .depth = parent ? parent->depth + 1 : 1,
                      .is_undefined = !node->call_frame.size || (parent && parent->is_undefined)};
        call->name = function.name.size ? keep_unescaped(&stacks->arena, function.name)
                                        : name_of_anonymous(stacks, call);
    }
    stacks->arena.failed |= !call || stacks->key.failed;
    return call;
}

static uint32_t shared_depth(const tk_call *a, const tk_call *b)
{
    while (a && b && a != b) {
        if (a->depth > b->depth)
            a = a->parent;
        else
            b = b->parent;
    }
    return a && b ? a->depth : 0;
}

/* A stack that would last no time gives way to the next. */
static bool change_to(tk_call_stacks *stacks, const tk_call *top, int64_t time)
{
    if (stacks->changes.count && TK_LAST(stacks->changes).time >= time)
        time = stacks->changes.items[--stacks->changes.count].time;
    const tk_call *before = stacks->changes.count ? TK_LAST(stacks->changes).top : NULL;
    return top == before ||
           (tk_budget_take(stacks->arena.budget, sizeof(tk_stack_change)) &&
            TK_PUSH(stacks->changes, (tk_stack_change){time, top, shared_depth(before, top)}));
}

static bool is_state(const tk_call *call, tk_str name)
{
    return call && !call->parent && tk_str_equal(call->name, name);
}

static bool read_samples(tk_call_stacks *stacks, tk_v8_tree *tree, tk_v8_samples *samples)
{
    tk_v8_clock clock = TK_V8_CLOCK_INIT;
    const tk_call *running = NULL;
    int64_t time = 0;
    while (!stacks->arena.failed && tk_v8_next_sample(samples)) {
        tk_v8_node *node = tk_v8_node_of(tree, samples->node);
        if (!node)
            return false;
        if (!node->data && !tk_v8_is_placeholder(node))
            node->data = call_of(stacks, NULL, node);
        const tk_call *top = node->data;
        stacks->undefined += top && top->is_undefined;
        /* V8 records no stack for a collection, which would cut every open call in two. */
        if (is_state(top, TK_STR("(garbage collector)")))
            top = call_of(stacks, running, node);
        else
            top = running = is_state(top, TK_STR("(idle)")) ? NULL : top;
        time = tk_v8_clock_step(&clock, samples);
        if (!change_to(stacks, top, time))
            return false;
    }
    return change_to(stacks, NULL, time);
}

bool tk_call_stacks_read(tk_call_stacks *stacks, tk_v8_samples *samples, tk_budget *budget)
{
    stacks->calls = TK_MAP_OF(tk_call);
    stacks->arena.budget = stacks->calls.arena.budget = budget;
    tk_v8_tree tree = tk_v8_tree_in(&stacks->arena);
    tk_v8_tree_add(&tree, &samples->parts);
    tk_v8_tree_finish(&tree);
    for (tk_v8_node *node = tree.first; node && !stacks->arena.failed; node = node->next) {
        tk_call *parent = node->parent ? node->parent->data : NULL;
        node->data = tk_v8_is_placeholder(node) ? parent : call_of(stacks, parent, node);
    }
    bool succeeded = read_samples(stacks, &tree, samples);
    tk_v8_tree_free(&tree);
    return succeeded && !stacks->arena.failed;
}

void tk_call_stacks_free(tk_call_stacks *stacks)
{
    free(stacks->changes.items);
    tk_map_free(&stacks->calls);
    tk_arena_free(&stacks->arena);
    tk_buffer_free(&stacks->key);
}
