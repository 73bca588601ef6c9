#include "report/figures.h"

#include <inttypes.h>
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

/* `value` is not negative, and fits 64 bits with its decimals. */
static void add_fixed(tk_buffer *text, double value, int decimals)
{
    uint64_t scale = tk_powers_of_ten[decimals];
    uint64_t units = (uint64_t)round(value * (double)scale);
    tk_buffer_printf(text, "%" PRIu64, units / scale);
    if (decimals)
        tk_buffer_printf(text, ".%0*" PRIu64, decimals, units % scale);
}

/* `units` ends with NULL. Its first is indivisible, and each is `step` times the one before. */
static void add_scaled(tk_buffer *text, double value, double step, const char *const *units)
{
    size_t unit = 0;
    for (; value >= 999.5 && units[unit + 1]; unit++)
        value /= step;
    add_fixed(text, value, unit ? (value < 99.95) + (value < 9.995) : 0);
    tk_buffer_add_text(text, units[unit]);
}

void tk_add_length(tk_buffer *text, int64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s", NULL};
    if (nanoseconds < 0)
        tk_buffer_add_byte(text, '-');
    add_scaled(text, fabs((double)nanoseconds), 1000, units);
}

void tk_add_time(tk_buffer *text, int64_t nanoseconds)
{
    tk_buffer_add_text(text, tk_duration_text(nanoseconds).text);
}

void tk_add_size(tk_buffer *text, uint64_t bytes)
{
    static const char *const units[] = {"B", "K", "M", "G", "T", NULL};
    add_scaled(text, (double)bytes, 1024, units);
}

void tk_add_percent(tk_buffer *text, double fraction)
{
    double percent = fmin(fabs(fraction) * 100, 1e18);
    add_fixed(text, percent, percent < 99.95);
    tk_buffer_add_byte(text, '%');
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
