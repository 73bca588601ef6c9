#include "formats/table.h"

#include <strings.h>

extern const tk_format tk_json_format, tk_json_array_format, tk_json_lines_format, tk_fxt_format;
extern const tk_format tk_perfetto_format, tk_cpuprofile_format, tk_ninja_format;

static const tk_format no_format = {.title = "unknown", .viewer = &(const tk_viewer){0}};

static const tk_format *const formats[] = {
    [TRACEKIT_FORMAT_AUTO] = &no_format,
    [TRACEKIT_FORMAT_JSON] = &tk_json_format,
    [TRACEKIT_FORMAT_JSON_ARRAY] = &tk_json_array_format,
    [TRACEKIT_FORMAT_JSON_LINES] = &tk_json_lines_format,
    [TRACEKIT_FORMAT_FXT] = &tk_fxt_format,
    [TRACEKIT_FORMAT_PERFETTO] = &tk_perfetto_format,
    [TRACEKIT_FORMAT_CPUPROFILE] = &tk_cpuprofile_format,
    [TRACEKIT_FORMAT_NINJA] = &tk_ninja_format,
};

const tk_format *tk_format_row(tracekit_format format)
{
    return (size_t)format < TK_COUNT(formats) ? formats[format] : &no_format;
}

const tk_fault *tk_fault_at(size_t index)
{
    if (index < TK_COMMON_FAULT_COUNT)
        return &tk_common_faults[index];
    index -= TK_COMMON_FAULT_COUNT;
    for (size_t row = 0; row < TK_COUNT(formats); index -= formats[row++]->fault_count) {
        if (index < formats[row]->fault_count)
            return &formats[row]->faults[index];
    }
    return NULL;
}

size_t tk_fault_count(void)
{
    size_t count = TK_COMMON_FAULT_COUNT;
    for (size_t row = 0; row < TK_COUNT(formats); row++)
        count += formats[row]->fault_count;
    return count;
}

const char *tracekit_format_name(tracekit_format format)
{
    return tk_format_row(format)->name;
}

const char *tracekit_format_suffix(tracekit_format format)
{
    return tk_format_row(format)->suffixes[0];
}

bool tracekit_format_is_binary(tracekit_format format)
{
    return tk_format_row(format)->is_binary;
}

tracekit_format tracekit_format_for_writing(tracekit_format format)
{
    return tk_format_row(format)->new_encoder ? format : tk_format_row(format)->written_as;
}

/* Shortens `*size` by the suffix if the name's first `*size` bytes end in it. */
static bool strip_suffix(const char *name, size_t *size, const char *suffix)
{
    size_t length = strlen(suffix);
    if (*size < length || strncasecmp(name + *size - length, suffix, length) != 0)
        return false;
    *size -= length;
    return true;
}

static tracekit_compression strip_compression(const char *name, size_t *size)
{
    if (strip_suffix(name, size, ".gz"))
        return TRACEKIT_COMPRESSION_GZIP;
    if (strip_suffix(name, size, ".zst") || strip_suffix(name, size, ".zstd"))
        return TRACEKIT_COMPRESSION_ZSTD;
    return TRACEKIT_COMPRESSION_AUTO;
}

tracekit_compression tracekit_compression_of_name(const char *name)
{
    size_t size = name ? strlen(name) : 0;
    return strip_compression(name, &size);
}

tracekit_format tracekit_format_of_name(const char *name)
{
    size_t size = name ? strlen(name) : 0;
    strip_compression(name, &size);
    for (size_t row = 0; name && row < TK_COUNT(formats); row++) {
        const char *const *suffixes = formats[row]->suffixes;
        for (size_t at = 0; at < TK_COUNT(formats[row]->suffixes) && suffixes[at]; at++) {
            if (strip_suffix(name, &size, suffixes[at]))
                return (tracekit_format)row;
        }
    }
    return TRACEKIT_FORMAT_AUTO;
}
