/* Parts of an output, zstd's seek table, and ranges of an input. */
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
#include <zstd.h>

#include "io/output.h"
#include "support/bytes.h"
#include "support/unit.h"

enum {
    PART = 70000,
    PARTS = 4,
    FOOTER = 9,
    TABLE = 8 + PARTS * 8 + FOOTER
};

static tk_buffer write_parts(tk_str text, size_t part, tracekit_compression compression,
                             unsigned jobs)
{
    void *data;
    tk_buffer stored = {0};
    tk_buffer piece = {0};
    tk_output *output;
    tk_error error = {0};
    assert_ok(tk_output_open(&(tk_destination){.data = &data, .size = &stored.size}, "out",
                             (tk_output_settings){compression, .jobs = jobs}, &output, &error));
    for (size_t at = 0; at < text.size; at += part) {
        tk_buffer_add(&piece, text.data + at, TK_MIN(part, text.size - at));
        if (jobs > 1)
            assert_ok(tk_output_write(output, &piece, &error));
        assert_ok(tk_output_end_part(output, &piece, &error));
        assert_ok(tk_output_end_part(output, &piece, &error));
    }
    assert_ok(tk_output_close(output, &error));
    tk_output_free(output);
    tk_buffer_free(&piece);
    stored.data = data;
    stored.capacity = stored.size;
    return stored;
}

static tk_input *open_sized(tk_origin origin, uint64_t *size)
{
    tk_input *input;
    assert_ok(tk_input_open(&origin, "in", &input, &(tk_error){0}));
    assert_ok(tk_input_plain_size(input, size, &(tk_error){0}));
    return input;
}

static tk_origin in_memory(const tk_buffer *stored)
{
    return (tk_origin){.data = stored->data, .size = stored->size};
}

static uint64_t size_of(const tk_buffer *stored)
{
    uint64_t size;
    tk_input_close(open_sized(in_memory(stored), &size));
    return size;
}

static tk_input *open_range(const tk_input *whole, uint64_t offset, uint64_t size)
{
    tk_input *range;
    assert_ok(tk_input_open_range(whole, offset, size, &range, &(tk_error){0}));
    return range;
}

static void assert_rest(tk_input *input, size_t step, tk_str expected, tk_ending ending)
{
    tk_buffer got = unit_drain(input, step);
    assert_same_bytes(tk_buffer_str(&got), expected);
    assert_int_equal(tk_input_ending(input), ending);
    tk_buffer_free(&got);
}

UNIT_TEST(the_table_is_the_standard_one)
{
    tk_buffer text = unit_sample_text(PARTS * PART, 1);
    tk_buffer stored = write_parts(tk_buffer_str(&text), PART, TRACEKIT_COMPRESSION_ZSTD, 1);
    const char *table = stored.data + stored.size - TABLE;
    assert_memory_equal(table, "\x5e\x2a\x4d\x18\x29\0\0\0", 8);
    assert_memory_equal(table + TABLE - FOOTER, "\4\0\0\0\0\xb1\xea\x92\x8f", FOOTER);
    const char *frame = stored.data;
    for (size_t part = 0; part < PARTS; part++) {
        size_t size = ZSTD_findFrameCompressedSize(frame, (size_t)(table - frame));
        assert_int_equal(tk_load32(table + 8 + part * 8), size);
        assert_int_equal(tk_load32(table + 12 + part * 8), PART);
        assert_true(frame[4] & 4); /* it has a checksum */
        frame += size;
    }
    assert_ptr_equal(frame, table);
    static char plain[PARTS * PART];
    assert_int_equal(ZSTD_decompress(plain, sizeof plain, stored.data, stored.size), text.size);
    assert_memory_equal(plain, text.data, text.size);

    tk_buffer threaded = write_parts(tk_buffer_str(&text), PART, TRACEKIT_COMPRESSION_ZSTD, 3);
    assert_same_bytes(tk_buffer_str(&threaded), tk_buffer_str(&stored));
    tk_buffer_free(&threaded);
    tk_buffer_free(&stored);
    tk_buffer_free(&text);
}

typedef struct reading {
    pthread_t thread;
    const tk_input *whole;
    tk_str text;
    uint64_t seed;
} reading;

static void *read_ranges(void *context)
{
    reading *job = context;
    for (size_t trial = 0; trial < 60; trial++) {
        size_t unit = trial % 3 ? 1 : PART;
        size_t start = unit * unit_random_below(&job->seed, job->text.size / unit + 1);
        size_t size = unit * unit_random_below(&job->seed, 2 * PART / unit + 1);
        tk_str expected = tk_str_of(job->text.data + start, TK_MIN(size, job->text.size - start));
        tk_input *range = open_range(job->whole, start, size);
        assert_true(tk_input_is_seekable(range));
        assert_rest(range, 1 << 20, expected, TK_ENDED_WHOLE);
        assert_false(tk_input_resume(range));
        assert_ok(tk_input_rewind(range, &(tk_error){0}));
        assert_ok(tk_input_peek(range, 100, &(tk_str){0}, &(tk_error){0}));
        assert_rest(range, 777, expected, TK_ENDED_WHOLE);
        tk_input_close(range);
    }
    return NULL;
}

UNIT_TEST(ranges_give_their_bytes_on_any_thread)
{
    tk_buffer text = unit_sample_text(PARTS * PART, 2);
    memcpy(text.data + PART, "\x1f\x8b\x08", 3);
    memcpy(text.data + 2 * PART, "\xef\xbb\xbf", 3);
    memset(text.data + 3 * PART, 0, 100);
    for (int way = 0; way < 4; way++) {
        tk_buffer stored =
            write_parts(tk_buffer_str(&text), PART,
                        way & 1 ? TRACEKIT_COMPRESSION_ZSTD : TRACEKIT_COMPRESSION_NONE, 2);
        int fd = open("parts", O_RDWR | O_CREAT | O_TRUNC, 0600);
        assert_int_equal(pwrite(fd, stored.data, stored.size, lseek(fd, 5, SEEK_SET)), stored.size);
        uint64_t size;
        tk_input *whole = open_sized(way & 2 ? (tk_origin){.fd = fd} : in_memory(&stored), &size);
        assert_int_equal(size, text.size);
        assert_int_equal(tk_input_stored_offset(whole, 0), 0);
        assert_int_equal(tk_input_stored_offset(whole, PART),
                         way & 1 ? ZSTD_findFrameCompressedSize(stored.data, stored.size) : PART);
        assert_int_equal(tk_input_stored_offset(whole, size), stored.size);

        reading jobs[2];
        for (size_t index = 0; index < TK_COUNT(jobs); index++) {
            jobs[index] =
                (reading){.whole = whole, .text = tk_buffer_str(&text), .seed = index + 1};
            assert_int_equal(pthread_create(&jobs[index].thread, NULL, read_ranges, jobs + index),
                             0);
        }
        assert_rest(whole, 4096, tk_buffer_str(&text), TK_ENDED_WHOLE);
        for (size_t index = 0; index < TK_COUNT(jobs); index++)
            pthread_join(jobs[index].thread, NULL);
        tk_input *beyond = open_range(whole, UINT64_MAX, UINT64_MAX);
        assert_rest(beyond, 9, TK_STR(""), TK_ENDED_WHOLE);
        tk_input_close(beyond);
        tk_input_close(whole);
        close(fd);
        tk_buffer_free(&stored);
    }
    tk_buffer_free(&text);
}

UNIT_TEST(a_long_part_is_several_frames)
{
    tk_buffer text = unit_sample_text(TK_MIB(4) + 10, 3);
    tk_buffer stored = write_parts(tk_buffer_str(&text), text.size, TRACEKIT_COMPRESSION_ZSTD, 2);
    assert_int_equal(tk_load32(stored.data + stored.size - FOOTER), 2);
    assert_int_equal(size_of(&stored), text.size);
    tk_buffer_free(&stored);
    tk_buffer_free(&text);
}

UNIT_TEST(only_a_table_of_the_whole_file_gives_a_size)
{
    tk_str text = TK_STR("[1,2,3]");
    tk_buffer others[5] = {write_parts(text, 2, TRACEKIT_COMPRESSION_GZIP, 1),
                           write_parts(TK_STR("\xef\xbb\xbf[]"), 2, TRACEKIT_COMPRESSION_ZSTD, 1)};
    tk_buffer stored = write_parts(text, 2, TRACEKIT_COMPRESSION_ZSTD, 1);
    unit_add_compressed(&others[2], text, TRACEKIT_COMPRESSION_ZSTD);
    tk_buffer_add_str(&others[3], tk_buffer_str(&stored));
    tk_buffer_add_str(&others[3], tk_buffer_str(&stored));
    others[4] = write_parts(tk_buffer_str(&stored), 50, TRACEKIT_COMPRESSION_ZSTD, 1);
    for (size_t index = 0; index < TK_COUNT(others); index++) {
        assert_int_equal(size_of(&others[index]), 0);
        tk_buffer_free(&others[index]);
    }

    /* Other programs may put a checksum in each entry. */
    tk_buffer checked = {0};
    const char *table = stored.data + stored.size - TABLE;
    tk_buffer_add(&checked, stored.data, stored.size - TABLE);
    tk_buffer_add_str(&checked, TK_STR("\x5e\x2a\x4d\x18\x39\0\0\0"));
    for (size_t part = 0; part < PARTS; part++) {
        tk_buffer_add(&checked, table + 8 + part * 8, 8);
        tk_buffer_add_text(&checked, "sum.");
    }
    tk_buffer_add_str(&checked, TK_STR("\4\0\0\0\x80\xb1\xea\x92\x8f"));
    assert_int_equal(size_of(&checked), text.size);
    tk_buffer_free(&checked);
    tk_buffer_free(&stored);
}

UNIT_TEST(a_damaged_frame_is_a_gap)
{
    tk_buffer text = unit_sample_text(PARTS * PART, 4);
    tk_buffer stored = write_parts(tk_buffer_str(&text), PART, TRACEKIT_COMPRESSION_ZSTD, 1);
    uint64_t size;
    tk_input *whole = open_sized(in_memory(&stored), &size);
    stored.data[tk_input_stored_offset(whole, 2 * PART) - 1] ^= 1; /* the second checksum */

    tk_input *range = open_range(whole, 10, 2 * PART);
    assert_rest(range, 5000, tk_str_of(text.data + 10, 2 * PART - 10), TK_ENDED_AT_GAP);
    assert_true(tk_input_resume(range));
    assert_rest(range, 5000, tk_str_of(text.data + 2 * PART, 10), TK_ENDED_WHOLE);
    tk_input_close(range);

    range = open_range(whole, PART + 10, 10);
    assert_rest(range, 5000, tk_str_of(text.data + PART + 10, 10), TK_ENDED_DAMAGED);
    assert_false(tk_input_resume(range));
    tk_input_close(range);
    tk_input_close(whole);
    tk_buffer_free(&stored);
    tk_buffer_free(&text);
}

UNIT_TEST(a_forged_table_is_ignored_or_shows_as_damage)
{
    tk_buffer text = unit_sample_text(PARTS * 500, 5);
    tk_buffer stored = write_parts(tk_buffer_str(&text), 500, TRACEKIT_COMPRESSION_ZSTD, 1);
    char *table = stored.data + stored.size - TABLE;
    size_t damaged = 0;
    for (size_t bit = 0; bit < TABLE * 8; bit++) {
        table[bit / 8] ^= (char)(1 << bit % 8);
        uint64_t size;
        tk_input *whole = open_sized(in_memory(&stored), &size);
        tk_input *range = open_range(whole, 0, size);
        tk_buffer got = unit_drain(range, 300);
        assert_true(tk_str_starts_with(tk_buffer_str(&text), tk_buffer_str(&got)));
        if (tk_input_ending(range) == TK_ENDED_WHOLE)
            assert_int_equal(got.size, size ? text.size : 0);
        else
            damaged++;
        tk_buffer_free(&got);
        tk_input_close(range);
        tk_input_close(whole);
        table[bit / 8] ^= (char)(1 << bit % 8);
    }
    assert_int_equal(damaged, PARTS * 32); /* each bit of each decoded size */
    tk_buffer_free(&stored);
    tk_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_table_is_the_standard_one),
        cmocka_unit_test(ranges_give_their_bytes_on_any_thread),
        cmocka_unit_test(a_long_part_is_several_frames),
        cmocka_unit_test(only_a_table_of_the_whole_file_gives_a_size),
        cmocka_unit_test(a_damaged_frame_is_a_gap),
        cmocka_unit_test(a_forged_table_is_ignored_or_shows_as_damage),
    };
    return cmocka_run_group_tests(tests, unit_enter_folder, unit_leave_folder);
}
