#include "ops/repair/samples.h"

#include "ops/validate/profile_rules.h"

static tracekit_status move_sample(void *context, tk_str item, tk_event *sample)
{
    (void)item;
    tk_sample_fixer *self = context;
    tk_fixer *fixer = self->fixer;
    tk_retime(&fixer->retimer, sample);
    const tk_thread *thread = tk_timeline_place_sample(&fixer->timeline, sample)
                                  ? tk_timeline_thread(&fixer->timeline, sample, TK_NAMES)
                                  : NULL;
    return thread && tk_renumber(&fixer->renumberer, thread, sample)
               ? TRACEKIT_OK
               : tk_fail_memory(self->profiles.error);
}

void tk_sample_fixer_init(tk_sample_fixer *self, tk_fixer *fixer, tk_source *owner)
{
    *self = (tk_sample_fixer){.fixer = fixer,
                              .cut = {.profiles = &self->profiles, .mark = 1},
                              .mover = {.move = move_sample, .context = self}};
    tk_v8_profiles_init(&self->profiles, owner, &owner->error);
}

void tk_hold_profiles(tk_sample_fixer *self, tk_batch *batch)
{
    tk_event *events = batch->events.items;
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        if (tk_v8_kind_of(&events[index]))
            tk_v8_profiles_add(&self->profiles, &events[index]);
        else if (kept++ != index)
            events[kept - 1] = events[index];
    }
    batch->events.count = kept;
}

/* Counts the fixes, and returns whether they take more than putting the start first. */
static bool fix_profile(tk_changes *changes, tk_v8_profile *profile)
{
    bool rewrites = false;
    for (tk_v8_record *record = profile->first; record < profile->end; record++) {
        for (unsigned faults = record->faults; faults; faults &= faults - 1) {
            unsigned fault = faults & -faults;
            if (!tk_fix(changes, tk_profile_rule(fault), &record->event))
                continue;
            rewrites |= fault != TK_V8_EARLY;
            if (fault == TK_V8_EARLY)
                profile->first->event.time = TK_MIN(profile->first->event.time, record->event.time);
        }
    }
    return rewrites;
}

bool tk_give_profiles(tk_sample_fixer *self, tk_batch *batch)
{
    tk_v8_profiles *profiles = &self->profiles;
    tk_batch_clear(batch);
    if (self->next_record == 0)
        tk_v8_profiles_finish(profiles);
    if (profiles->error->status || self->next_record == profiles->records.count)
        return false;
    while (self->next_record < profiles->records.count && !tk_batch_is_full(batch)) {
        tk_v8_record *record = &profiles->records.items[self->next_record++];
        if (record == record->profile->first)
            self->rewrites = fix_profile(self->fixer->changes, record->profile);
        if (self->rewrites)
            tk_cut_record(&self->cut, record, NULL, record->sample_count, batch);
        else
            tk_keep_record(&self->cut, record, batch);
    }
    return true;
}

static bool has_new_ids(const tk_timeline *timeline)
{
    for (size_t index = 0; index < tk_timeline_thread_count(timeline); index++) {
        const tk_thread *thread = tk_timeline_thread_at(timeline, index);
        if (tk_ids_of(thread)->new_tid || tk_process_ids_of(thread)->new_pid)
            return true;
    }
    return false;
}

bool tk_move_samples(tk_sample_fixer *self, const tk_event *piece)
{
    tk_fixer *fixer = self->fixer;
    if (!TK_STR_IS(piece->name, TK_SAMPLES_MEMBER) ||
        (!fixer->retimer.shift && !has_new_ids(&fixer->timeline)))
        return false;
    tk_str text;
    if (!tk_move_sample_piece(&self->mover, piece, self->profiles.options->max_event_size, &text,
                              self->profiles.error))
        return false;
    if (text.size &&
        !tk_batch_add_member(&fixer->out, piece->name, text, piece->flags & TK_MEMBER_CONTINUES))
        tk_fail_memory(self->profiles.error);
    return true;
}

void tk_sample_fixer_free(tk_sample_fixer *self)
{
    tk_v8_profiles_free(&self->profiles);
    tk_profile_cut_free(&self->cut);
    tk_sample_mover_free(&self->mover);
}
