#include "ops/merge/joint_index.h"

#include <stddef.h>

#include "ops/merge/stream.h"

static tk_index *index_of(const tk_merging *self, size_t number)
{
    return self->streams[number]->input->index;
}

static tracekit_status narrow(tk_index *joint, int64_t start, int64_t end, tk_error *error)
{
    tk_merging *self = (tk_merging *)(void *)((char *)joint - offsetof(tk_merging, index));
    joint->threads.count = 0;
    joint->is_narrowed = true;
    for (size_t number = 0; number < self->inputs.count && joint->is_narrowed; number++) {
        tk_index *own = index_of(self, number);
        int64_t shift = self->inputs.items[number].shift;
        if (own->first_time > own->last_end)
            continue;
        TK_TRY(own->narrow(own, start == INT64_MIN ? start : tk_subtract_clamped(start, shift),
                           end == INT64_MAX ? end : tk_subtract_clamped(end, shift), error));
        joint->is_narrowed = own->is_narrowed;
        for (size_t at = 0; own->is_narrowed && at < own->threads.count; at++) {
            tk_indexed_thread thread = own->threads.items[at];
            if (!tk_stream_thread(self->streams[number], &thread) ||
                !TK_PUSH(joint->threads, thread))
                return tk_fail_memory(error);
        }
    }
    tk_follow_joint_index(self);
    return TRACEKIT_OK;
}

void tk_follow_joint_index(tk_merging *self)
{
    for (size_t number = 0; self->index.narrow && number < self->inputs.count; number++)
        index_of(self, number)->is_narrowed &= self->index.is_narrowed;
}

tk_index *tk_joint_index(tk_source *source)
{
    tk_merging *self = tk_load_unread_merge(source);
    if (!self || !self->streams_all || tk_threads_count(&self->scheduling.moved))
        return NULL;
    tk_index *joint = &self->index;
    *joint = (tk_index){.narrow = narrow,
                        .events = (uint64_t)self->metadata_gained,
                        .first_time = INT64_MAX,
                        .last_end = INT64_MIN,
                        .serves_windows = true};
    for (size_t number = 0; number < self->inputs.count; number++) {
        const tk_index *own = index_of(self, number);
        int64_t shift = self->inputs.items[number].shift;
        joint->section_count += own->section_count;
        joint->events += own->events;
        joint->has_flows |= own->has_flows;
        joint->has_counters |= own->has_counters;
        joint->has_crossed_async |= own->has_crossed_async;
        joint->serves_windows &= own->serves_windows;
        if (own->first_time <= own->last_end) {
            joint->first_time = TK_MIN(joint->first_time, tk_add_clamped(own->first_time, shift));
            joint->last_end = TK_MAX(joint->last_end, tk_add_clamped(own->last_end, shift));
        }
    }
    return joint;
}
