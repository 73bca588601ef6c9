#include "formats/sniff.h"

#include "base/json_text.h"
#include "formats/fxt/format.h"
#include "formats/json/decoder.h"

enum {
    ENOUGH_TO_NAME = 512,
    TAR_MAGIC_AT = 257
};

static const struct {
    size_t offset;
    tk_str magic;
    const char *what;
} other_formats[] = {
    {0, TK_STR_INIT("PK\3\4"), "a zip archive; unpack it first"},
    {TAR_MAGIC_AT, TK_STR_INIT("ustar"), "a tar archive; unpack it first"},
    {0, TK_STR_INIT("7z\xbc\xaf"), "a 7z archive; unpack it first"},
    {0, TK_STR_INIT("\3757zXZ"), "compressed with xz; pipe it through 'xz -dc'"},
    {0, TK_STR_INIT("BZh"), "compressed with bzip2; pipe it through 'bzip2 -dc'"},
    {0, TK_STR_INIT("\4\x22\x4d\x18"), "compressed with lz4; pipe it through 'lz4 -dc'"},
    {0, TK_STR_INIT("PERFILE2"), "a perf.data file"},
    {0, TK_STR_INIT("\177ELF"), "a program or library (ELF)"},
    {0, TK_STR_INIT("SQLite format"), "an SQLite database"},
    {0, TK_STR_INIT("# tracer:"), "ftrace text"},
    {0, TK_STR_INIT("TRACE:"), "atrace output"},
    {0, TK_STR_INIT("version https://git-lfs"), "a Git LFS pointer; run 'git lfs pull'"},
    {0, TK_STR_INIT("<?xml"), "XML"},
    {0, TK_STR_INIT("<"), "an HTML page or trace; save the JSON inside it as a file"},
};

static bool has_binary(tk_str bytes)
{
    for (size_t at = 0; at < bytes.size; at++) {
        if ((unsigned char)bytes.data[at] < ' ' && !tk_json_is_space(bytes.data[at]) &&
            bytes.data[at] != '\33')
            return true;
    }
    return false;
}

/* A packet is 0x0a and a length, and so can start as JSON does: a line break and a bracket. */
static bool is_perfetto(tk_str bytes)
{
    if (bytes.size < 3 || bytes.data[0] != '\n' || !has_binary(bytes))
        return false;
    size_t next = 2 + (size_t)(unsigned char)bytes.data[1];
    return (bytes.data[1] & 0x80) || next >= bytes.size || bytes.data[next] == '\n';
}

static const char *name_other(tk_str bytes, size_t blanks)
{
    if (is_perfetto(bytes))
        return "a Perfetto protobuf trace; turn it into JSON with Perfetto's 'traceconv json'";
    for (size_t index = 0; index < TK_COUNT(other_formats); index++) {
        size_t offset = other_formats[index].offset ? other_formats[index].offset : blanks;
        if (offset < bytes.size &&
            tk_str_starts_with(tk_str_of(bytes.data + offset, bytes.size - offset),
                               other_formats[index].magic))
            return other_formats[index].what;
    }
    return has_binary(bytes) ? "binary data without FXT's magic number" : NULL;
}

static bool has_json_line(tk_str bytes)
{
    for (size_t at = 1; at < TK_MIN(bytes.size, (uint32_t)TK_LONGEST_PREAMBLE); at++) {
        if (bytes.data[at - 1] == '\n' && (bytes.data[at] == '[' || bytes.data[at] == '{'))
            return true;
    }
    return false;
}

static bool starts_as_fxt(tk_str bytes, uint64_t magic)
{
    char wanted[8];
    tk_put64(wanted, magic);
    return memcmp(bytes.data, wanted, TK_MIN(bytes.size, sizeof wanted)) == 0;
}

/* Peeks one byte further at a time, so that a slow pipe is not waited on for more than is needed.
 */
static tracekit_status count_blanks(tk_input *input, size_t *blanks, tk_str *bytes, tk_error *error)
{
    for (*blanks = 0;; ++*blanks) {
        TK_TRY(tk_input_peek(input, *blanks + 1, bytes, error));
        if (bytes->size <= *blanks || !tk_json_is_space(bytes->data[*blanks]) ||
            *blanks == TK_KIB(64))
            return TRACEKIT_OK;
    }
}

tracekit_status tk_sniff(tk_input *input, const char *name, tracekit_format *format,
                         tk_error *error)
{
    size_t blanks;
    tk_str bytes;
    TK_TRY(count_blanks(input, &blanks, &bytes, error));
    if (bytes.size == blanks)
        return tk_fail_at(error, TRACEKIT_ERROR_NOT_A_TRACE, name, TK_NOWHERE, "%s",
                          tk_input_ending(input) == TK_ENDED_WHOLE
                              ? "the file is empty"
                              : "the compressed data is damaged or ends before any content");
    char first = bytes.data[blanks];
    *format = TRACEKIT_FORMAT_JSON;
    if (first == '{' || first == '[' || first == '/' || tk_json_is_space(first)) {
        if (blanks != 1 || bytes.data[0] != '\n')
            return TRACEKIT_OK;
        TK_TRY(
            tk_input_peek(input, tk_input_is_seekable(input) ? ENOUGH_TO_NAME : 8, &bytes, error));
        if (!is_perfetto(tk_str_of(bytes.data, TK_MIN(bytes.size, (uint32_t)ENOUGH_TO_NAME))))
            return TRACEKIT_OK;
    }
    TK_TRY(tk_input_peek(input, sizeof(uint64_t), &bytes, error));
    *format = TRACEKIT_FORMAT_FXT;
    if (starts_as_fxt(bytes, TK_FXT_MAGIC) ||
        (bytes.size > 1 && starts_as_fxt(bytes, __builtin_bswap64(TK_FXT_MAGIC))))
        return TRACEKIT_OK;
    TK_TRY(tk_input_peek(input, TK_LONGEST_PREAMBLE, &bytes, error));
    const char *other =
        name_other(tk_str_of(bytes.data, TK_MIN(bytes.size, (uint32_t)ENOUGH_TO_NAME)), blanks);
    *format = TRACEKIT_FORMAT_JSON;
    if (!other && has_json_line(bytes))
        return TRACEKIT_OK;
    return tk_fail_at(error, TRACEKIT_ERROR_NOT_A_TRACE, name, TK_NOWHERE,
                      "this is not a Chrome JSON or FXT trace, but %s",
                      other ? other : "text that does not start with '[' or '{'");
}
