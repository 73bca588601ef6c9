#include "report/profile/chrome_samples.h"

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

/* A string without its quotes and escapes, any other value as it is; until the next call. */
static tk_str plain(tk_chrome_samples *samples, tk_str value)
{
    if (value.size < 2 || value.data[0] != '"')
        return value;
    char *room = tk_buffer_room(&samples->text, value.size);
    if (!room) {
        tk_fail_memory(&samples->profile->error);
        return TK_STR("");
    }
    char *end = tk_put_json_unescaped(room, tk_str_of(value.data + 1, value.size - 2));
    return tk_str_of(room, (size_t)(end - room));
}

static tk_str member_of(tk_str object, tk_str wanted)
{
    tk_str key;
    tk_str value;
    size_t cursor = 0;
    while (object.size && object.data[0] == '{' &&
           tk_json_next_member(object, &cursor, &key, &value)) {
        if (tk_str_equal(key, wanted))
            return value;
    }
    return TK_STR("");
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

/* `object` has the one member "ID":{"name":NAME,"parent":ID}. */
static void define_frame(tk_chrome_samples *samples, tk_str object)
{
    tk_str id;
    tk_str value;
    size_t cursor = 0;
    if (!tk_json_next_member(object, &cursor, &id, &value))
        return;
    stack_frame *frame = frame_of(samples, plain(samples, tk_str_of(id.data - 1, id.size + 2)));
    if (!frame)
        return;
    frame->name = keep_name(samples, plain(samples, member_of(value, TK_STR("name"))));
    tk_str parent = member_of(value, TK_STR("parent"));
    if (parent.size && !TK_STR_IS(parent, "null"))
        frame->parent = frame_of(samples, plain(samples, parent));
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

static void add_sample(tk_chrome_samples *samples, tk_str sample)
{
    double weight = 1;
    if (!tk_parse_double(plain(samples, member_of(sample, TK_STR("weight"))), &weight))
        weight = 1;
    tk_str id = member_of(sample, TK_STR("sf"));
    if (id.size)
        weigh_frame(samples, plain(samples, id), weight);
    else if (sample.size && sample.data[0] == '{')
        weigh_stack(samples, member_of(sample, TK_STR("stack")), weight);
}

void tk_chrome_samples_add_event(tk_chrome_samples *samples, const tk_event *event)
{
    const tk_arg *id = TK_FIELD(event, "sf");
    const tk_arg *stack = TK_FIELD(event, "stack");
    char digits[TK_NUMBER_MAX];
    if (id && id->type == TRACEKIT_TYPE_STRING) {
        weigh_frame(samples, id->text, 1);
    } else if (id && id->type == TRACEKIT_TYPE_INT) {
        char *end = tk_put_int(digits, id->integer);
        weigh_frame(samples, tk_str_of(digits, (size_t)(end - digits)), 1);
    } else if (stack && stack->type == TRACEKIT_TYPE_JSON) {
        weigh_stack(samples, stack->text, 1);
    }
}

/* The item keeps the member's opening bracket before it. */
static void end_item(tk_chrome_samples *samples, bool is_frames)
{
    tk_buffer *item = &samples->item;
    tk_buffer_add_byte(item, '}');
    if (item->failed) {
        tk_fail_memory(&samples->profile->error);
        return;
    }
    if (is_frames && item->data[0] == '{')
        define_frame(samples, tk_buffer_str(item));
    else if (!is_frames && item->data[0] == '[')
        add_sample(samples, tk_str_of(item->data + 1, item->size - 2));
    item->size = 1;
}

/* Whether the byte is the comma or bracket that ends an item of the member. */
static bool ends_item(tk_chrome_samples *samples, char byte)
{
    if (samples->in_string) {
        samples->in_string = samples->is_escaped || byte != '"';
        samples->is_escaped = !samples->is_escaped && byte == '\\';
        return false;
    }
    samples->in_string = byte == '"';
    if (byte == '{' || byte == '[')
        samples->depth++;
    else if (byte == '}' || byte == ']')
        return --samples->depth == 0;
    return byte == ',' && samples->depth == 1;
}

void tk_chrome_samples_add_member(tk_chrome_samples *samples, const tk_event *piece)
{
    bool is_frames = TK_STR_IS(piece->name, "stackFrames");
    if (!is_frames && !TK_STR_IS(piece->name, "samples"))
        return;
    tk_str text = tk_member_text(piece);
    for (size_t i = 0; i < text.size; i++) {
        if (ends_item(samples, text.data[i]))
            end_item(samples, is_frames);
        else
            tk_buffer_add_byte(&samples->item, text.data[i]);
    }
    if (samples->item.size > samples->max_item_size)
        tk_fail(&samples->profile->error, TRACEKIT_ERROR_LIMIT,
                "an item of \"%.*s\" is larger than the largest event, %zu bytes",
                TK_STR_ARGS(piece->name), samples->max_item_size);
    if (!(piece->flags & TK_MEMBER_CONTINUES))
        samples->item.size = 0;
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
    tk_buffer_free(&samples->item);
}
