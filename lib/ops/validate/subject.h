/* What is remembered of an event, in a fixed size, so that a later finding can point to it. */
#ifndef TK_OPS_VALIDATE_SUBJECT_H
#define TK_OPS_VALIDATE_SUBJECT_H

#include "base/utf8.h"
#include "model/event.h"

struct tk_thread;

typedef struct tk_subject {
    int64_t time;
    tk_place place;
    const struct tk_thread *thread; /* NULL where there is no event, only a place */
    char phase;
    bool has_time;
    bool name_is_cut;
    uint8_t name_size;
    char name[52];
} tk_subject;

static inline void tk_remember(tk_subject *subject, const tk_event *event,
                               const struct tk_thread *thread)
{
    subject->time = event->time;
    subject->place = tk_event_place(event);
    subject->thread = thread;
    subject->phase = event->phase;
    subject->has_time = event->flags & TK_HAS_TIME;
    subject->name_is_cut = event->name.size > sizeof subject->name;
    tk_str name =
        subject->name_is_cut ? tk_utf8_prefix(event->name, sizeof subject->name) : event->name;
    subject->name_size = (uint8_t)name.size;
    tk_put_bytes(subject->name, name.data, name.size);
}

/* The three values for "%.*s%s". */
#define TK_SUBJECT_NAME(subject)                                                                   \
    (int)(subject)->name_size, (subject)->name, (subject)->name_is_cut ? "..." : ""

#endif
