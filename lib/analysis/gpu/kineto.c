#include "analysis/gpu/kineto.h"

#include "base/number_parse.h"

bool tk_step_number(tk_str name, int64_t *number)
{
    const tk_str prefix = TK_STR("ProfilerStep#");
    return tk_str_starts_with(name, prefix) &&
           tk_parse_int(tk_str_of(name.data + prefix.size, name.size - prefix.size), number) &&
           *number >= 0;
}

/* In any case, and whatever underscores part it. `word` has only small letters. */
static bool holds_word(tk_str text, const char *word)
{
    for (size_t start = 0; start < text.size; start++) {
        const char *wanted = word;
        for (size_t at = start; at < text.size && *wanted; at++) {
            if ((text.data[at] | ' ') == *wanted)
                wanted++;
            else if (text.data[at] != '_' || wanted == word)
                break;
        }
        if (!*wanted)
            return true;
    }
    return false;
}

static bool names_ccl(tk_str name)
{
    for (size_t at = 0; at + 4 <= name.size; at++) {
        char first = (char)(name.data[at] | ' ');
        if ((first == 'n' || first == 'r') && holds_word(tk_str_of(name.data + at + 1, 3), "ccl"))
            return true;
    }
    return false;
}

tk_work_class tk_class_of_kernel(tk_str name)
{
    if (names_ccl(name) || holds_word(name, "crossdevicereduce"))
        return TK_COMMUNICATION;
    /* ROCm up to 7.1 reports some copies and fills as kernels. */
    bool moves_memory = tk_str_starts_with(name, TK_STR("MEMORY_COPY_")) ||
                        tk_str_starts_with(name, TK_STR("__amd_rocclr_copyBuffer")) ||
                        tk_str_starts_with(name, TK_STR("__amd_rocclr_fillBuffer"));
    return moves_memory ? TK_MEMORY : TK_COMPUTE;
}

static uint64_t hash_arg(const tk_arg *arg, uint64_t seed)
{
    if (!arg)
        return seed;
    return tk_type_has_text(arg->type) ? tk_hash_bytes(arg->text.data, arg->text.size, seed)
                                       : tk_hash_pair(arg->word, seed);
}

tk_collective_kind tk_collective_kind_of(const tk_event *kernel)
{
    tk_str given = tk_arg_string_or_empty(TK_ARG(kernel, TK_COLLECTIVE_ARG));
    tk_str name = given.size ? given : kernel->name;
    return (tk_collective_kind){
        .group =
            hash_arg(TK_ARG(kernel, TK_GROUP_ARG), hash_arg(TK_ARG(kernel, TK_GROUP_RANKS_ARG), 0)),
        .is_point_to_point = TK_STR_IS(given, "send") || TK_STR_IS(given, "recv"),
        .holds_all = holds_word(name, "allreduce") || holds_word(name, "allgather") ||
                     holds_word(name, "reducescatter")};
}
