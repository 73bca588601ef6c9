#include "record/sampler/store.h"

#include "base/compiler.h"

static bool is_node(const tk_sample_store *store, uint32_t index, tk_node_kind kind, tk_str text)
{
    const tk_sample_node *node = &store->nodes[index];
    return node->kind == kind && tk_str_equal(text, tk_store_text(store, node));
}

uint32_t tk_store_enter(tk_sample_store *store, uint32_t parent, tk_node_kind kind, tk_str text)
{
    if (parent && is_node(store, parent, kind, text))
        return parent;
    size_t slot = tk_hash_bytes(text.data, text.size, parent) % TK_COUNT(store->slots);
    for (; store->slots[slot]; slot = (slot + 1) % TK_COUNT(store->slots)) {
        uint32_t index = store->slots[slot];
        if (store->nodes[index].parent == parent && is_node(store, index, kind, text))
            return index;
    }
    if (store->last_node + 1 == TK_STORE_NODES || text.size > TK_STORE_TEXT - store->text_size)
        return parent;
    store->nodes[++store->last_node] = (tk_sample_node){
        .parent = parent, .kind = kind, .text_at = store->text_size, .text_size = text.size};
    tk_put_bytes(store->text + store->text_size, text.data, text.size);
    store->text_size += text.size;
    store->slots[slot] = store->last_node;
    return store->last_node;
}
