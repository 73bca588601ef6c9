/*
 * The tokenizer's values. Compiled once for each processor: see range_events.h.
 *
 * Each scan returns the end of what it took, or NULL if that is not strictly valid. The zeros after
 * the text are never valid, so nothing checks a bound.
 */
#ifndef TK_FORMATS_JSON_RANGE_VALUES_H
#define TK_FORMATS_JSON_RANGE_VALUES_H

#include <math.h>

#include "base/json_text.h"
#include "base/number_format.h"
#include "base/number_parse.h"
#include "base/scan.h"
#include "base/utf8.h"
#include "formats/json/range.h"
#include "formats/json/values.h"
#include "formats/json_syntax/faults.h"

typedef struct scanner {
    tk_arena *arena;
    uint32_t line;
    const char *last_break; /* the last line break passed, or NULL */
    const char *pair;       /* the first escaped surrogate pair of this event, or NULL */
    uint64_t faults;        /* a bit for each that this event has */
    size_t loose_spots;     /* counts what compact text would not have */
    bool recovered;
} scanner;

TK_ALWAYS_INLINE const char *skip_space(scanner *scan, const char *at)
{
    if (TK_LIKELY((unsigned char)*at > ' '))
        return at;
    scan->loose_spots++;
    do {
        if (*at == '\n') {
            scan->line++;
            scan->last_break = at;
        } else if (*at != ' ' && *at != '\t' && *at != '\r') {
            break;
        }
    } while ((unsigned char)*++at <= ' ');
    return at;
}

TK_ALWAYS_INLINE const char *skip_colon(scanner *scan, const char *at)
{
    if (TK_LIKELY(*at == ':') && TK_LIKELY((unsigned char)at[1] > ' '))
        return at + 1;
    /* The two common styles of indented JSON. */
    scan->loose_spots++;
    if (tk_same_bytes(at, ": ", 2) && (unsigned char)at[2] > ' ')
        return at + 2;
    if (tk_same_bytes(at, " : ", 3) && (unsigned char)at[3] > ' ')
        return at + 3;
    if (*(at = skip_space(scan, at)) != ':')
        return NULL;
    return skip_space(scan, at + 1);
}

/* Goes on from a byte that is not plain to the closing quote. */
static const char *find_closing_quote(scanner *scan, const char *at, bool *has_escapes)
{
    for (size_t length; *at != '"'; at = skip_plain(at + length)) {
        if (*at == '\\') {
            int32_t code_point = tk_json_escape(at, TK_BUFFER_SLACK, &length);
            if (code_point < 0 || (code_point >= 0xd800 && code_point < 0xe000))
                return NULL;
            if (code_point > 0xffff) {
                scan->pair = scan->pair ? scan->pair : at;
                scan->faults |= UINT64_C(1) << TK_FAULT_JSON_SURROGATE_PAIR;
                scan->loose_spots++;
            }
            *has_escapes = true;
        } else if ((length = tk_utf8_length(at, TK_BUFFER_SLACK)) < 2) {
            return NULL;
        }
    }
    return at;
}

static const char *scan_special_string(scanner *scan, const char *start, const char *special,
                                       tk_str *text)
{
    bool has_escapes = false;
    const char *end = find_closing_quote(scan, special, &has_escapes);
    if (!end)
        return NULL;
    *text = tk_str_of(start, (size_t)(end - start));
    if (has_escapes) {
        char *decoded = tk_arena_take(scan->arena, text->size);
        if (!decoded)
            return NULL;
        *text = tk_str_of(decoded, (size_t)(tk_put_json_unescaped(decoded, *text) - decoded));
    }
    return end + 1;
}

TK_ALWAYS_INLINE const char *scan_string(scanner *scan, const char *quote, tk_str *text)
{
    const char *end = skip_plain(quote + 1);
    if (TK_UNLIKELY(*end != '"'))
        return scan_special_string(scan, quote + 1, end, text);
    *text = tk_str_of(quote + 1, (size_t)(end - quote - 1));
    return end + 1;
}

TK_ALWAYS_INLINE const char *skip_string(scanner *scan, const char *quote)
{
    bool has_escapes;
    const char *end = skip_plain(quote + 1);
    if (TK_UNLIKELY(*end != '"') && !(end = find_closing_quote(scan, end, &has_escapes)))
        return NULL;
    return end + 1;
}

/* Reads the digits among the next eight bytes, all at once, and returns how many there are. */
TK_ALWAYS_INLINE unsigned read_eight_digits(const char *at, uint64_t *value)
{
    uint64_t digits = tk_load64(at) ^ TK_EACH_BYTE('0');
    uint64_t others = ((digits + TK_EACH_BYTE(0x76)) | digits) & TK_EACH_BYTE(0x80);
    unsigned count = others ? (unsigned)tk_first_marked(others) : 8;
    digits = count ? digits << (64 - 8 * count) : 0;
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ffU;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffffU;
    *value = (uint32_t)(digits * 10000 + (digits >> 32));
    return count;
}

/* Up to 16 digits without a leading zero; the caller looks at what follows them. */
TK_ALWAYS_INLINE const char *scan_digits(const char *at, uint64_t *value)
{
    if (!tk_is_digit(at[1])) {
        *value = (uint64_t)(*at - '0');
        return tk_is_digit(*at) ? at + 1 : NULL;
    }
    if (TK_UNLIKELY(*at < '1' || *at > '9'))
        return NULL;
    unsigned count = read_eight_digits(at, value);
    if (count < 8 || !tk_is_digit(at[8]))
        return at + count;
    if (!tk_is_digit(at[9])) {
        *value = *value * 10 + (uint64_t)(at[8] - '0');
        return at + 9;
    }
    uint64_t rest;
    count = read_eight_digits(at + 8, &rest);
    *value = *value * tk_powers_of_ten[count] + rest;
    return at + 8 + count;
}

/* Digits, points and exponents are all that can continue a number. */
TK_ALWAYS_INLINE bool ends_number(char byte)
{
    return TK_LIKELY(byte == ',') || byte == '}' || (unsigned char)byte <= ' ' || byte == ']';
}

TK_ALWAYS_INLINE const char *scan_natural(const char *at, uint64_t *value)
{
    const char *end = scan_digits(at, value);
    return end && ends_number(*end) ? end : NULL;
}

/* The common form of a time: microseconds with no sign or exponent, and at most seven decimals. */
TK_ALWAYS_INLINE const char *scan_simple_time(const char *at, int64_t *time)
{
    uint64_t whole;
    uint64_t nanoseconds = 0;
    at = scan_digits(at, &whole);
    if (TK_UNLIKELY(!at || whole >= INT64_MAX / 1000))
        return NULL;
    if (*at == '.') {
        unsigned decimals = read_eight_digits(at + 1, &nanoseconds);
        if (TK_UNLIKELY(decimals == 0 || decimals == 8))
            return NULL;
        if (decimals != 3)
            nanoseconds = (nanoseconds * tk_powers_of_ten[7 - decimals] + 5000) / 10000;
        at += 1 + decimals;
    }
    *time = (int64_t)(whole * 1000 + nanoseconds);
    return TK_LIKELY(ends_number(*at)) ? at : NULL;
}

TK_ALWAYS_INLINE const char *skip_word(const char *at, tk_str word)
{
    return tk_same_bytes(at, word.data, word.size) ? at + word.size : NULL;
}

TK_NEVER_INLINE static void check_fraction(scanner *scan, const char *number, size_t length)
{
    if (tk_has_long_fraction(tk_str_of(number, length))) {
        scan->faults |= UINT64_C(1) << TK_FAULT_JSON_LONG_FRACTION;
        scan->loose_spots++;
    }
}

TK_ALWAYS_INLINE const char *skip_scalar(scanner *scan, const char *at)
{
    if (*at == 't' || *at == 'n')
        return skip_word(at, *at == 't' ? TK_STR("true") : TK_STR("null"));
    if (*at == 'f')
        return skip_word(at, TK_STR("false"));
    uint64_t unused;
    const char *end = tk_is_digit(*at) ? scan_natural(at, &unused) : NULL;
    if (end)
        return end;
    size_t length = tk_json_number_length(at, SIZE_MAX);
    if (TK_UNLIKELY(length > TK_MOST_FRACTION_DIGITS))
        check_fraction(scan, at, length);
    return length ? at + length : NULL;
}

static const char *skip_container(scanner *scan, const char *at, unsigned depth)
{
    char closer = *at == '{' ? '}' : ']';
    if (depth > TK_JSON_MAX_DEPTH)
        return NULL;
    at = skip_space(scan, at + 1);
    if (*at == closer)
        return at + 1;
    for (;; at = skip_space(scan, at + 1)) {
        if (closer == '}' &&
            !(*at == '"' && (at = skip_string(scan, at)) && (at = skip_colon(scan, at))))
            return NULL;
        if (*at == '"')
            at = skip_string(scan, at);
        else
            at = *at == '{' || *at == '[' ? skip_container(scan, at, depth + 1)
                                          : skip_scalar(scan, at);
        if (!at)
            return NULL;
        at = skip_space(scan, at);
        if (*at != ',')
            return *at == closer ? at + 1 : NULL;
    }
}

static const char *scan_nested(scanner *scan, const char *start, unsigned depth, tk_arg *value)
{
    size_t loose_spots = scan->loose_spots;
    const char *end = skip_container(scan, start, depth);
    if (!end)
        return NULL;
    value->type = TRACEKIT_TYPE_JSON;
    value->text = tk_str_of(start, (size_t)(end - start));
    if (scan->loose_spots != loose_spots) {
        char *compact = tk_arena_take(scan->arena, value->text.size);
        if (!compact)
            return NULL;
        value->text =
            tk_str_of(compact, (size_t)(tk_put_json_compact(compact, value->text) - compact));
    }
    return end;
}

static const char *scan_nonfinite(const char *at, tk_arg *value)
{
    value->type = TRACEKIT_TYPE_DOUBLE;
    if (*at == 'N') {
        value->real = (double)NAN;
        return skip_word(at, TK_STR("NaN"));
    }
    value->real = *at == '-' ? -HUGE_VAL : HUGE_VAL;
    return skip_word(at + (*at == '-'), TK_STR("Infinity"));
}

static const char *scan_other_value(scanner *scan, const char *at, unsigned depth, tk_arg *value)
{
    if (*at == '{' || *at == '[')
        return scan_nested(scan, at, depth + 1, value);
    const char *end = skip_scalar(scan, at);
    if (!end)
        return scan->recovered ? scan_nonfinite(at, value) : NULL;
    if (*at == 't' || *at == 'f' || *at == 'n') {
        value->type = *at == 'n' ? TRACEKIT_TYPE_NULL : TRACEKIT_TYPE_BOOL;
        value->integer = *at == 't';
    } else {
        tk_json_read_number(tk_str_of(at, (size_t)(end - at)), value);
    }
    return end;
}

/* Sets all of `value` but its key. `depth` counts the containers around it. */
TK_ALWAYS_INLINE const char *scan_value(scanner *scan, const char *at, unsigned depth,
                                        tk_arg *value)
{
    if (*at == '"') {
        value->type = TRACEKIT_TYPE_STRING;
        return scan_string(scan, at, &value->text);
    }
    const char *end = tk_is_digit(*at) ? scan_natural(at, &value->word) : NULL;
    value->type = TRACEKIT_TYPE_INT;
    return end ? end : scan_other_value(scan, at, depth, value);
}

#endif
