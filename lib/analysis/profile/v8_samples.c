#include "analysis/profile/v8_samples.h"

#include <inttypes.h>

#include "base/json_text.h"
#include "model/notice.h"
#include "ops/filter/queries.h"

/* The columns at which functions of one name, URL and line start. */
typedef struct columns {
    int64_t first;
    bool differ;
} columns;

/* The mark of a node whose own samples do not count. */
enum {
    EXCLUDED = 1
};

typedef struct namer {
    tk_source *selected;
    tk_profile *profile;
    tk_map columns; /* by name */
    tk_buffer name;
    size_t line_size; /* see tk_frame */
} namer;

static void add_unescaped(tk_buffer *text, tk_str escaped)
{
    char *room = tk_buffer_room(text, escaped.size);
    if (room)
        tk_buffer_commit(text, tk_put_json_unescaped(room, escaped));
}

/* "NAME URL:LINE". In minified code a line has many functions, so there the column follows. */
static tk_str name_of(namer *names, const tk_v8_node *node)
{
    tk_v8_function function = tk_v8_function_of(node);
    tk_buffer *name = &names->name;
    name->size = 0;
    add_unescaped(name, function.name.size ? function.name : TK_STR("(anonymous)"));
    if (function.url.size) {
        tk_buffer_add_byte(name, ' ');
        add_unescaped(name, function.url);
    }
    size_t without_line = name->size;
    if (function.url.size && function.line)
        tk_buffer_printf(name, ":%" PRId64, function.line);
    columns *known = function.url.size && function.line && function.column
                         ? tk_profile_lookup(names->profile, &names->columns, tk_buffer_str(name))
                         : NULL;
    if (known) {
        known->first = known->first ? known->first : function.column;
        known->differ |= known->first != function.column;
        if (known->differ)
            tk_buffer_printf(name, ":%" PRId64, function.column);
    }
    names->line_size = name->size - without_line;
    if (name->failed)
        tk_fail_memory(&names->profile->error);
    return tk_buffer_str(name);
}

static bool is_excluded(namer *names, const tk_v8_node *node)
{
    names->name.size = 0;
    add_unescaped(&names->name, tk_v8_function_of(node).name);
    return names->name.size &&
           tk_filter_excludes_name(names->selected, tk_buffer_str(&names->name));
}

/* A node's data becomes its frame. */
static void place_nodes(namer *names, const tk_v8_tree *tree)
{
    tk_profile *profile = names->profile;
    for (tk_v8_node *node = tree->first; node; node = node->next) {
        tk_frame *parent = node->parent ? node->parent->data : tk_profile_root(profile);
        node->data = parent;
        if (tk_v8_is_placeholder(node))
            continue;
        node->mark = is_excluded(names, node) ? EXCLUDED : 0;
        tk_str name = name_of(names, node);
        tk_frame *frame = node->data = tk_profile_child(profile, parent, name);
        if (tk_str_equal(frame->name, name))
            frame->line_size = (uint32_t)names->line_size;
    }
}

static void add_samples(tk_profile *profile, tk_v8_profiles *profiles, tk_v8_profile *own)
{
    tk_v8_clock clock = TK_V8_CLOCK_INIT;
    tk_frame *frame = NULL; /* of the sample before, which lasts from `since` */
    int64_t since = 0;
    for (tk_v8_record *record = own->first; record < own->end; record++) {
        tk_v8_samples samples = tk_v8_load(profiles, record);
        while (tk_v8_next_sample(&samples)) {
            int64_t time = tk_v8_clock_step(&clock, &samples);
            if (frame && !samples.follows_gap)
                tk_profile_add_time(frame, tk_subtract_clamped(time, since));
            const tk_v8_node *node = tk_v8_node_of(&own->tree, samples.node);
            if (!node)
                return;
            frame = node->mark == EXCLUDED
                        ? NULL
                        : tk_profile_add_sample(profile, node->data, TK_STR(""), TK_STR(""), 1);
            /* A sample without a stack counts, but its time is a gap. */
            frame = node->data == tk_profile_root(profile) ? NULL : frame;
            since = time;
        }
    }
}

void tk_add_v8_samples(tk_profile *profile, tk_v8_profiles *profiles, tk_source *source)
{
    if (tk_v8_profiles_finish(profiles) != TRACEKIT_OK)
        return;
    namer names = {.selected = source, .profile = profile, .columns = TK_MAP_OF(columns)};
    unsigned faults = 0;
    for (const tk_v8_profile *each = profiles->first; each; each = each->next) {
        for (const tk_v8_node *node = each->tree.first; node; node = node->next)
            name_of(&names, node);
        faults |= each->faults;
    }
    for (tk_v8_profile *each = profiles->first; each; each = each->next) {
        place_nodes(&names, &each->tree);
        add_samples(profile, profiles, each);
    }
    if (profiles->arena.failed)
        tk_fail_memory(&profile->error);
    tk_map_free(&names.columns);
    tk_buffer_free(&names.name);
    if (faults & TK_V8_MISSING_NODE)
        tk_notify(&source->options, TRACEKIT_NOTICE_WARNING, "profile-missing-node", source->name,
                  "a V8 profile refers to nodes that it does not define, so some stacks are "
                  "incomplete");
    if (faults & TK_V8_UNEVEN)
        tk_notify(&source->options, TRACEKIT_NOTICE_WARNING, "profile-sample-count", source->name,
                  "the samples of a V8 profile and their times differ in number; the surplus was "
                  "left out");
}
