#include "formats/perfetto/write/stacks.h"

#include "base/json_parts.h"
#include "base/json_text.h"
#include "base/utf8.h"
#include "formats/perfetto/write/wire.h"

enum {
    DEEPEST_STACK = 1024, /* which also ends a cycle of parents */
    LONGEST_NAME = 16 * 1024
};

typedef struct stack_frame {
    uint32_t name; /* these three count from 1 */
    uint32_t module;
    uint32_t parent;
    uint32_t generation; /* the last in which it was defined as a frame, and as a stack */
    uint32_t stack_generation;
} stack_frame;

void tk_pb_stacks_start(tk_pb_stacks *stacks, tk_budget *budget)
{
    *stacks = (tk_pb_stacks){.frames = TK_MAP_OF(stack_frame),
                             .names = TK_MAP_OF(uint32_t),
                             .modules = TK_MAP_OF(uint32_t)};
    stacks->frames.arena.budget = stacks->names.arena.budget = stacks->modules.arena.budget =
        budget;
}

static uint32_t number_of(tk_pb_stacks *stacks, tk_map *map, tk_str key)
{
    uint32_t number = tk_map_index(map, key, tk_str_hash(key)) + 1;
    if (!number && !stacks->failed)
        number = tk_map_add(map, key) + 1;
    stacks->failed |= !number || stacks->text.failed;
    return number;
}

/* Adds the content of a string, or any other value as it is, to `text`. */
static tk_str add_plain(tk_pb_stacks *stacks, tk_str escaped)
{
    char *at = tk_buffer_room(&stacks->text, escaped.size);
    if (at)
        tk_buffer_commit(&stacks->text, tk_put_json_unescaped(at, escaped));
    return tk_buffer_str(&stacks->text);
}

static uint32_t label_of(tk_pb_stacks *stacks, tk_map *map, tk_str value)
{
    stacks->text.size = 0;
    return number_of(stacks, map,
                     tk_utf8_prefix(add_plain(stacks, tk_unquoted(value)), LONGEST_NAME));
}

static stack_frame *frame_at(const tk_pb_stacks *stacks, uint32_t number)
{
    return stacks->frames.entries.items[number - 1].value;
}

/* A frame's key is its id, or its parent and name. The first byte tells which. */
static uint32_t find_frame(tk_pb_stacks *stacks, tk_str id, bool is_escaped)
{
    stacks->text.size = 0;
    tk_buffer_add_byte(&stacks->text, 'i');
    if (is_escaped)
        add_plain(stacks, id);
    else
        tk_buffer_add_str(&stacks->text, id);
    return number_of(stacks, &stacks->frames, tk_buffer_str(&stacks->text));
}

void tk_pb_define_frame(tk_pb_stacks *stacks, tk_str id, tk_str value)
{
    stack_frame frame = {0};
    tk_str part;
    if (tk_json_find(value, "name", &part))
        frame.name = label_of(stacks, &stacks->names, part);
    if (tk_json_find(value, "category", &part))
        frame.module = label_of(stacks, &stacks->modules, part);
    if (tk_json_find(value, "parent", &part) && !TK_STR_IS(part, "null"))
        frame.parent = find_frame(stacks, tk_unquoted(part), true);
    uint32_t number = find_frame(stacks, id, true);
    if (number)
        *frame_at(stacks, number) = frame;
}

uint32_t tk_pb_frame_of_id(tk_pb_stacks *stacks, tk_str id)
{
    return find_frame(stacks, id, false);
}

uint32_t tk_pb_frame_of_names(tk_pb_stacks *stacks, tk_str array)
{
    uint32_t number = 0;
    tk_str name;
    for (size_t cursor = 0; tk_json_next_item(array, &cursor, &name);) {
        uint32_t key[] = {0, number, label_of(stacks, &stacks->names, name)};
        if (!(number = number_of(stacks, &stacks->frames, tk_str_of((char *)key, sizeof key))))
            break;
        frame_at(stacks, number)->parent = key[1];
        frame_at(stacks, number)->name = key[2];
    }
    return number;
}

/* Returns where the entry's further fields go, or NULL. */
static char *open_entry(tk_pb_stacks *stacks, unsigned table, uint32_t iid, size_t room,
                        char **start)
{
    char *at = tk_buffer_room(&stacks->interned, room + 4 * TK_PB_FIELD_ROOM);
    if (!at)
        return NULL;
    *start = tk_pb_put_open(at, table);
    return tk_pb_put_number(*start, TK_PB_ENTRY_IID, iid);
}

static void close_entry(tk_pb_stacks *stacks, char *start, char *end)
{
    tk_buffer_commit(&stacks->interned, tk_pb_put_close(start, end));
}

/* Returns whether it was new. */
static bool intern_text(tk_pb_stacks *stacks, const tk_map *map, unsigned table, uint32_t number)
{
    tk_map_entry entry = map->entries.items[number - 1];
    uint32_t *generation = entry.value;
    char *start;
    char *at = *generation == stacks->generation
                   ? NULL
                   : open_entry(stacks, table, number, entry.key.size, &start);
    if (at)
        close_entry(stacks, start, tk_pb_put_text(at, TK_PB_ENTRY_TEXT, entry.key));
    *generation = stacks->generation;
    return at;
}

/* Viewers want a mapping for every frame, even one without a path. */
static void intern_frame(tk_pb_stacks *stacks, uint32_t number)
{
    stack_frame *frame = frame_at(stacks, number);
    if (frame->generation == stacks->generation)
        return;
    frame->generation = stacks->generation;
    uint32_t name =
        frame->name ? frame->name : label_of(stacks, &stacks->names, TK_STR("[unknown]"));
    uint32_t module =
        frame->module ? frame->module : label_of(stacks, &stacks->modules, TK_STR(""));
    if (!name || !module)
        return;
    intern_text(stacks, &stacks->names, TK_PB_INTERNED_FUNCTION_NAMES, name);
    char *start;
    char *at;
    if (intern_text(stacks, &stacks->modules, TK_PB_INTERNED_MAPPING_PATHS, module) &&
        (at = open_entry(stacks, TK_PB_INTERNED_MAPPINGS, module, 0, &start)))
        close_entry(stacks, start, tk_pb_put_number(at, TK_PB_MAPPING_PATH, module));
    if (!(at = open_entry(stacks, TK_PB_INTERNED_FRAMES, number, 0, &start)))
        return;
    at = tk_pb_put_number(at, TK_PB_FRAME_FUNCTION, name);
    close_entry(stacks, start, tk_pb_put_number(at, TK_PB_FRAME_MAPPING, module));
}

void tk_pb_intern_stack(tk_pb_stacks *stacks, uint32_t frame)
{
    if (frame_at(stacks, frame)->stack_generation == stacks->generation)
        return;
    frame_at(stacks, frame)->stack_generation = stacks->generation;
    uint32_t path[DEEPEST_STACK];
    size_t depth = 0;
    for (uint32_t at = frame; at && depth < DEEPEST_STACK; at = frame_at(stacks, at)->parent) {
        intern_frame(stacks, at);
        path[depth++] = at;
    }
    char *start;
    char *at =
        open_entry(stacks, TK_PB_INTERNED_CALLSTACKS, frame, depth * TK_PB_FIELD_ROOM, &start);
    if (!at)
        return;
    while (depth--)
        at = tk_pb_put_number(at, TK_PB_CALLSTACK_FRAMES, path[depth]);
    close_entry(stacks, start, at);
}

void tk_pb_stacks_free(tk_pb_stacks *stacks)
{
    tk_map_free(&stacks->frames);
    tk_map_free(&stacks->names);
    tk_map_free(&stacks->modules);
    tk_buffer_free(&stacks->interned);
    tk_buffer_free(&stacks->text);
}
