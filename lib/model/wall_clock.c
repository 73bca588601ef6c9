#include "model/wall_clock.h"

#include "base/json_parts.h"
#include "base/number_parse.h"

typedef struct clock_member {
    const char *key;
    int scale;   /* the power of ten that turns its unit into nanoseconds */
    bool nested; /* it is an object that holds TK_BASE_MEMBER */
} clock_member;

/* Later ones outrank earlier ones. */
static const clock_member clock_members[] = {
    {"beginningOfTime", 3, false},
    {"viztracer_metadata", 0, true},
    {TK_BASE_MEMBER, 0, false},
};

/* From 1, or 0 for a key that declares no base. */
static unsigned rank_of(tk_str key)
{
    unsigned rank = TK_COUNT(clock_members);
    while (rank > 0 && !tk_str_equal(key, tk_str_from(clock_members[rank - 1].key)))
        rank--;
    return rank;
}

bool tk_is_clock_member(tk_str key)
{
    return rank_of(key) > 0;
}

static bool parse_base(const clock_member *member, tk_str text, int64_t *base)
{
    return (!member->nested || tk_json_find(text, TK_BASE_MEMBER, &text)) &&
           tk_parse_scaled(tk_unquoted(text), member->scale, base, NULL);
}

void tk_wall_clock_read(tk_wall_clock *clock, const tk_event *piece)
{
    unsigned rank = rank_of(piece->name);
    if (rank == 0)
        return;
    tk_str text = tk_member_text(piece);
    if (clock->size + text.size <= sizeof clock->text)
        tk_put_bytes(clock->text + clock->size, text.data, text.size);
    clock->size += text.size;
    if (piece->flags & TK_MEMBER_CONTINUES)
        return;

    const clock_member *member = &clock_members[rank - 1];
    int64_t base;
    if (rank >= clock->rank && clock->size <= sizeof clock->text &&
        parse_base(member, tk_str_of(clock->text, clock->size), &base)) {
        clock->member = member->key;
        clock->base = base;
        clock->rank = rank;
    }
    clock->size = 0;
}

bool tk_wall_clock_base(const tk_wall_clock *clock, int64_t first, int64_t last, int64_t *base)
{
    bool unix_times = tk_is_unix_time(first) || tk_is_unix_time(last);
    *base = unix_times ? 0 : clock->base;
    return unix_times || clock->member;
}
