/* Recording into the folder of a launch, to a file PID-NAMESPACE.fxt. */
#include "base/number_format.h"
#include "record/core/embed.h"
#include "record/core/kernel.h"
#include "record/core/loss_mark.h"
#include "record/core/session.h"

static char own_folder[TK_PATH_SIZE];

/* A forked child may be in another pid namespace than its parent. */
static bool set_pattern(const char *folder, tk_error *error)
{
    char name[sizeof "%p-.fxt" + TK_NUMBER_MAX];
    memcpy(tk_put_uint(TK_PUT_LITERAL(name, "%p-"), tk_kernel_pid_namespace()), ".fxt",
           sizeof ".fxt");
    if (tk_pattern_in_folder(tk_session.plan.pattern, folder, name))
        return true;
    tk_fail_errno(error, "cannot record into %s", folder);
    return false;
}

void tk_folder_note_loss(void)
{
    tk_loss_mark_add(own_folder, tk_kernel_pid_namespace());
}

static const tk_sink *open_file(tk_error *error)
{
    static tk_trace_file file;
    if (!set_pattern(own_folder, error) || !tk_trace_file_create(&file, error))
        return NULL;
    file.holds_descriptor = false;
    uint64_t ring_size = tk_session.plan.ring_size;
    const tk_sink *sink =
        ring_size ? tk_ring_sink_open(&file, ring_size, error) : tk_file_sink_open(&file, error);
    if (!sink)
        tk_trace_file_discard(&file);
    return sink;
}

/* Without a file, the count of lost events has nowhere to go. */
static const tk_sink *open_in_folder(tk_error *error)
{
    const tk_sink *sink = open_file(error);
    if (!sink)
        tk_folder_note_loss();
    return sink;
}

static tracekit_status plan_folder(const char *folder, uint64_t ring_size, const tk_clock *clock)
{
    if (tk_session.phase != TK_SESSION_IDLE)
        return tk_fail(tk_session_new_refusal(), TRACEKIT_ERROR_USAGE, "a recording is running");
    tk_plan *plan = &tk_session.plan;
    if (!set_pattern(folder, &tk_session.error))
        return tk_session.error.status;
    memcpy(own_folder, folder, strlen(folder) + 1);
    plan->open = open_in_folder;
    plan->ring_size = ring_size ? TK_MAX(ring_size, (uint64_t)TK_SMALLEST_RING) : 0;
    plan->is_for_children = plan->is_imposed = true;
    if (clock)
        tk_session_share_clock(clock);
    tk_session_plan();
    return TRACEKIT_OK;
}

tracekit_status tk_record_into_folder(const char *folder, uint64_t ring_size, const tk_clock *clock)
{
    tk_locked locked;
    tk_lock(&locked);
    tracekit_status status = plan_folder(folder, ring_size, clock);
    tk_unlock(&locked);
    return status;
}
