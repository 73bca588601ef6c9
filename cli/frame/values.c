#include "frame/values.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <tracekit/options.h>

#define DIGITS "0123456789"
#define TOO_LARGE "it is too large"

typedef struct unit {
    const char *name;
    uint64_t worth;
} unit;

static const unit time_units[] = {
    {"ns", 1},       {"us", 1000},      {"\xc2\xb5s", 1000},  {"\xce\xbcs", 1000},
    {"ms", 1000000}, {"s", 1000000000}, {"min", 60000000000}, {"h", 3600000000000},
    {NULL, 0},
};

/* Where the decimal number that starts `text` ends; at `text` if there is none. */
static const char *skip_number(const char *text)
{
    const char *end = text + strspn(text, DIGITS);
    if (*end == '.' && strspn(end + 1, DIGITS) > 0)
        end += 1 + strspn(end + 1, DIGITS);
    return end;
}

/* The factor of the unit after the number, or 0 if either is wrong. */
static uint64_t unit_factor(const char *text, const unit *units)
{
    const char *name = skip_number(text);
    while (units->name && strcasecmp(units->name, name) != 0)
        units++;
    return name == text ? 0 : units->worth;
}

/* Multiplies digit by digit, as a double would lose the nanoseconds of a Unix time. */
static bool multiply(const char *number, uint64_t worth, int64_t *product)
{
    const char *point = number + strspn(number, DIGITS);
    uint64_t twice_fraction = 0;
    for (const char *digit = skip_number(number) - 1; digit > point; digit--)
        twice_fraction = (twice_fraction + 2 * worth * (uint64_t)(*digit - '0')) / 10;
    int64_t whole = 0;
    for (const char *digit = number; digit < point; digit++) {
        if (__builtin_mul_overflow(whole, 10, &whole) ||
            __builtin_add_overflow(whole, *digit - '0', &whole))
            return false;
    }
    return !__builtin_mul_overflow(whole, worth, &whole) &&
           !__builtin_add_overflow(whole, (twice_fraction + 1) / 2, product);
}

const char *cli_parse_duration(const char *text, int64_t *nanoseconds)
{
    const char *number = text + (*text == '-' || *text == '+');
    uint64_t worth = strcmp(number, "0") == 0 ? 1 : unit_factor(number, time_units);
    if (worth == 0)
        return "give a number with a unit, such as 250ns, 5us, 1.5ms or 2s";
    if (!multiply(number, worth, nanoseconds))
        return TOO_LARGE;
    if (*text == '-')
        *nanoseconds = -*nanoseconds;
    return NULL;
}

const char *cli_parse_size(const char *text, uint64_t *bytes)
{
    tracekit_status status = tracekit_parse_size(text, bytes);
    if (status == TRACEKIT_ERROR_LIMIT)
        return TOO_LARGE;
    return status == TRACEKIT_OK ? NULL : "give a size above 0, such as 512K, 64M or 2G";
}

const char *cli_parse_count(const char *text, int *count)
{
    int64_t number;
    if (*text == '\0' || text[strspn(text, DIGITS)] != '\0')
        return "give a whole number, 0 or more";
    if (!multiply(text, 1, &number) || number > INT_MAX)
        return TOO_LARGE;
    *count = (int)number;
    return NULL;
}

bool cli_next_choice(const char **choices, char choice[CLI_LONGEST_CHOICE])
{
    size_t size = strcspn(*choices, "|");
    snprintf(choice, CLI_LONGEST_CHOICE, "%.*s", (int)size, *choices);
    *choices += size + ((*choices)[size] == '|');
    return size > 0;
}

void cli_list_choices(const char *choices, char list[CLI_LONGEST_CHOICE_LIST])
{
    char choice[CLI_LONGEST_CHOICE];
    for (list[0] = '\0'; cli_next_choice(&choices, choice);) {
        size_t used = strlen(list);
        const char *joint = *choices ? ", " : " or ";
        snprintf(list + used, CLI_LONGEST_CHOICE_LIST - used, "%s%s", used ? joint : "", choice);
    }
}

int cli_find_choice(const char *choices, const char *text)
{
    char choice[CLI_LONGEST_CHOICE];
    for (int place = 0; cli_next_choice(&choices, choice); place++) {
        if (strcmp(choice, text) == 0)
            return place;
    }
    return -1;
}

const char *cli_take_flag(const cli_option *option, const char *text)
{
    (void)text;
    *(bool *)option->target = true;
    return NULL;
}

const char *cli_take_text(const cli_option *option, const char *text)
{
    *(const char **)option->target = text;
    return text && *text == '\0' ? "it is empty" : NULL;
}

const char *cli_take_choice(const cli_option *option, const char *text)
{
    *(int *)option->target = cli_find_choice(option->choices, text);
    return NULL;
}

const char *cli_take_count(const cli_option *option, const char *text)
{
    return cli_parse_count(text, option->target);
}

const char *cli_take_size(const cli_option *option, const char *text)
{
    return cli_parse_size(text, option->target);
}

const char *cli_take_duration(const cli_option *option, const char *text)
{
    return *text == '-' ? "it cannot be negative" : cli_parse_duration(text, option->target);
}

const char *cli_take_list(const cli_option *option, const char *text)
{
    cli_list *list = option->target;
    const char **items = realloc(list->items, (list->count + 1) * sizeof *items);
    if (!items)
        return "out of memory";
    list->items = items;
    list->items[list->count++] = text;
    return NULL;
}
