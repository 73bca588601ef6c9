#include "ops/filter/comparison.h"

#include "base/number_parse.h"

static bool parse_number(tk_str text, tk_number_bound *number)
{
    int64_t integer;
    *number = (tk_number_bound){.is_whole = true, .is_set = true};
    if (tk_parse_int(text, &integer)) {
        number->word = (uint64_t)integer;
        number->real = (double)integer;
        return true;
    }
    if (tk_str_starts_with(text, TK_STR("0x")) ? tk_parse_hex(text, &number->word)
                                               : tk_parse_uint(text, &number->word)) {
        number->real = (double)number->word;
        return true;
    }
    number->is_whole = false;
    return tk_parse_double(text, &number->real);
}

/* Whole numbers that round to one double are close, so their difference has the right sign. */
static bool is_below(const tk_number_bound *a, const tk_number_bound *b, bool or_equal)
{
    if (a->real < b->real || a->real > b->real)
        return a->real < b->real;
    int64_t difference = a->is_whole && b->is_whole ? (int64_t)(a->word - b->word) : 0;
    return difference < 0 || (or_equal && difference == 0);
}

static tk_str without_spaces(const char *start, const char *end)
{
    while (start < end && *start == ' ')
        start++;
    while (start < end && end[-1] == ' ')
        end--;
    return tk_str_of(start, (size_t)(end - start));
}

bool tk_parse_comparison(const char *text, tk_str *key, tk_comparison *comparison)
{
    const char *sign = text + strcspn(text, "=");
    while (sign > text && *sign != '<' && *sign != '>')
        sign--;
    if (sign == text)
        return false;
    bool is_inclusive = sign[1] == '=';
    tk_number_bound bound;
    if (!parse_number(without_spaces(sign + 1 + is_inclusive, sign + strlen(sign)), &bound))
        return false;
    bound.is_inclusive = is_inclusive;
    *(*sign == '<' ? &comparison->high : &comparison->low) = bound;
    *key = without_spaces(text, sign);
    return true;
}

void tk_join_comparisons(tk_comparison *a, tk_comparison *b)
{
    tk_comparison *lower = a->low.is_set ? a : b;
    tk_comparison *upper = a->low.is_set ? b : a;
    if (!lower->low.is_set || lower->high.is_set || !upper->high.is_set || upper->low.is_set ||
        !is_below(&lower->low, &upper->high, lower->low.is_inclusive && upper->high.is_inclusive))
        return;
    lower->high = upper->high;
    upper->low = lower->low;
}

bool tk_comparison_holds(const tk_comparison *comparison, tk_str value)
{
    const tk_number_bound *low = &comparison->low;
    const tk_number_bound *high = &comparison->high;
    tk_number_bound number;
    return parse_number(value, &number) &&
           (!low->is_set || is_below(low, &number, low->is_inclusive)) &&
           (!high->is_set || is_below(&number, high, high->is_inclusive));
}
