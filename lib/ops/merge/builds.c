#include "ops/merge/builds.h"

#include <errno.h>
#include <stdlib.h>

#include "base/json_parts.h"
#include "base/map.h"
#include "base/text_parts.h"
#include "formats/probe.h"
#include "formats/table.h"
#include "model/notice.h"
#include "ops/merge/time_traces.h"
#include "sort/sort.h"

/* Finds the files of one log's edges. */
typedef struct matcher {
    tracekit_merger *merger;
    tk_map edges; /* of named_edge, by the path of the object without its suffix */
    tk_map roots; /* of size_t: how many files would be found if those paths started there */
    tk_buffer path;
} matcher;

typedef struct named_edge {
    tk_edge edge;
    size_t rank; /* of its suffix, from 1; 0 once it has a file */
} named_edge;

static bool strip_suffix(tk_str *path, const char *suffix)
{
    size_t size = strlen(suffix);
    if (path->size <= size || memcmp(path->data + path->size - size, suffix, size) != 0)
        return false;
    *path = tk_str_of(path->data, path->size - size);
    return true;
}

/* Clang names its trace as the output, with .json for the suffix. The latest build made it last. */
static bool note_output(matcher *match, tk_str output, const tk_event *span)
{
    static const char *const suffixes[] = {".pch", ".gch", ".pcm", ".bc", ".s", ".obj", ".o"};
    size_t rank = TK_COUNT(suffixes);
    while (rank && !strip_suffix(&output, suffixes[rank - 1]))
        rank--;
    if (!rank)
        return true;
    named_edge *known = tk_map_get(&match->edges, output, NULL);
    if (known &&
        (rank > known->rank || (rank == known->rank && span->pid.number > known->edge.pid)))
        *known =
            (named_edge){{span->pid.number, span->tid.number, span->time, span->duration}, rank};
    return known != NULL;
}

/* An edge's name is its outputs, with ", " between them. */
static bool note_edge(matcher *match, const tk_event *span)
{
    const char *start = span->name.data;
    const char *end = start + span->name.size;
    for (const char *at = start; at <= end; at++) {
        if (at < end && !(at[0] == ',' && at + 1 < end && at[1] == ' '))
            continue;
        if (!note_output(match, tk_str_of(start, (size_t)(at - start)), span))
            return false;
        start = TK_MIN(at + 2, end);
    }
    return true;
}

static tracekit_status read_edges(matcher *match, tk_source *log, tk_error *error)
{
    const tk_event *event;
    while (tracekit_source_next(log, &event) == TRACEKIT_OK) {
        if (event->phase == TRACEKIT_PHASE_COMPLETE && event->name.size && !note_edge(match, event))
            return tk_fail_memory(error);
    }
    tracekit_source_rewind(log);
    return tk_fail_like(error, &log->error);
}

/* The absolute path, where the name is that of a file. It lasts until the next call. */
static tk_str full_path(matcher *match, const char *name)
{
    char *real = realpath(name, NULL);
    match->path.failed |= !real && errno == ENOMEM;
    match->path.size = 0;
    tk_buffer_add_text(&match->path, real ? real : name);
    free(real);
    return tk_buffer_str(&match->path);
}

/* The candidate's path without ".json", or nothing if it cannot be a time trace. */
static tk_str stem_of(matcher *match, const tk_candidate *candidate)
{
    if (!candidate->source ||
        tracekit_format_of_name(candidate->source->name) != TRACEKIT_FORMAT_JSON)
        return TK_STR("");
    tk_str path = full_path(match, candidate->source->name);
    if (!strip_suffix(&path, ".gz"))
        strip_suffix(&path, ".zst");
    return strip_suffix(&path, ".json") ? path : TK_STR("");
}

static bool count_roots(matcher *match, tk_str stem)
{
    for (tk_str rest = stem; rest.size; tk_take_until(&rest, '/')) {
        if (!tk_map_find(&match->edges, rest))
            continue;
        size_t *count = tk_map_get(&match->roots, tk_text_before(stem, rest), NULL);
        if (!count)
            return false;
        ++*count;
    }
    return true;
}

/*
 * Outputs count from where Ninja ran. That is the log's folder, unless the log was moved or the
 * build sets "builddir"; then it is the folder in which most files are found.
 */
static tk_str choose_root(matcher *match, const tk_source *log)
{
    tk_str path = full_path(match, log->name);
    tk_str folder = tk_text_before(path, tk_base_name(path));
    tk_str best = TK_STR("");
    size_t most = 0;
    for (size_t index = 0; index < match->roots.entries.count; index++) {
        tk_map_entry root = match->roots.entries.items[index];
        size_t count = *(const size_t *)root.value;
        if (tk_str_equal(root.key, folder))
            return root.key;
        if (root.key.size && (count > most || (count == most && root.key.size < best.size))) {
            best = root.key;
            most = count;
        }
    }
    return best;
}

static named_edge *edge_of(matcher *match, tk_str root, tk_str stem)
{
    named_edge *found = stem.size ? tk_map_find(&match->edges, stem) : NULL;
    if (!found && root.size && tk_str_starts_with(stem, root))
        found = tk_map_find(&match->edges, tk_str_of(stem.data + root.size, stem.size - root.size));
    return found && found->rank ? found : NULL;
}

static tracekit_status claim(matcher *match, tk_candidate *log, tk_error *error)
{
    tk_candidate *first = match->merger->candidates.items;
    tk_candidate *end = first + match->merger->candidates.count;
    /* Its sort lets a pipe be read twice. */
    if (!(log->source = tk_sort_with(log->source, 0)))
        return tk_fail_memory(error);
    TK_TRY(read_edges(match, log->source, error));
    for (const tk_candidate *each = first; each < end; each++) {
        if (!count_roots(match, stem_of(match, each)))
            return tk_fail_memory(error);
    }
    tk_str root = choose_root(match, log->source);
    if (!(log->source = tk_with_time_traces(log->source, match->merger)))
        return tk_fail_memory(error);
    for (tk_candidate *each = first; each < end; each++) {
        named_edge *found = edge_of(match, root, stem_of(match, each));
        if (!found)
            continue;
        if (!tk_offer_time_trace(log->source, *each, found->edge))
            return tk_fail_memory(error);
        each->source = NULL;
        found->rank = 0;
    }
    return match->path.failed ? tk_fail_memory(error) : TRACEKIT_OK;
}

static bool has_name_of_log(const tk_source *source)
{
    return tk_format_row(tracekit_format_of_name(source->name))->is_build_log;
}

tracekit_status tk_claim_time_traces(tracekit_merger *merger, tk_error *error)
{
    for (size_t index = 0; index < merger->candidates.count && !error->status; index++) {
        tk_candidate *log = &merger->candidates.items[index];
        /* To open every input would hold a descriptor for each, and wait for every pipe. */
        if (!log->source || log->optional || log->source->input ||
            (index > 0 && !has_name_of_log(log->source)) ||
            !tk_format_row(tracekit_source_format(log->source))->is_build_log)
            continue;
        matcher match = {merger, TK_MAP_OF(named_edge), TK_MAP_OF(size_t), {0}};
        merger->builds.has_log = true;
        claim(&match, log, error);
        tk_map_free(&match.edges);
        tk_map_free(&match.roots);
        tk_buffer_free(&match.path);
    }
    return error->status;
}

bool tk_is_left_out_of_build(tracekit_merger *merger, const tk_candidate *candidate)
{
    tk_source *source = candidate->source;
    if (!candidate->optional)
        return false;
    if (tk_is_own_log_of_build(source)) {
        merger->builds.found_logs++;
        return true;
    }
    bool is_stale = merger->builds.has_log && tk_measure_time_trace(source).is_time_trace;
    merger->builds.stale += is_stale;
    return is_stale;
}

void tk_report_builds(const tracekit_merger *merger)
{
    const tk_build_counts *counts = &merger->builds;
    if (counts->found_logs && !counts->has_log)
        tk_notify(&merger->options, TRACEKIT_NOTICE_INFO, "merge-build-log", NULL,
                  "skipped the build's log; name it as an input to put each time trace inside its "
                  "edge");
    if (counts->placed)
        tk_notify(&merger->options, TRACEKIT_NOTICE_INFO, "merge-time-traces", NULL,
                  "put %zu time trace%s, without clang's \"Total\" rows", counts->placed,
                  counts->placed == 1 ? " inside its edge" : "s inside their edges");
    if (counts->stale)
        tk_notify(&merger->options, TRACEKIT_NOTICE_WARNING, "merge-stale-time-traces", NULL,
                  "left out %zu time trace%s that no edge of the build can have made; those of "
                  "earlier builds need '--builds all'",
                  counts->stale, counts->stale == 1 ? "" : "s");
}
