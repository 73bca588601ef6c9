#include "model/rank.h"

#include "base/json_text.h"
#include "base/number_parse.h"
#include "model/threads.h"

#define INPUTS_MEMBER "mergedInputs"

enum {
    LABEL_SEED = 1,
    PID_SEED,
    DEEPEST_MERGE = 16,  /* of merges of merges; beyond it, names alone tell the rank */
    LONGEST_LABEL = 4096 /* which bounds the search in a name */
};

/* An input of a merge. One without a rank of its own may share that of the top level. */
typedef struct merged_input {
    tk_rank rank;
    bool shares_declared;
    bool is_ambiguous;
} merged_input;

void tk_ranks_init(tk_ranks *ranks, tk_budget *budget)
{
    *ranks = (tk_ranks){.inputs = TK_WORD_MAP_WITHIN(budget, merged_input)};
}

static tk_rank parse_rank(tk_str text)
{
    int64_t number;
    return tk_parse_int(text, &number) ? (tk_rank){number, true} : (tk_rank){0};
}

static tracekit_status take_declared(void *context, tk_str key, tk_str value)
{
    if (tk_is_rank_item(key, value))
        ((tk_ranks *)context)->declared = parse_rank(tk_unquoted(value));
    return TRACEKIT_OK;
}

/* "null" if there is none. */
static tk_str member_of(tk_str object, const char *key)
{
    tk_str value;
    return object.data[0] == '{' && tk_json_find(object, key, &value) ? value : TK_STR("null");
}

static bool note_input(tk_ranks *ranks, uint64_t key, merged_input input)
{
    bool added;
    merged_input *known = tk_word_map_get(&ranks->inputs, key, &added);
    if (known && added)
        *known = input;
    else if (known)
        known->is_ambiguous |=
            known->rank.number != input.rank.number || known->rank.is_known != input.rank.is_known;
    return known;
}

/* Adds a label as merge does: that of an outer merge comes first. */
static void add_label(tk_buffer *label, tk_str json)
{
    tk_str text = json.data[0] == '"' ? tk_unquoted(json) : TK_STR("");
    if (label->size && text.size)
        tk_buffer_add_text(label, ": ");
    char *at = tk_buffer_room(label, text.size);
    if (at)
        tk_buffer_commit(label, tk_put_json_unescaped(at, text));
}

static bool note_ids(tk_ranks *ranks, tk_str object, bool is_outermost)
{
    tk_str info = member_of(member_of(object, "members"), TK_RANK_MEMBER_KEY);
    merged_input input = {.rank = parse_rank(tk_unquoted(member_of(info, "rank")))};
    tk_str item;
    tk_str shared = member_of(object, "topLevel");
    for (size_t cursor = 0; is_outermost && tk_json_next_item(shared, &cursor, &item);)
        input.shares_declared |= TK_STR_IS(tk_unquoted(item), TK_RANK_MEMBER_KEY);
    ranks->is_declared_by_some |= input.shares_declared;

    tk_str pids = member_of(object, "pids");
    for (size_t cursor = 0; is_outermost && tk_json_next_item(pids, &cursor, &item);) {
        if (!note_input(ranks, tk_id_hash(tk_id_of_string(tk_unquoted(item)), PID_SEED), input))
            return false;
    }
    tk_str label = tk_buffer_str(&ranks->label);
    return label.size == 0 ||
           note_input(ranks, tk_hash_bytes(label.data, label.size, LABEL_SEED), input);
}

/* Notes an input, and those that it was merged from. */
static tracekit_status take_input(void *context, tk_str key, tk_str object)
{
    (void)key;
    tk_ranks *ranks = context;
    struct {
        tk_str inputs;
        size_t cursor;
        size_t label_size;
    } levels[DEEPEST_MERGE];
    size_t depth = 0;
    ranks->label.size = 0;
    do {
        add_label(&ranks->label, member_of(object, "label"));
        tk_str inner = member_of(member_of(object, "members"), INPUTS_MEMBER);
        if (ranks->label.failed || !note_ids(ranks, object, depth == 0))
            return tk_fail_memory(ranks->items.error);
        if (depth < DEEPEST_MERGE) {
            levels[depth].inputs = inner;
            levels[depth].cursor = 0;
            levels[depth++].label_size = ranks->label.size;
        }
        while (depth &&
               !tk_json_next_item(levels[depth - 1].inputs, &levels[depth - 1].cursor, &object))
            depth--;
        ranks->label.size = depth ? levels[depth - 1].label_size : 0;
    } while (depth);
    return TRACEKIT_OK;
}

tracekit_status tk_ranks_read(tk_ranks *ranks, const tk_event *piece, tk_error *error)
{
    bool is_merged = TK_STR_IS(piece->name, INPUTS_MEMBER);
    if (!is_merged && !TK_STR_IS(piece->name, TK_RANK_MEMBER_KEY))
        return TRACEKIT_OK;
    tk_json_items *items = &ranks->items;
    items->visit = is_merged ? take_input : take_declared;
    items->context = ranks;
    items->error = error;
    if (!ranks->is_skipping)
        TK_TRY(tk_json_items_add(items, tk_member_text(piece)));
    bool continues = piece->flags & TK_MEMBER_CONTINUES;
    ranks->is_skipping = continues && (ranks->is_skipping || items->item.size > TK_MIB(32));
    if (ranks->is_skipping || !continues) {
        tk_buffer_free(&items->item);
        *items = (tk_json_items){0};
    }
    return TRACEKIT_OK;
}

/* A label that merge has made of a rank: "rank 3", or "rank 3 (PATH)". */
static tk_rank rank_in_label(tk_str label)
{
    const tk_str prefix = TK_STR(TK_RANK_LABEL);
    if (!tk_str_starts_with(label, prefix))
        return (tk_rank){0};
    tk_str number = tk_str_of(label.data + prefix.size, label.size - prefix.size);
    const char *space = memchr(number.data, ' ', number.size);
    return parse_rank(space ? tk_str_of(number.data, (size_t)(space - number.data)) : number);
}

/* Names keep their labels even where the members were dropped, so they are the last resort. */
tk_rank tk_rank_of(const tk_ranks *ranks, tk_id pid, tk_str name)
{
    const merged_input *input = tk_word_map_find(&ranks->inputs, tk_id_hash(pid, PID_SEED));
    tk_rank named = {0};
    for (size_t start = 0, end = 0; end + 1 < name.size && end < LONGEST_LABEL; end++) {
        if (name.data[end] != ':' || name.data[end + 1] != ' ')
            continue;
        const merged_input *labelled =
            tk_word_map_find(&ranks->inputs, tk_hash_bytes(name.data, end, LABEL_SEED));
        input = labelled ? labelled : input;
        if (!named.is_known)
            named = rank_in_label(tk_str_of(name.data + start, end - start));
        start = end + 2;
    }
    if (input && input->is_ambiguous)
        return named;
    if (input && input->rank.is_known)
        return input->rank;
    bool shares = !ranks->is_declared_by_some || (input && input->shares_declared);
    bool is_merged = ranks->inputs.count > 0;
    return ranks->declared.is_known && shares && !(is_merged && named.is_known) ? ranks->declared
                                                                                : named;
}

uint64_t tk_merged_input_of(const tk_ranks *ranks, tk_str name)
{
    for (size_t end = ranks->inputs.count ? TK_MIN(name.size, LONGEST_LABEL) : 0; end-- > 0;) {
        if (name.data[end] != ':')
            continue;
        uint64_t key = tk_hash_bytes(name.data, end, LABEL_SEED);
        if (tk_word_map_find(&ranks->inputs, key))
            return key;
    }
    return 0;
}

void tk_ranks_free(tk_ranks *ranks)
{
    tk_word_map_free(&ranks->inputs);
    tk_buffer_free(&ranks->items.item);
    tk_buffer_free(&ranks->label);
    tk_ranks_init(ranks, ranks->inputs.budget);
}
