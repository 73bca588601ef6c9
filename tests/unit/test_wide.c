/* The arithmetic that 32-bit builds use, against the compiler's own. */
#include "base/wide.h"
#include "support/unit.h"

#ifdef __SIZEOF_INT128__
static void assert_wide(tk_wide value, __uint128_t expected)
{
    assert_int_equal(value.high, (uint64_t)(expected >> 64));
    assert_int_equal(value.low, (uint64_t)expected);
}

UNIT_TEST(halves_and_bits_give_what_128_bits_do)
{
    static const uint64_t values[] = {1,          2,          1000000000,          UINT32_MAX,
                                      1ULL << 32, 1ULL << 63, 0x9e3779b97f4a7c15U, UINT64_MAX};
    const size_t count = sizeof values / sizeof *values;
    for (size_t index = 0; index < count * count * count; index++) {
        uint64_t a = values[index % count];
        uint64_t b = values[index / count % count];
        uint64_t divisor = values[index / count / count];
        assert_wide(tk_multiply_by_halves(a, b), (__uint128_t)a * b);
        assert_wide(tk_divide_by_bits((tk_wide){a, b}, divisor),
                    ((__uint128_t)a << 64 | b) / divisor);
    }
}
#endif

UNIT_TEST(scaling_rounds_to_the_nearest_and_stops_at_the_top)
{
    assert_int_equal(tk_scale(1, 1, 3), 0);
    assert_int_equal(tk_scale(1, 1, 2), 1);
    assert_int_equal(tk_scale(UINT64_MAX, 1, 2), 1ULL << 63);
    assert_int_equal(tk_scale(UINT64_MAX - 1, 1000000000, 1000000000), UINT64_MAX - 1);
    assert_int_equal(tk_scale(1ULL << 63, 2, 1), UINT64_MAX);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
#ifdef __SIZEOF_INT128__
        cmocka_unit_test(halves_and_bits_give_what_128_bits_do),
#endif
        cmocka_unit_test(scaling_rounds_to_the_nearest_and_stops_at_the_top),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
