/*
 * Telling a log's builds apart. Each run of Ninja appends a line as each command ends, with no
 * marker, and its clock starts at 0. A recompaction leaves one line for each output, in no order.
 */
#include "formats/ninja/log.h"

#include "base/word_map.h"

/* In milliseconds. */
enum {
    CLOCK_SLACK = 50, /* between Ninja's clock and that of the files */
    COARSE_SLACK = 2000,
    USUAL_START = 250,  /* by when Ninja has started a build's first command, unless it is large */
    START_SPREAD = 1000 /* between the first starts of two builds */
};

/* Entries, which bounds the work on a log where every line repeats an output. */
enum {
    LOOK_BACK = 4096
};

/* A stretch of entries that may be one build. */
typedef struct run {
    int64_t first_start;
    int64_t last_end;
    /* The entry that dates it: the latest, as restat and copying leave outputs with old times. */
    const tk_ninja_entry *anchor;
    bool is_confirmed; /* that date is not just the age of one file */
    bool has_repeat;   /* of an output that an earlier entry has */
    bool has_manifest; /* once Ninja has made that anew, it restarts, and so does its clock */
} run;

#define EMPTY_RUN ((run){.first_start = INT64_MAX})

static int64_t slack_of(const tk_ninja_entry *entry)
{
    return entry->has_coarse_mtime ? COARSE_SLACK : CLOCK_SLACK;
}

/* An output is written while its command runs, which bounds the Unix time of its build's start. */
static int64_t earliest_base(const tk_ninja_entry *entry)
{
    return entry->mtime - (entry->has_own_mtime ? entry->start : entry->end);
}

static int64_t latest_base(const tk_ninja_entry *entry)
{
    return entry->mtime - entry->start + slack_of(entry);
}

static void extend(run *so_far, const tk_ninja_entry *entry)
{
    so_far->first_start = TK_MIN(so_far->first_start, entry->start);
    so_far->last_end = TK_MAX(so_far->last_end, entry->end);
    so_far->has_repeat |= entry->previous != 0;
    so_far->has_manifest |= TK_STR_IS(entry->output, "build.ninja");
    const tk_ninja_entry *anchor = so_far->anchor;
    if (!entry->mtime)
        return;
    bool agrees = anchor && earliest_base(entry) <= latest_base(anchor) &&
                  earliest_base(anchor) <= latest_base(entry);
    if (!anchor || earliest_base(entry) > earliest_base(anchor)) {
        so_far->anchor = entry;
        so_far->is_confirmed &= agrees;
    }
    so_far->is_confirmed |= entry->has_own_mtime || (agrees && entry->mtime != anchor->mtime);
}

static run run_of(const tk_ninja_log *log, size_t first, size_t end)
{
    run whole = EMPTY_RUN;
    for (size_t index = first; index < end; index++)
        extend(&whole, &log->entries.items[index]);
    return whole;
}

/* The Unix time of a dated run's end. */
static int64_t end_date(const run *dated)
{
    return earliest_base(dated->anchor) + dated->last_end;
}

/* For a build whose first command ends later than the whole build before it did. */
static bool is_dated_after(const run *so_far, const tk_ninja_entry *entry)
{
    return so_far->is_confirmed && entry->mtime && entry->start < so_far->last_end &&
           entry->start <= so_far->first_start + START_SPREAD &&
           earliest_base(entry) > TK_MAX(end_date(so_far), latest_base(so_far->anchor));
}

/* An output is made once in a build, so another began since: with the edge that starts first. */
static size_t start_before_repeat(const tk_ninja_entry *entries, size_t repeat)
{
    size_t best = repeat;
    size_t least = TK_MAX(entries[repeat].previous, repeat - TK_MIN(repeat, (size_t)LOOK_BACK));
    for (size_t index = repeat; index-- > least;) {
        if (entries[index].start < entries[best].start ||
            tk_ninja_same_edge(&entries[index], &entries[best]))
            best = index;
    }
    return best;
}

/* Where the build that starts at `first` ends. */
static size_t end_of_build(const tk_ninja_log *log, size_t first)
{
    const tk_ninja_entry *entries = log->entries.items;
    run so_far = run_of(log, first, first + 1);
    for (size_t index = first + 1; index < log->entries.count; index++) {
        const tk_ninja_entry *entry = &entries[index];
        if (entry->follows_header || entry->end < so_far.last_end)
            return index;
        if (entry->previous > first)
            return start_before_repeat(entries, index);
        if (!tk_ninja_same_edge(entry, entry - 1) &&
            (so_far.has_manifest || is_dated_after(&so_far, entry)))
            return index;
        extend(&so_far, entry);
    }
    return log->entries.count;
}

/* Notes the edges of a build, and tells whether an earlier build has one of them. */
static bool shares_edge(const tk_ninja_log *log, size_t number, tk_word_map *edges, bool *failed)
{
    bool shares = false;
    for (size_t index = log->builds.items[number].first; index < log->builds.items[number].end;
         index++) {
        const tk_ninja_entry *entry = &log->entries.items[index];
        uint64_t times = tk_hash_pair((uint64_t)entry->start, (uint64_t)entry->end);
        size_t *build =
            tk_word_map_get(edges, tk_hash_bytes(entry->hash.data, entry->hash.size, times), NULL);
        *failed |= !build;
        shares |= build && *build && *build != number + 1;
        if (build)
            *build = number + 1;
    }
    return shares;
}

/*
 * How many of the builds that were found are only stretches of a recompacted start. No output
 * repeats there. A true build starts near 0, after the one before has ended, and has whole edges.
 */
static size_t count_mixed(const tk_ninja_log *log, bool *failed)
{
    tk_word_map edges = TK_WORD_MAP_OF(size_t);
    run latest = EMPTY_RUN;
    size_t mixed = 0;
    for (size_t number = 0; number < log->builds.count; number++) {
        const tk_ninja_build *build = &log->builds.items[number];
        run own = run_of(log, build->first, build->end);
        if (own.has_repeat || (number && log->entries.items[build->first].follows_header))
            break;
        bool is_dated = own.anchor && latest.anchor && own.anchor->mtime != latest.anchor->mtime;
        bool is_later = is_dated && latest_base(own.anchor) >= end_date(&latest) &&
                        earliest_base(own.anchor) > latest_base(latest.anchor);
        bool is_earlier = is_dated && latest_base(own.anchor) < end_date(&latest);
        if (shares_edge(log, number, &edges, failed) || is_earlier ||
            (number && !is_later && (mixed || own.first_start > USUAL_START)))
            mixed = number + 1;
        if (own.anchor && (!latest.anchor || end_date(&own) > end_date(&latest)))
            latest = own;
    }
    tk_word_map_free(&edges);
    return mixed;
}

bool tk_ninja_find_builds(tk_ninja_log *log)
{
    for (size_t first = 0; first < log->entries.count; first = TK_LAST(log->builds).end) {
        if (!TK_PUSH(log->builds, (tk_ninja_build){first, end_of_build(log, first), false}))
            return false;
    }
    bool failed = false;
    size_t mixed = count_mixed(log, &failed);
    if (mixed) {
        tk_ninja_build *builds = log->builds.items;
        builds[0] = (tk_ninja_build){0, builds[mixed - 1].end, true};
        memmove(builds + 1, builds + mixed, (log->builds.count - mixed) * sizeof *builds);
        log->builds.count -= mixed - 1;
    }
    return !failed;
}
