#include "selection/selection.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "frame/inputs.h"
#include "frame/messages.h"
#include "frame/values.h"

/* What an option does. The tags below these are a property to include. */
enum {
    EXCLUDE = 1 << 8, /* plus the property */
    NEXT_GROUP = 1 << 9,
    START,
    END,
    DURATION,
    DURING,
    DURING_MIN,
    UNDER,
    UNDER_MIN,
    LAUNCHED_DURING,
    MIN_DURATION,
    MAX_DURATION,
    MAX_DEPTH,
    SOURCE,
    CLIP,
    DROP_ARGS,
    DROP_MEMBERS
};

typedef struct use {
    int tag;
    const char *text;
    int64_t number;
} use;

/* They are applied once all are known, since --fixed and --regex hold wherever they stand. */
static use *uses;
static size_t use_count;
static bool fixed;
static bool regex;
static bool allow_empty;

static const char *add_use(const cli_option *option, const char *text, int64_t number)
{
    use *more = realloc(uses, (use_count + 1) * sizeof *more);
    if (!more)
        return "out of memory";
    uses = more;
    uses[use_count++] = (use){option->tag, text, number};
    return NULL;
}

static const char *take(const cli_option *option, const char *text)
{
    return add_use(option, text, 0);
}

static const char *take_time(const cli_option *option, const char *text)
{
    int64_t time;
    const char *fault = cli_parse_duration(text, &time);
    return fault ? fault : add_use(option, text, time);
}

static const char *take_length(const cli_option *option, const char *text)
{
    return *text == '-' ? "it cannot be negative" : take_time(option, text);
}

static const char *take_depth(const cli_option *option, const char *text)
{
    int depth;
    if (cli_parse_count(text, &depth) || depth == 0)
        return "give a number of levels, where 1 keeps only the outermost spans";
    return add_use(option, text, depth);
}

static const char *take_source(const cli_option *option, const char *text)
{
    char *end;
    errno = 0;
    uint64_t id = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    if (*text < '0' || *text > '9' || *end || errno)
        return "give the number of a source, as 'tracekit stats --tasks' shows it";
    return add_use(option, text, (int64_t)id);
}

#define PROPERTY_OPTIONS(word, property, values, included, excluded)                               \
    {.name = (word), .value = (values), .help = (included), .take = take, .tag = (property)},      \
    {                                                                                              \
        .name = "exclude-" word, .value = (values), .help = (excluded), .take = take,              \
        .tag = EXCLUDE + (property)                                                                \
    }

static const cli_option selection_options[] = {
    PROPERTY_OPTIONS(
        "category", TRACEKIT_PROPERTY_CATEGORY, "LIST",
        "take events with one of these categories; a LIST is globs with commas between",
        "leave them out"),
    PROPERTY_OPTIONS("name", TRACEKIT_PROPERTY_NAME, "GLOB",
                     "take events of this name; repeat it for more", "leave them out"),
    PROPERTY_OPTIONS("thread", TRACEKIT_PROPERTY_THREAD, "LIST",
                     "take these threads, by tid, pid:tid or name", "leave them out"),
    PROPERTY_OPTIONS("process", TRACEKIT_PROPERTY_PROCESS, "LIST",
                     "take these processes, by pid, name or label", "leave them out"),
    PROPERTY_OPTIONS("phase", TRACEKIT_PROPERTY_PHASE, "LIST",
                     "take these phases, such as X,B for spans, i for instants, C for counters",
                     "leave them out"),
    PROPERTY_OPTIONS("arg", TRACEKIT_PROPERTY_ARG, "KEY=GLOB",
                     "take events with such an argument; KEY may be a path, as in data.url, and "
                     "numbers compare, as in 'bytes>=4096'",
                     "leave them out"),
    {.name = "or",
     .help = "start another group of those options; exclusions hold for all groups",
     .take = take,
     .tag = NEXT_GROUP},
    {.name = "fixed",
     .help = "read every pattern as literal text",
     .take = cli_take_flag,
     .target = &fixed},
    {.name = "regex",
     .help = "read every pattern as an extended regular expression, found anywhere in the value",
     .take = cli_take_flag,
     .target = &regex},
    {.name = "start",
     .value = "TIME",
     .help = "start the window at TIME, as in 1.5s; +1.5s counts from the first event",
     .take = take_time,
     .tag = START},
    {.name = "end",
     .value = "TIME",
     .help = "end the window before TIME",
     .take = take_time,
     .tag = END},
    {.name = "duration",
     .value = "TIME",
     .help = "let the window last TIME",
     .take = take_length,
     .tag = DURATION},
    {.name = "during",
     .value = "GLOB",
     .help = "take what happens, on any thread, during the spans of this name",
     .take = take,
     .tag = DURING},
    {.name = "during-min",
     .value = "TIME",
     .help = "only during those that last at least TIME",
     .take = take_length,
     .tag = DURING_MIN},
    {.name = "under",
     .value = "GLOB",
     .help = "take the spans of this name, and what they hold on their threads",
     .take = take,
     .tag = UNDER},
    {.name = "under-min",
     .value = "TIME",
     .help = "only those that last at least TIME",
     .take = take_length,
     .tag = UNDER_MIN},
    {.name = "launched-during",
     .value = "GLOB",
     .help = "take the GPU work that was launched during the spans of this name, however late it "
             "runs",
     .take = take,
     .tag = LAUNCHED_DURING},
    {.name = "min-duration",
     .value = "TIME",
     .help = "leave out spans that are shorter than TIME",
     .take = take_length,
     .tag = MIN_DURATION},
    {.name = "max-duration",
     .value = "TIME",
     .help = "leave out spans that are longer than TIME",
     .take = take_length,
     .tag = MAX_DURATION},
    {.name = "max-depth",
     .value = "N",
     .help = "leave out spans below the N outermost levels",
     .take = take_depth,
     .tag = MAX_DEPTH},
    {.name = "source",
     .value = "ID",
     .help = "take the causal chain of tasks that this source event started",
     .take = take_source,
     .tag = SOURCE},
    {.name = "allow-empty",
     .help = "write the output, with status 0, even if no event is selected",
     .take = cli_take_flag,
     .target = &allow_empty},
    {0},
};

static const cli_option trimming_options[] = {
    {.name = "clip", .help = "cut spans to the window", .take = take, .tag = CLIP},
    {.name = "drop-args",
     .value = "LIST",
     .value_is_optional = true,
     .help = "remove arguments: all, or those with these keys",
     .take = take,
     .tag = DROP_ARGS},
    {.name = "drop-members",
     .value = "LIST",
     .value_is_optional = true,
     .help = "remove top-level members, such as systemTraceEvents: all, or these",
     .take = take,
     .tag = DROP_MEMBERS},
    {0},
};

const cli_group cli_selection_group = {"Selection", selection_options};
const cli_group cli_trimming_group = {"Trimming", trimming_options};

bool cli_has_selection(void)
{
    return use_count > 0;
}

tracekit_syntax cli_pattern_syntax(void)
{
    return fixed ? TRACEKIT_SYNTAX_FIXED : regex ? TRACEKIT_SYNTAX_REGEX : TRACEKIT_SYNTAX_GLOB;
}

static void add_pattern(tracekit_selection *selection, int tag, const char *pattern)
{
    if (tag == DROP_ARGS)
        tracekit_selection_drop_args(selection, pattern);
    else if (tag == DROP_MEMBERS)
        tracekit_selection_drop_members(selection, pattern);
    else if (tag == DURING)
        tracekit_selection_during(selection, pattern);
    else if (tag == UNDER)
        tracekit_selection_under(selection, pattern);
    else if (tag == LAUNCHED_DURING)
        tracekit_selection_launched_during(selection, pattern);
    else if (tag & EXCLUDE)
        tracekit_selection_exclude(selection, (tracekit_property)(tag - EXCLUDE), pattern);
    else
        tracekit_selection_include(selection, (tracekit_property)tag, pattern);
}

/* The length of a list's first pattern, whose own commas are escaped or within brackets. */
static size_t first_length(const char *list)
{
    size_t at = 0;
    for (; list[at] && list[at] != ','; at++) {
        const char *closer = NULL;
        if (list[at] == '\\' && list[at + 1] && !fixed)
            at++;
        else if ((list[at] == '[' && !fixed) || (list[at] == '{' && regex))
            closer = strchr(list + at, list[at] == '[' ? ']' : '}');
        at = closer ? (size_t)(closer - list) : at;
    }
    return at;
}

static bool takes_list(int tag)
{
    int property = tag & ~EXCLUDE;
    return tag != DURING && tag != UNDER && tag != LAUNCHED_DURING &&
           property != TRACEKIT_PROPERTY_NAME && property != TRACEKIT_PROPERTY_ARG;
}

/* False if there is no memory. */
static bool add_patterns(tracekit_selection *selection, int tag, const char *list)
{
    if (!list || !takes_list(tag)) {
        add_pattern(selection, tag, list);
        return true;
    }
    do {
        size_t length = first_length(list);
        char *pattern = strndup(list, length);
        if (!pattern)
            return false;
        add_pattern(selection, tag, pattern);
        free(pattern);
        list += length;
    } while (*list++);
    return true;
}

static tracekit_origin origin_of(const use *given)
{
    return *given->text == '+' ? TRACEKIT_ORIGIN_FIRST_EVENT : TRACEKIT_ORIGIN_TRACE;
}

static bool apply(tracekit_selection *selection, const use *given)
{
    switch (given->tag) {
    case NEXT_GROUP:
        tracekit_selection_next_group(selection);
        break;
    case START:
        tracekit_selection_set_start(selection, given->number, origin_of(given));
        break;
    case END:
        tracekit_selection_set_end(selection, given->number, origin_of(given));
        break;
    case DURATION:
        tracekit_selection_set_duration(selection, given->number);
        break;
    case DURING_MIN:
        tracekit_selection_set_during_min(selection, given->number);
        break;
    case UNDER_MIN:
        tracekit_selection_set_under_min(selection, given->number);
        break;
    case MAX_DURATION:
        tracekit_selection_set_max_duration(selection, given->number);
        break;
    case MIN_DURATION:
        tracekit_selection_set_min_duration(selection, given->number);
        break;
    case MAX_DEPTH:
        tracekit_selection_set_max_depth(selection, (uint64_t)given->number);
        break;
    case SOURCE:
        tracekit_selection_include_chain(selection, (uint64_t)given->number);
        break;
    case CLIP:
        tracekit_selection_set_clip(selection, true);
        break;
    default:
        return add_patterns(selection, given->tag, given->text);
    }
    return true;
}

static bool is_given(int tag)
{
    for (size_t index = 0; index < use_count; index++) {
        if (uses[index].tag == tag)
            return true;
    }
    return false;
}

/* An empty group would match everything, which nobody means. */
static bool has_empty_group(void)
{
    bool is_empty = true;
    for (size_t index = 0; index < use_count; index++) {
        if (uses[index].tag == NEXT_GROUP && is_empty)
            return true;
        if (uses[index].tag == NEXT_GROUP || uses[index].tag < EXCLUDE)
            is_empty = uses[index].tag == NEXT_GROUP;
    }
    return is_empty && is_given(NEXT_GROUP);
}

static const char *find_conflict(void)
{
    if (fixed && regex)
        return "--fixed and --regex exclude each other";
    if (is_given(DURING_MIN) && !is_given(DURING) && !is_given(LAUNCHED_DURING))
        return "--during-min needs --during or --launched-during, to name the spans";
    if (is_given(UNDER_MIN) && !is_given(UNDER))
        return "--under-min needs --under, to name the spans";
    if (is_given(CLIP) && !is_given(START) && !is_given(END) && !is_given(DURATION) &&
        !is_given(DURING))
        return "--clip needs a window: --start, --end, --duration or --during";
    if (has_empty_group())
        return "--or needs --category, --name, --thread, --process, --phase or --arg on each side";
    return NULL;
}

static int fill(tracekit_selection *selection)
{
    tracekit_selection_set_must_match(selection, !allow_empty);
    tracekit_selection_set_syntax(selection, cli_pattern_syntax());
    for (size_t index = 0; index < use_count; index++) {
        if (!apply(selection, &uses[index]))
            return cli_report(TRACEKIT_ERROR_MEMORY, tracekit_status_text(TRACEKIT_ERROR_MEMORY));
    }
    tracekit_status status = tracekit_selection_status(selection);
    if (status == TRACEKIT_ERROR_USAGE)
        return cli_usage_error("%s", tracekit_selection_message(selection));
    return cli_report(status, tracekit_selection_message(selection));
}

int cli_make_selection(tracekit_selection **selection)
{
    *selection = NULL;
    const char *conflict = find_conflict();
    if (conflict)
        return cli_usage_error("%s", conflict);
    tracekit_selection *made = tracekit_selection_new();
    int status = fill(made);
    if (status == CLI_DONE)
        *selection = made;
    else
        tracekit_selection_free(made);
    return status;
}

int cli_select(tracekit_source **source, bool clips, bool must_match)
{
    if (!cli_has_selection())
        return CLI_DONE;
    tracekit_selection *selection = NULL;
    int status = cli_make_selection(&selection);
    if (clips)
        tracekit_selection_set_clip(selection, true);
    if (!must_match)
        tracekit_selection_set_must_match(selection, false);
    *source = tracekit_filter(*source, selection);
    tracekit_selection_free(selection);
    return status;
}

int cli_read_selection(size_t count, const char *const *operands, bool clips,
                       tracekit_source **source)
{
    int status = cli_read_as_one(count, operands, source);
    return status == CLI_DONE ? cli_select(source, clips, true) : status;
}
