#include "formats/ninja/edges.h"

#include <stdlib.h>

#include "base/text_parts.h"

/* By start, the longest first, and so that the entries of an edge come together. */
static int compare_entries(const void *left, const void *right)
{
    const tk_ninja_entry *a = *(const tk_ninja_entry *const *)left;
    const tk_ninja_entry *b = *(const tk_ninja_entry *const *)right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->end != b->end)
        return a->end > b->end ? -1 : 1;
    int order = tk_str_compare(a->hash, b->hash);
    return order ? order : (a > b) - (a < b);
}

static int compare_places(const void *left, const void *right)
{
    const tk_ninja_entry *a = ((const tk_ninja_edge *)left)->entries[0];
    const tk_ninja_entry *b = ((const tk_ninja_edge *)right)->entries[0];
    return (a > b) - (a < b);
}

/*
 * Gives each edge, by its start, the first lane that is free. `busy` is a tree: the leaves tell
 * until when each lane is busy, and each other node holds the least of its two children.
 */
static bool choose_lanes(tk_ninja_edges *edges)
{
    size_t leaves = 1;
    while (leaves < edges->list.count)
        leaves *= 2;
    int64_t *busy = calloc(2 * leaves, sizeof *busy);
    for (size_t index = 0; busy && index < edges->list.count; index++) {
        tk_ninja_edge *edge = &edges->list.items[index];
        const tk_ninja_entry *entry = edge->entries[0];
        size_t node = 1;
        while (node < leaves)
            node = 2 * node + (busy[2 * node] > entry->start);
        edge->lane = (uint32_t)(node - leaves);
        /* An edge of no length would hold another of its time as its child. */
        busy[node] = TK_MAX(entry->end, entry->start + 1);
        while (node /= 2)
            busy[node] = TK_MIN(busy[2 * node], busy[2 * node + 1]);
    }
    bool succeeded = busy != NULL;
    free(busy);
    return succeeded;
}

bool tk_ninja_find_edges(tk_ninja_edges *edges, const tk_ninja_log *log,
                         const tk_ninja_build *build)
{
    size_t count = build->end - build->first;
    edges->list.count = 0;
    if (!TK_RESERVE(edges->entries, count) || !TK_RESERVE(edges->list, count))
        return false;
    const tk_ninja_entry **entries = edges->entries.items;
    for (size_t index = 0; index < count; index++)
        entries[index] = &log->entries.items[build->first + index];
    qsort((void *)entries, count, sizeof(const tk_ninja_entry *), compare_entries);
    for (size_t index = 0; index < count; index++) {
        if (index == 0 || !tk_ninja_same_edge(entries[index - 1], entries[index]))
            edges->list.items[edges->list.count++] = (tk_ninja_edge){.entries = entries + index};
        TK_LAST(edges->list).count++;
    }
    if (!choose_lanes(edges))
        return false;
    qsort(edges->list.items, edges->list.count, sizeof(tk_ninja_edge), compare_places);
    return true;
}

/* CMake lists some outputs a second time, by their absolute paths. */
static bool repeats_output(const tk_map *outputs, tk_str path)
{
    bool is_absolute = path.data[0] == '/' || (path.size > 1 && path.data[1] == ':');
    while (is_absolute && path.size) {
        tk_take_until(&path, '/');
        if (tk_map_find(outputs, path))
            return true;
    }
    return false;
}

void tk_ninja_add_name(tk_buffer *name, const tk_ninja_edge *edge)
{
    tk_map outputs = TK_MAP_OF(bool);
    for (size_t index = 0; edge->count > 1 && index < edge->count; index++)
        name->failed |= !tk_map_get(&outputs, edge->entries[index]->output, NULL);
    const char *separator = "";
    for (size_t index = 0; index < edge->count; index++) {
        if (repeats_output(&outputs, edge->entries[index]->output))
            continue;
        tk_buffer_add_text(name, separator);
        tk_buffer_add_str(name, edge->entries[index]->output);
        separator = ", ";
    }
    tk_map_free(&outputs);
}

void tk_ninja_edges_free(tk_ninja_edges *edges)
{
    free(edges->list.items);
    free((void *)edges->entries.items);
}
