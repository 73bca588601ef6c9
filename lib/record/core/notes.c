#define _GNU_SOURCE
#include "record/core/notes.h"

#include <errno.h>

#include "record/core/session.h"
#include "record/core/thread_buffer.h"

enum {
    /* Above every real tid of Linux. */
    FIRST_VIRTUAL_TID = 1 << 30
};

typedef struct virtual_thread {
    struct virtual_thread *next;
    int64_t tid;
    int order;
    char title[];
} virtual_thread;

/* It belongs to no thread, and is used under the lock. */
static tk_thread_buffer *notes;

static char process_title[TK_LONGEST_TITLE + 1];
static virtual_thread *virtual_threads;
static int64_t last_virtual_tid = FIRST_VIRTUAL_TID;

/* False if there is nothing to write to. */
static bool prepare(void)
{
    if (tk_session.phase != TK_SESSION_OPEN)
        return false;
    if (!notes)
        notes = tk_thread_buffer_new();
    if (!notes) {
        tk_session_lose(NULL);
        return false;
    }
    notes->is_for_notes = true;
    if (notes->generation != tk_session.generation)
        tk_thread_buffer_catch_up(notes);
    return true;
}

static void add_title(int64_t tid, const char *title)
{
    uint64_t record[TK_TITLE_WORDS];
    uint64_t *end = tk_put_title(record, tk_session.pid, tid, title);
    if (prepare())
        tk_thread_buffer_add_records(notes, record, (size_t)(end - record));
}

bool tk_notes_add(const tk_request *metadata)
{
    tk_locked locked;
    tk_lock(&locked);
    bool added = prepare() && tk_thread_buffer_add_rich(notes, metadata);
    tk_unlock(&locked);
    return added;
}

static void add_process_title(void)
{
    if (tk_session.phase != TK_SESSION_OPEN || !process_title[0])
        return;
    add_title(0, process_title);
    if (tk_session.sink->front)
        tk_front_erase_title(tk_session.sink->front);
}

static void add_virtual_thread(const virtual_thread *thread)
{
    add_title(thread->tid, thread->title);
    tk_name name = tk_passing_name("thread_sort_index");
    tracekit_detail order = TRACEKIT_INT("sort_index", thread->order);
    tk_request request = {.phase = 'M',
                          .category = &tk_any_category,
                          .name = &name,
                          .pid = tk_session.pid,
                          .tid = thread->tid,
                          .details = {&order, 1}};
    tk_notes_add(&request);
}

void tk_notes_begin(void)
{
    add_process_title();
    for (const virtual_thread *thread = virtual_threads; thread; thread = thread->next)
        add_virtual_thread(thread);
}

/* Without a front page nothing can be taken back, so what may change waits for the end. */
static void add_what_waited(uint64_t lost)
{
    if (!process_title[0]) {
        char title[TK_LONGEST_TITLE + 1];
        tk_copy_title(title, program_invocation_short_name);
        add_title(0, title);
    }
    if (lost > 0 && prepare()) {
        uint64_t notice[TK_LOSS_WORDS];
        tk_put_loss(notice, lost);
        tk_thread_buffer_add_records(notes, notice, TK_LOSS_WORDS);
    }
}

void tk_notes_end(void)
{
    uint64_t lost = TK_LOAD(tk_session.lost);
    if (!tk_session.sink->front)
        add_what_waited(lost);
    else if (lost > 0)
        tk_front_note_loss(tk_session.sink->front, lost);
    if (notes)
        tk_thread_buffer_retire(notes);
}

void tk_notes_forget(void)
{
    notes = NULL;
}

const tk_chunk *tk_notes_chunk(void)
{
    return notes ? &notes->chunk : NULL;
}

void tracekit_record_name_process(const char *name)
{
    tk_locked locked;
    tk_lock(&locked);
    tk_copy_title(process_title, name);
    add_process_title();
    tk_unlock(&locked);
}

int64_t tracekit_record_new_thread(const char *name, int order)
{
    char title[TK_LONGEST_TITLE + 1];
    tk_copy_title(title, name);
    size_t size = strlen(title) + 1;
    tk_locked locked;
    tk_lock(&locked);
    int64_t tid = ++last_virtual_tid;
    virtual_thread *thread = tk_keep(sizeof *thread + size);
    if (thread) {
        thread->next = virtual_threads;
        thread->tid = tid;
        thread->order = order;
        memcpy(thread->title, title, size);
        virtual_threads = thread;
        add_virtual_thread(thread);
    }
    tk_unlock(&locked);
    return tid;
}
