#include "ops/cut/member_uses.h"

#include <stdlib.h>

#include "base/json_text.h"
#include "model/arg_text.h"
#include "model/metadata.h"
#include "model/threads.h"

enum {
    LONGEST_LABEL = 8192
};

tk_member_uses tk_member_uses_of(const tk_member_store *store, tk_error *error)
{
    return (tk_member_uses){.store = store,
                            .error = error,
                            .has_frame = TK_WORD_MAP_OF(bool),
                            .pids = TK_WORD_MAP_OF(bool),
                            .labels = TK_MAP_OF(bool),
                            .top_level = TK_MAP_OF(bool)};
}

static bool goes_by_pids(const tk_member_store *store)
{
    return store->lists[TK_STORED_INPUTS].count &&
           store->lists[TK_STORED_INPUTS].items[0].pids.size;
}

bool tk_member_uses_need_events(const tk_member_uses *uses)
{
    return tk_store_has(uses->store, TK_STORED_FRAMES) || goes_by_pids(uses->store);
}

static bool check(tk_member_uses *uses, bool succeeded)
{
    if (!succeeded || uses->scratch.failed)
        tk_fail_memory(uses->error);
    return succeeded;
}

/* A JSON string without its quotes and escapes, or another value as it is; until the next call. */
static tk_str plain_text(tk_member_uses *uses, tk_str value)
{
    uses->scratch.size = 0;
    char *room = tk_buffer_room(&uses->scratch, value.size);
    if (!check(uses, room) || !tk_str_starts_with(value, TK_STR("\"")))
        return value;
    return tk_str_of(room, (size_t)(tk_put_json_unescaped(room, tk_unquoted(value)) - room));
}

static void visit_items(tk_member_uses *uses, tk_str array, tk_item_visitor visit, void *context)
{
    tk_json_items items = {.visit = visit, .context = context, .error = uses->error};
    tk_json_items_add(&items, array);
    tk_buffer_free(&items.item);
}

/* Marks the frame and its parents. */
static void use_frame(tk_member_uses *uses, tk_str key)
{
    const tk_map *frames = &uses->store->frames;
    for (uint32_t place; (place = tk_map_index(frames, key, tk_str_hash(key))) != TK_MAP_ABSENT;) {
        bool added = false;
        tk_str parent;
        if (!check(uses, tk_word_map_get(&uses->has_frame, place, &added)) || !added ||
            !check(uses, TK_PUSH(uses->frames, place)) ||
            !tk_json_find(*(const tk_str *)frames->entries.items[place].value, "parent", &parent))
            return;
        key = plain_text(uses, parent);
    }
}

static tracekit_status note_sample(void *context, tk_str index, tk_str sample)
{
    (void)index;
    tk_member_uses *uses = context;
    tk_str frame;
    if (tk_json_find(sample, "sf", &frame))
        use_frame(uses, plain_text(uses, frame));
    return uses->error->status;
}

static void note_samples(tk_member_uses *uses, const tk_event *piece)
{
    uses->samples.visit = note_sample;
    uses->samples.context = uses;
    uses->samples.error = uses->error;
    tk_json_items_add(&uses->samples, tk_member_text(piece));
    if (!(piece->flags & TK_MEMBER_CONTINUES)) {
        tk_buffer_free(&uses->samples.item);
        uses->samples = (tk_json_items){0};
    }
}

/* A merge names each process "LABEL: NAME". */
static void note_process_name(tk_member_uses *uses, tk_str name)
{
    /* A label has been through JSON, which replaces what is not UTF-8. */
    tk_buffer quoted = {0};
    tk_add_json_string(&quoted, tk_str_of(name.data, TK_MIN(name.size, (uint32_t)LONGEST_LABEL)));
    name = plain_text(uses, tk_buffer_str(&quoted));
    for (size_t at = 0; at + 1 < name.size; at++) {
        if (name.data[at] == ':' && name.data[at + 1] == ' ')
            check(uses, tk_map_get(&uses->labels, tk_str_of(name.data, at), NULL));
    }
    check(uses, !quoted.failed);
    tk_buffer_free(&quoted);
    uses->has_names = true;
}

void tk_member_uses_note(tk_member_uses *uses, const tk_event *event)
{
    if (event->phase == TRACEKIT_PHASE_MEMBER) {
        if (TK_STR_IS(event->name, "samples") && tk_store_has(uses->store, TK_STORED_FRAMES))
            note_samples(uses, event);
        return;
    }
    if (event->phase == TRACEKIT_PHASE_METADATA && TK_STR_IS(event->name, "process_name"))
        note_process_name(uses, tk_given_name(event));
    if (goes_by_pids(uses->store) && event->phase != TRACEKIT_PHASE_METADATA)
        check(uses, tk_word_map_get(&uses->pids, tk_id_hash(tk_process_id(event), 0), NULL));
    for (uint32_t index = 0; index < event->field_count; index++) {
        const tk_arg *field = &event->fields[index];
        if (TK_STR_IS(field->key, "sf") || TK_STR_IS(field->key, "esf")) {
            use_frame(uses, tk_arg_text(field, &uses->scratch));
            check(uses, true);
        }
    }
}

static int compare_places(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void add_frames(tk_member_uses *uses, tk_buffer *text)
{
    if (uses->frames.count)
        qsort(uses->frames.items, uses->frames.count, sizeof(uint32_t), compare_places);
    for (size_t index = 0; index < uses->frames.count; index++) {
        tk_map_entry frame = uses->store->frames.entries.items[uses->frames.items[index]];
        tk_buffer_add_text(text, index ? "," : "");
        tk_add_json_string(text, frame.key);
        tk_buffer_add_byte(text, ':');
        tk_buffer_add_str(text, *(const tk_str *)frame.value);
    }
}

/* An array of labels or inputs that is being written. A merge of merges nests them. */
typedef struct item_list {
    tk_member_uses *uses;
    tk_buffer *text;
    tk_buffer *label; /* those of the enclosing inputs, each with its ": " */
    bool is_nested;
    bool has_items;
    bool has_pid; /* these two are about the current item */
    bool is_kept;
} item_list;

static bool add_item(item_list *list, tk_stored_item item);

static tracekit_status add_nested_item(void *context, tk_str index, tk_str text)
{
    (void)index;
    add_item(context, tk_stored_item_of(text));
    return TRACEKIT_OK;
}

/* Adds an input's object. False if it is itself a merge, and none of its inputs stays. */
static bool add_input(const item_list *list, tk_str input)
{
    tk_str members = TK_STR("");
    bool is_used = true;
    tk_str key;
    tk_str value;
    bool has_members = tk_json_find(input, "members", &members);
    for (size_t cursor = 0; has_members && tk_json_next_member(members, &cursor, &key, &value);) {
        tk_stored_kind kind = tk_stored_kind_of(key);
        if (kind >= TK_STORED_FRAMES || value.data[0] != '[')
            continue;
        item_list inner = {list->uses, list->text, list->label, .is_nested = true};
        tk_buffer_add_str(list->text, tk_text_before(input, value));
        tk_buffer_add_byte(list->text, '[');
        visit_items(list->uses, value, add_nested_item, &inner);
        tk_buffer_add_byte(list->text, ']');
        input = tk_text_after(input, value);
        is_used &= inner.has_items || kind != TK_STORED_INPUTS;
    }
    tk_buffer_add_str(list->text, input);
    return is_used;
}

static tracekit_status look_for_pid(void *context, tk_str index, tk_str pid)
{
    (void)index;
    item_list *list = context;
    uint64_t hash = tk_id_hash(tk_id_of_string(plain_text(list->uses, pid)), 0);
    list->has_pid |= tk_word_map_find(&list->uses->pids, hash) != NULL;
    return TRACEKIT_OK;
}

/* An input stays unless it is known to have no process in the cut. Returns whether it does. */
static bool add_item(item_list *list, tk_stored_item item)
{
    tk_member_uses *uses = list->uses;
    size_t label_size = list->label->size;
    size_t text_size = list->text->size;
    tk_buffer_add_str(list->label, plain_text(uses, item.label));
    bool has_label = list->label->size > label_size && !item.pids.size;
    bool stays =
        !has_label || !uses->has_names || tk_map_find(&uses->labels, tk_buffer_str(list->label));
    if (item.pids.size && !list->is_nested) {
        list->has_pid = false;
        visit_items(uses, item.pids, look_for_pid, list);
        stays = list->has_pid;
    }
    if (stays) {
        tk_buffer_add_text(list->label, list->label->size > label_size ? ": " : "");
        tk_buffer_add_text(list->text, list->has_items ? "," : "");
        stays = add_input(list, item.text) || has_label || item.pids.size;
    }
    list->label->size = label_size;
    list->text->size = stays ? list->text->size : text_size;
    list->has_items |= stays;
    return stays;
}

static tracekit_status note_top_level(void *context, tk_str index, tk_str key)
{
    (void)index;
    const item_list *list = context;
    bool *is_used = tk_map_get(&list->uses->top_level, plain_text(list->uses, key), NULL);
    if (check(list->uses, is_used))
        *is_used |= list->is_kept;
    return TRACEKIT_OK;
}

void tk_add_used_items(tk_member_uses *uses, tk_stored_kind kind, tk_buffer *text)
{
    tk_buffer_add_byte(text, kind == TK_STORED_FRAMES ? '{' : '[');
    if (kind == TK_STORED_FRAMES)
        add_frames(uses, text);
    tk_buffer label = {0};
    item_list list = {.uses = uses, .text = text, .label = &label};
    for (size_t index = 0; kind != TK_STORED_FRAMES && index < uses->store->lists[kind].count;
         index++) {
        tk_stored_item item = uses->store->lists[kind].items[index];
        list.is_kept = add_item(&list, item);
        visit_items(uses, item.top_level, note_top_level, &list);
    }
    tk_buffer_add_byte(text, kind == TK_STORED_FRAMES ? '}' : ']');
    check(uses, !label.failed && !text->failed);
    tk_buffer_free(&label);
}

bool tk_member_is_unused(const tk_member_uses *uses, tk_str key)
{
    const bool *is_used = tk_map_find(&uses->top_level, key);
    return is_used && !*is_used;
}

void tk_member_uses_free(tk_member_uses *uses)
{
    free(uses->frames.items);
    tk_word_map_free(&uses->has_frame);
    tk_word_map_free(&uses->pids);
    tk_map_free(&uses->labels);
    tk_map_free(&uses->top_level);
    tk_buffer_free(&uses->samples.item);
    tk_buffer_free(&uses->scratch);
}
