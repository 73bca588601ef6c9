#include "analysis/profile/profile.h"

#include <stdio.h>
#include <stdlib.h>

#include "analysis/stats/fold.h"

/* Keeps every sum finite, and exact as a count. */
static const double max_weight = 1e15;

tk_profile *tk_profile_new(void)
{
    tk_profile *profile = calloc(1, sizeof *profile);
    for (size_t i = 0; profile && i < TK_PROFILE_PARTS; i++)
        profile->parts[i].frames = TK_MAP_OF(tk_frame);
    return profile;
}

void *tk_profile_lookup(tk_profile *profile, tk_map *table, tk_str key)
{
    bool added = false;
    void *value = profile->error.status ? NULL : tk_map_get(table, key, &added);
    if (!value)
        tk_fail_memory(&profile->error);
    else if (added && tk_map_bytes(table) > TK_MIB(TK_PROFILE_MAX_MIB))
        tk_fail(&profile->error, TRACEKIT_ERROR_LIMIT,
                "the profile's distinct frames take over %d MiB; filter the trace first",
                TK_PROFILE_MAX_MIB);
    return value;
}

static tk_frame *enter(tk_profile *profile, tk_frame_tree *tree, tk_frame *parent, tk_str name)
{
    if (parent->level == TK_PROFILE_MAX_DEPTH)
        return parent;
    tk_buffer *key = &profile->key;
    key->size = 0;
    tk_buffer_add(key, &parent->number, sizeof parent->number);
    tk_buffer_add_str(key, name);
    if (key->failed)
        tk_fail_memory(&profile->error);
    tk_frame *frame = tk_profile_lookup(profile, &tree->frames, tk_buffer_str(key));
    if (!frame)
        return parent;
    if (!frame->parent) {
        frame->name =
            tk_str_of(TK_LAST(tree->frames.entries).key.data + sizeof parent->number, name.size);
        frame->parent = parent;
        frame->number = (uint32_t)tree->frames.entries.count;
        frame->level = parent->level + 1;
    }
    return frame;
}

tk_frame *tk_profile_child(tk_profile *profile, tk_frame *parent, tk_str name)
{
    return enter(profile, &profile->parts[TRACEKIT_PROFILE_FRAMES], parent, name);
}

tk_frame *tk_profile_enter(tk_profile *profile, tk_frame *parent, tk_str name)
{
    tk_frame *frame = tk_profile_child(profile, parent, name);
    if (frame == parent)
        return parent;
    if (!frame->outermost) {
        frame->outermost = frame;
        for (tk_frame *above = parent; above->parent; above = above->parent) {
            if (tk_str_equal(above->name, name))
                frame->outermost = above;
        }
    }
    return frame->outermost;
}

static void add_weight(tk_frame *frame, double weight)
{
    if (weight > 0)
        frame->self = TK_MIN(frame->self + weight, max_weight);
}

static void tally(tk_profile *profile, tracekit_profile_part part, tk_str name, double weight)
{
    tk_frame_tree *tree = &profile->parts[part];
    add_weight(enter(profile, tree, &tree->root, name), weight);
}

static tk_frame *enter_activity(tk_profile *profile, tk_frame *spans, tk_str activity)
{
    char name[256];
    int size = snprintf(name, sizeof name, "<%.*s>", TK_STR_ARGS(activity));
    return tk_profile_enter(profile, spans, tk_str_of(name, TK_MIN((size_t)size, sizeof name - 1)));
}

tk_frame *tk_profile_add_sample(tk_profile *profile, tk_frame *spans, tk_str activity,
                                tk_str function, double weight)
{
    tk_frame *frame = spans;
    if (activity.size) {
        tally(profile, TRACEKIT_PROFILE_ACTIVITIES, activity, weight);
        frame = enter_activity(profile, frame, activity);
    }
    if (function.size && !tk_str_equal(function, spans->name))
        frame = tk_profile_enter(profile, frame, function);
    if (!frame->parent)
        frame = tk_profile_enter(profile, frame, TK_STR("[unknown]"));
    add_weight(frame, weight);
    return frame;
}

void tk_profile_add_hits(tk_profile *profile, tk_str name, double count)
{
    tally(profile, TRACEKIT_PROFILE_HITS, name, count);
}

static int compare_frames(const void *left, const void *right)
{
    const tk_frame *a = *(tk_frame *const *)left;
    const tk_frame *b = *(tk_frame *const *)right;
    if (a->parent != b->parent)
        return a->parent->number < b->parent->number ? -1 : 1;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return tk_str_compare(a->name, b->name);
}

/* Fills `used` with the frames that have any weight, and returns their count. */
static size_t sum_up(tk_frame_tree *tree, tk_frame **used)
{
    size_t count = 0;
    for (size_t i = tree->frames.entries.count; i-- > 0;) {
        tk_frame *frame = tree->frames.entries.items[i].value;
        frame->total += frame->self;
        frame->total_time = tk_add_clamped(frame->total_time, frame->self_time);
        if (frame->total > 0) {
            frame->parent->total_time =
                tk_add_clamped(frame->parent->total_time, frame->total_time);
            frame->parent->total += frame->total;
            frame->parent->rows += ++frame->rows;
            used[count++] = frame;
        }
    }
    return count;
}

static void finish_tree(tk_profile *profile, tk_frame_tree *tree)
{
    size_t size = (tree->frames.entries.count + 1) * sizeof(tk_frame *);
    tk_frame **used = malloc(size);
    tree->rows = malloc(size);
    if (used && tree->rows) {
        size_t count = sum_up(tree, used);
        qsort(used, count, sizeof(tk_frame *), compare_frames);
        for (size_t i = 0; i < count; i++) {
            tk_frame *frame = used[i];
            tree->rows[frame->parent->next_row] = frame;
            frame->next_row = frame->parent->next_row + 1;
            frame->parent->next_row += frame->rows;
        }
    } else {
        tk_fail_memory(&profile->error);
    }
    free(used);
}

void tk_profile_finish(tk_profile *profile)
{
    for (size_t i = 0; i < TK_PROFILE_PARTS && !profile->error.status; i++)
        finish_tree(profile, &profile->parts[i]);
}

static void free_tree(tk_frame_tree *tree)
{
    tk_map_free(&tree->frames);
    free(tree->rows);
}

/* The line of a V8 function is no part of what is folded. */
static void add_folded_frames(tk_profile *profile, const tk_frame_tree *from, tk_folding *folding)
{
    tk_frame *stack[TK_PROFILE_MAX_DEPTH + 1] = {tk_profile_root(profile)};
    tk_buffer name = {0};
    for (size_t i = 0; i < from->root.rows && !profile->error.status; i++) {
        const tk_frame *old = from->rows[i];
        tk_str function = tk_frame_name_across_runs(old);
        name.size = 0;
        tk_buffer_add_str(&name, tk_fold(folding, function));
        tk_buffer_add(&name, function.data + function.size, old->line_size);
        if (name.failed || folding->failed)
            tk_fail_memory(&profile->error);
        tk_frame *frame = stack[old->level] =
            tk_profile_child(profile, stack[old->level - 1], tk_buffer_str(&name));
        frame->line_size = old->line_size;
        add_weight(frame, old->self);
        tk_profile_add_time(frame, old->self_time);
    }
    tk_buffer_free(&name);
}

void tracekit_profile_fold(tracekit_profile *profile, const char *rule)
{
    if (tracekit_profile_status(profile) != TRACEKIT_OK)
        return;
    tk_folding folding = {0};
    if (tk_folding_add(&folding, rule, &profile->error) == TRACEKIT_OK) {
        tk_frame_tree *tree = &profile->parts[TRACEKIT_PROFILE_FRAMES];
        tk_frame_tree old = *tree;
        *tree = (tk_frame_tree){.frames = TK_MAP_OF(tk_frame)};
        add_folded_frames(profile, &old, &folding);
        free_tree(&old);
        if (!profile->error.status)
            finish_tree(profile, tree);
    }
    tk_folding_free(&folding);
}

double tracekit_profile_weight(const tracekit_profile *profile)
{
    return profile ? profile->parts[TRACEKIT_PROFILE_FRAMES].root.total : 0;
}

size_t tracekit_profile_row_count(const tracekit_profile *profile, tracekit_profile_part part)
{
    return profile && (unsigned)part < TK_PROFILE_PARTS ? profile->parts[part].root.rows : 0;
}

const tracekit_profile_row *tracekit_profile_row_at(const tracekit_profile *profile,
                                                    tracekit_profile_part part, size_t index)
{
    return index < tracekit_profile_row_count(profile, part) ? profile->parts[part].rows[index]
                                                             : NULL;
}

tracekit_string tracekit_profile_row_name(const tracekit_profile_row *row)
{
    return row ? (tracekit_string){row->name.data, row->name.size} : (tracekit_string){"", 0};
}

size_t tracekit_profile_row_depth(const tracekit_profile_row *row)
{
    return row ? row->level - 1 : 0;
}

double tracekit_profile_row_total(const tracekit_profile_row *row)
{
    return row ? row->total : 0;
}

double tracekit_profile_row_self(const tracekit_profile_row *row)
{
    return row ? row->self : 0;
}

int64_t tracekit_profile_row_total_time(const tracekit_profile_row *row)
{
    return row ? row->total_time : 0;
}

int64_t tracekit_profile_row_self_time(const tracekit_profile_row *row)
{
    return row ? row->self_time : 0;
}

tracekit_status tracekit_profile_status(const tracekit_profile *profile)
{
    return profile ? profile->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_profile_message(const tracekit_profile *profile)
{
    return profile ? profile->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

void tracekit_profile_free(tracekit_profile *profile)
{
    if (!profile)
        return;
    for (size_t i = 0; i < TK_PROFILE_PARTS; i++)
        free_tree(&profile->parts[i]);
    tk_buffer_free(&profile->key);
    free(profile->file);
    free(profile);
}
