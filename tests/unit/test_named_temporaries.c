/* Atomic files and spools on a file system that has no files without names, such as NFS. */
#undef _FORTIFY_SOURCE
#define _GNU_SOURCE

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "io/atomic_file.h"
#include "io/spool.h"
#include "support/bytes.h"
#include "support/unit.h"

static int refusals;

/* Takes the place of libc's. The library always passes a mode. */
int openat(int fd, const char *file, int oflag, ...)
{
    if ((oflag & O_TMPFILE) == O_TMPFILE) {
        refusals++;
        errno = EOPNOTSUPP;
        return -1;
    }
    va_list values;
    va_start(values, oflag);
    mode_t mode = va_arg(values, mode_t);
    va_end(values);
    return (int)syscall(SYS_openat, fd, file, oflag, mode);
}

static tk_atomic_file *start_replacing(const char *path)
{
    tk_atomic_file *file;
    unit_write_file(path, "old", 3);
    assert_ok(tk_atomic_file_open(path, path, &file, &(tk_error){0}));
    assert_int_equal(write(file->fd, "new", 3), 3);
    assert_int_equal(unit_count_files(), 2);
    return file;
}

static void assert_only_file(const char *path, const char *expected)
{
    tk_buffer content = unit_read_file(path);
    assert_string_equal(content.data, expected);
    assert_int_equal(unit_count_files(), 1);
    tk_buffer_free(&content);
}

UNIT_TEST(the_temporary_name_goes_however_the_work_ends)
{
    tk_atomic_file_free(start_replacing("out"));
    assert_only_file("out", "old");

    tk_atomic_file *file = start_replacing("out");
    tk_atomic_file_remove_partial(file);
    assert_only_file("out", "old");
    tk_atomic_file_free(file);

    file = start_replacing("out");
    assert_ok(tk_atomic_file_commit(file, (tk_audience){0}, &(tk_error){0}));
    tk_atomic_file_free(file);
    assert_only_file("out", "new");
}

UNIT_TEST(a_spool_unlinks_its_file_at_once)
{
    size_t files = unit_count_files();
    int refused = refusals;
    tk_buffer text = unit_sample_text(TK_MIB(1), 1);
    tk_spool *spool = tk_spool_new(0, ".");
    assert_ok(tk_spool_append(spool, text.data, text.size, &(tk_error){0}));
    assert_int_equal(refusals, refused + 1);
    assert_int_equal(unit_count_files(), files);
    char got[100];
    assert_ok(tk_spool_read(spool, 5000, got, sizeof got, &(tk_error){0}));
    assert_memory_equal(got, text.data + 5000, sizeof got);
    tk_spool_free(spool);
    tk_buffer_free(&text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_temporary_name_goes_however_the_work_ends),
        cmocka_unit_test(a_spool_unlinks_its_file_at_once),
    };
    return cmocka_run_group_tests(tests, unit_enter_folder, unit_leave_folder);
}
