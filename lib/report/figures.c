#include "report/figures.h"

#include <math.h>

#include "base/number_format.h"
#include "base/number_parse.h"
#include "base/printable.h"
#include "base/time_text.h"

void tk_add_count(tk_buffer *text, uint64_t count)
{
    char digits[TK_NUMBER_MAX];
    size_t length = (size_t)(tk_put_uint(digits, count) - digits);
    for (size_t at = 0; at < length; at++) {
        if (at && (length - at) % 3 == 0)
            tk_buffer_add_byte(text, ',');
        tk_buffer_add_byte(text, digits[at]);
    }
}

void tk_add_counted(tk_buffer *text, uint64_t count, const char *one, const char *several)
{
    tk_add_count(text, count);
    tk_buffer_printf(text, " %s", count == 1 ? one : several);
}

int64_t tk_round_clamped(double value)
{
    return fabs(value) < 0x1p63 ? llround(value) : value < 0 ? -INT64_MAX : INT64_MAX;
}

/* `value` is not negative, and fits 64 bits with its decimals, which are at most two. */
TK_ALWAYS_INLINE char *put_fixed(char *at, double value, int decimals)
{
    uint64_t scale = tk_powers_of_ten[decimals];
    uint64_t units = (uint64_t)round(value * (double)scale);
    at = tk_put_uint(at, units / scale);
    if (decimals)
        *at++ = '.';
    if (decimals == 2)
        *at++ = (char)('0' + units / 10 % 10);
    if (decimals)
        *at++ = (char)('0' + units % 10);
    return at;
}

/* `units` ends with NULL. Its first is indivisible, and each is `step` times the one before. */
TK_ALWAYS_INLINE char *put_scaled(char *at, double value, double step, const char *const *units)
{
    size_t unit = 0;
    for (; value >= 999.5 && units[unit + 1]; unit++)
        value /= step;
    at = put_fixed(at, value, unit ? (value < 99.95) + (value < 9.995) : 0);
    for (const char *letter = units[unit]; *letter; letter++)
        *at++ = *letter;
    return at;
}

static void add_up_to(tk_buffer *text, const char *start, const char *end)
{
    tk_buffer_add(text, start, (size_t)(end - start));
}

char *tk_put_length(char *at, int64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    *at = '-';
    return put_scaled(at + (nanoseconds < 0), fabs((double)nanoseconds), 1000, units);
}

void tk_add_length(tk_buffer *text, int64_t nanoseconds)
{
    char length[TK_NUMBER_MAX];
    add_up_to(text, length, tk_put_length(length, nanoseconds));
}

void tk_add_time(tk_buffer *text, int64_t nanoseconds)
{
    tk_buffer_add_text(text, tk_duration_text(nanoseconds).text);
}

void tk_add_size(tk_buffer *text, uint64_t bytes)
{
    static const char *const units[] = {"B", "K", "M", "G", "T", NULL};
    char size[TK_NUMBER_MAX];
    add_up_to(text, size, put_scaled(size, (double)bytes, 1024, units));
}

void tk_add_percent(tk_buffer *text, double fraction)
{
    double percent = fmin(fabs(fraction) * 100, 1e18);
    char digits[TK_NUMBER_MAX];
    add_up_to(text, digits, put_fixed(digits, percent, percent < 99.95));
    tk_buffer_add_byte(text, '%');
}

void tk_add_factor(tk_buffer *text, double factor)
{
    char digits[TK_NUMBER_MAX];
    factor = fmin(factor, 1e18);
    add_up_to(text, digits, put_fixed(digits, factor, (factor < 99.95) + (factor < 9.995)));
    tk_buffer_add_byte(text, 'x');
}

void tk_add_short_real(tk_buffer *text, double value)
{
    double magnitude = fabs(value);
    if (magnitude > 1e-12 && magnitude < 1e18) {
        double scale = pow(10, fmax(0, 5 - floor(log10(magnitude))));
        magnitude = round(magnitude * scale) / scale;
    }
    if (value < 0)
        tk_buffer_add_byte(text, '-');
    char digits[TK_NUMBER_MAX];
    if (magnitude < 1e18 && floor(magnitude) >= magnitude)
        tk_add_count(text, (uint64_t)magnitude);
    else
        tk_buffer_add(text, digits, (size_t)(tk_put_double(digits, magnitude) - digits));
}

void tk_add_indent(tk_buffer *text, size_t depth)
{
    const size_t deepest = 24;
    tk_buffer_printf(text, "%*s", (int)TK_MIN(depth, deepest) * 2, "");
    if (depth > deepest)
        tk_buffer_printf(text, "(%zu) ", depth);
}

void tk_add_name(tk_buffer *text, tk_str name)
{
    tk_add_printable(text, name.size ? name : TK_STR("(none)"));
}

void tk_add_folded_name(tk_buffer *text, tk_str name)
{
    size_t start = text->size;
    tk_add_name(text, name);
    for (size_t at = start; at < text->size; at++) {
        if (text->data[at] == ';')
            text->data[at] = ',';
    }
    size_t number = text->size;
    while (number > start && (tk_is_digit(text->data[number - 1]) || text->data[number - 1] == '.'))
        number--;
    if (number > 0 && number < text->size && text->data[number - 1] == ' ')
        text->data[number - 1] = '_';
}
