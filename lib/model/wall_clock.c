#include "model/wall_clock.h"

#include "base/json_parts.h"
#include "base/number_format.h"
#include "base/number_parse.h"
#include "model/value_text.h"

enum {
    METADATA = 1, /* a metadata event and its argument, not a member */
    STEADY = 2,   /* not a Unix time */
    GENERAL = 4   /* a member that other producers use for other things */
};

/* Where producers declare a base. Later rows outrank earlier ones. */
static const struct declaration {
    const char *name;
    const char *key; /* within it, or NULL */
    int scale;       /* the power of ten that turns its unit into nanoseconds */
    unsigned flags;
} declarations[] = {
    {"clintercept_start_time", "start_time", 3, METADATA | STEADY}, /* OpenCL intercept layer */
    {TK_STEADY_BASE_MEMBER, NULL, 0, STEADY},
    {"otherData", "profile_start_ts", 6, GENERAL}, /* Bazel */
    {"beginningOfTime", NULL, 3, 0},               /* clang */
    {"viztracer_metadata", TK_BASE_MEMBER, 0, 0},
    {TK_BASE_MEMBER, NULL, 0, 0},
};

static const struct declaration *find_declaration(tk_str name, bool is_metadata)
{
    for (const struct declaration *row = declarations; row < declarations + TK_COUNT(declarations);
         row++) {
        if (is_metadata == (row->flags & METADATA) && tk_str_equal(name, tk_str_from(row->name)))
            return row;
    }
    return NULL;
}

bool tk_is_clock_member(tk_str key)
{
    const struct declaration *row = find_declaration(key, false);
    return row && !(row->flags & GENERAL);
}

static void take_base(tk_wall_clock *clock, const struct declaration *row, tk_str text)
{
    unsigned rank = (unsigned)(row - declarations) + 1;
    int64_t base;
    if (rank >= clock->rank && tk_parse_scaled(tk_unquoted(text), row->scale, &base, NULL)) {
        clock->base = base;
        clock->rank = rank;
    }
}

static void read_argument(tk_wall_clock *clock, const struct declaration *row,
                          const tk_event *event)
{
    const tk_arg *arg = tk_find(event->args, event->arg_count, tk_str_from(row->key));
    char text[2 * TK_NUMBER_MAX];
    if (arg && tk_type_has_text(arg->type))
        take_base(clock, row, arg->text);
    else if (arg)
        take_base(clock, row,
                  tk_str_of(text, (size_t)(tk_put_value(text, arg, &(size_t){0}) - text)));
}

static void read_piece(tk_wall_clock *clock, const struct declaration *row, const tk_event *piece)
{
    tk_str text = tk_member_text(piece);
    if (clock->size + text.size <= sizeof clock->text)
        tk_put_bytes(clock->text + clock->size, text.data, text.size);
    clock->size += text.size;
    if (piece->flags & TK_MEMBER_CONTINUES)
        return;
    text = tk_str_of(clock->text, clock->size);
    if (clock->size <= sizeof clock->text && (!row->key || tk_json_find(text, row->key, &text)))
        take_base(clock, row, text);
    clock->size = 0;
}

void tk_wall_clock_read(tk_wall_clock *clock, const tk_event *event)
{
    bool is_metadata = event->phase == TRACEKIT_PHASE_METADATA;
    const struct declaration *row = find_declaration(event->name, is_metadata);
    if (row)
        (is_metadata ? read_argument : read_piece)(clock, row, event);
}

bool tk_steady_clock_base(const tk_wall_clock *clock, int64_t *base)
{
    *base = clock->base;
    return clock->rank && (declarations[clock->rank - 1].flags & STEADY);
}

bool tk_wall_clock_base(const tk_wall_clock *clock, int64_t first, int64_t last, int64_t *base)
{
    bool unix_times = tk_is_unix_time(first) || tk_is_unix_time(last);
    bool is_steady = tk_steady_clock_base(clock, base);
    if (unix_times || is_steady)
        *base = 0;
    return unix_times || (clock->rank && !is_steady);
}
