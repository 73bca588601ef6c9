#include "support/unit.h"

#include <fnmatch.h>

#include "base/glob.h"

static bool matches(const char *glob, const char *text)
{
    return tk_glob_matches(tk_str_from(glob), tk_str_from(text));
}

static void join_random(char *text, uint64_t *seed, const char *const *parts, size_t count)
{
    for (size_t left = unit_random_below(seed, 6); left > 0; left--)
        text = stpcpy(text, parts[unit_random_below(seed, count)]);
    *text = '\0';
}

UNIT_TEST(agrees_with_fnmatch)
{
    static const char *const glob_parts[] = {"a",    "b",     "*",   "*",   "?",    "[ab]",
                                             "[!a]", "[a-c]", "\\*", "\\a", "[]a]", "[a-]"};
    static const char *const text_parts[] = {"a", "a", "b", "c", "*", "]", "-"};
    uint64_t seed = 1;
    size_t matched = 0;
    for (int round = 0; round < 50000; round++) {
        char glob[32];
        char text[32];
        join_random(glob, &seed, glob_parts, TK_COUNT(glob_parts));
        join_random(text, &seed, text_parts, TK_COUNT(text_parts));
        bool expected = fnmatch(glob, text, 0) == 0;
        if (matches(glob, text) != expected)
            fail_msg("'%s' on '%s'", glob, text);
        matched += expected;
    }
    assert_true(matched > 2000);
}

UNIT_TEST(takes_whole_characters)
{
    assert_true(matches("?s", "µs"));
    assert_false(matches("??s", "µs"));
    assert_true(matches("[α-ω]", "λ"));
    assert_false(matches("[α-ω]", "Λ"));
    assert_true(matches("a?b", "a\xff"
                               "b"));
    assert_true(tk_glob_matches(TK_STR("a?b"), TK_STR("a\0b")));
    assert_true(tk_glob_matches(TK_STR("*"), (tk_str){0}));
}

UNIT_TEST(reads_what_is_unfinished_literally)
{
    assert_true(matches("a[b", "a[b"));
    assert_true(matches("operator[]", "operator[]"));
    assert_true(matches("a\\", "a\\"));
}

UNIT_TEST(many_stars_take_no_exponential_time)
{
    char text[4096] = {0};
    memset(text, 'a', sizeof text - 1);
    assert_false(matches("*a*a*a*a*a*a*a*a*a*a*a*a*b", text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_fnmatch),
        cmocka_unit_test(takes_whole_characters),
        cmocka_unit_test(reads_what_is_unfinished_literally),
        cmocka_unit_test(many_stars_take_no_exponential_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
