#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "io/crc32.h"
#include "io/input.h"
#include "support/bytes.h"
#include "support/unit.h"

static const tracekit_compression codecs[] = {TRACEKIT_COMPRESSION_GZIP, TRACEKIT_COMPRESSION_ZSTD};

/* Gives pieces of up to `step` bytes, with an interruption before each. */
typedef struct trickle {
    tk_str rest;
    size_t step;
    bool interrupted;
} trickle;

static ptrdiff_t read_trickle(void *context, void *buffer, size_t size)
{
    trickle *from = context;
    from->interrupted = !from->interrupted;
    if (from->interrupted) {
        errno = EINTR;
        return -1;
    }
    size = TK_MIN(TK_MIN(size, from->step), from->rest.size);
    memcpy(buffer, from->rest.data, size);
    from->rest = tk_str_of(from->rest.data + size, from->rest.size - size);
    return (ptrdiff_t)size;
}

static tk_input *open_input(tk_origin origin)
{
    tk_input *input;
    assert_ok(tk_input_open(&origin, "in", &input, &(tk_error){0}));
    return input;
}

static tk_input *open_memory(tk_str stored)
{
    return open_input((tk_origin){.data = stored.data, .size = stored.size});
}

/* The same for every split of the stored bytes, and of the reads. */
static void assert_gives(tk_str stored, tk_str expected, tk_ending ending)
{
    static const size_t steps[] = {1, 3, 1000, 1 << 20};
    for (size_t split = 0; split < TK_COUNT(steps) * TK_COUNT(steps); split++) {
        trickle from = {stored, steps[split / TK_COUNT(steps)], false};
        tk_input *input = open_input((tk_origin){.read = read_trickle, .context = &from});
        tk_buffer got = unit_drain(input, steps[split % TK_COUNT(steps)]);
        assert_same_bytes(tk_buffer_str(&got), expected);
        assert_int_equal(tk_input_ending(input), ending);
        tk_buffer_free(&got);
        tk_input_close(input);
    }
}

UNIT_TEST(plain_bytes_pass_whatever_their_length)
{
    for (size_t size = 0; size < 6; size++)
        assert_gives(tk_str_of("\x1f[1,2]", size), tk_str_of("\x1f[1,2]", size), TK_ENDED_WHOLE);
}

UNIT_TEST(members_and_frames_follow_each_other)
{
    tk_buffer text = unit_sample_text(150000, 1);
    tk_buffer stored = {0};
    tk_str skippable = TK_STR("\x5a\x2a\x4d\x18\x03\0\0\0abc");
    tk_buffer_add_str(&stored, skippable);
    unit_add_compressed(&stored, tk_str_of(text.data, 140000), TRACEKIT_COMPRESSION_ZSTD);
    unit_add_compressed(&stored, TK_STR(""), TRACEKIT_COMPRESSION_ZSTD);
    tk_buffer_add_str(&stored, skippable);
    unit_add_compressed(&stored, tk_str_of(text.data + 140000, 1), TRACEKIT_COMPRESSION_GZIP);
    unit_add_compressed(&stored, tk_str_of(text.data + 140001, 9999), TRACEKIT_COMPRESSION_GZIP);
    assert_gives(tk_buffer_str(&stored), tk_buffer_str(&text), TK_ENDED_WHOLE);
    static const struct {
        tk_str bytes;
        tk_ending ending;
    } tails[] = {{TK_STR_INIT("\0\0"), TK_ENDED_WHOLE},
                 {TK_STR_INIT("done\n"), TK_ENDED_TRAILING_BYTES},
                 {TK_STR_INIT("\0\0x"), TK_ENDED_DAMAGED},
                 {TK_STR_INIT("x\x9c\1"), TK_ENDED_DAMAGED}};
    for (size_t index = 0; index < TK_COUNT(tails); index++) {
        tk_buffer_add_str(&stored, tails[index].bytes);
        assert_gives(tk_buffer_str(&stored), tk_buffer_str(&text), tails[index].ending);
        stored.size -= tails[index].bytes.size;
    }
    tk_buffer_free(&stored);
    tk_buffer_free(&text);
}

UNIT_TEST(what_was_compressed_twice_is_unwrapped)
{
    tk_buffer once = {0};
    tk_buffer twice = {0};
    unit_add_compressed(&once, TK_STR("\xff\xfe[\0]\0"), TRACEKIT_COMPRESSION_ZSTD);
    unit_add_compressed(&twice, tk_buffer_str(&once), TRACEKIT_COMPRESSION_GZIP);
    assert_gives(tk_buffer_str(&twice), TK_STR("[]"), TK_ENDED_WHOLE);
    tk_buffer_free(&once);
    tk_buffer_free(&twice);
}

UNIT_TEST(a_cut_anywhere_gives_a_growing_start)
{
    tk_buffer text = unit_sample_text(3000, 2);
    for (size_t codec = 0; codec < TK_COUNT(codecs); codec++) {
        tk_buffer stored = {0};
        unit_add_compressed(&stored, tk_buffer_str(&text), codecs[codec]);
        size_t longest = 0;
        for (size_t size = 4; size < stored.size; size++) {
            tk_input *input = open_memory(tk_str_of(stored.data, size));
            tk_buffer got = unit_drain(input, 512);
            assert_true(got.size >= longest);
            assert_true(tk_str_starts_with(tk_buffer_str(&text), tk_buffer_str(&got)));
            assert_int_equal(tk_input_ending(input), TK_ENDED_CUT);
            assert_int_equal(tk_input_compression(input), codecs[codec]);
            longest = got.size;
            tk_buffer_free(&got);
            tk_input_close(input);
        }
        assert_int_equal(longest, text.size);
        tk_buffer_free(&stored);
    }
    tk_buffer_free(&text);
}

UNIT_TEST(a_wrong_checksum_loses_no_byte)
{
    tk_buffer text = unit_sample_text(140000, 3);
    /* gzip ends with the checksum and then the size, and zstd with the checksum. */
    static const struct {
        tracekit_compression compression;
        size_t from_end;
    } damages[] = {{TRACEKIT_COMPRESSION_GZIP, 1},
                   {TRACEKIT_COMPRESSION_GZIP, 8},
                   {TRACEKIT_COMPRESSION_ZSTD, 1}};
    for (size_t index = 0; index < TK_COUNT(damages); index++) {
        tk_buffer stored = {0};
        unit_add_compressed(&stored, tk_buffer_str(&text), damages[index].compression);
        stored.data[stored.size - damages[index].from_end] ^= 1;
        assert_gives(tk_buffer_str(&stored), tk_buffer_str(&text), TK_ENDED_DAMAGED);
        tk_buffer_free(&stored);
    }
    tk_buffer_free(&text);
}

/* What follows the last gap. There must be one, or the start must be lost. */
static tk_buffer drain_past_gaps(tk_str stored, size_t step)
{
    trickle from = {stored, step, false};
    tk_input *input = open_input((tk_origin){.read = read_trickle, .context = &from});
    uint64_t offset;
    bool lost = tk_input_lost_start(input, &offset);
    tk_buffer got = unit_drain(input, 4096);
    for (; tk_input_resume(input); lost = true) {
        tk_buffer_free(&got);
        got = unit_drain(input, 4096);
    }
    assert_true(lost);
    assert_int_equal(tk_input_ending(input), TK_ENDED_WHOLE);
    tk_input_close(input);
    return got;
}

UNIT_TEST(the_member_after_a_damaged_one_is_read_whole)
{
    tk_buffer text = unit_sample_text(20000, 5);
    tk_str last = tk_str_of(text.data + 15000, 5000);
    uint64_t seed = 1;
    for (size_t trial = 0; trial < 200; trial++) {
        tk_buffer stored = {0};
        unit_add_compressed(&stored, tk_str_of(text.data, 5000), codecs[trial % 2]);
        size_t start = stored.size;
        unit_add_compressed(&stored, tk_str_of(text.data + 5000, 10000), codecs[trial % 2]);
        /* The first trials take the header, and then the whole member. */
        size_t at = trial < 4 ? start : start + unit_random_below(&seed, stored.size - start - 20);
        size_t size = trial < 2 ? 16 : stored.size - at;
        if (trial < 4 || trial % 4 < 2)
            memset(stored.data + at, 0, size);
        else
            stored.size = at + 1;
        unit_add_compressed(&stored, last, codecs[trial % 2]);
        tk_buffer got = drain_past_gaps(tk_buffer_str(&stored), trial % 3 ? 1 << 20 : 7);
        assert_same_bytes(tk_buffer_str(&got), last);
        tk_buffer_free(&got);
        tk_buffer_free(&stored);
    }
    tk_buffer_free(&text);
}

UNIT_TEST(zeros_at_the_start_are_left_out_and_counted)
{
    static char stored[200003];
    TK_PUT_LITERAL(stored + 200001, "[]");
    tk_input *input = open_memory(tk_str_of(stored, sizeof stored));
    uint64_t offset;
    assert_true(tk_input_lost_start(input, &offset));
    assert_int_equal(offset, 200001);
    tk_input_close(input);
    assert_gives(tk_str_of(stored, sizeof stored), TK_STR("[]"), TK_ENDED_WHOLE);
}

UNIT_TEST(the_checksum_is_that_of_zlib)
{
    tk_buffer text = unit_sample_text(1000, 1);
    for (size_t size = 0; size <= 600; size++) {
        const char *start = text.data + size % 17;
        uint32_t before = (uint32_t)(size * size * 7919);
        assert_int_equal(tk_crc32(before, start, size),
                         crc32_z(before, (const Bytef *)start, size));
    }
    tk_buffer_free(&text);
}

UNIT_TEST(long_zstd_windows_are_read_up_to_the_limit)
{
    /* One raw block, in a frame whose sixth byte gives the window. */
    char frame[] = "\x28\xb5\x2f\xfd\x00?\x11\0\0[]";
    frame[5] = (char)((28 - 10) << 3);
    assert_gives(tk_str_of(frame, sizeof frame - 1), TK_STR("[]"), TK_ENDED_WHOLE);

    frame[5] = (char)((31 - 10) << 3);
    tk_input *input;
    tk_error error = {0};
    tk_origin origin = {.data = frame, .size = sizeof frame - 1};
    assert_int_equal(tk_input_open(&origin, "in", &input, &error), TRACEKIT_ERROR_LIMIT);
    assert_contains(error.message, "in: its zstd window is over the limit of 1024 MiB");
}

UNIT_TEST(utf16_becomes_utf8)
{
    tk_str expected = TK_STR("[\"\xc3\xa9\xf0\x9f\x98\x80\xff\xe2\x82\xac\xff");
    char stored[] = "\xff\xfe[\0\"\0\xe9\0\x3d\xd8\x00\xde\x00\xd8\xac\x20\x00\xdc\x3d\xd8";
    for (int order = 0; order < 2; order++) {
        for (size_t cut = 0; cut <= 2; cut++)
            assert_gives(tk_str_of(stored, sizeof stored - 1 - cut), expected, TK_ENDED_WHOLE);
        for (size_t at = 0; at + 1 < sizeof stored; at += 2) {
            char first = stored[at];
            stored[at] = stored[at + 1];
            stored[at + 1] = first;
        }
    }
}

UNIT_TEST(only_byte_order_marks_count)
{
    const tk_str marked[] = {TK_STR("\xef\xbb\xbf[]"), TK_STR("\xff\xfe[\0]\0"),
                             TK_STR("\xfe\xff\0[\0]")};
    for (size_t index = 0; index < TK_COUNT(marked); index++) {
        assert_gives(marked[index], TK_STR("[]"), TK_ENDED_WHOLE);
        tk_input *input = open_memory(marked[index]);
        assert_true(tk_input_was_marked(input));
        tk_input_close(input);
    }
    tk_input *unmarked = open_memory(TK_STR("[\0]\0"));
    assert_false(tk_input_was_marked(unmarked));
    tk_input_close(unmarked);
}

UNIT_TEST(a_descriptor_is_peeked_and_rewound_from_where_it_stood)
{
    tk_buffer text = unit_sample_text(200000, 4);
    tk_buffer stored = {0};
    tk_buffer_add_text(&stored, "skip");
    unit_add_compressed(&stored, tk_buffer_str(&text), TRACEKIT_COMPRESSION_GZIP);
    unit_write_file("in.gz", stored.data, stored.size);
    int fd = open("in.gz", O_RDONLY);
    lseek(fd, 4, SEEK_SET);
    tk_input *input = open_input((tk_origin){.fd = fd});
    assert_true(tk_input_is_seekable(input));
    for (int pass = 0; pass < 2; pass++) {
        tk_str ahead;
        assert_ok(tk_input_peek(input, 100000, &ahead, &(tk_error){0}));
        assert_true(ahead.size >= 100000 && tk_str_starts_with(tk_buffer_str(&text), ahead));
        tk_buffer got = unit_drain(input, 70000);
        assert_same_bytes(tk_buffer_str(&got), tk_buffer_str(&text));
        tk_buffer_free(&got);
        uint64_t done;
        uint64_t total;
        tk_input_progress(input, &done, &total);
        assert_int_equal(done, stored.size - 4);
        assert_int_equal(total, done);
        assert_ok(tk_input_rewind(input, &(tk_error){0}));
    }
    tk_input_close(input);
    assert_int_equal(close(fd), 0);
    tk_buffer_free(&stored);
    tk_buffer_free(&text);
}

UNIT_TEST(an_open_pipe_gives_what_it_has)
{
    for (size_t codec = 0; codec < TK_COUNT(codecs); codec++) {
        int ends[2];
        tk_buffer stored = {0};
        assert_int_equal(pipe(ends), 0);
        unit_add_compressed(&stored, TK_STR("[{},{},"), codecs[codec]);
        assert_int_equal(write(ends[1], stored.data, stored.size - 2), stored.size - 2);
        tk_input *input = open_input((tk_origin){.fd = ends[0]});
        char text[100];
        size_t got;
        tk_error error = {0};
        assert_ok(tk_input_read(input, text, sizeof text, &got, &error));
        assert_same_bytes(tk_str_of(text, got), TK_STR("[{},{},"));
        assert_int_equal(tk_input_rewind(input, &error), TRACEKIT_ERROR_USAGE);
        tk_input_close(input);
        tk_buffer_free(&stored);
        close(ends[0]);
        close(ends[1]);
    }
}

static ptrdiff_t read_silent_failure(void *context, void *buffer, size_t size)
{
    (void)buffer;
    return context ? (ptrdiff_t)size + 1 : -1;
}

UNIT_TEST(failures_name_the_input_and_the_cause)
{
    const struct {
        tk_origin origin;
        const char *message;
    } cases[] = {
        {{.path = "absent"}, "cannot open in: No such file"},
        {{.path = "."}, "cannot read in: Is a directory"},
        {{.fd = -1}, "cannot read in: Bad file descriptor"},
        {{.read = read_silent_failure}, "cannot read in: Input/output error"},
        {{.read = read_silent_failure, .context = &errno}, "more bytes than it had room for"},
    };
    for (size_t index = 0; index < TK_COUNT(cases); index++) {
        tk_input *input;
        tk_error error = {0};
        assert_int_not_equal(tk_input_open(&cases[index].origin, "in", &input, &error), 0);
        assert_null(input);
        assert_contains(error.message, cases[index].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_bytes_pass_whatever_their_length),
        cmocka_unit_test(members_and_frames_follow_each_other),
        cmocka_unit_test(what_was_compressed_twice_is_unwrapped),
        cmocka_unit_test(a_cut_anywhere_gives_a_growing_start),
        cmocka_unit_test(a_wrong_checksum_loses_no_byte),
        cmocka_unit_test(the_member_after_a_damaged_one_is_read_whole),
        cmocka_unit_test(zeros_at_the_start_are_left_out_and_counted),
        cmocka_unit_test(the_checksum_is_that_of_zlib),
        cmocka_unit_test(long_zstd_windows_are_read_up_to_the_limit),
        cmocka_unit_test(utf16_becomes_utf8),
        cmocka_unit_test(only_byte_order_marks_count),
        cmocka_unit_test(a_descriptor_is_peeked_and_rewound_from_where_it_stood),
        cmocka_unit_test(an_open_pipe_gives_what_it_has),
        cmocka_unit_test(failures_name_the_input_and_the_cause),
    };
    return cmocka_run_group_tests(tests, unit_enter_folder, unit_leave_folder);
}
