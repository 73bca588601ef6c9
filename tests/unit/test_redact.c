/* The calls of redact.h. What is redacted is tested through the command. */
#include "support/unit.h"

#include <tracekit/redact.h>

#include "model/source.h"
#include "ops/redact/stand_ins.h"

static tracekit_source *read_paths(void)
{
    static const char text[] =
        "[{\"ph\":\"i\",\"name\":\"/a/b\"},{\"ph\":\"i\",\"name\":\"/a/c\"}]";
    return tracekit_read_memory(text, sizeof text - 1, "sample", NULL);
}

/* The key and the messages of the reference implementation count up from 0. */
UNIT_TEST(siphash_gives_the_published_values)
{
    const uint64_t key[] = {0x0706050403020100U, 0x0f0e0d0c0b0a0908U};
    const char *message = "\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16";
    assert_int_equal(tk_siphash(key, tk_str_of(message, 0)), 0x726fdb47dd0e0e31U);
    assert_int_equal(tk_siphash(key, tk_str_of(message, 8)), 0x93f5f5799a932462U);
    assert_int_equal(tk_siphash(key, tk_str_of(message, 15)), 0xa129ca6149be45e5U);
}

UNIT_TEST(a_second_pass_gives_the_same_stand_ins)
{
    tracekit_source *source = tracekit_redact(tracekit_sort(read_paths()), TRACEKIT_REDACT_PATHS);
    for (int pass = 0; pass < 2; pass++) {
        const tk_event *event;
        assert_int_equal(tracekit_source_next(source, &event), TRACEKIT_OK);
        assert_true(TK_STR_IS(event->name, "<path-1>"));
        assert_int_equal(tracekit_source_next(source, &event), TRACEKIT_OK);
        assert_true(TK_STR_IS(event->name, "<path-2>"));
        assert_int_equal(tracekit_source_rewind(source), TRACEKIT_OK);
    }
    tracekit_redact_matches(source, "too late");
    assert_int_equal(tracekit_source_status(source), TRACEKIT_ERROR_USAGE);
    tracekit_source_free(source);
}

UNIT_TEST(a_misuse_lets_no_event_through)
{
    tracekit_source *sources[] = {
        tracekit_redact(read_paths(), 0), tracekit_redact(read_paths(), 5),
        tracekit_redact(read_paths(), TRACEKIT_REDACT_URLS), read_paths()};
    tracekit_redact_matches(sources[2], "(");
    tracekit_redact_matches(sources[3], "a");
    for (size_t index = 0; index < TK_COUNT(sources); index++) {
        const tk_event *event;
        assert_int_equal(tracekit_source_next(sources[index], &event), TRACEKIT_ERROR_USAGE);
        tracekit_source_free(sources[index]);
    }
    assert_null(tracekit_redact(NULL, TRACEKIT_REDACT_PATHS));
    tracekit_redact_set_key(NULL, "", 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(siphash_gives_the_published_values),
        cmocka_unit_test(a_second_pass_gives_the_same_stand_ins),
        cmocka_unit_test(a_misuse_lets_no_event_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
