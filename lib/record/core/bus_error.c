#define _GNU_SOURCE
#include "record/core/bus_error.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "record/core/notes.h"
#include "record/core/thread_buffer.h"

static bool is_catching;
static struct sigaction displaced;

static bool holds(const uint64_t *start, const uint64_t *end, const void *address)
{
    return (uintptr_t)address >= (uintptr_t)start && (uintptr_t)address < (uintptr_t)end;
}

/* A thread touches only its own chunks, and under the lock the notes' and the front. */
static bool is_in_trace(const void *address)
{
    for (const tk_thread_buffer *buffer = tk_own_buffer; buffer; buffer = buffer->next) {
        if (holds(buffer->chunk.start, buffer->chunk.end, address))
            return true;
    }
    const tk_sink *sink = tk_inside ? tk_session.sink : NULL;
    if (!sink || !sink->is_mapped_file)
        return false;
    const tk_chunk *notes = tk_notes_chunk();
    return holds(sink->front, sink->front + sink->front_words, address) ||
           (notes && holds(notes->start, notes->end, address));
}

static bool replace_page(void *address)
{
    size_t size = (size_t)sysconf(_SC_PAGESIZE);
    char *page = (char *)address - (uintptr_t)address % size;
    return mmap(page, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
                0) != MAP_FAILED;
}

/* The chunk may be left from an earlier recording, which says nothing about the present one. */
static void end_recording(void)
{
    bool is_present = tk_inside > 0;
    tk_locked locked;
    tk_lock(&locked);
    for (const tk_thread_buffer *buffer = tk_own_buffer; buffer; buffer = buffer->next)
        is_present = is_present || tk_thread_buffer_is_current(buffer);
    if (is_present)
        tk_session_break();
    tk_unlock(&locked);
}

/* Does what the kernel would have done without us. */
static void pass_on(int number, siginfo_t *info, void *context)
{
    struct sigaction action = displaced;
    bool is_fault = info->si_code > 0;
    if (action.sa_handler == SIG_IGN && !is_fault)
        return;
    if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
        sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
        (void)raise(number);
        return;
    }
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        displaced = (struct sigaction){.sa_handler = SIG_DFL};
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(number, info, context);
    else
        action.sa_handler(number);
}

static void on_bus_error(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    bool is_replaced =
        info->si_code > 0 && is_in_trace(info->si_addr) && replace_page(info->si_addr);
    if (is_replaced)
        end_recording();
    errno = saved_errno;
    if (!is_replaced)
        pass_on(number, info, context);
}

void tk_bus_errors_catch(void)
{
    if (is_catching)
        return;
    is_catching = true;
    sigaction(SIGBUS, NULL, &displaced);
    /* An unloaded copy of this code may have left its handler at the same address. */
    if (displaced.sa_sigaction == on_bus_error)
        displaced = (struct sigaction){.sa_handler = SIG_DFL};
    struct sigaction action = {.sa_sigaction = on_bus_error, .sa_mask = displaced.sa_mask};
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | (displaced.sa_flags & SA_NODEFER);
    sigaction(SIGBUS, &action, NULL);
}

void tk_bus_errors_release(void)
{
    struct sigaction current;
    if (is_catching && sigaction(SIGBUS, NULL, &current) == 0 &&
        current.sa_sigaction == on_bus_error)
        sigaction(SIGBUS, &displaced, NULL);
    is_catching = false;
}
