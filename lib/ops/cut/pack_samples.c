#include <stdlib.h>

#include "ops/cut/profile_cut.h"
#include "ops/cut/samples.h"
#include "sort/sort.h"

#define PIECE_SIZE TK_KIB(64)

typedef enum stage {
    READING,
    PACKING_PROFILES,
    PACKING_ITEMS,
    FINISHING,
    DONE
} stage;

typedef struct packer {
    tk_source base;
    tk_packing packing;
    stage stage;
    tk_budget budget;
    TK_ARRAY(uint64_t) keys;
    size_t next_key;
    tk_profile_cut cut;
    tk_v8_record *whole; /* the next record of a profile that loses nothing */
    bool has_items;
    tk_buffer text;  /* of the member */
    tk_source *sort; /* puts what was packed among the other events */
} packer;

static tracekit_status take_keys(packer *self, tk_batch *batch)
{
    size_t kept = 0;
    for (size_t index = 0; index < batch->events.count; index++) {
        const tk_arg *key = tk_sample_key(self->packing.store, &batch->events.items[index]);
        if (!key)
            batch->events.items[kept++] = batch->events.items[index];
        else if (!tk_budget_take(&self->budget, sizeof key->word) ||
                 !TK_PUSH(self->keys, key->word))
            return tk_fail_memory(&self->base.error);
    }
    batch->events.count = kept;
    return TRACEKIT_OK;
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static tracekit_status read_input(packer *self, tk_batch *batch)
{
    tk_sample_store *store = self->packing.store;
    tracekit_status status = tk_pull_input(&self->base, batch);
    if (status != TRACEKIT_EOF)
        return status == TRACEKIT_OK && store->unpacked ? take_keys(self, batch) : status;
    if (self->keys.count)
        qsort(self->keys.items, self->keys.count, sizeof(uint64_t), compare_keys);
    tk_profile_cut_free(&self->cut);
    self->cut = (tk_profile_cut){.profiles = &store->profiles,
                                 .mark = ++store->cuts,
                                 .clips = self->base.clipped,
                                 .moves_chunks = self->packing.moves_chunks};
    self->stage = PACKING_PROFILES;
    return TRACEKIT_OK;
}

/* How many of the keys from the next on are of records before that one. */
static size_t count_keys_before(const packer *self, const tk_v8_record *record)
{
    uint64_t limit = (uint64_t)(record - self->cut.profiles->records.items) << 32;
    size_t end = self->next_key;
    while (end < self->keys.count && self->keys.items[end] < limit)
        end++;
    return end - self->next_key;
}

static void pack_record(packer *self, tk_batch *batch)
{
    if (self->whole) {
        tk_v8_record *record = self->whole++;
        if (self->whole == record->profile->end)
            self->whole = NULL;
        tk_keep_record(&self->cut, record, batch);
        return;
    }
    if (self->next_key == self->keys.count || (self->keys.items[self->next_key] & TK_ITEM_KEY)) {
        self->stage = self->packing.store->items ? PACKING_ITEMS : FINISHING;
        return;
    }
    const uint64_t *keys = &self->keys.items[self->next_key];
    tk_v8_record *record = &self->cut.profiles->records.items[*keys >> 32];
    const tk_v8_profile *profile = record->profile;
    size_t count = profile == self->cut.profile ? 0 : count_keys_before(self, profile->end);
    if (count == profile->sample_count + !profile->first->sample_count) {
        self->whole = profile->first;
    } else {
        count = count_keys_before(self, record + 1);
        tk_cut_record(&self->cut, record, keys, count, batch);
    }
    self->next_key += count;
}

static void pack_items(packer *self, tk_batch *batch)
{
    tk_buffer *text = &self->text;
    text->size = 0;
    tk_buffer_add_text(text, self->has_items ? "" : "[");
    for (; self->next_key < self->keys.count && text->size < PIECE_SIZE; self->next_key++) {
        uint64_t offset = self->keys.items[self->next_key] & ~TK_ITEM_KEY;
        tk_buffer_add_text(text, self->has_items ? "," : "");
        self->has_items = true;
        if (tk_sample_store_read(self->packing.store, &offset, text) != TRACEKIT_OK)
            return;
    }
    bool continues = self->next_key < self->keys.count;
    tk_buffer_add_text(text, continues ? "" : "]");
    self->stage = continues ? PACKING_ITEMS : FINISHING;
    batch->arena.failed |= text->failed || !tk_batch_add_member(batch, TK_STR(TK_SAMPLES_MEMBER),
                                                                tk_buffer_str(text), continues);
}

/* The input without its samples, and then those. */
static tracekit_status produce(packer *self, tk_batch *batch)
{
    const tk_packing *packing = &self->packing;
    tk_error *error = &self->base.error;
    if (self->stage == READING)
        return read_input(self, batch);
    if (self->stage == DONE)
        return TRACEKIT_EOF;
    if (self->stage == FINISHING)
        self->stage = DONE;
    const tk_error *of_store = packing->store->profiles.error;
    while (self->stage < FINISHING && !tk_batch_is_full(batch) && !batch->arena.failed &&
           !of_store->status)
        (self->stage == PACKING_PROFILES ? pack_record : pack_items)(self, batch);
    if (batch->arena.failed)
        return tk_fail_memory(error);
    if (packing->finish && !of_store->status)
        packing->finish(packing->context, batch, self->stage == DONE);
    return tk_fail_like(error, of_store);
}

static tracekit_status fill_sort(packer *self, tk_batch *batch)
{
    tk_options options = self->base.options;
    options.progress_handler = NULL;
    options.memory /= 2;
    if (!(self->sort = tk_sort_new(&options, TK_SORT_QUIET)))
        return tk_fail_memory(&self->base.error);
    self->sort->name = self->base.name;
    tracekit_status status;
    do {
        tk_sort_add(self->sort, batch);
        TK_TRY(tk_fail_like(&self->base.error, &self->sort->error));
        tk_batch_clear(batch);
    } while ((status = produce(self, batch)) == TRACEKIT_OK);
    return status == TRACEKIT_EOF ? TRACEKIT_OK : status;
}

static tracekit_status pull(tk_source *source, tk_batch *batch)
{
    packer *self = (packer *)source;
    if (!self->sort) {
        /* A sorted input has been read to its end by now, so the store is complete. */
        tracekit_status status = produce(self, batch);
        if (status != TRACEKIT_OK || !source->sorted || !self->packing.store->unpacked)
            return status;
        TK_TRY(fill_sort(self, batch));
    }
    tracekit_status status = tk_pull(self->sort, batch);
    tk_fail_like(&source->error, &self->sort->error);
    return status;
}

static tracekit_status rewind_packer(tk_source *source)
{
    packer *self = (packer *)source;
    if (self->sort) {
        tracekit_source_rewind(self->sort);
        return tk_fail_like(&source->error, &self->sort->error);
    }
    self->stage = READING;
    self->keys.count = self->next_key = self->budget.used = 0;
    self->whole = NULL;
    self->has_items = false;
    return tk_rewind_input(source);
}

static void release(tk_source *source)
{
    packer *self = (packer *)source;
    free(self->keys.items);
    tk_profile_cut_free(&self->cut);
    tk_buffer_free(&self->text);
    tracekit_source_free(self->sort);
}

static const tk_source_class packer_class = {
    .pull = pull, .rewind = rewind_packer, .release = release};

tk_source *tk_pack_samples(tk_source *input, tk_packing packing)
{
    packer *self = tk_stage_new(&packer_class, sizeof *self, input);
    if (!self)
        return NULL;
    tk_source *base = &self->base;
    base->sorted = input->sorted;
    self->packing = packing;
    self->budget = tk_table_budget(&base->options, &base->error, base->name);
    return base;
}

const tk_source *tk_before_packing(const tk_source *source)
{
    return source && source->class == &packer_class ? source->input : source;
}
