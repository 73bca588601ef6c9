/* Whatever can be read, in any format, comes back the same from the others and from its own. */
#include <stdio.h>

#include "formats/fxt/note.h"
#include "fuzz.h"
#include "model/system_trace.h"

static void require_round_trip(bytes trace, digest original, tracekit_format format,
                               bool keep_order)
{
    bytes written = converted(trace, format, keep_order);
    digest back = read_own_output(written);
    free_bytes(written);
    if (back.status != TRACEKIT_OK)
        return;
    char way[64];
    snprintf(way, sizeof way, "%s, %s", tracekit_format_name(format),
             keep_order ? "in order" : "sorted");
    REQUIRE(back.count == original.count, "as many events come back", way);
    /* A changed note can say what no JSON could, such as that any field is a time. */
    bool is_json = !tracekit_format_is_binary(format);
    if (is_json && (original.changes_in_json || contains(trace, TK_NOTE_NAME)))
        return;
    keep_order &= !(is_json && contains(trace, TK_SYSTEM_MEMBER)); /* that text is written last */
    REQUIRE(back.any_order == original.any_order, "the same events come back", way);
    REQUIRE(!keep_order || back.in_order == original.in_order, "their order is kept", way);
}

static void require_valid_plain(bytes trace, tracekit_format format)
{
    tracekit_options *options = fuzz_options(NULL);
    tracekit_options_set_format(options, format);
    tracekit_options_set_plain(options, true);
    bytes plain;
    tracekit_source *source = tracekit_read_memory(trace.data, trace.size, "input", options);
    REQUIRE(write_bytes(source, options, &plain) == TRACEKIT_OK, "a trace reads again", "plain");
    read_own_output(plain);
    free_bytes(plain);
    tracekit_options_free(options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    bytes trace = {data, size};
    digest original = digest_of(trace, 0, 1);
    if (original.status != TRACEKIT_OK)
        return 0;
    /* The first writing settles them, and from then on nothing may change. */
    if (original.has_unsettled_flows) {
        bytes settled = converted(trace, TRACEKIT_FORMAT_PERFETTO, size % 2);
        LLVMFuzzerTestOneInput(settled.data, settled.size);
        free_bytes(settled);
        return 0;
    }
    require_round_trip(trace, original, TRACEKIT_FORMAT_FXT, false);
    require_round_trip(trace, original, TRACEKIT_FORMAT_FXT, true);
    require_round_trip(trace, original, TRACEKIT_FORMAT_PERFETTO, false);
    require_round_trip(trace, original, TRACEKIT_FORMAT_PERFETTO, true);
    /* JSON joins all lines into one text, which implies their numbers and the threads' names. */
    bool is_one_text = contains(trace, TK_SYSTEM_MEMBER) && !contains(trace, TK_NOTE_NAME) &&
                       !original.has_several_texts;
    if (!original.has_text || is_one_text)
        require_round_trip(trace, original, TRACEKIT_FORMAT_JSON, size % 2);
    if (size % 4 < 2)
        require_valid_plain(trace, size % 4 ? TRACEKIT_FORMAT_PERFETTO : TRACEKIT_FORMAT_FXT);
    return 0;
}
