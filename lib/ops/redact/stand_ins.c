#include "ops/redact/stand_ins.h"

enum {
    LONGEST_KEPT = 256
};

static uint64_t rotate(uint64_t word, unsigned bits)
{
    return word << bits | word >> (64 - bits);
}

static void mix(uint64_t v[4], int rounds)
{
    while (rounds--) {
        v[0] += v[1];
        v[2] += v[3];
        v[1] = rotate(v[1], 13) ^ v[0];
        v[3] = rotate(v[3], 16) ^ v[2];
        v[0] = rotate(v[0], 32) + v[3];
        v[2] += v[1];
        v[1] = rotate(v[1], 17) ^ v[2];
        v[3] = rotate(v[3], 21) ^ v[0];
        v[2] = rotate(v[2], 32);
    }
}

uint64_t tk_siphash(const uint64_t key[2], tk_str text)
{
    uint64_t v[4] = {key[0] ^ 0x736f6d6570736575U, key[1] ^ 0x646f72616e646f6dU,
                     key[0] ^ 0x6c7967656e657261U, key[1] ^ 0x7465646279746573U};
    for (size_t at = 0; at <= text.size; at += 8) {
        uint64_t word = at + 8 > text.size ? (uint64_t)text.size << 56 : 0;
        for (size_t byte = 0; byte < 8 && at + byte < text.size; byte++)
            word |= (uint64_t)(unsigned char)text.data[at + byte] << 8 * byte;
        v[3] ^= word;
        mix(v, 2);
        v[0] ^= word;
    }
    v[2] ^= 0xff;
    mix(v, 4);
    return v[0] ^ v[1] ^ v[2] ^ v[3];
}

static void digest(tk_str text, uint64_t words[2])
{
    words[0] = tk_siphash((uint64_t[]){0, 0}, text);
    words[1] = tk_siphash((uint64_t[]){1, 0}, text);
}

void tk_stand_ins_init(tk_stand_ins *stand_ins, tk_budget *budget)
{
    *stand_ins = (tk_stand_ins){.numbered = TK_MAP_OF(uint64_t)};
    stand_ins->numbered.arena.budget = budget;
}

void tk_stand_ins_set_key(tk_stand_ins *stand_ins, tk_str secret)
{
    stand_ins->has_key = true;
    digest(secret, stand_ins->key);
}

bool tk_stand_in_number(tk_stand_ins *stand_ins, tk_str text, uint64_t *number)
{
    if (stand_ins->has_key) {
        *number = tk_siphash(stand_ins->key, text);
        return true;
    }
    /* A screenshot looks like a path, and there may be thousands. */
    uint64_t words[2];
    if (text.size > LONGEST_KEPT) {
        digest(text, words);
        text = tk_str_of((const char *)words, sizeof words);
    }
    uint64_t *known = tk_map_get(&stand_ins->numbered, text, NULL);
    if (known && !*known)
        *known = stand_ins->numbered.entries.count;
    *number = known ? *known : 0;
    return known;
}

void tk_stand_ins_free(tk_stand_ins *stand_ins)
{
    tk_map_free(&stand_ins->numbered);
}
