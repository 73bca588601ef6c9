/* Reads a .ninja_log: a process for each build, a thread for each lane, a span for each edge. */
#include "formats/ninja/decoder.h"

#include <stdlib.h>

#include "base/json_parts.h"
#include "base/json_text.h"
#include "base/utf8.h"
#include "formats/json_syntax/faults.h"
#include "formats/ninja/edges.h"
#include "formats/ninja/faults.h"
#include "model/edit.h"

#define MILLISECOND INT64_C(1000000)

typedef struct log_decoder {
    tk_decoder decoder;
    tk_whole_input whole;
    tk_ninja_log log;
    tk_ninja_edges edges; /* of the current build */
    size_t next_build;
    size_t next_edge;
    uint32_t named_lanes;
    int64_t pid;
    tk_buffer name;
    bool has_read;
} log_decoder;

static bool reads_all(const log_decoder *self)
{
    return self->whole.options->builds == TRACEKIT_BUILDS_ALL;
}

static tracekit_status read_log(log_decoder *self, tk_batch *batch, tk_error *error)
{
    tk_ninja_log *log = &self->log;
    tk_budget budget = tk_table_budget(self->whole.options, error, self->whole.name);
    TK_TRY(tk_whole_input_read(&self->whole, batch, error));
    TK_TRY(tk_ninja_read_entries(log, &self->whole, &budget, batch, error));
    self->decoder.end = tk_whole_input_place(&self->whole, self->whole.bytes.size);
    if (!tk_ninja_find_builds(log))
        return tk_fail_memory(error);
    if (reads_all(self) || log->builds.count < 2)
        return TRACEKIT_OK;
    self->next_build = log->builds.count - 1;
    return tk_batch_diagnose(batch, TK_NINJA_FAULT(EARLIER_BUILDS),
                             log->entries.items[TK_LAST(log->builds).first].place)
               ? TRACEKIT_OK
               : tk_fail_memory(error);
}

static bool add_naming(tk_batch *batch, tk_str kind, tk_event ids, tk_str name)
{
    if (!tk_add_naming(batch, kind, ids.pid, ids.tid, name))
        return false;
    tk_event_set_place(&TK_LAST(batch->events), tk_event_place(&ids));
    return true;
}

static bool start_build(log_decoder *self, tk_batch *batch)
{
    const tk_ninja_build *build = &self->log.builds.items[self->next_build++];
    tk_place place = self->log.entries.items[build->first].place;
    tk_event ids = {.pid = tk_id_of(++self->pid)};
    tk_event_set_place(&ids, place);
    self->next_edge = self->named_lanes = 0;
    tk_str name = build->is_mixed   ? TK_STR("recompacted builds")
                  : reads_all(self) ? tk_id_label("build ", ids.pid, &batch->arena)
                                    : TK_STR("build");
    return (!build->is_mixed || tk_batch_diagnose(batch, TK_NINJA_FAULT(RECOMPACTED), place)) &&
           tk_ninja_find_edges(&self->edges, &self->log, build) &&
           add_naming(batch, TK_STR("process_name"), ids, name);
}

/* Paths are bytes, in whatever encoding the system has. */
static bool make_utf8(tk_str *name, tk_batch *batch, tk_place place)
{
    if (tk_utf8_is_valid(*name))
        return true;
    tk_buffer quoted = {.arena = &batch->arena};
    tk_add_json_string(&quoted, *name);
    char *room = tk_arena_take(&batch->arena, quoted.size);
    if (!room || quoted.failed)
        return false;
    char *end = tk_put_json_unescaped(room, tk_unquoted(tk_buffer_str(&quoted)));
    *name = tk_str_of(room, (size_t)(end - room));
    return tk_batch_diagnose(batch, &tk_json_faults[TK_FAULT_INVALID_UTF8], place);
}

static bool add_edge(log_decoder *self, tk_batch *batch)
{
    const tk_ninja_edge *edge = &self->edges.list.items[self->next_edge++];
    const tk_ninja_entry *entry = edge->entries[0];
    tk_event span = {.phase = 'X',
                     .flags = TK_HAS_TIME | TK_HAS_DURATION | TK_HAS_NAME | TK_HAS_CATEGORY,
                     .time = entry->start * MILLISECOND,
                     .duration = (entry->end - entry->start) * MILLISECOND,
                     .pid = tk_id_of(self->pid),
                     .category = TK_STR("ninja")};
    tk_event_set_place(&span, entry->place);
    while (self->named_lanes <= edge->lane) {
        span.tid = tk_id_of(++self->named_lanes);
        if (!add_naming(batch, TK_STR("thread_name"), span,
                        tk_id_label("lane ", span.tid, &batch->arena)))
            return false;
    }
    span.tid = tk_id_of(edge->lane + 1);
    self->name.size = 0;
    tk_ninja_add_name(&self->name, edge);
    span.name = tk_buffer_str(&self->name);
    return !self->name.failed && make_utf8(&span.name, batch, entry->place) &&
           tk_batch_add_copy(batch, &span);
}

static tracekit_status decode(tk_decoder *decoder, tk_batch *batch, tk_error *error)
{
    log_decoder *self = (log_decoder *)decoder;
    if (!self->has_read) {
        self->has_read = true;
        TK_TRY(read_log(self, batch, error));
    }
    while (!tk_batch_is_full(batch)) {
        bool has_edge = self->next_edge < self->edges.list.count;
        if (!has_edge && self->next_build == self->log.builds.count)
            return TRACEKIT_EOF;
        if (!(has_edge ? add_edge : start_build)(self, batch))
            return tk_fail_memory(error);
    }
    return TRACEKIT_OK;
}

static void free_decoder(tk_decoder *decoder)
{
    log_decoder *self = (log_decoder *)decoder;
    tk_buffer_free(&self->whole.bytes);
    free(self->log.entries.items);
    free(self->log.builds.items);
    tk_ninja_edges_free(&self->edges);
    tk_buffer_free(&self->name);
    free(self);
}

tracekit_status tk_ninja_decoder_open(tk_input *input, const char *name, const tk_options *options,
                                      tk_decoder **decoder, tk_error *error)
{
    log_decoder *self = calloc(1, sizeof *self);
    if (!self)
        return tk_fail_memory(error);
    self->decoder = (tk_decoder){.decode = decode, .free = free_decoder};
    self->whole = (tk_whole_input){.input = input, .name = name, .options = options};
    *decoder = &self->decoder;
    return TRACEKIT_OK;
}
