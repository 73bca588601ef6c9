#include "analysis/profile/chrome_samples.h"

#include <stdlib.h>

#include "base/json_text.h"
#include "base/number_format.h"
#include "base/number_parse.h"

typedef struct stack_frame {
    tk_str name; /* no data until it is defined */
    struct stack_frame *parent;
    double weight;
    tk_frame *placed;
    bool is_being_placed;
} stack_frame;

void tk_chrome_samples_init(tk_chrome_samples *samples, tk_profile *profile, size_t max_item_size)
{
    *samples = (tk_chrome_samples){.profile = profile,
                                   .max_item_size = max_item_size,
                                   .frames = TK_MAP_OF(stack_frame),
                                   .names = TK_MAP_OF(tk_str)};
}

/* What stands between the quotes of a string, without its escapes; until the next call. */
static tk_str unescaped(tk_chrome_samples *samples, tk_str content)
{
    char *room = tk_buffer_room(&samples->text, content.size);
    if (!room) {
        tk_fail_memory(&samples->profile->error);
        return TK_STR("");
    }
    return tk_str_of(room, (size_t)(tk_put_json_unescaped(room, content) - room));
}

/* Likewise for a whole string; any other value stays as it is. */
static tk_str plain(tk_chrome_samples *samples, tk_str value)
{
    return value.size && value.data[0] == '"' ? unescaped(samples, tk_unquoted(value)) : value;
}

static tk_str member_of(tk_str object, const char *key)
{
    tk_str value;
    return tk_json_find(object, key, &value) ? value : TK_STR("");
}

static stack_frame *frame_of(tk_chrome_samples *samples, tk_str id)
{
    return tk_profile_lookup(samples->profile, &samples->frames, id);
}

static tk_str keep_name(tk_chrome_samples *samples, tk_str name)
{
    tk_str *kept = tk_profile_lookup(samples->profile, &samples->names, name);
    if (kept && !kept->data)
        *kept = TK_LAST(samples->names.entries).key;
    return kept ? *kept : TK_STR("");
}

/* An item of "stackFrames" is "ID":{"name":NAME,"parent":ID}. */
static tracekit_status define_frame(void *context, tk_str id, tk_str value)
{
    tk_chrome_samples *samples = context;
    stack_frame *frame = frame_of(samples, unescaped(samples, id));
    if (!frame)
        return samples->profile->error.status;
    frame->name = keep_name(samples, plain(samples, member_of(value, "name")));
    tk_str parent = member_of(value, "parent");
    if (parent.size && !TK_STR_IS(parent, "null"))
        frame->parent = frame_of(samples, plain(samples, parent));
    return TRACEKIT_OK;
}

static void weigh_frame(tk_chrome_samples *samples, tk_str id, double weight)
{
    stack_frame *frame = frame_of(samples, id);
    if (frame && weight > 0)
        frame->weight += weight;
}

/* A stack in place is an array of names, the outermost first. */
static void weigh_stack(tk_chrome_samples *samples, tk_str stack, double weight)
{
    tk_frame *frame = tk_profile_root(samples->profile);
    for (size_t at = 0; at < stack.size; at++) {
        if (stack.data[at] != '"')
            continue;
        size_t start = at++;
        while (stack.data[at] != '"')
            at += stack.data[at] == '\\' ? 2 : 1;
        tk_str name = plain(samples, tk_str_of(stack.data + start, at + 1 - start));
        frame = tk_profile_enter(samples->profile, frame, name);
    }
    tk_profile_add_sample(samples->profile, frame, TK_STR(""), TK_STR(""), weight);
}

static tracekit_status add_sample(void *context, tk_str index, tk_str sample)
{
    (void)index;
    tk_chrome_samples *samples = context;
    double weight = 1;
    if (!tk_parse_double(plain(samples, member_of(sample, "weight")), &weight))
        weight = 1;
    tk_str id = member_of(sample, "sf");
    if (id.size)
        weigh_frame(samples, plain(samples, id), weight);
    else if (sample.size && sample.data[0] == '{')
        weigh_stack(samples, member_of(sample, "stack"), weight);
    return TRACEKIT_OK;
}

void tk_chrome_samples_add_event(tk_chrome_samples *samples, const tk_event *event)
{
    const tk_arg *id = TK_FIELD(event, "sf");
    const tk_arg *stack = TK_FIELD(event, "stack");
    const tk_arg *given = TK_FIELD(event, "weight");
    double weight;
    if (!given || !tk_arg_number(given, &weight))
        weight = 1;
    char digits[TK_NUMBER_MAX];
    if (id && id->type == TRACEKIT_TYPE_STRING) {
        weigh_frame(samples, id->text, weight);
    } else if (id && id->type == TRACEKIT_TYPE_INT) {
        char *end = tk_put_int(digits, id->integer);
        weigh_frame(samples, tk_str_of(digits, (size_t)(end - digits)), weight);
    } else if (stack && stack->type == TRACEKIT_TYPE_JSON) {
        weigh_stack(samples, stack->text, weight);
    }
}

static void forget_member(tk_chrome_samples *samples)
{
    tk_buffer_free(&samples->items.item);
    samples->items = (tk_json_items){0};
}

void tk_chrome_samples_add_member(tk_chrome_samples *samples, const tk_event *piece)
{
    bool is_frames = TK_STR_IS(piece->name, "stackFrames");
    if (!is_frames && !TK_STR_IS(piece->name, "samples"))
        return;
    tk_json_items *items = &samples->items;
    items->visit = is_frames ? define_frame : add_sample;
    items->context = samples;
    items->error = &samples->profile->error;
    tk_json_items_add(items, tk_member_text(piece));
    if (items->item.size > samples->max_item_size)
        tk_fail(&samples->profile->error, TRACEKIT_ERROR_LIMIT,
                "an item of \"%.*s\" is larger than the largest event, %zu bytes",
                TK_STR_ARGS(piece->name), samples->max_item_size);
    if (!(piece->flags & TK_MEMBER_CONTINUES))
        forget_member(samples);
}

/*
 * Climbs to a frame that has its place, turning the links round, and comes down by them. A cycle of
 * parents is cut where the climb meets itself.
 */
static tk_frame *place(tk_profile *profile, stack_frame *frame)
{
    stack_frame *below = NULL;
    while (frame && !frame->is_being_placed) {
        stack_frame *parent = frame->parent;
        frame->is_being_placed = true;
        frame->parent = below;
        below = frame;
        frame = parent;
    }
    tk_frame *placed = frame && frame->placed ? frame->placed : tk_profile_root(profile);
    for (; below; below = below->parent) {
        tk_str name = below->name.size ? below->name : TK_STR("[unknown]");
        placed = below->placed = tk_profile_enter(profile, placed, name);
    }
    return placed;
}

void tk_chrome_samples_finish(tk_chrome_samples *samples)
{
    tk_profile *profile = samples->profile;
    for (size_t i = 0; i < samples->frames.entries.count; i++) {
        stack_frame *frame = samples->frames.entries.items[i].value;
        if (frame->weight > 0)
            tk_profile_add_sample(profile, place(profile, frame), TK_STR(""), TK_STR(""),
                                  frame->weight);
    }
    tk_map_free(&samples->frames);
    tk_map_free(&samples->names);
    tk_buffer_free(&samples->text);
    forget_member(samples);
}
