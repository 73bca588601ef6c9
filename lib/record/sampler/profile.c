/* The sampler's store as a profile. Only a program that asks for one needs libelf. */
#include <stdlib.h>

#include <tracekit/sampler.h>

#include "analysis/profile/profile.h"
#include "record/sampler/hits.h"
#include "record/sampler/store.h"
#include "record/symbols/symbols.h"

typedef struct known_mapping {
    tk_mapping mapping;
    tk_str path;
} known_mapping;

typedef struct naming {
    tk_symbols symbols;
    TK_ARRAY(known_mapping) mappings;
} naming;

static const known_mapping *mapping_of(naming *names, uint64_t address)
{
    for (size_t i = 0; i < names->mappings.count; i++) {
        if (tk_mapping_holds(&names->mappings.items[i].mapping, address))
            return &names->mappings.items[i];
    }
    known_mapping found;
    char path[TK_MAPPING_MAX_PATH];
    if (!tk_mapping_find(address, &found.mapping, path))
        return NULL;
    found.path = tk_arena_copy(&names->symbols.arena, tk_str_from(path));
    if (TK_PUSH(names->mappings, found))
        return &TK_LAST(names->mappings);
    names->symbols.arena.failed = true;
    return NULL;
}

static tk_str function_at(naming *names, uint64_t address)
{
    const known_mapping *in = mapping_of(names, address);
    tk_str name =
        in ? tk_symbols_function(&names->symbols, &in->mapping, in->path, address) : TK_STR("");
    return name.size ? name : tk_symbols_module(&names->symbols, in ? in->path : TK_STR(""));
}

/* `frames` takes the innermost span of each node. */
static void add_nodes(tk_profile *profile, const tk_sample_store *store, tk_frame **frames)
{
    naming names = {0};
    for (uint32_t i = 0; i <= store->last_node; i++) {
        const tk_sample_node *node = &store->nodes[i];
        tk_str text = tk_store_text(store, node);
        frames[i] = i ? frames[node->parent] : tk_profile_root(profile);
        if (i && node->kind == TK_NODE_SPAN)
            frames[i] = tk_profile_enter(profile, frames[i], text);
        if (!node->weight)
            continue;
        bool has_address = node->kind == TK_NODE_ADDRESS;
        const tk_sample_node *above = has_address ? &store->nodes[node->parent] : node;
        tk_profile_add_sample(profile, frames[i],
                              above->kind == TK_NODE_ACTIVITY ? tk_store_text(store, above)
                                                              : TK_STR(""),
                              has_address ? function_at(&names, tk_load64(text.data)) : TK_STR(""),
                              (double)node->weight);
    }
    if (names.symbols.arena.failed)
        tk_fail_memory(&profile->error);
    tk_symbols_free(&names.symbols);
    free(names.mappings.items);
}

tracekit_profile *tracekit_sampler_profile(void)
{
    tk_profile *profile = tk_profile_new();
    if (!profile)
        return NULL;
    tk_sample_store *store = tk_sampler_copy_store();
    tk_frame **frames = store ? calloc(store->last_node + 1, sizeof(tk_frame *)) : NULL;
    if (frames)
        add_nodes(profile, store, frames);
    else
        tk_fail_memory(&profile->error);
    free(frames);
    free(store);

    const char *name = NULL;
    uint64_t count = 0;
    for (size_t i = 0; tk_hits_get(i, &name, &count); i++)
        tk_profile_add_hits(profile, tk_str_from(name), (double)count);
    tk_profile_finish(profile);
    return profile;
}

tracekit_status tracekit_sampler_print(FILE *stream)
{
    if (!stream)
        return TRACEKIT_ERROR_USAGE;
    tracekit_profile *profile = tracekit_sampler_profile();
    tracekit_status status = tracekit_profile_write(profile, NULL, tracekit_to_stream, stream);
    tracekit_profile_free(profile);
    return status;
}
