#include "split/names.h"

#include <stdio.h>
#include <string.h>

#include "frame/settings.h"

enum {
    LEAST_DIGITS = 3,
    LONGEST_LABEL = 48
};

static int before_last_dot(const char *text, int size)
{
    while (size > 0 && text[--size] != '.')
        continue;
    return size;
}

cli_piece_names cli_parse_prefix(const char *prefix)
{
    cli_piece_names names = {.stem = prefix, .stem_size = (int)strlen(prefix)};
    tracekit_compression compression = tracekit_compression_of_name(prefix);
    tracekit_format format = tracekit_format_of_name(prefix);
    if (compression > TRACEKIT_COMPRESSION_NONE)
        names.stem_size = before_last_dot(prefix, names.stem_size);
    if (format != TRACEKIT_FORMAT_AUTO)
        names.stem_size = before_last_dot(prefix, names.stem_size);
    cli_settings.format = cli_settings.format ? cli_settings.format : format;
    cli_settings.compression = cli_settings.compression ? cli_settings.compression : compression;
    return names;
}

void cli_complete_names(cli_piece_names *names, size_t count)
{
    int digits = snprintf(NULL, 0, "%zu", count);
    names->digits = digits > LEAST_DIGITS ? digits : LEAST_DIGITS;
    const char *format = tracekit_format_suffix(cli_settings.format);
    const char *compression = cli_settings.compression == TRACEKIT_COMPRESSION_GZIP   ? ".gz"
                              : cli_settings.compression == TRACEKIT_COMPRESSION_ZSTD ? ".zst"
                                                                                      : "";
    snprintf(names->extension, sizeof names->extension, "%s%s", format, compression);
}

/* A label comes from the trace, so only its letters and digits go into a name. */
static void make_safe(const char *label, char safe[LONGEST_LABEL + 2])
{
    size_t size = 0;
    for (bool gap = true; *label && size < LONGEST_LABEL; label++) {
        bool is_plain = (*label >= '0' && *label <= '9') || *label == '_' ||
                        ((*label | ' ') >= 'a' && (*label | ' ') <= 'z');
        if (is_plain && gap)
            safe[size++] = '-';
        if (is_plain)
            safe[size++] = *label;
        gap = !is_plain;
    }
    safe[size] = '\0';
}

bool cli_name_piece(const cli_piece_names *names, size_t index, const char *label,
                    char path[CLI_LONGEST_PATH])
{
    char safe[LONGEST_LABEL + 2];
    make_safe(label, safe);
    bool needs_dash = names->stem_size > 0 && !strchr("/-_.", names->stem[names->stem_size - 1]);
    return snprintf(path, CLI_LONGEST_PATH, "%.*s%s%0*zu%s%s", names->stem_size, names->stem,
                    needs_dash ? "-" : "", names->digits, index + 1, safe,
                    names->extension) < CLI_LONGEST_PATH;
}
