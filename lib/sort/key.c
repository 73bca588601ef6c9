#include "sort/key.h"

enum {
    FEW_KEYS = 24
};

static void insert_each(tk_sort_key *keys, size_t count)
{
    for (size_t index = 1; index < count; index++) {
        if (!tk_key_precedes(&keys[index], &keys[index - 1]))
            continue;
        tk_sort_key key = keys[index];
        size_t at = index;
        do {
            keys[at] = keys[at - 1];
        } while (--at > 0 && tk_key_precedes(&key, &keys[at - 1]));
        keys[at] = key;
    }
}

void tk_sort_keys(tk_sort_key *keys, size_t count, tk_sort_key *scratch)
{
    if (count <= FEW_KEYS) {
        insert_each(keys, count);
        return;
    }
    tk_sort_key *right = keys + count / 2;
    tk_sort_key *end = keys + count;
    tk_sort_keys(keys, count / 2, scratch);
    tk_sort_keys(right, count - count / 2, scratch);

    /* Only the part where the halves overlap has to move. */
    tk_sort_key *out = right;
    while (out > keys && tk_key_precedes(right, out - 1))
        out--;
    size_t moved = (size_t)(right - out);
    memcpy(scratch, out, moved * sizeof *out);
    for (const tk_sort_key *left = scratch; left < scratch + moved;)
        *out++ = right < end && tk_key_precedes(right, left) ? *right++ : *left++;
}
