#include "model/edit.h"
#include "ops/cut/samples.h"

#define ITEM_MEMORY TK_MIB(8)

typedef struct unpacker {
    tk_source base;
    tk_sample_store *store;
    tk_timeline *timeline;
    bool takes_profiles;
    tk_sample_list list;
    bool input_ended;
    size_t next_record;
    tk_v8_record *record; /* that `samples` goes through */
    tk_v8_samples samples;
    uint64_t next_item;
    tk_buffer item;
} unpacker;

void tk_sample_store_free(tk_sample_store *store)
{
    tk_v8_profiles_free(&store->profiles);
    tk_spool_free(store->items);
    store->items = NULL;
    store->unpacked = 0;
}

tracekit_status tk_sample_store_read(const tk_sample_store *store, uint64_t *offset,
                                     tk_buffer *text)
{
    tk_error *error = store->profiles.error;
    uint32_t size;
    TK_TRY(tk_spool_read(store->items, *offset, &size, sizeof size, error));
    char *room = tk_buffer_room(text, size);
    if (!room)
        return tk_fail_memory(error);
    TK_TRY(tk_spool_read(store->items, *offset + sizeof size, room, size, error));
    text->size += size;
    *offset += sizeof size + size;
    return TRACEKIT_OK;
}

static tracekit_status store_item(void *context, tk_str index, tk_str item)
{
    (void)index;
    unpacker *self = context;
    tk_sample_store *store = self->store;
    tk_error *error = store->profiles.error;
    const tk_options *options = &self->base.options;
    if (!store->items &&
        !(store->items = tk_spool_new(TK_MIN(options->memory, ITEM_MEMORY), tk_temp_dir(options))))
        return tk_fail_memory(error);
    TK_TRY(tk_spool_append(store->items, &item.size, sizeof item.size, error));
    return tk_spool_append(store->items, item.data, item.size, error);
}

static TK_NEVER_INLINE bool take(unpacker *self, tk_event *event)
{
    if (event->phase == TRACEKIT_PHASE_MEMBER)
        return tk_sample_list_add(&self->list, event, self->base.options.max_event_size);
    if (self->takes_profiles && tk_v8_kind_of(event)) {
        tk_v8_profiles_add(&self->store->profiles, event);
        return true;
    }
    /* Packing trusts a key. */
    if (event->phase == 'P' && TK_FIELD(event, TK_SAMPLE_KEY_FIELD))
        tk_event_remove_field(event, TK_STR(TK_SAMPLE_KEY_FIELD));
    return false;
}

static void take_from(unpacker *self, tk_batch *batch)
{
    static const bool may_hold[256] = {
        ['P'] = true, ['I'] = true, ['i'] = true, [TRACEKIT_PHASE_MEMBER] = true};
    tk_event *event = batch->events.items;
    const tk_event *end = event + batch->events.count;
    while (event < end && !(may_hold[(unsigned char)event->phase] && take(self, event)))
        event++;
    tk_event *kept = event;
    for (event += event < end; event < end; event++) {
        if (!(may_hold[(unsigned char)event->phase] && take(self, event)))
            *kept++ = *event;
    }
    batch->events.count = (size_t)(kept - batch->events.items);
}

static bool add_sample(unpacker *self, tk_event sample, uint64_t key, uint64_t size,
                       tk_batch *batch)
{
    tk_arg fields[] = {tk_arg_of_uint(TK_STR(TK_SAMPLE_KEY_FIELD), key),
                       tk_arg_of_uint(TK_STR(TK_SAMPLE_SIZE_FIELD), size)};
    sample.fields = fields;
    sample.field_count = TK_COUNT(fields);
    self->store->unpacked++;
    return tk_batch_add_copy(batch, &sample);
}

/* A sample has the name and category of its record. */
static bool add_v8_sample(unpacker *self, bool is_marker, tk_batch *batch)
{
    const tk_v8_record *record = self->record;
    tk_event sample = tk_bare_copy(&record->event, 'P');
    sample.tid = record->profile->first->event.tid;
    uint64_t key = (uint64_t)(self->next_record - 1) << 32;
    if (is_marker)
        return add_sample(self, sample, key, record->size, batch);
    sample.time = self->samples.time;
    sample.flags |= TK_HAS_TIME;
    return add_sample(self, sample, key | (self->samples.count - 1),
                      record->size / record->sample_count + 1, batch);
}

static bool add_item(unpacker *self, tk_batch *batch)
{
    uint64_t key = TK_ITEM_KEY | self->next_item;
    self->item.size = 0;
    if (tk_sample_store_read(self->store, &self->next_item, &self->item) != TRACEKIT_OK)
        return false;
    tk_event sample = tk_sample_event(tk_buffer_str(&self->item), &batch->arena);
    return tk_timeline_place_sample(self->timeline, &sample) &&
           add_sample(self, sample, key, self->item.size + 1, batch);
}

static tracekit_status give_samples(unpacker *self, tk_batch *batch)
{
    tk_sample_store *store = self->store;
    tk_v8_profiles *profiles = &store->profiles;
    while (!tk_batch_is_full(batch) && !profiles->error->status) {
        bool succeeded = true;
        if (self->record && tk_v8_next_sample(&self->samples)) {
            succeeded = add_v8_sample(self, false, batch);
        } else if (self->next_record < profiles->records.count) {
            self->record = &profiles->records.items[self->next_record++];
            self->samples = tk_v8_load(profiles, self->record);
            if (self->record == self->record->profile->first && !self->record->sample_count)
                succeeded = add_v8_sample(self, true, batch);
        } else if (store->items && self->next_item < tk_spool_size(store->items)) {
            self->record = NULL;
            succeeded = add_item(self, batch);
        } else {
            self->record = NULL;
            return batch->events.count ? TRACEKIT_OK : TRACEKIT_EOF;
        }
        if (!succeeded)
            tk_fail_memory(profiles->error);
    }
    return tk_fail_like(&self->base.error, profiles->error);
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    unpacker *self = (unpacker *)source;
    if (self->input_ended)
        return give_samples(self, batch);
    tracekit_status status = tk_pull_input(source, batch);
    self->input_ended = status == TRACEKIT_EOF;
    if (self->input_ended)
        tk_v8_profiles_finish(&self->store->profiles);
    else if (status == TRACEKIT_OK)
        take_from(self, batch);
    return tk_fail_like(&source->error, self->store->profiles.error) ? source->error.status
           : status == TRACEKIT_EOF                                  ? TRACEKIT_OK
                                                                     : status;
}

static tracekit_status rewind_unpacker(tk_source *source)
{
    unpacker *self = (unpacker *)source;
    tk_sample_store_free(self->store);
    self->input_ended = self->list.in_member = false;
    self->record = NULL;
    self->next_record = 0;
    self->next_item = 0;
    return tk_rewind_input(source);
}

static void release(tk_source *source)
{
    unpacker *self = (unpacker *)source;
    tk_buffer_free(&self->list.items.item);
    tk_buffer_free(&self->item);
}

tk_source *tk_unpack_samples(tk_source *input, tk_sample_store *store, tk_timeline *timeline,
                             bool takes_profiles)
{
    static const tk_source_class once = {.pull = pull, .release = release};
    static const tk_source_class again = {
        .pull = pull, .rewind = rewind_unpacker, .release = release};
    unpacker *self =
        tk_stage_new(input && input->class->rewind ? &again : &once, sizeof *self, input);
    if (!self)
        return NULL;
    self->store = store;
    self->timeline = timeline;
    self->takes_profiles = takes_profiles;
    self->list.items =
        (tk_json_items){.visit = store_item, .context = self, .error = store->profiles.error};
    return &self->base;
}
