/* Telling an input's format by its first bytes. */
#include "base/json_text.h"
#include "formats/table.h"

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

static const char *name_other(tk_str bytes)
{
    size_t blanks = tk_json_count_blanks(bytes);
    for (size_t index = 0; index < TK_COUNT(other_formats); index++) {
        size_t offset = other_formats[index].offset ? other_formats[index].offset : blanks;
        if (offset < bytes.size &&
            tk_str_starts_with(tk_str_of(bytes.data + offset, bytes.size - offset),
                               other_formats[index].magic))
            return other_formats[index].what;
    }
    return NULL;
}

/* Returns the highest bid, and sets `format` to its bidder. */
static tk_bid take_bids(tk_str start, bool is_all, tracekit_format *format)
{
    tk_bid best = TK_BID_NO;
    for (tracekit_format each = 1; tracekit_format_name(each); each++) {
        const tk_format *row = tk_format_row(each);
        tk_bid bid = row->bid ? row->bid(start, is_all) : TK_BID_NO;
        if (bid > best && !(bid == TK_BID_NEEDS_MORE && is_all)) {
            best = bid;
            *format = each;
        }
    }
    return best;
}

/* Takes bids until one is final. `bytes` is what was shown. TRACEKIT_EOF if all is blank. */
static tracekit_status find_bid(tk_input *input, tk_str *bytes, tk_bid *bid,
                                tracekit_format *format, tk_error *error)
{
    *bid = TK_BID_NEEDS_MORE;
    /* At first a byte at a time, so that a slow pipe is not waited on for more than is needed. */
    for (size_t wanted = tk_input_is_seekable(input) ? ENOUGH_TO_NAME : 1;
         *bid == TK_BID_NEEDS_MORE;
         wanted = bytes->size < ENOUGH_TO_NAME ? bytes->size + 1 : TK_MOST_BID_BYTES) {
        TK_TRY(tk_input_peek(input, wanted, bytes, error));
        bool has_ended = bytes->size < wanted;
        if (has_ended && tk_json_count_blanks(*bytes) == bytes->size)
            return TRACEKIT_EOF;
        bytes->size = TK_MIN(bytes->size, (uint32_t)TK_MOST_BID_BYTES);
        *bid = take_bids(*bytes, has_ended || bytes->size == TK_MOST_BID_BYTES, format);
    }
    return TRACEKIT_OK;
}

/* Binary data may hold long text, but not the reverse, so its formats are asked first. */
static bool find_remainder(tk_str bytes, bool after_hole, tracekit_format *format)
{
    for (int is_binary = 1; is_binary >= 0; is_binary--) {
        for (*format = 1; tracekit_format_name(*format); ++*format) {
            const tk_format *row = tk_format_row(*format);
            if (row->is_binary == is_binary && row->is_remainder &&
                row->is_remainder(bytes, after_hole))
                return true;
        }
    }
    return false;
}

/* Whether bytes that no format bids for are compressed data without a header, or came from it. */
static bool is_damaged_compression(const tk_input *input, const char *name, tk_str bytes)
{
    if (tk_input_compression(input) != TRACEKIT_COMPRESSION_NONE)
        return tk_input_ending(input) == TK_ENDED_AT_GAP;
    return tracekit_compression_of_name(name) > TRACEKIT_COMPRESSION_NONE && has_binary(bytes);
}

/* What follows a hole at the start is the rest of a trace, or of compressed data. */
static tracekit_status sniff_after_hole(tk_input *input, const char *name, tracekit_format *format,
                                        tk_error *error)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        tk_str bytes;
        if (attempt > 0)
            TK_TRY(tk_input_skip_to_member(input, error));
        TK_TRY(tk_input_peek(input, TK_MOST_BID_BYTES, &bytes, error));
        bytes.size = TK_MIN(bytes.size, (uint32_t)TK_MOST_BID_BYTES);
        if (tk_input_compression(input) == TRACEKIT_COMPRESSION_NONE &&
            is_damaged_compression(input, name, bytes))
            continue;
        if (bytes.size && (take_bids(bytes, true, format) == TK_BID_CERTAIN ||
                           find_remainder(bytes, true, format)))
            return TRACEKIT_OK;
    }
    return tk_fail_at(error, TRACEKIT_ERROR_NOT_A_TRACE, name, TK_NOWHERE,
                      "this is binary data of no known format, or a trace whose start is "
                      "damaged and whose rest cannot be read");
}

tracekit_status tk_sniff(tk_input *input, const char *name, tracekit_format *format,
                         tk_error *error)
{
    uint64_t zeros;
    if (tk_input_lost_start(input, &zeros))
        return sniff_after_hole(input, name, format, error);
    tk_str bytes;
    tk_bid bid;
    tracekit_status status = find_bid(input, &bytes, &bid, format, error);
    if (status == TRACEKIT_EOF)
        return tk_fail_at(error, TRACEKIT_ERROR_NOT_A_TRACE, name, TK_NOWHERE, "%s",
                          tk_input_ending(input) == TK_ENDED_WHOLE
                              ? "the file is empty"
                              : "the compressed data is damaged or ends before any content");
    TK_TRY(status);
    tk_str start = tk_str_of(bytes.data, TK_MIN(bytes.size, (uint32_t)ENOUGH_TO_NAME));
    if (bid >= TK_BID_LIKELY)
        return TRACEKIT_OK;
    if (start.data[0] == '\0')
        return sniff_after_hole(input, name, format, error);
    TK_TRY(tk_input_peek(input, TK_MOST_BID_BYTES, &bytes, error));
    bytes.size = TK_MIN(bytes.size, (uint32_t)TK_MOST_BID_BYTES);
    start = tk_str_of(bytes.data, TK_MIN(bytes.size, (uint32_t)ENOUGH_TO_NAME));
    const char *other = name_other(start);
    if (!other && is_damaged_compression(input, name, bytes))
        return sniff_after_hole(input, name, format, error);
    if (!other &&
        ((bid == TK_BID_POSSIBLE && !has_binary(start)) || find_remainder(bytes, false, format)))
        return TRACEKIT_OK;
    if (!other)
        other = has_binary(start) ? "binary data of no known format"
                                  : "text that does not start with '[' or '{'";
    return tk_fail_at(error, TRACEKIT_ERROR_NOT_A_TRACE, name, TK_NOWHERE,
                      "this is not a trace that tracekit reads, but %s", other);
}
