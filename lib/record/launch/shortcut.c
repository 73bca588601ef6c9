#include "record/launch/shortcut.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/utf8.h"
#include "formats/preface.h"
#include "model/recorded.h"
#include "record/core/records.h"

enum {
    SMALLEST_FILE = 256 * 1024,
    BLOCK_WORDS = 32 * 1024
};

typedef struct string {
    uint64_t address; /* that it spells, or 0 */
    bool is_function_category;
    bool is_written;
} string;

typedef struct thread {
    tk_part_thread *on; /* NULL until it is defined */
    uint64_t ids[2];
    uint64_t sorted_time; /* of its last event that went to the sort */
    bool is_written;
} thread;

struct tk_shortcut {
    tk_part *part;
    int fd;
    bool has_started;
    bool counts_nanoseconds;
    bool is_lost; /* at a record that the recorder does not write, so the reader must judge */
    tk_buffer copied;
    tk_buffer rest;
    size_t rest_at;
    size_t block_size; /* in bytes */
    uint64_t block[BLOCK_WORDS];
    thread threads[TK_FXT_MAX_THREAD_INDEX + 1];
    string strings[TK_FXT_MAX_STRING_INDEX + 1];
};

tk_shortcut *tk_shortcut_open(tk_part *part, const char *path)
{
    struct stat file;
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ ||
        !tk_writer_takes_preface(part->assembly->writer) || stat(path, &file) != 0 ||
        file.st_size < SMALLEST_FILE)
        return NULL;
    tk_shortcut *shortcut = calloc(1, sizeof *shortcut);
    if (shortcut) {
        shortcut->part = part;
        shortcut->fd = open(path, O_RDONLY | O_CLOEXEC);
        if (shortcut->fd >= 0)
            return shortcut;
    }
    free(shortcut);
    return NULL;
}

static void copy_word(tk_shortcut *shortcut, uint64_t word)
{
    tk_buffer_add(&shortcut->copied, &word, sizeof word);
}

static void write_string(tk_shortcut *shortcut, uint64_t index, tk_str text)
{
    text = tk_utf8_prefix(text, TK_FXT_MAX_STRING);
    size_t words = tk_fxt_words(text.size);
    copy_word(shortcut, tk_fxt_string_header(1 + words, index, text.size));
    tk_buffer_add_str(&shortcut->copied, text);
    tk_buffer_add(&shortcut->copied, &(uint64_t){0}, words * 8 - text.size);
    shortcut->strings[index].is_written = true;
}

static TK_NEVER_INLINE void write_definitions(tk_shortcut *shortcut, uint64_t thread_ref,
                                              uint64_t category, uint64_t name, int64_t time)
{
    if (!shortcut->has_started) {
        copy_word(shortcut, TK_FXT_MAGIC);
        copy_word(shortcut, tk_fxt_header(TK_FXT_INITIALIZATION, 2));
        copy_word(shortcut, TK_FXT_NANOSECOND_RATE);
        shortcut->has_started = true;
    }
    thread *by = &shortcut->threads[thread_ref];
    if (!by->is_written) {
        copy_word(shortcut, tk_fxt_thread_header(thread_ref));
        tk_buffer_add(&shortcut->copied, by->ids, sizeof by->ids);
        by->is_written = true;
    }
    if (!shortcut->strings[category].is_written)
        write_string(shortcut, category, TK_STR(TK_FUNCTION_CATEGORY));
    if (!shortcut->strings[name].is_written)
        write_string(shortcut, name,
                     tk_assembly_function(shortcut->part->assembly, shortcut->part->program,
                                          shortcut->strings[name].address, time, true));
}

/* A span that starts with an event of the sort stays with it: that may be its parent. */
static bool copy_span(tk_shortcut *shortcut, const uint64_t *record)
{
    uint64_t thread_ref = tk_fxt_bits(record[0], 24, 8);
    uint64_t category = tk_fxt_bits(record[0], 32, 15);
    uint64_t name = tk_fxt_bits(record[0], 48, 15);
    const thread *by = &shortcut->threads[thread_ref];
    const string *strings = shortcut->strings;
    if (record[0] != tk_fxt_event_header(TK_PLAIN_SPAN_WORDS, TK_FXT_COMPLETE, 0, thread_ref,
                                         category, name) ||
        !by->on || !strings[category].is_function_category || !strings[name].address ||
        !shortcut->counts_nanoseconds || record[1] == by->sorted_time)
        return false;
    tk_part *part = shortcut->part;
    tk_part_follow(part, by->on, tk_id_of((int64_t)by->ids[0]), tk_id_of((int64_t)by->ids[1]),
                   (int64_t)record[1], (int64_t)record[2]);
    if (!part->program || part->program->is_remapped)
        return false;
    if (TK_UNLIKELY(!by->is_written || !strings[category].is_written || !strings[name].is_written))
        write_definitions(shortcut, thread_ref, category, name, (int64_t)record[1]);
    tk_buffer_add(&shortcut->copied, record, TK_PLAIN_SPAN_WORDS * sizeof *record);
    part->assembly->totals[TRACEKIT_TOTAL_EVENTS]++;
    return true;
}

static void note_string(tk_shortcut *shortcut, const uint64_t *record, size_t words)
{
    tk_str text = tk_str_of((const char *)(record + 1),
                            TK_MIN(tk_fxt_bits(record[0], 32, 15), (words - 1) * 8));
    string *defined = &shortcut->strings[tk_fxt_bits(record[0], 16, 15)];
    *defined = (string){.is_function_category = TK_STR_IS(text, TK_FUNCTION_CATEGORY)};
    defined->address = tk_address_in(text);
}

static void note(tk_shortcut *shortcut, const uint64_t *record, size_t words)
{
    if (tk_record_is(record[0], TK_FXT_STRING)) {
        note_string(shortcut, record, words);
    } else if (tk_record_is(record[0], TK_FXT_EVENT) && words > 1) {
        shortcut->threads[tk_fxt_bits(record[0], 24, 8)].sorted_time = record[1];
    } else if (tk_record_is(record[0], TK_FXT_INITIALIZATION) && words > 1) {
        shortcut->counts_nanoseconds = record[1] == TK_FXT_NANOSECOND_RATE;
    } else if (tk_record_is(record[0], TK_FXT_THREAD) && words > 2) {
        thread *defined = &shortcut->threads[tk_fxt_bits(record[0], 16, 8)];
        defined->on = tk_threads_get(&shortcut->part->threads, tk_id_of((int64_t)record[1]),
                                     tk_id_of((int64_t)record[2]));
        memcpy(defined->ids, record + 1, sizeof defined->ids);
        defined->is_written = false;
    }
}

/* Returns the bytes of the block that were whole records. */
static size_t divide(tk_shortcut *shortcut)
{
    size_t count = shortcut->block_size / 8;
    size_t at = 0;
    while (at < count && !shortcut->is_lost) {
        const uint64_t *record = shortcut->block + at;
        size_t words = tk_record_words(record[0]);
        if (words > count - at)
            break;
        shortcut->is_lost = words == 0 || tk_record_is(record[0], TK_FXT_LARGE);
        if (shortcut->is_lost)
            break;
        at += words;
        if (!copy_span(shortcut, record) && !tk_record_is_padding(record[0])) {
            note(shortcut, record, words);
            tk_buffer_add(&shortcut->rest, record, words * 8);
        }
    }
    return at * 8;
}

/* Returns the bytes read from the file, as read does. */
static ssize_t take_block(tk_shortcut *shortcut)
{
    char *block = (char *)shortcut->block;
    ssize_t got = read(shortcut->fd, block + shortcut->block_size,
                       sizeof shortcut->block - shortcut->block_size);
    if (got < 0)
        return -1;
    shortcut->block_size += (size_t)got;
    size_t used = divide(shortcut);
    if (got == 0 || shortcut->is_lost) {
        tk_buffer_add(&shortcut->rest, block + used, shortcut->block_size - used);
        used = shortcut->block_size;
    }
    shortcut->block_size -= used;
    memmove(block, block + used, shortcut->block_size);
    tk_writer_add_preface(shortcut->part->assembly->writer, &shortcut->copied);
    errno = ENOMEM;
    return shortcut->rest.failed ? -1 : got;
}

ptrdiff_t tk_shortcut_read(void *context, void *buffer, size_t size)
{
    tk_shortcut *shortcut = context;
    tk_buffer *rest = &shortcut->rest;
    if (shortcut->rest_at == rest->size)
        shortcut->rest_at = rest->size = 0;
    for (ssize_t got = 1; got > 0 && rest->size == 0;) {
        got = take_block(shortcut);
        if (got < 0)
            return -1;
    }
    size = TK_MIN(size, rest->size - shortcut->rest_at);
    if (size)
        memcpy(buffer, rest->data + shortcut->rest_at, size);
    shortcut->rest_at += size;
    return (ptrdiff_t)size;
}

void tk_shortcut_close(tk_shortcut *shortcut)
{
    if (!shortcut)
        return;
    close(shortcut->fd);
    tk_buffer_free(&shortcut->copied);
    tk_buffer_free(&shortcut->rest);
    free(shortcut);
}
