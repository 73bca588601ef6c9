/* The calls of validate.h and repair.h. The rules themselves are tested through the commands. */
#include "support/unit.h"

#include <stdio.h>

#include <tracekit/repair.h>
#include <tracekit/validate.h>

#include "model/source.h"

static const char stray_and_lone[] =
    "[{\"ph\":\"X\",\"name\":\"room\",\"pid\":1,\"tid\":2,\"ts\":0,\"dur\":9},\n"
    " {\"ph\":\"E\",\"name\":\"gone\",\"pid\":1,\"tid\":2,\"ts\":3},\n"
    " {\"ph\":\"s\",\"name\":\"lone\",\"pid\":1,\"tid\":2,\"ts\":4,\"id\":1}]";

static tracekit_source *read_text(const char *text, const tracekit_options *options)
{
    return tracekit_read_memory(text, strlen(text), "sample", options);
}

static void log_notice(void *log, const tracekit_notice *notice)
{
    tk_buffer_printf(log, "%s*%d@%d ", tracekit_notice_rule(notice),
                     (int)tracekit_notice_count(notice), (int)tracekit_notice_line(notice));
}

static tracekit_options *logging_options(tk_buffer *log)
{
    tracekit_options *options = tracekit_options_new();
    tracekit_options_set_notice_handler(options, log_notice, log);
    return options;
}

static size_t count_events(tracekit_source *source)
{
    size_t count = 0;
    for (const tracekit_event *event; tracekit_source_next(source, &event) == TRACEKIT_OK;)
        count++;
    assert_ok(tracekit_source_status(source));
    return count;
}

UNIT_TEST(a_finding_outlasts_later_inputs)
{
    tracekit_validator *validator = tracekit_validator_new();
    assert_false(tracekit_validator_passed(validator));
    assert_ok(tracekit_validator_add(validator, read_text(stray_and_lone, NULL)));
    assert_true(tracekit_validator_passed(validator));
    const tracekit_finding *finding = tracekit_validator_finding_at(validator, 0);
    assert_int_equal(tracekit_validator_add(validator, read_text("", NULL)),
                     TRACEKIT_ERROR_NOT_A_TRACE);
    assert_false(tracekit_validator_passed(validator));

    assert_ptr_equal(tracekit_finding_rule(finding), tracekit_rule_find("span-stray-end"));
    assert_int_equal(tracekit_finding_severity(finding), TRACEKIT_SEVERITY_WARNING);
    assert_contains(tracekit_finding_message(finding), "no open begin");
    assert_string_equal(tracekit_finding_file(finding), "sample");
    assert_string_equal(tracekit_finding_event(finding), "E event \"gone\" at 3us");
    assert_string_equal(tracekit_finding_thread(finding), "pid 1, tid 2");
    assert_int_equal(tracekit_finding_offset(finding),
                     strchr(stray_and_lone, '\n') - stray_and_lone + 2);
    assert_int_equal(tracekit_finding_line(finding), 2);
    assert_int_equal(tracekit_finding_column(finding), 2);

    assert_ptr_equal(tracekit_finding_rule(tracekit_validator_finding_at(validator, 2)),
                     tracekit_rule_find("unreadable"));
    assert_null(tracekit_validator_finding_at(validator, 3));
    assert_int_equal(tracekit_validator_count(validator, NULL), 3);
    assert_int_equal(tracekit_validator_count(validator, "flow-no-end"), 1);
    assert_int_equal(tracekit_validator_count(validator, "no-such-rule"), 0);
    tracekit_validator_free(validator);
}

UNIT_TEST(faults_become_findings_whatever_the_options_say)
{
    tk_buffer log = {0};
    tracekit_options *options = logging_options(&log);
    tracekit_options_set_strict(options, true);
    tracekit_validator *validator = tracekit_validator_new();
    assert_ok(tracekit_validator_add(validator,
                                     read_text("[null,null,{\"ph\":\"E\",\"ts\":1}]", options)));
    assert_int_equal(tracekit_validator_count(validator, "json-null-event"), 2);
    assert_int_equal(tracekit_validator_count(validator, "span-stray-end"), 1);
    assert_int_equal(log.size, 0);
    tracekit_validator_free(validator);
    tracekit_options_free(options);
}

UNIT_TEST(a_repair_can_be_validated_without_a_file)
{
    tracekit_validator *validator = tracekit_validator_new();
    tracekit_validator_set_strict(validator, true);
    assert_ok(tracekit_validator_add(
        validator, tracekit_repair(read_text(stray_and_lone, NULL), TRACEKIT_FORMAT_AUTO)));
    assert_true(tracekit_validator_passed(validator));
    tracekit_validator_free(validator);
}

UNIT_TEST(changes_are_listed_once_however_often_it_is_rewound)
{
    tk_buffer log = {0};
    tracekit_options *options = logging_options(&log);
    tracekit_source *repair =
        tracekit_repair(read_text(stray_and_lone, options), TRACEKIT_FORMAT_FXT);
    const tracekit_event *event;
    assert_ok(tracekit_source_next(repair, &event));
    for (int pass = 0; pass < 2; pass++) {
        assert_ok(tracekit_source_rewind(repair));
        assert_int_equal(count_events(repair), 1);
    }
    assert_string_equal(tk_buffer_terminate(&log), "span-stray-end*1@2 flow-no-end*1@3 ");
    tracekit_source_free(repair);
    tracekit_options_free(options);
    tk_buffer_free(&log);
}

UNIT_TEST(only_an_unread_repair_can_ignore_a_known_rule)
{
    tracekit_source *sources[] = {
        read_text(stray_and_lone, NULL),
        tracekit_repair(read_text(stray_and_lone, NULL), TRACEKIT_FORMAT_AUTO),
        tracekit_repair(read_text(stray_and_lone, NULL), TRACEKIT_FORMAT_AUTO)};
    const char *rules[] = {"flow-no-end", "flow-no-end", "no-such-rule"};
    tracekit_repair_ignore(sources[1], "span-stray-end");
    assert_int_equal(count_events(sources[1]), 2);
    for (size_t index = 0; index < TK_COUNT(sources); index++) {
        tracekit_repair_ignore(sources[index], rules[index]);
        assert_int_equal(tracekit_source_status(sources[index]), TRACEKIT_ERROR_USAGE);
        tracekit_source_free(sources[index]);
    }
}

UNIT_TEST(nothing_passes_after_a_failure)
{
    tracekit_validator *validator = tracekit_validator_new();
    assert_ok(tracekit_validator_add(validator, read_text(stray_and_lone, NULL)));
    assert_int_equal(tracekit_validator_add(validator, NULL), TRACEKIT_ERROR_MEMORY);
    assert_false(tracekit_validator_passed(validator));
    assert_int_equal(tracekit_validator_write(validator, NULL, tracekit_to_stream, stdout),
                     TRACEKIT_ERROR_MEMORY);
    tracekit_validator_free(validator);

    validator = tracekit_validator_new();
    tracekit_validator_set_severity(validator, "no-such-rule", TRACEKIT_SEVERITY_NOTE);
    assert_int_equal(tracekit_validator_add(validator, read_text(stray_and_lone, NULL)),
                     TRACEKIT_ERROR_USAGE);
    assert_contains(tracekit_validator_message(validator), "no rule 'no-such-rule'");
    tracekit_validator_free(validator);
}

UNIT_TEST(null_is_accepted)
{
    assert_int_equal(tracekit_validator_add(NULL, read_text(stray_and_lone, NULL)),
                     TRACEKIT_ERROR_MEMORY);
    assert_false(tracekit_validator_passed(NULL));
    assert_null(tracekit_validator_finding_at(NULL, 0));
    assert_string_equal(tracekit_rule_name(tracekit_finding_rule(NULL)), "");
    assert_null(tracekit_rule_find(NULL));
    assert_null(tracekit_repair(NULL, TRACEKIT_FORMAT_AUTO));
    tracekit_repair_ignore(NULL, "wide-id");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_finding_outlasts_later_inputs),
        cmocka_unit_test(faults_become_findings_whatever_the_options_say),
        cmocka_unit_test(a_repair_can_be_validated_without_a_file),
        cmocka_unit_test(changes_are_listed_once_however_often_it_is_rewound),
        cmocka_unit_test(only_an_unread_repair_can_ignore_a_known_rule),
        cmocka_unit_test(nothing_passes_after_a_failure),
        cmocka_unit_test(null_is_accepted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
