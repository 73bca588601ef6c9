#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/base64.h"
#include "base/number_format.h"
#include "base/number_parse.h"
#include "support/unit.h"

#define SPELLED(put, value) (*put(text, value) = '\0', text)

UNIT_TEST(integers_are_spelled_as_printf_does)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[TK_NUMBER_MAX];
        char expected[TK_NUMBER_MAX];
        uint64_t value = round < 40 ? tk_powers_of_ten[round / 2] - (unsigned)round % 2
                                    : unit_random(&seed) >> unit_random_below(&seed, 64);
        snprintf(expected, sizeof expected, "%" PRIu64, value);
        assert_string_equal(SPELLED(tk_put_uint, value), expected);
        snprintf(expected, sizeof expected, "%" PRId64, (int64_t)value);
        assert_string_equal(SPELLED(tk_put_int, (int64_t)value), expected);
        snprintf(expected, sizeof expected, "%" PRIx64, value);
        assert_string_equal(SPELLED(tk_put_hex, value), expected);
        int64_t time;
        assert_true(tk_parse_scaled(tk_str_from(SPELLED(tk_put_microseconds, (int64_t)value)), 3,
                                    &time, NULL));
        assert_int_equal(time, value);
    }
}

UNIT_TEST(times_come_from_their_digits_and_round_away_from_zero)
{
    static const struct {
        const char *text;
        int64_t nanoseconds;
    } cases[] = {{"1750000000000000.130", 1750000000000000130},
                 {"1.7500000000000025e15", 1750000000000002500},
                 {"0.0005", 1},
                 {"-0.0005", -1},
                 {"0.00049999999999999999999", 0},
                 {"12e-3", 12},
                 {"0e999999999999", 0},
                 {"-9223372036854775.808", INT64_MIN}};
    int64_t time;
    for (size_t index = 0; index < TK_COUNT(cases); index++) {
        assert_true(tk_parse_scaled(tk_str_from(cases[index].text), 3, &time, NULL));
        assert_int_equal(time, cases[index].nanoseconds);
    }
    static const char *const refused[] = {"",     "-", "1e", "1.2.3", "9223372036854775.808",
                                          "1e30", "1 "};
    for (size_t index = 0; index < TK_COUNT(refused); index++)
        assert_false(tk_parse_scaled(tk_str_from(refused[index]), 3, &time, NULL));
}

UNIT_TEST(doubles_read_as_strtod_does_and_read_back)
{
    uint64_t seed = 2;
    for (int round = 0; round < 30000; round++) {
        char text[2 * TK_NUMBER_MAX];
        snprintf(text, sizeof text, "%" PRIu64 ".%" PRIu64 "e%d",
                 unit_random(&seed) >> unit_random_below(&seed, 64),
                 unit_random(&seed) >> (20 + unit_random_below(&seed, 44)),
                 (int)unit_random_below(&seed, 30) * (round % 8 ? 1 : 20) - (round % 8 ? 20 : 320));
        double value;
        assert_true(tk_parse_double(tk_str_from(text), &value));
        assert_int_equal(tk_double_bits(value), tk_double_bits(strtod(text, NULL)));
        assert_int_equal(tk_double_bits(strtod(SPELLED(tk_put_double, value), NULL)),
                         tk_double_bits(value));
    }
}

UNIT_TEST(doubles_and_durations_are_short)
{
    char text[TK_NUMBER_MAX];
    assert_string_equal(SPELLED(tk_put_double, 2), "2.0");
    assert_string_equal(SPELLED(tk_put_double, -0.1), "-0.1");
    assert_string_equal(SPELLED(tk_put_double, 1e300), "1e+300");
    assert_string_equal(SPELLED(tk_put_double, -HUGE_VAL), "-Infinity");
    assert_string_equal(SPELLED(tk_put_duration, 250), "250ns");
    assert_string_equal(SPELLED(tk_put_duration, -1500000), "-1.5ms");
    assert_string_equal(SPELLED(tk_put_duration, 3600000000001), "3600.000000001s");
}

UNIT_TEST(base64_has_one_spelling)
{
    char text[16];
    assert_string_equal(SPELLED(tk_put_base64, TK_STR("fo\xff\x01")), "Zm//AQ==");
    assert_string_equal(SPELLED(tk_put_unbase64, TK_STR("Zm//AQ==")), "fo\xff\x01");
    assert_null(tk_put_unbase64(text, TK_STR("AR==")));
    assert_null(tk_put_unbase64(text, TK_STR("AQ")));
    assert_null(tk_put_unbase64(text, TK_STR("A=Q=")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(integers_are_spelled_as_printf_does),
        cmocka_unit_test(times_come_from_their_digits_and_round_away_from_zero),
        cmocka_unit_test(doubles_read_as_strtod_does_and_read_back),
        cmocka_unit_test(doubles_and_durations_are_short),
        cmocka_unit_test(base64_has_one_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
