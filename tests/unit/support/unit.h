/* cmocka with the headers that it needs first, and small aids for every unit test. */
#ifndef UNIT_SUPPORT_UNIT_H
#define UNIT_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <tracekit/source.h>

#include "base/buffer.h"

/* Starts a test function: UNIT_TEST(name) { ... } */
#define UNIT_TEST(name) static void name(void **state __attribute__((unused)))

/* How many of a property test's seeds to try: a sanitizer makes each ten times slower. */
#ifdef __SANITIZE_ADDRESS__
#define UNIT_SEEDS(count) ((count) / 4)
#else
#define UNIT_SEEDS(count) (count)
#endif

#define assert_ok(call) assert_int_equal(call, TRACEKIT_OK)
#define assert_contains(text, part) unit_check_contains(text, part, __FILE__, __LINE__)

void unit_check_contains(const char *text, const char *part, const char *file, int line);

/* The next number of the sequence that `*seed` stands for; below `limit`, for the second. */
uint64_t unit_random(uint64_t *seed);
size_t unit_random_below(uint64_t *seed, size_t limit);

/* A reader, named "text", that borrows the text. */
tracekit_source *unit_read_text(const char *text);

/* Write callbacks: one adds to a tk_buffer, and the other fails with ENOSPC. */
bool unit_append(void *buffer, const void *data, size_t size);
bool unit_refuse(void *context, const void *data, size_t size);

/* A group's setup and teardown, between which the working folder is a new, empty one. */
int unit_enter_folder(void **state);
int unit_leave_folder(void **state);

/* The entries of the working folder, hidden ones too. */
size_t unit_count_files(void);

void unit_write_file(const char *path, const void *data, size_t size);

/* The content, terminated. The caller frees it. */
tk_buffer unit_read_file(const char *path);

#endif
