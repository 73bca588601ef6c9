/* The format and the compression that a file's name asks for. */
#include <string.h>
#include <strings.h>

#include <tracekit/options.h>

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
    if (strip_suffix(name, &size, ".json"))
        return TRACEKIT_FORMAT_JSON;
    if (strip_suffix(name, &size, ".jsonl") || strip_suffix(name, &size, ".ndjson"))
        return TRACEKIT_FORMAT_JSON_LINES;
    if (strip_suffix(name, &size, ".fxt") || strip_suffix(name, &size, ".ftf"))
        return TRACEKIT_FORMAT_FXT;
    return TRACEKIT_FORMAT_AUTO;
}
