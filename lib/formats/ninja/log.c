/* Reading the lines of a .ninja_log. */
#include "formats/ninja/log.h"

#include "base/json_parts.h"
#include "base/json_text.h"
#include "base/map.h"
#include "base/number_parse.h"
#include "base/text_parts.h"
#include "formats/ninja/faults.h"
#include "model/wall_clock.h"

enum {
    OLDEST_VERSION = 5,
    NEWEST_VERSION = 7,
    FIRST_TO_NOTE_STARTS = 6
};

#define MILLISECOND INT64_C(1000000)

/* On Windows, Ninja counts steps of 100 ns from this Unix time. */
#define WINDOWS_EPOCH (INT64_C(978296800) * 1000 * MILLISECOND)

typedef struct log_reader {
    tk_ninja_log *log;
    tk_whole_input *whole;
    tk_budget *budget;
    tk_map outputs; /* of uint32_t: the index plus 1 of each one's latest entry */
    int64_t version;
    bool after_header;
} log_reader;

static tk_str trimmed(tk_str text)
{
    while (text.size && tk_json_is_space(text.data[text.size - 1]))
        text.size--;
    size_t blanks = tk_json_count_blanks(text);
    return tk_str_of(text.data + blanks, text.size - blanks);
}

/* The unit depends on Ninja's version and the system, and only one gives a likely date. */
static void read_mtime(tk_ninja_entry *entry, int64_t mtime)
{
    int64_t time = mtime;
    if (mtime > 0 && mtime < INT64_MAX / 1000 / MILLISECOND) {
        time = mtime * 1000 * MILLISECOND;
        entry->has_coarse_mtime = true;
    } else if (mtime > 0 && mtime < INT64_MAX / 200) {
        time = WINDOWS_EPOCH + mtime * 100;
    }
    entry->mtime = tk_is_unix_time(time) ? time / MILLISECOND : 0;
}

static bool read_milliseconds(tk_str text, int64_t *time)
{
    return tk_parse_int(text, time) && *time >= 0 && *time < INT64_MAX / MILLISECOND;
}

static bool parse_entry(tk_str line, tk_ninja_entry *entry)
{
    int64_t mtime;
    if (!read_milliseconds(tk_take_until(&line, '\t'), &entry->start) ||
        !read_milliseconds(tk_take_until(&line, '\t'), &entry->end) ||
        !tk_parse_int(tk_take_until(&line, '\t'), &mtime))
        return false;
    read_mtime(entry, mtime);
    entry->output = tk_take_until(&line, '\t');
    entry->hash = line;
    return entry->start <= entry->end && entry->output.size && line.size &&
           !memchr(line.data, '\t', line.size);
}

static bool add_entry(log_reader *reader, tk_ninja_entry entry)
{
    uint32_t *latest = tk_map_get(&reader->outputs, entry.output, NULL);
    if (!latest || !tk_budget_take(reader->budget, sizeof entry))
        return false;
    entry.previous = *latest;
    entry.follows_header = reader->after_header;
    entry.has_own_mtime = reader->version >= FIRST_TO_NOTE_STARTS;
    reader->after_header = false;
    *latest = (uint32_t)reader->log->entries.count + 1;
    return TK_PUSH(reader->log->entries, entry);
}

/* A hash that was cut is taken for that of the line before, if it may be. */
static void restore_hash(const tk_ninja_log *log, tk_ninja_entry *entry)
{
    if (log->entries.count && tk_str_starts_with(TK_LAST(log->entries).hash, entry->hash))
        entry->hash = TK_LAST(log->entries).hash;
}

static tracekit_status read_header(log_reader *reader, tk_str line, tk_place place, tk_error *error)
{
    tk_str version = tk_text_after(line, tk_str_of(line.data, strlen(TK_NINJA_HEADER)));
    reader->after_header = true;
    if (tk_parse_int(version, &reader->version) && reader->version >= OLDEST_VERSION &&
        reader->version <= NEWEST_VERSION)
        return TRACEKIT_OK;
    version.size = TK_MIN(version.size, 20U);
    return tk_fail_at(error, TRACEKIT_ERROR_NOT_A_TRACE, reader->whole->name, place,
                      "this is a Ninja log of version '%.*s'; versions %d to %d are read, as Ninja "
                      "1.0 to 1.13 write them",
                      TK_STR_ARGS(version), OLDEST_VERSION, NEWEST_VERSION);
}

static tracekit_status read_line(log_reader *reader, tk_str line, bool is_cut, tk_batch *batch,
                                 tk_error *error)
{
    tk_whole_input *whole = reader->whole;
    tk_ninja_entry entry = {
        .place = tk_whole_input_place(whole, (size_t)(line.data - whole->bytes.data))};
    const tk_fault *fault = NULL;
    line = trimmed(line);
    if (line.size == 0)
        return TRACEKIT_OK;
    if (memchr(line.data, '\0', line.size)) {
        fault = whole->has_gap ? NULL : TK_FAULT(HOLE);
    } else if (tk_str_starts_with(line, TK_STR(TK_NINJA_HEADER)) &&
               !(is_cut && line.size == strlen(TK_NINJA_HEADER))) {
        TK_TRY(read_header(reader, line, entry.place, error));
    } else if (parse_entry(line, &entry)) {
        if (is_cut)
            restore_hash(reader->log, &entry);
        if (!add_entry(reader, entry))
            return tk_fail_memory(error);
    } else if (line.data[0] != '#' && !is_cut) {
        fault = TK_NINJA_FAULT(BROKEN_LINE);
    }
    if (is_cut && !fault)
        fault = TK_FAULT(TRUNCATED);
    return !fault || tk_batch_diagnose(batch, fault, entry.place) ? TRACEKIT_OK
                                                                  : tk_fail_memory(error);
}

tracekit_status tk_ninja_read_entries(tk_ninja_log *log, tk_whole_input *whole, tk_budget *budget,
                                      tk_batch *batch, tk_error *error)
{
    log_reader reader = {log, whole, budget, .outputs = TK_MAP_OF(uint32_t)};
    reader.outputs.arena.budget = budget;
    tracekit_status status = TRACEKIT_OK;
    tk_str rest = tk_buffer_str(&whole->bytes);
    /* Some editors end lines with a carriage return alone. */
    bool has_returns = rest.size && memchr(rest.data, '\r', rest.size - 1);
    char separator = has_returns && !memchr(rest.data, '\n', rest.size) ? '\r' : '\n';
    while (rest.size && status == TRACEKIT_OK) {
        size_t left = rest.size;
        tk_str line = tk_take_until(&rest, separator);
        status = read_line(&reader, line, line.size == left, batch, error);
    }
    tk_map_free(&reader.outputs);
    return status;
}
