#include "analysis/info/info.h"

#include <stdlib.h>

#include "analysis/info/written.h"
#include "base/number_parse.h"
#include "base/text_parts.h"
#include "model/notice.h"
#include "report/omissions.h"

/* With fewer, their times are too coarse, and a pass is quick. */
enum {
    SECTIONS_FOR_DENSITY = 64
};

static bool add_share(tk_share_list *list, tk_tally tally, tk_str name,
                      const tk_thread_label *label)
{
    tk_share share = {tally, name, label, list->shares.count};
    return tally.events == 0 || TK_PUSH(list->shares, share);
}

static bool list_words(tk_share_list *list, const tk_word_tallies *tallies)
{
    list->unlisted = tallies->rest;
    for (size_t at = 0; at < tallies->map.entries.count; at++) {
        tk_map_entry entry = tallies->map.entries.items[at];
        if (!add_share(list, *(tk_tally *)entry.value, entry.key, NULL))
            return false;
    }
    return true;
}

static bool list_threads(tk_share_list *list, tk_thread_tallies *tallies)
{
    list->unlisted = tallies->rest.tally;
    for (size_t at = 0; at < tk_threads_count(&tallies->table); at++) {
        tk_thread_tally *entry = tk_threads_at(&tallies->table, at);
        tk_id pid;
        tk_id tid;
        tk_threads_ids(&tallies->table, at, &pid, &tid);
        entry->label.id = entry->process ? tid : pid;
        entry->label.process = entry->process ? &entry->process->label : NULL;
        if (!add_share(list, entry->tally, entry->label.name, &entry->label))
            return false;
    }
    return true;
}

static bool split_categories(tk_word_tallies *members, const tk_word_tallies *lists)
{
    members->rest = lists->rest;
    for (size_t at = 0; at < lists->map.entries.count; at++) {
        tk_map_entry list = lists->map.entries.items[at];
        tk_str member;
        for (size_t cursor = 0; tk_next_in_list(list.key, &cursor, &member);) {
            tk_tally *tally = tk_word_tally(members, member);
            if (!tally)
                return false;
            tk_tally_add(tally, *(tk_tally *)list.value);
        }
    }
    return true;
}

static int compare_shares(const void *a, const void *b)
{
    const tk_share *left = a;
    const tk_share *right = b;
    if (left->tally.bytes != right->tally.bytes)
        return left->tally.bytes > right->tally.bytes ? -1 : 1;
    return left->arrival < right->arrival ? -1 : 1;
}

static void look_for_clues(tk_info *info, tk_list_kind list, tk_clue_kind kind)
{
    for (size_t at = 0; at < info->lists[list].shares.count; at++)
        tk_producer_consider(&info->summary.producer, kind,
                             info->lists[list].shares.items[at].name);
}

static bool make_lists(tk_info *info)
{
    tk_summary *summary = &info->summary;
    tk_share_list *lists = info->lists;
    if (!split_categories(&info->categories, &summary->categories) ||
        !list_words(&lists[TK_LIST_CATEGORIES], &info->categories) ||
        !list_words(&lists[TK_LIST_NAMES], &summary->names) ||
        !list_words(&lists[TK_LIST_MEMBERS], &summary->members) ||
        !list_threads(&lists[TK_LIST_THREADS], &summary->threads) ||
        !list_threads(&lists[TK_LIST_PROCESSES], &summary->processes))
        return false;
    for (tk_share_list *list = lists; list < lists + TK_LIST_COUNT; list++) {
        if (list->shares.count)
            qsort(list->shares.items, list->shares.count, sizeof(tk_share), compare_shares);
    }
    look_for_clues(info, TK_LIST_CATEGORIES, TK_CLUE_CATEGORY);
    look_for_clues(info, TK_LIST_NAMES, TK_CLUE_NAME);
    return tk_density_periods(&summary->density, &info->periods);
}

static tracekit_status warn_of_strays(tk_info *info, const tk_source *source)
{
    info->strays = tk_find_strays(&info->summary.clusters);
    if (!info->strays.count)
        return TRACEKIT_OK;
    tk_buffer text = {0};
    tk_describe_strays(&text, &info->summary.clusters, &info->strays);
    if (text.failed)
        tk_fail_memory(&info->error);
    else
        tk_notify(&source->options, TRACEKIT_NOTICE_WARNING, "stray-time", source->name, "%.*s",
                  TK_STR_ARGS(tk_buffer_str(&text)));
    tk_buffer_free(&text);
    return info->error.status;
}

static tracekit_status read_info(tk_info *info, tk_source *source)
{
    if (!source)
        return tk_fail_memory(&info->error);
    info->categories.map = TK_MAP_OF(tk_tally);
    const tk_index *index = info->is_brief && tk_trust_seal(source) ? source->index : NULL;
    if (index && index->section_count >= SECTIONS_FOR_DENSITY) {
        if (!tk_summary_of_index(&info->summary, index))
            return tk_fail_memory(&info->error);
        source->read.size = source->read.stored_size = index->size;
        if (source->files.items[0].st_size)
            source->read.stored_size = (uint64_t)source->files.items[0].st_size;
    } else {
        TK_TRY(tk_summary_read(&info->summary, source, &info->error));
    }
    info->format = tracekit_source_format(source);
    info->compression = source->read.compression;
    info->size = source->read.size;
    info->stored_size = source->read.stored_size;
    info->cut = source->read.cut;
    info->damaged = source->read.damaged;
    info->file = tk_arena_copy(&info->summary.arena, tk_str_from(source->name));
    if (info->summary.arena.failed || !make_lists(info))
        return tk_fail_memory(&info->error);
    TK_TRY(tk_notify_omissions(&info->summary.omissions, source, &info->error));
    return warn_of_strays(info, source);
}

static tracekit_info *new_info(tk_source *source, bool is_brief)
{
    tk_info *info = calloc(1, sizeof *info);
    tk_written written = {0};
    if (info && source && source->input)
        source = tk_write_and_reread(&written, source, &info->error);
    if (info) {
        info->is_brief = is_brief;
        read_info(info, source);
    }
    tracekit_source_free(source);
    tk_spool_free(written.spool);
    return info;
}

tracekit_info *tracekit_info_read(tracekit_source *source)
{
    return new_info(source, false);
}

tracekit_info *tracekit_info_read_brief(tracekit_source *source)
{
    return new_info(source, true);
}

uint64_t tracekit_info_event_count(const tracekit_info *info)
{
    return tracekit_info_status(info) ? 0 : info->summary.all.events;
}

bool tracekit_info_time_range(const tracekit_info *info, int64_t *start, int64_t *end)
{
    bool known = !tracekit_info_status(info) && info->summary.start <= info->summary.end;
    if (start)
        *start = known ? info->summary.start : 0;
    if (end)
        *end = known ? info->summary.end : 0;
    return known;
}

const char *tracekit_info_producer(const tracekit_info *info)
{
    return tracekit_info_status(info) ? NULL : info->summary.producer.name;
}

int64_t tk_length_class_limit(size_t order)
{
    return TK_SHORTEST_CLASS * (int64_t)tk_powers_of_ten[order];
}

const char *tk_event_kind_name(tk_event_kind kind)
{
    static const char *const names[TK_KIND_COUNT] = {"complete", "begin/end", "async",    "instant",
                                                     "counter",  "flow",      "metadata", "other"};
    return names[kind];
}

const char *tk_info_compression_name(const tk_info *info)
{
    if (info->compression == TRACEKIT_COMPRESSION_GZIP)
        return "gzip";
    return info->compression == TRACEKIT_COMPRESSION_ZSTD ? "zstd" : NULL;
}

tracekit_status tracekit_info_write(tracekit_info *info, const tracekit_layout *layout,
                                    tracekit_write_callback write, void *context)
{
    TK_TRY(tracekit_info_status(info));
    tk_page page = tk_page_open(layout, write, context, &info->error);
    if (page.layout.format == TRACEKIT_LAYOUT_TEXT)
        tk_info_write_text(info, &page);
    else if (page.layout.format == TRACEKIT_LAYOUT_JSON)
        tk_info_write_json(info, &page);
    else
        tk_page_refuse_format(&page, "a trace's info");
    return tk_page_close(&page);
}

tracekit_status tracekit_info_status(const tracekit_info *info)
{
    return info ? info->error.status : TRACEKIT_ERROR_MEMORY;
}

const char *tracekit_info_message(const tracekit_info *info)
{
    return info ? info->error.message : tracekit_status_text(TRACEKIT_ERROR_MEMORY);
}

void tracekit_info_free(tracekit_info *info)
{
    if (!info)
        return;
    tk_summary_free(&info->summary);
    tk_map_free(&info->categories.map);
    for (size_t list = 0; list < TK_LIST_COUNT; list++)
        free(info->lists[list].shares.items);
    free(info);
}
