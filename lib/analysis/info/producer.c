#define _GNU_SOURCE /* memmem */
#include "analysis/info/producer.h"

enum {
    SEARCHED_MEMBER_BYTES = 4096
};

/* The most reliable come first: tools that build on Chrome's tracing also leave Chrome's clues. */
static const struct clue {
    tk_clue_kind kind;
    const char *text;
    const char *producer;
} clues[] = {
    {TK_CLUE_PROVIDER, "tracekit", "tracekit's recorder"},
    {TK_CLUE_PROVIDER, "jane_tracing", "Jane Street's tracing library (magic-trace)"},
    {TK_CLUE_PROVIDER, "ocaml-trace", "ocaml-trace"},
    {TK_CLUE_MEMBER, "viztracer_metadata", "VizTracer"},
    {TK_CLUE_MEMBER, "deviceProperties", "PyTorch profiler (Kineto)"},
    {TK_CLUE_MEMBER, "distributedInfo", "PyTorch profiler (Kineto)"},
    {TK_CLUE_MEMBER, "beginningOfTime", "clang -ftime-trace"},
    {TK_CLUE_MEMBER, "timeOriginMicros", "Dart timeline"},
    {TK_CLUE_MEMBER_TEXT, "\"version\":\"uftrace", "uftrace"},
    {TK_CLUE_MEMBER_TEXT, "\"output_base\":", "Bazel"},
    {TK_CLUE_MEMBER_TEXT, "\"source\":\"DevTools\"", "Chrome DevTools"},
    {TK_CLUE_MEMBER_TEXT, "\"type\":\"fuchsia\"", "Fuchsia's trace2json"},
    {TK_CLUE_METADATA, "node", "Node.js"},
    {TK_CLUE_CATEGORY, "cmake", "CMake"},
    {TK_CLUE_CATEGORY, "cpu_op", "PyTorch profiler (Kineto)"},
    {TK_CLUE_CATEGORY, "DataFlow", "TensorFlow timeline"},
    {TK_CLUE_CATEGORY, "submit_task", "Ray timeline"},
    {TK_CLUE_CATEGORY, "action processing", "Bazel"},
    {TK_CLUE_NAME, "ExecuteCompiler", "clang -ftime-trace"},
    {TK_CLUE_NAME, "Total Frontend", "clang -ftime-trace"},
    {TK_CLUE_NAME, "createSourceFile", "TypeScript compiler"},
    {TK_CLUE_NAME, "create-fiber", "eio-trace"},
    {TK_CLUE_THREAD, "JavaScriptMainThread", "Node.js"},
    {TK_CLUE_THREAD, "CrBrowserMain", "Chrome"},
    {TK_CLUE_THREAD, "CrRendererMain", "Chrome"},
    {TK_CLUE_THREAD, "Chrome_IOThread", "Chrome"},
    {TK_CLUE_MEMBER_TEXT, "\"clock-domain\":", "Chrome"},
    {TK_CLUE_CATEGORY, "disabled-by-default-devtools.timeline", "Chrome"},
};

static bool contains(tk_str text, tk_str part)
{
    return memmem(text.data, TK_MIN(text.size, (size_t)SEARCHED_MEMBER_BYTES), part.data,
                  part.size);
}

void tk_producer_consider(tk_producer_guess *producer, tk_clue_kind kind, tk_str text)
{
    size_t better = producer->name ? producer->rank : TK_COUNT(clues);
    for (size_t rank = 0; rank < better; rank++) {
        if (clues[rank].kind != kind)
            continue;
        tk_str clue = tk_str_from(clues[rank].text);
        if (kind == TK_CLUE_MEMBER_TEXT ? contains(text, clue) : tk_str_equal(text, clue)) {
            *producer = (tk_producer_guess){clues[rank].producer, rank};
            return;
        }
    }
}
