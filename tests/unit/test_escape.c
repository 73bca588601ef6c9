#include <tracekit/text.h>

#include "support/unit.h"

#define HOSTILE "\xc3\xa9\x1b[2J\0\xff\xc2\x9b"

UNIT_TEST(controls_and_invalid_bytes_become_text)
{
    char line[64];
    const char *expected = "\xc3\xa9\\x1b[2J\\x00\\xff\\xc2\\x9b";
    assert_int_equal(tracekit_escape(HOSTILE, sizeof HOSTILE - 1, line, sizeof line),
                     strlen(expected));
    assert_string_equal(line, expected);
}

UNIT_TEST(a_short_buffer_gets_whole_characters)
{
    static const char *const starts[] = {"", "", "\xc3\xa9", "\xc3\xa9", "\xc3\xa9", "\xc3\xa9"};
    size_t length = tracekit_escape(HOSTILE, sizeof HOSTILE - 1, NULL, 0);
    for (size_t size = 1; size <= TK_COUNT(starts); size++) {
        char line[TK_COUNT(starts)];
        assert_int_equal(tracekit_escape(HOSTILE, sizeof HOSTILE - 1, line, size), length);
        assert_string_equal(line, starts[size - 1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(controls_and_invalid_bytes_become_text),
        cmocka_unit_test(a_short_buffer_gets_whole_characters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
