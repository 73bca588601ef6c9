/* The table of formats, and what each of its rows must keep to. */
#include "formats/table.h"
#include "ops/validate/rules.h"
#include "support/traces.h"

UNIT_TEST(the_public_calls_describe_the_formats)
{
    assert_string_equal(tracekit_format_name(TRACEKIT_FORMAT_JSON_ARRAY), "json-array");
    assert_string_equal(tracekit_format_suffix(TRACEKIT_FORMAT_JSON_ARRAY), ".json");
    assert_int_equal(tracekit_format_of_name("a.json.gz"), TRACEKIT_FORMAT_JSON);
    assert_int_equal(tracekit_format_of_name("A.NDJSON"), TRACEKIT_FORMAT_JSON_LINES);
    assert_true(tracekit_format_is_binary(TRACEKIT_FORMAT_FXT));
    assert_false(tracekit_format_is_binary(TRACEKIT_FORMAT_JSON_LINES));
    const tracekit_format unknown[] = {TRACEKIT_FORMAT_AUTO, 1000, (tracekit_format)-1};
    for (size_t index = 0; index < TK_COUNT(unknown); index++) {
        assert_null(tracekit_format_name(unknown[index]));
        assert_null(tracekit_format_suffix(unknown[index]));
        assert_int_equal(tracekit_format_for_writing(unknown[index]), TRACEKIT_FORMAT_AUTO);
    }
}

UNIT_TEST(every_row_is_complete)
{
    for (tracekit_format format = 1; tracekit_format_name(format); format++) {
        const tk_format *row = tk_format_row(format);
        assert_true(row->title && row->suffixes[0] && row->viewer);
        assert_true(!row->bid == !row->open_decoder);
        assert_true(tk_format_row(tracekit_format_for_writing(format))->new_encoder);
    }
}

UNIT_TEST(every_fault_is_one_rule)
{
    assert_in_range(tk_fault_count(), TK_COMMON_FAULT_COUNT + 1, TK_MOST_FAULTS);
    for (size_t index = 0; index < tk_fault_count(); index++) {
        const tk_fault *fault = tk_fault_at(index);
        assert_ptr_equal(tracekit_rule_find(fault->name), fault);
        assert_ptr_equal(tk_rule_of(tk_rule_number(fault)), fault);
        assert_int_equal(tk_rule_index(tk_rule_number(fault)), index);
    }
    assert_string_equal(tracekit_rule_name(tracekit_rule_at(tk_fault_count())), "unreadable");
    assert_int_equal(tk_rule_number(tracekit_rule_find("unreadable")), TK_RULE_UNREADABLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_public_calls_describe_the_formats),
        cmocka_unit_test(every_row_is_complete),
        cmocka_unit_test(every_fault_is_one_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
