#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/output.h"
#include "support/bytes.h"
#include "support/unit.h"

#define PLAIN .compression = TRACEKIT_COMPRESSION_NONE

static const tracekit_compression compressions[] = {
    TRACEKIT_COMPRESSION_NONE, TRACEKIT_COMPRESSION_GZIP, TRACEKIT_COMPRESSION_ZSTD};

static tk_output *open_output(tk_destination destination, tk_output_settings settings)
{
    tk_output *output;
    assert_ok(tk_output_open(&destination, "out", settings, &output, &(tk_error){0}));
    return output;
}

/* In pieces of at most `longest` bytes. */
static tracekit_status write_text(tk_output *output, tk_str text, size_t longest, tk_error *error)
{
    tk_buffer piece = {0};
    uint64_t seed = longest;
    for (size_t at = 0, size; at < text.size && !error->status; at += size) {
        size = 1 + unit_random_below(&seed, longest);
        size = TK_MIN(size, text.size - at);
        tk_buffer_add(&piece, text.data + at, size);
        if (tk_output_write(output, &piece, error) == TRACEKIT_OK)
            assert_int_equal(piece.size, 0);
    }
    tk_buffer_free(&piece);
    return error->status;
}

static void finish(tk_output *output, tk_str text, size_t longest)
{
    tk_error error = {0};
    assert_ok(write_text(output, text, longest, &error));
    assert_ok(tk_output_close(output, &error));
    tk_output_free(output);
}

static void assert_reads(tk_origin origin, tk_str expected)
{
    tk_input *input;
    assert_ok(tk_input_open(&origin, "in", &input, &(tk_error){0}));
    tk_buffer got = unit_drain(input, 1 << 16);
    assert_same_bytes(tk_buffer_str(&got), expected);
    tk_buffer_free(&got);
    tk_input_close(input);
}

static tk_output *open_atomic(const char *path)
{
    return open_output((tk_destination){.path = path}, (tk_output_settings){PLAIN, .atomic = true});
}

UNIT_TEST(bytes_depend_neither_on_threads_nor_on_pieces)
{
    tk_buffer text = unit_sample_text(4500000, 1);
    for (size_t index = 0; index < TK_COUNT(compressions); index++) {
        void *data[3];
        size_t size[3];
        for (int way = 0; way < 3; way++) {
            tk_output_settings settings = {compressions[index],
                                           .jobs = (unsigned[]){1, 2, 16}[way]};
            finish(open_output((tk_destination){.data = &data[way], .size = &size[way]}, settings),
                   tk_buffer_str(&text), (size_t[]){1 << 24, 100, 90000}[way]);
            assert_same_bytes(tk_str_of(data[way], size[way]), tk_str_of(data[0], size[0]));
        }
        assert_true(index == 0 || size[0] < text.size / 4);
        assert_reads((tk_origin){.data = data[0], .size = size[0]}, tk_buffer_str(&text));
        for (int way = 0; way < 3; way++)
            free(data[way]);
    }
    tk_buffer_free(&text);
}

UNIT_TEST(a_flush_makes_all_readable)
{
    tk_buffer text = unit_sample_text(300000, 2);
    for (size_t index = 0; index < TK_COUNT(compressions); index++) {
        tk_error error = {0};
        tk_output *output = open_output((tk_destination){.path = "live"},
                                        (tk_output_settings){compressions[index], .jobs = 2});
        assert_ok(write_text(output, tk_buffer_str(&text), 200000, &error));
        assert_ok(tk_output_flush(output, &error));
        assert_ok(tk_output_flush(output, &error));
        assert_reads((tk_origin){.path = "live"}, tk_buffer_str(&text));
        tk_output_free(output);
    }
    tk_buffer_free(&text);
}

UNIT_TEST(an_atomic_file_appears_at_the_close_or_never)
{
    size_t files = unit_count_files();
    tk_output *abandoned = open_atomic("atomic");
    assert_ok(write_text(abandoned, TK_STR("half"), 9, &(tk_error){0}));
    assert_int_not_equal(access("atomic", F_OK), 0);
    tk_output_remove_partial(abandoned);
    assert_int_equal(unit_count_files(), files);
    tk_output_free(abandoned);

    unit_write_file("atomic", "old", 3);
    assert_int_equal(chmod("atomic", 0640), 0);
    tk_output *output = open_atomic("atomic");
    assert_ok(write_text(output, TK_STR("ne"), 9, &(tk_error){0}));
    assert_reads((tk_origin){.path = "atomic"}, TK_STR("old"));
    finish(output, TK_STR("w"), 9);
    assert_reads((tk_origin){.path = "atomic"}, TK_STR("new"));
    struct stat file;
    assert_int_equal(stat("atomic", &file), 0);
    assert_int_equal(file.st_mode & 0777, 0640);
    assert_int_equal(unit_count_files(), files + 1);
}

UNIT_TEST(links_are_followed_even_to_nothing)
{
    assert_int_equal(mkdir("sub", 0777), 0);
    assert_int_equal(symlink("sub/second", "first"), 0);
    assert_int_equal(symlink("../target", "sub/second"), 0);
    finish(open_atomic("first"), TK_STR("made"), 9);
    assert_reads((tk_origin){.path = "target"}, TK_STR("made"));
    finish(open_atomic("first"), TK_STR("replaced"), 9);
    assert_reads((tk_origin){.path = "target"}, TK_STR("replaced"));
}

UNIT_TEST(a_strangers_link_in_a_shared_folder_is_not_followed)
{
    assert_int_equal(mkdir("shared", 0777), 0);
    assert_int_equal(symlink("../victim", "shared/out"), 0);
    if (lchown("shared/out", geteuid() + 1, (gid_t)-1) != 0)
        skip();
    tk_output_free(open_atomic("shared/out"));

    assert_int_equal(chmod("shared", 01777), 0);
    tk_output *output;
    tk_error error = {0};
    tk_output_open(&(tk_destination){.path = "shared/out"}, "out",
                   (tk_output_settings){PLAIN, .atomic = true}, &output, &error);
    assert_string_equal(error.message, "cannot create out: Permission denied");
}

UNIT_TEST(pipes_and_descriptors_are_written_in_place)
{
    assert_int_equal(mkfifo("fifo", 0600), 0);
    int fd = open("fifo", O_RDONLY | O_NONBLOCK);
    finish(open_atomic("fifo"), TK_STR("through"), 9);
    assert_reads((tk_origin){.fd = fd}, TK_STR("through"));
    close(fd);

    char path[32];
    fd = open("held", O_RDWR | O_CREAT, 0600);
    snprintf(path, sizeof path, "/dev/fd/%d", fd);
    finish(open_atomic(path), TK_STR("same file"), 9);
    assert_reads((tk_origin){.fd = fd}, TK_STR("same file"));
    close(fd);
}

typedef struct far_end {
    int fd;
    tk_str text;
} far_end;

static void *feed(void *context)
{
    far_end *end = context;
    finish(open_output((tk_destination){.fd = end->fd}, (tk_output_settings){PLAIN}), end->text,
           1 << 20);
    close(end->fd);
    return NULL;
}

UNIT_TEST(descriptors_that_do_not_block_are_waited_for)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    tk_buffer text = unit_sample_text(1000000, 3);
    far_end end = {ends[1], tk_buffer_str(&text)};
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, feed, &end), 0);
    assert_reads((tk_origin){.fd = ends[0]}, end.text);
    pthread_join(thread, NULL);
    close(ends[0]);
    tk_buffer_free(&text);
}

UNIT_TEST(a_failed_write_is_reported_by_the_close_at_last)
{
    tk_buffer text = unit_sample_text(100000, 4);
    const tk_destination full[] = {{.path = "/dev/full"}, {.write = unit_refuse}};
    for (size_t way = 0; way < TK_COUNT(compressions) * 4; way++) {
        tk_error error = {0};
        tk_output_settings settings = {compressions[way / 4], .atomic = true,
                                       .jobs = 1 + (way & 1)};
        tk_output *output = open_output(full[way >> 1 & 1], settings);
        if (write_text(output, tk_buffer_str(&text), 1 << 24, &error) == TRACEKIT_OK)
            assert_int_equal(tk_output_close(output, &error), TRACEKIT_ERROR_IO);
        assert_string_equal(error.message, "cannot write out: No space left on device");
        tk_output_free(output);
    }
    tk_buffer_free(&text);
}

UNIT_TEST(what_cannot_be_opened_leaves_nothing)
{
    assert_int_equal(symlink("loop", "loop"), 0);
    size_t files = unit_count_files();
    const struct {
        const char *path;
        int level;
        const char *message;
    } cases[] = {
        {"absent/out", 0, "cannot create out: No such file"},
        {"", 0, "cannot create out: No such file"},
        {".", 0, "cannot create out: Is a directory"},
        {"./", 0, "cannot create out: Is a directory"},
        {"loop", 0, "cannot create out: Too many levels"},
        {"level", 10, "gzip has no level 10"},
    };
    for (size_t way = 0; way < TK_COUNT(cases) * 2; way++) {
        tk_output *output;
        tk_error error = {0};
        tk_output_settings settings = {TRACEKIT_COMPRESSION_GZIP, cases[way / 2].level,
                                       .atomic = way & 1};
        tk_output_open(&(tk_destination){.path = cases[way / 2].path}, "out", settings, &output,
                       &error);
        assert_null(output);
        assert_contains(error.message, cases[way / 2].message);
        assert_int_equal(unit_count_files(), files);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_depend_neither_on_threads_nor_on_pieces),
        cmocka_unit_test(a_flush_makes_all_readable),
        cmocka_unit_test(an_atomic_file_appears_at_the_close_or_never),
        cmocka_unit_test(links_are_followed_even_to_nothing),
        cmocka_unit_test(a_strangers_link_in_a_shared_folder_is_not_followed),
        cmocka_unit_test(pipes_and_descriptors_are_written_in_place),
        cmocka_unit_test(descriptors_that_do_not_block_are_waited_for),
        cmocka_unit_test(a_failed_write_is_reported_by_the_close_at_last),
        cmocka_unit_test(what_cannot_be_opened_leaves_nothing),
    };
    return cmocka_run_group_tests(tests, unit_enter_folder, unit_leave_folder);
}
