#include "formats/fxt/span_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/utf8.h"
#include "formats/fxt/format.h"
#include "formats/writer_state.h"
#include "model/recorded.h"

enum {
    SMALLEST_FILE = 256 * 1024,
    BLOCK_WORDS = 32 * 1024,
    SPAN_WORDS = 3,
    SPARE_INDEX = TK_FXT_MAX_STRING_INDEX - 1 /* the last would pass for the encoder's mark */
};

typedef struct string {
    uint64_t address; /* that it spells, or 0 */
    bool is_function_category;
    bool is_written;
} string;

typedef struct thread {
    void *state; /* the caller's; NULL until the thread is defined */
    uint64_t ids[2];
    uint64_t sorted_time; /* of its last event that went to the sort */
    bool is_written;
} thread;

struct tk_span_copy {
    tracekit_writer *writer;
    tk_span_copy_hooks hooks;
    int fd;
    bool has_started;
    bool counts_nanoseconds;
    bool has_stopped; /* at a record that is not the recorder's: the reader takes the rest */
    tk_buffer copied;
    tk_buffer rest;
    size_t rest_at;
    size_t block_size; /* in bytes */
    uint64_t block[BLOCK_WORDS];
    thread threads[TK_FXT_MAX_THREAD_INDEX + 1];
    string strings[TK_FXT_MAX_STRING_INDEX + 1];
};

tk_span_copy *tk_span_copy_open(const char *path, tracekit_writer *writer, tk_span_copy_hooks hooks)
{
    struct stat file;
    if (__BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ ||
        writer->options.format != TRACEKIT_FORMAT_FXT || !tk_writer_sorts(writer) ||
        writer->is_closed || stat(path, &file) != 0 || file.st_size < SMALLEST_FILE)
        return NULL;
    tk_span_copy *copy = calloc(1, sizeof *copy);
    if (copy) {
        copy->writer = writer;
        copy->hooks = hooks;
        copy->fd = open(path, O_RDONLY | O_CLOEXEC);
        if (copy->fd >= 0)
            return copy;
    }
    free(copy);
    return NULL;
}

static void copy_word(tk_span_copy *copy, uint64_t word)
{
    tk_buffer_add(&copy->copied, &word, sizeof word);
}

static void copy_text(tk_span_copy *copy, tk_str text)
{
    tk_buffer_add_str(&copy->copied, text);
    tk_buffer_add(&copy->copied, &(uint64_t){0}, tk_fxt_words(text.size) * 8 - text.size);
}

static void write_string(tk_span_copy *copy, uint64_t index, tk_str text)
{
    text = tk_utf8_prefix(text, TK_FXT_MAX_STRING);
    size_t words = tk_fxt_words(text.size);
    /* Without an empty string before it, Tracy garbles a string. */
    copy_word(copy, tk_fxt_string_header(1, SPARE_INDEX, 0));
    copy_word(copy, tk_fxt_string_header(1 + words, index, text.size));
    copy_text(copy, text);
    copy->strings[index].is_written = true;
}

static TK_NEVER_INLINE void write_definitions(tk_span_copy *copy, uint64_t thread_ref,
                                              uint64_t category, uint64_t name, int64_t time)
{
    if (!copy->has_started) {
        copy_word(copy, TK_FXT_MAGIC);
        /* The indices are the recorder's, and not in the order that the encoder gives them. */
        tk_str provider = TK_STR(TK_RECORDER_PROVIDER);
        copy_word(copy, tk_fxt_provider_header(1 + tk_fxt_words(provider.size), 0, provider.size));
        copy_text(copy, provider);
        copy_word(copy, tk_fxt_header(TK_FXT_INITIALIZATION, 2));
        copy_word(copy, TK_FXT_NANOSECOND_RATE);
        copy->has_started = true;
    }
    thread *by = &copy->threads[thread_ref];
    if (!by->is_written) {
        copy_word(copy, tk_fxt_thread_header(thread_ref));
        tk_buffer_add(&copy->copied, by->ids, sizeof by->ids);
        by->is_written = true;
    }
    if (!copy->strings[category].is_written)
        write_string(copy, category, TK_STR(TK_FUNCTION_CATEGORY));
    if (!copy->strings[name].is_written)
        write_string(
            copy, name,
            copy->hooks.function_name(copy->hooks.context, copy->strings[name].address, time));
}

/* A span that starts together with a sorted event is sorted too, since that may be its parent. */
static bool copy_span(tk_span_copy *copy, const uint64_t *record)
{
    uint64_t thread_ref = tk_fxt_bits(record[0], 24, 8);
    uint64_t category = tk_fxt_bits(record[0], 32, 15);
    uint64_t name = tk_fxt_bits(record[0], 48, 15);
    const thread *by = &copy->threads[thread_ref];
    const string *strings = copy->strings;
    if (record[0] !=
            tk_fxt_event_header(SPAN_WORDS, TK_FXT_COMPLETE, 0, thread_ref, category, name) ||
        !by->state || !strings[category].is_function_category || !strings[name].address ||
        TK_MAX(category, name) >= SPARE_INDEX || !copy->counts_nanoseconds ||
        record[1] == by->sorted_time)
        return false;
    if (!copy->hooks.accept(copy->hooks.context, by->state, (int64_t)by->ids[0],
                            (int64_t)by->ids[1], (int64_t)record[1], (int64_t)record[2]))
        return false;
    if (TK_UNLIKELY(!by->is_written || !strings[category].is_written || !strings[name].is_written))
        write_definitions(copy, thread_ref, category, name, (int64_t)record[1]);
    tk_buffer_add(&copy->copied, record, SPAN_WORDS * sizeof *record);
    return true;
}

static void note_string(tk_span_copy *copy, const uint64_t *record, size_t words)
{
    tk_str text = tk_str_of((const char *)(record + 1),
                            TK_MIN(tk_fxt_bits(record[0], 32, 15), (words - 1) * 8));
    string *defined = &copy->strings[tk_fxt_bits(record[0], 16, 15)];
    /* Each chunk repeats the definitions, which must not be bound twice. */
    string given = {tk_address_in(text), TK_STR_IS(text, TK_FUNCTION_CATEGORY), false};
    if (given.address != defined->address ||
        given.is_function_category != defined->is_function_category)
        *defined = given;
}

static void note(tk_span_copy *copy, const uint64_t *record, size_t words)
{
    uint64_t type = tk_fxt_bits(record[0], 0, 4);
    if (type == TK_FXT_STRING) {
        note_string(copy, record, words);
    } else if (type == TK_FXT_EVENT && words > 1) {
        copy->threads[tk_fxt_bits(record[0], 24, 8)].sorted_time = record[1];
    } else if (type == TK_FXT_INITIALIZATION && words > 1) {
        copy->counts_nanoseconds = record[1] == TK_FXT_NANOSECOND_RATE;
    } else if (type == TK_FXT_THREAD && words > 2) {
        thread *defined = &copy->threads[tk_fxt_bits(record[0], 16, 8)];
        defined->state =
            copy->hooks.find_thread(copy->hooks.context, (int64_t)record[1], (int64_t)record[2]);
        defined->is_written &= memcmp(defined->ids, record + 1, sizeof defined->ids) == 0;
        memcpy(defined->ids, record + 1, sizeof defined->ids);
    }
}

/* Returns the bytes of the block that were whole records. */
static size_t divide(tk_span_copy *copy)
{
    size_t count = copy->block_size / 8;
    size_t at = 0;
    while (at < count && !copy->has_stopped) {
        const uint64_t *record = copy->block + at;
        size_t words = tk_fxt_bits(record[0], 4, 12);
        if (words > count - at)
            break;
        copy->has_stopped = words == 0 || tk_fxt_bits(record[0], 0, 4) == TK_FXT_LARGE;
        if (copy->has_stopped)
            break;
        at += words;
        if (!copy_span(copy, record) && record[0] != tk_fxt_string_header(words, 0, 0)) {
            note(copy, record, words);
            tk_buffer_add(&copy->rest, record, words * 8);
        }
    }
    return at * 8;
}

/* Returns the bytes read from the file, as read does. */
static ssize_t take_block(tk_span_copy *copy)
{
    char *block = (char *)copy->block;
    ssize_t got = read(copy->fd, block + copy->block_size, sizeof copy->block - copy->block_size);
    if (got < 0)
        return -1;
    copy->block_size += (size_t)got;
    size_t used = divide(copy);
    if (got == 0 || copy->has_stopped) {
        tk_buffer_add(&copy->rest, block + used, copy->block_size - used);
        used = copy->block_size;
    }
    copy->block_size -= used;
    memmove(block, block + used, copy->block_size);
    tracekit_writer *writer = copy->writer;
    if (copy->copied.failed)
        tk_fail_memory(&writer->error);
    if (!writer->error.status && copy->copied.size)
        tk_output_write(writer->output, &copy->copied, &writer->error);
    copy->copied.size = 0;
    errno = ENOMEM;
    return copy->rest.failed ? -1 : got;
}

ptrdiff_t tk_span_copy_read(void *context, void *buffer, size_t size)
{
    tk_span_copy *copy = context;
    tk_buffer *rest = &copy->rest;
    if (copy->rest_at == rest->size)
        copy->rest_at = rest->size = 0;
    for (ssize_t got = 1; got > 0 && rest->size == 0;) {
        got = take_block(copy);
        if (got < 0)
            return -1;
    }
    size = TK_MIN(size, rest->size - copy->rest_at);
    if (size)
        memcpy(buffer, rest->data + copy->rest_at, size);
    copy->rest_at += size;
    return (ptrdiff_t)size;
}

void tk_span_copy_close(tk_span_copy *copy)
{
    if (!copy)
        return;
    close(copy->fd);
    tk_buffer_free(&copy->copied);
    tk_buffer_free(&copy->rest);
    free(copy);
}
