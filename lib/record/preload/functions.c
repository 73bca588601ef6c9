/* The hooks that -finstrument-functions calls. */
#include <errno.h>
#include <ucontext.h>

#include <tracekit/record.h>

#include "model/recorded.h"
#include "record/preload/preload.h"

enum {
    MAX_FUNCTIONS = 1 << 18,
    SLOT_BITS = 19,
    LONGEST_SEARCH = 512
};

typedef struct function {
    uintptr_t address;
    atomic_uint generation; /* in which its address was explained */
    char name[TK_ADDRESS_NAME_SIZE];
    tracekit_site site;
} function;

/* Mapped at the first call, and touched only as far as it is used. Nothing is ever removed. */
typedef struct function_table {
    atomic_uint count;
    atomic_uint slots[1 << SLOT_BITS]; /* an index into `functions` plus 1, or 0 */
    function functions[MAX_FUNCTIONS];
} function_table;

typedef struct call {
    const void *function;
    const void *caller;    /* the return address; an inlined call has that of its host */
    const void *hook_site; /* where in the code the hook was called */
    uintptr_t frame;
    uint64_t scope;
} call;

typedef struct call_stack {
    call *calls;
    size_t depth;
    size_t too_deep;  /* calls beyond the limit */
    size_t inherited; /* calls that were open at a fork, and that the child may return from */
    /* While a hook runs, its frame: a signal handler's calls lie below, and are left out. */
    volatile uintptr_t busy;
} call_stack;

static function_table *_Atomic table;
static TK_THREAD_LOCAL call_stack stack;

static void *map_memory(size_t size)
{
    int saved_errno = errno;
    void *memory = tk_map_inherited(size);
    errno = saved_errno;
    return memory;
}

static size_t stack_size(void)
{
    return tk_preload.settings[TK_SETTING_MAX_DEPTH] * sizeof(call);
}

static TK_NEVER_INLINE bool prepare_thread(void)
{
    if (!tk_preload_is_on() || !tk_preload.records_functions)
        return false;
    if (!table) {
        tk_preload_start_recorder();
        function_table *none = NULL;
        function_table *made = map_memory(sizeof *made);
        if (made && !atomic_compare_exchange_strong(&table, &none, made))
            tk_unmap(made, sizeof *made);
    }
    stack.calls = table ? map_memory(stack_size()) : NULL;
    if (!stack.calls) {
        tk_preload.records_functions = false;
        tk_tell_loss("there was no memory to follow its calls");
    }
    return stack.calls != NULL;
}

/* A child of fork keeps the memory, since it may return into a hook. */
void tk_functions_forget(bool is_ending)
{
    stack.inherited += stack.depth + stack.too_deep;
    stack.depth = stack.too_deep = 0;
    if (is_ending && stack.calls) {
        tk_unmap(stack.calls, stack_size());
        stack.calls = NULL;
    }
}

/* Returns what the slot holds now, maybe from another thread; 0 if there is no room. */
static TK_NEVER_INLINE unsigned add_function(function_table *in, size_t slot, uintptr_t address)
{
    unsigned index = in->count < MAX_FUNCTIONS ? in->count++ : MAX_FUNCTIONS;
    if (index >= MAX_FUNCTIONS)
        return 0;
    function *added = &in->functions[index];
    added->address = address;
    added->generation = tk_address_generation - 1;
    tk_name_address(added->name, address);
    added->site = (tracekit_site)TRACEKIT_SITE(TK_FUNCTION_CATEGORY, added->name);
    unsigned held = 0;
    return atomic_compare_exchange_strong(&in->slots[slot], &held, index + 1) ? index + 1 : held;
}

static function *find_function(uintptr_t address)
{
    function_table *in = table;
    size_t slot = (uint64_t)address * 0x9e3779b97f4a7c15U >> (64 - SLOT_BITS);
    for (;; slot = (slot + 1) % TK_COUNT(in->slots)) {
        unsigned number = in->slots[slot];
        if (TK_UNLIKELY(!number))
            number = add_function(in, slot, address);
        if (TK_UNLIKELY(!number))
            return NULL;
        if (TK_LIKELY(in->functions[number - 1].address == address))
            return &in->functions[number - 1];
    }
}

static uint64_t open_scope(tracekit_site *site, const char *name)
{
    uint64_t minimum = tk_preload.settings[TK_SETTING_MIN_DURATION];
    if (!minimum)
        return tracekit_record_event(site, TRACEKIT_KIND_SCOPE, TK_FUNCTION_CATEGORY, name, NULL,
                                     0);
    tracekit_detail detail = TRACEKIT_MIN_DURATION(minimum);
    return tracekit_record_event(site, TRACEKIT_KIND_SCOPE, TK_FUNCTION_CATEGORY, name, &detail, 1);
}

static uint64_t open_call(uintptr_t address)
{
    function *known = find_function(address);
    if (TK_UNLIKELY(!known)) {
        char name[TK_ADDRESS_NAME_SIZE];
        tk_name_address(name, address);
        tk_explain_address(address);
        return open_scope(NULL, name);
    }
    unsigned generation = tk_address_generation;
    if (TK_UNLIKELY(known->generation != generation)) {
        tk_explain_address(address);
        known->generation = generation;
    }
    return open_scope(&known->site, known->name);
}

static void close_down_to(size_t depth)
{
    stack.too_deep = 0;
    stack.depth = depth;
    tracekit_record_close(stack.calls[depth].scope);
}

/*
 * A call from within `outer` has pushed its return address below the frame of that one's hook. Only
 * a short stretch is searched, and only where `outer` was not inlined, so that its frame is exact.
 */
static bool is_beside(const call *outer, const call *entered)
{
#ifdef __x86_64__
    if (outer->caller == entered->caller || outer->frame - entered->frame > LONGEST_SEARCH ||
        (outer > stack.calls && outer[-1].caller == outer->caller))
        return false;
    for (uintptr_t at = entered->frame + 16; at <= outer->frame + 8; at += 8) {
        if (*(const void *const *)at == entered->caller)
            return false;
    }
    return true;
#else
    (void)outer;
    (void)entered;
    return false;
#endif
}

/*
 * longjmp, and exceptions under clang, leave calls without their exits. Such a call lies deeper in
 * the stack than a new one, or beside it. Inlined calls share a frame, but not the place of their
 * hook.
 */
static void close_abandoned(const call *entered)
{
    size_t depth = stack.depth;
    while (depth > 0 && (stack.calls[depth - 1].frame < entered->frame ||
                         is_beside(&stack.calls[depth - 1], entered)))
        depth--;
    for (size_t i = depth; i > 0 && stack.calls[i - 1].frame == entered->frame; i--) {
        if (stack.calls[i - 1].hook_site == entered->hook_site)
            depth = i - 1;
    }
    if (TK_UNLIKELY(depth < stack.depth))
        close_down_to(depth);
}

static TK_NEVER_INLINE void tell_stacks_switched(void)
{
    static atomic_int told_in;
    if (tk_preload.is_on && atomic_exchange(&told_in, tk_preload.pid) != tk_preload.pid)
        tk_tell((tk_fact){.kind = TK_FACT_STACKS_SWITCHED}, TK_STR(""));
}

/* A call that returns after it was taken for abandoned has run on another stack. */
static TK_NEVER_INLINE void note_stray_return(void)
{
    if (stack.inherited)
        stack.inherited--;
    else if (stack.calls)
        tell_stacks_switched();
}

/* Fibers that run the same functions leave no stray return. */
TK_EXPORT int swapcontext(ucontext_t *from, const ucontext_t *to)
{
    if (table)
        tell_stacks_switched();
    return TK_NEXT(swapcontext)(from, to);
}

TK_EXPORT void on_enter(void *address, void *caller) __asm__("__cyg_profile_func_enter");
TK_EXPORT void on_leave(void *address, void *caller) __asm__("__cyg_profile_func_exit");

void on_enter(void *address, void *caller)
{
    call entered = {address, caller, __builtin_return_address(0),
                    (uintptr_t)__builtin_frame_address(0), 0};
    if (TK_UNLIKELY(entered.frame < stack.busy))
        return;
    stack.busy = entered.frame;
    if (TK_LIKELY(stack.calls) || prepare_thread()) {
        close_abandoned(&entered);
        if (stack.depth < tk_preload.settings[TK_SETTING_MAX_DEPTH]) {
            entered.scope = open_call((uintptr_t)address);
            stack.calls[stack.depth++] = entered;
        } else {
            stack.too_deep++;
        }
    }
    stack.busy = 0;
}

void on_leave(void *address, void *caller)
{
    (void)caller;
    uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    size_t depth = stack.depth;
    if (TK_UNLIKELY(frame < stack.busy))
        return;
    if (TK_UNLIKELY(depth == 0)) {
        note_stray_return();
        return;
    }
    if (stack.too_deep && frame <= stack.calls[depth - 1].frame) {
        stack.too_deep--;
        return;
    }
    stack.busy = frame;
    while (depth > 0 && stack.calls[depth - 1].function != address)
        depth--;
    if (TK_LIKELY(depth > 0))
        close_down_to(depth - 1);
    else
        note_stray_return();
    stack.busy = 0;
}
