#include "record/preload/call.h"

#include <unistd.h>

#include "record/preload/error_names.h"

/* The forms of a call, such as __pread64_chk and fread_unlocked, go by its plain name. */
static void set_name(tk_call *call, const char *name)
{
    name += strspn(name, "_");
    size_t size = TK_MIN(strlen(name), sizeof call->name - 1);
    static const tk_str suffixes[] = {TK_STR_INIT("_chk"), TK_STR_INIT("_2"), TK_STR_INIT("64"),
                                      TK_STR_INIT("_unlocked")};
    for (size_t i = 0; i < TK_COUNT(suffixes); i++) {
        tk_str suffix = suffixes[i];
        if (size > suffix.size && memcmp(name + size - suffix.size, suffix.data, suffix.size) == 0)
            size -= suffix.size;
    }
    memcpy(call->name, name, size);
    call->name[size] = '\0';
}

bool tk_call_prepare(tk_call *call, unsigned group, const char *name)
{
    call->category = "io";
    if (group != TRACEKIT_WRAP_IO)
        call->category = group == TRACEKIT_WRAP_LOCKS ? "locks" : "sleep";
    set_name(call, name);
    call->count = 0;
    return getpid() == tk_preload.pid;
}

static int64_t minimum(void)
{
    return (int64_t)tk_preload.settings[TK_SETTING_MIN_DURATION];
}

static void record(tk_call *call, int phase)
{
    tracekit_record_event(NULL, phase, call->category, call->name, call->details, call->count);
    call->count = 0;
}

void tk_call_begin(tk_call *call)
{
    if (minimum())
        call->start = tk_preload_now();
    else
        record(call, TRACEKIT_PHASE_BEGIN);
}

void tk_call_end(tk_call *call, int error)
{
    if (error)
        tk_call_add(call, TRACEKIT_STRING("error", tk_error_name(error)));
    if (!minimum()) {
        record(call, TRACEKIT_PHASE_END);
        return;
    }
    int64_t length = tk_preload_now() - call->start;
    if (length >= minimum()) {
        tk_call_add(call, TRACEKIT_AT(call->start));
        tk_call_add(call, TRACEKIT_DURATION(length));
        record(call, TRACEKIT_PHASE_COMPLETE);
    }
}
