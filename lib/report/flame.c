#include "report/flame.h"

#include <stdlib.h>

static bool add_frame(tk_flame *flame, uint32_t parent, uint32_t name)
{
    return flame->frames.count < UINT32_MAX &&
           tk_budget_take(flame->children.budget, 2 * sizeof(tk_flame_frame)) &&
           TK_PUSH(flame->frames, (tk_flame_frame){.parent = parent, .name = name});
}

void tk_flame_init(tk_flame *flame, tk_budget *budget)
{
    *flame = (tk_flame){.names = TK_MAP_OF(bool), .children = TK_WORD_MAP_WITHIN(budget, uint32_t)};
    flame->names.arena.budget = budget;
    flame->failed = !add_frame(flame, 0, TK_MAP_ABSENT);
}

uint32_t tk_flame_enter(tk_flame *flame, uint32_t parent, tk_str name)
{
    if (flame->failed)
        return 0;
    uint32_t place = tk_map_index(&flame->names, name, tk_str_hash(name));
    if (place == TK_MAP_ABSENT)
        place = tk_map_add(&flame->names, name);
    uint32_t *child = place == TK_MAP_ABSENT
                          ? NULL
                          : tk_word_map_get(&flame->children, (uint64_t)parent << 32 | place, NULL);
    if (child && !*child && add_frame(flame, parent, place))
        *child = (uint32_t)flame->frames.count - 1;
    flame->failed = !child || !*child;
    return flame->failed ? 0 : *child;
}

void tk_flame_free(tk_flame *flame)
{
    free(flame->frames.items);
    tk_map_free(&flame->names);
    tk_word_map_free(&flame->children);
}
