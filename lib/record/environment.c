#define _GNU_SOURCE
#include "record/environment.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/number_parse.h"
#include "record/core/embed.h"
#include "record/core/names.h"
#include "record/core/session.h"
#include "record/core/variables.h"

#define OUTPUT_PREFIX TK_OUTPUT_VARIABLE "="

/* The entry that was put in the environment, and the value that it replaced. */
static const char *diverted_entry;
static const char *given_output;

static const char *value_of(const char *name)
{
    const char *value = secure_getenv(name);
    return value && value[0] ? value : NULL;
}

bool tk_environment_ring_size(uint64_t *size)
{
    *size = 0;
    const char *text = value_of(TK_RING_VARIABLE);
    if (!text)
        return true;
    static const char units[] = "KMG";
    size_t digits = strspn(text, "0123456789");
    const char *unit = text[digits] ? strchr(units, text[digits] & ~0x20) : NULL;
    if (text[digits] && (!unit || !*unit || text[digits + 1]))
        return false;
    uint64_t factor = unit ? UINT64_C(1024) << 10 * (unit - units) : 1;
    return tk_parse_uint(tk_str_of(text, digits), size) &&
           !__builtin_mul_overflow(*size, factor, size);
}

void tk_environment_follow(void)
{
    tk_categories_suggest(value_of(TK_CATEGORIES_VARIABLE));
    tk_clock clock;
    if (tk_clock_from_text(value_of(TK_CLOCK_VARIABLE), &clock))
        tk_session_share_clock(&clock);
    const char *folder = value_of(TK_FOLDER_VARIABLE);
    uint64_t ring_size = 0;
    if (folder && tk_environment_ring_size(&ring_size))
        tk_record_into_folder(folder, ring_size, NULL);
}

const char *tk_environment_output(void)
{
    if (diverted_entry && getenv(TK_OUTPUT_VARIABLE) == diverted_entry + strlen(OUTPUT_PREFIX))
        return given_output;
    return value_of(TK_OUTPUT_VARIABLE);
}

/* Unlike setenv, one store to an existing entry cannot upset another thread's getenv. */
void tk_environment_divert_children(const char *pattern)
{
    char **place = environ;
    while (place && *place && !tk_str_starts_with(tk_str_from(*place), TK_STR(OUTPUT_PREFIX)))
        place++;
    if (!place || !*place || *place == diverted_entry)
        return;
    size_t given_size = strlen(*place) + 1;
    char *entry = tk_keep(sizeof OUTPUT_PREFIX + TK_PATH_SIZE + given_size);
    if (!entry)
        return;
    char *value = TK_PUT_LITERAL(entry, OUTPUT_PREFIX);
    if (pattern)
        tk_path_tag(value, pattern, ".%p");
    given_output = (char *)memcpy(value + TK_PATH_SIZE, *place, given_size) + strlen(OUTPUT_PREFIX);
    diverted_entry = entry;
    TK_PUBLISH(*place, entry);
}
