/* The tokenizer for any processor, which scans eight bytes at a time. */
#include "base/scan.h"
#include "formats/json/range.h"

TK_ALWAYS_INLINE const char *skip_plain(const char *at)
{
    for (;; at += 8) {
        uint64_t marks = tk_mark_special(tk_load64(at));
        if (marks)
            return at + tk_first_marked(marks);
    }
}

static size_t count_line_breaks(const char *text, size_t size)
{
    size_t count = 0;
    for (size_t at = 0; at < size; at++)
        count += text[at] == '\n';
    return count;
}

#include "formats/json/range_events.h"

const tk_json_tokenizer tk_json_portable_tokenizer = {parse_range, advance_place};

const tk_json_tokenizer *tk_json_best_tokenizer(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2"))
        return &tk_json_avx2_tokenizer;
#endif
    return &tk_json_portable_tokenizer;
}
