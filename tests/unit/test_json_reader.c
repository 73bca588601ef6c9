#include <stdlib.h>

#include <jansson.h>

#include "formats/json/range.h"
#include "support/traces.h"

#define EVENT(rest) "{\"ph\":\"i\",\"ts\":1," rest "}"
#define LINE(rest) "1.000us -:- i" rest "\n"
#define A EVENT("\"name\":\"a\"")
#define B EVENT("\"name\":\"b\"")
#define A_AND_B LINE(" a") LINE(" b")

typedef struct reading_case {
    const char *json;
    const char *lines;
    const char *notices;
} reading_case;

/* Each case must come out the same however the input is split into reads. */
static void check_cases(const reading_case *cases, size_t count)
{
    for (const reading_case *each = cases; count--; each++) {
        for (size_t step = 0; step < 8; step++) {
            unit_trace trace = unit_read(tk_str_from(each->json), step, NULL);
            assert_string_equal(trace.message, "");
            assert_lines(&trace, each->lines);
            assert_string_equal(trace.notices.data, each->notices);
            unit_trace_free(&trace);
        }
    }
}

UNIT_TEST(every_form_is_read)
{
    static const reading_case cases[] = {
        {"[]", "", ""},
        {"{\"ph\":\"b\",\"traceEvents\":[" A "]}", "- member ph=\"b\"\n" LINE(" a"), ""},
        {"{\"traceEvents\":[]}", "", ""},
        {"[" A "," B ",", A_AND_B, ""},
        {A "\r\n" B "\r\n", A_AND_B, ""},
        {"{\"x\": [1, {\"ph\": 2}],\"traceEvents\":[" A "," B ",{}],\"y\":\"\\ud83c\\udf75\"}",
         "- member x=[1,{\"ph\":2}]\n" A_AND_B "- member y=\"\xf0\x9f\x8d\xb5\"\n",
         "json-surrogate-pair@1:104 "},
        {"{\"host\":\"h\"}\n" A "\n" B, "- member host=\"h\"\n" A_AND_B, ""},
        {"[" A ",{\"ph\":\"M\",\"name\":\"tracekit_members\",\"args\":{\"k\":1}}," B "]",
         LINE(" a") "- member k=1\n" LINE(" b"), ""},
    };
    check_cases(cases, TK_COUNT(cases));
}

UNIT_TEST(values_that_do_not_fit_stay_as_fields)
{
    static const reading_case cases[] = {
        {"[{\"ph\":\"XY\",\"ts\":\"soon\",\"name\":5,\"pid\":null,\"args\":[1]}]",
         "- -:- ? .ph=\"XY\" .name=5 .pid=null .args=[1] .ts=\"soon\"\n", ""},
        {"[{\"name\":5,\"name\":\"a\",\"ts\":\"9\",\"ts\":1,\"args\":{\"k\":1},\"args\":{\"j\":2},"
         "\"ph\":\"i\"}]",
         LINE(" a j=2"), ""},
        {"[" EVENT("\"dur\":2,\"pid\":1e2,\"t\\u0069d\":1.5") "]", "1.000us 100:1.5 i .dur=2us\n",
         ""},
    };
    check_cases(cases, TK_COUNT(cases));
}

UNIT_TEST(strings_are_recovered)
{
    static const reading_case cases[] = {
        {EVENT("\"name\":\"C:\\temp\\\",\"cat\":\"c\""), LINE(" [c] C:\\temp\\"),
         "json-bad-escape@1:33 "},
        {EVENT("\"name\":\"f(\"a\", \"b\")\""), LINE(" f(\"a\", \"b\")"), "json-raw-quote@1:28 "},
        {EVENT("\"name\":\"{\"a\": \"b\", \"c\": \"d\"}!\",\"pid\":3"),
         "1.000us 3:- i {\"a\": \"b\", \"c\": \"d\"}!\n", "json-raw-quote@1:27 "},
        {EVENT("\"name\":\"5\" disk\""), LINE(" 5\" disk"), "json-raw-quote@1:27 "},
        {EVENT("\"name\":\"\\ud83c!\""), LINE(" \xef\xbf\xbd!"), "json-lone-surrogate@1:26 "},
        {EVENT("\"args\":{\"k\":[\"\xff\t\"]}"), LINE(" k=[\"\xef\xbf\xbd\\t\"]"),
         "invalid-utf8@1:32 json-control-byte@1:33 "},
    };
    check_cases(cases, TK_COUNT(cases));
}

UNIT_TEST(words_and_punctuation_are_recovered)
{
    static const reading_case cases[] = {
        {"[{'ph':'i', ts:+1., /* why */ 'args':{'a':True,'b':None,'c':.5,'d':0x10,'e':,}}]",
         LINE(" a=true b=null c=0.5 d=16 e=null"),
         "json-trailing-comma@1:78 json-loose-syntax@1:3 "},
        {EVENT("\"args\":{\"a\":-nan(ind),\"b\":[1,2,inf],\"c\":1,5}"),
         LINE(" a=\"NaN\" b=[1,2,\"Infinity\"] c=1.5"),
         "json-decimal-comma@1:59 json-nonfinite@1:30 "},
        {EVENT("\"name\":\"a\" \"cat\":\"c\""), LINE(" [c] a"), "json-missing-comma@1:29 "},
        {"[" A "\n" B ",]", A_AND_B, "json-missing-comma@2:1 json-trailing-comma@2:30 "},
        {"[" A ",\n[" B "]", A_AND_B, "json-concatenated@2:1 "},
        {"[" A "\n{\"traceEvents\":[],\"ph\":\"i\",\"ts\":1}]", LINE(" a") LINE(" .traceEvents=[]"),
         "json-missing-comma@2:1 "},
        {"[INFO] up\n[" A ",\nhello\n" B "]\nbye", A_AND_B,
         "json-stray-text@1:1 json-stray-text@3:1 json-stray-text@5:1 "},
    };
    check_cases(cases, TK_COUNT(cases));
}

UNIT_TEST(a_broken_event_costs_only_itself)
{
    static const reading_case cases[] = {
        {"[" A ",\n{\"ph\":\"X\",\"name\":\"sp\n" B "]", A_AND_B, "json-broken-event@2:1 "},
        {"[" A ",\n{\"ph\":\"X\",\"args\":{\"k\":[1,\n" B, A_AND_B, "json-broken-event@2:1 "},
        {"[" A ",\n{\"ph\":@,\"args\":{\"k\":[{\"j\":1}]}}," B "]", A_AND_B,
         "json-broken-event@2:1 "},
        {"{\"traceEvents\":[" A ",\n{\"ph\":@}],\"k\":1}", LINE(" a") "- member k=1\n",
         "json-broken-event@2:1 "},
        {"{\"k\":[1,\n@],\"traceEvents\":[" A "," B "]}", "- member k=[1]\n" A_AND_B,
         "json-broken-event@2:1 "},
        {"{\"traceEvents\":[" A "],\n\"k\":{\"j\":\"cu", LINE(" a") "- member k={\"j\":\"cu\"}\n",
         "truncated@2:13 "},
    };
    check_cases(cases, TK_COUNT(cases));
}

UNIT_TEST(slips_of_structure_are_recovered)
{
    static const reading_case cases[] = {
        {A ",\n" B ",\n" A "]", A_AND_B LINE(" a"), "json-missing-brackets@1:29 "},
        {"{\"traceEvents\":{\"j\":1,\"traceEvents\":[" A "]},\"k\":2}",
         "- member j=1\n" LINE(" a") "- member k=2\n", "json-nested-events@1:16 "},
        {EVENT("name\":\"a\""), LINE(" a"), "json-key-quote@1:18 "},
        {EVENT("\"name: \"a\""), LINE(" a"), "json-key-quote@1:18 "},
        {EVENT("\"name\":\"split(\":\")\""), LINE(" split(\":\")"), "json-raw-quote@1:32 "},
        {EVENT("\"name\":\"no \"x\": \\n\""), LINE(" no \"x\": \\n"), "json-raw-quote@1:29 "},
        {"config: {\n a: 1\n}\n[" A "]", LINE(" a"),
         "json-stray-text@1:1 json-stray-text@2:2 json-stray-text@3:1 "},
        {A "\nlog: {x} \"y\": 1\n" B, A_AND_B, "json-stray-text@2:1 "},
    };
    check_cases(cases, TK_COUNT(cases));
}

UNIT_TEST(the_edges_of_a_missing_block_are_not_joined)
{
    static const reading_case cases[] = {
        {"[" A ",\n" EVENT("\"name\":\"lo12,\"cat\":\"c\"") "," B "]", A_AND_B,
         "json-broken-event@2:1 "},
        {"[" A ",\n" EVENT("\"nalue\",\"pid\":1") "," B "]", A_AND_B, "json-broken-event@2:1 "},
        {"[" A ",\n{\"ph\":\"X\",\"args\":{\"k\":[1," B "]", A_AND_B, "json-broken-event@2:1 "},
        {"[" A ",\n" EVENT("\"pi\"tid\":1") "," B "]", A_AND_B, "json-broken-event@2:1 "},
        {"[{\"k\"{\"k\":1}," A "," B "]", A_AND_B, "json-broken-event@1:2 "},
        {"{\"k\":{\"j\":[1,{\"ph\":\"i\"}]", "- member k={\"j\":[1,{\"ph\":\"i\"}]}\n",
         "json-broken-event@1:5 truncated@1:25 "},
        {"[" A ",\n//example.org\"}}," B "]", A_AND_B, "json-broken-event@2:1 "},
        {"{\"traceEvents\":[" A ",\n2],\"j\":1}}," B "],\"k\":1}", A_AND_B "- member k=1\n",
         "json-broken-event@2:1 "},
        {A "\nme\":\"x\",\"args\":{\"j\":1}}\n" B, A_AND_B, "json-broken-event@2:1 "},
        {"me\":\"x\"}," A "," B "],\"k\":1}", A_AND_B "- member k=1\n", "json-broken-event@1:1 "},
    };
    check_cases(cases, TK_COUNT(cases));
}

UNIT_TEST(an_array_that_takes_in_the_rest_is_not_too_large)
{
    tk_buffer json = {0};
    tk_buffer_add_text(&json, "[{\"ph\":\"X\",\"args\":{\"k\":[1");
    for (int index = 0; index < 10000; index++)
        tk_buffer_add_text(&json, "," A);
    tk_options options = unit_options();
    options.max_event_size = 1000;
    unit_trace trace = unit_read(tk_buffer_str(&json), 0, &options);
    assert_string_equal(trace.notices.data, "json-broken-event@1:2 ");
    assert_int_equal(UNIT_COUNT(trace), 10000);
    unit_trace_free(&trace);
    tk_buffer_free(&json);
}

/* Every run of zeros in a small trace, but those that reach its end. */
UNIT_TEST(a_hole_costs_only_the_events_that_it_touches)
{
    static const char sound[] =
        "{\"j\":[1],\"traceEvents\":[" A
        "," EVENT("\"args\":{\"k\":[{\"ts\":2}],\"l\":\"]\"}") "," B "],\"k\":1}";
    unit_trace whole = unit_read(tk_str_from(sound), 0, NULL);
    size_t starts[] = {UNIT_EVENT(whole, 1)->offset, UNIT_EVENT(whole, 2)->offset,
                       UNIT_EVENT(whole, 3)->offset, (size_t)(strrchr(sound, ']') - sound) + 1};
    for (size_t start = 0; start < sizeof sound - 2; start++) {
        for (size_t end = start + 1; end < sizeof sound - 1; end++) {
            char text[sizeof sound];
            memset((char *)memcpy(text, sound, sizeof sound) + start, 0, end - start);
            unit_trace got = unit_read(tk_str_of(text, sizeof text - 1), (start + end) % 4, NULL);
            size_t at = 0;
            for (size_t event = 0; event <= 3; event++) {
                while (at < UNIT_COUNT(got) && UNIT_EVENT(got, at)->phase == TRACEKIT_PHASE_MEMBER)
                    at++;
                if (event < 3 && (end <= starts[event] || start >= starts[event + 1] - 1)) {
                    assert_in_range(at, 0, UNIT_COUNT(got) - 1);
                    assert_int_equal(UNIT_EVENT(got, at++)->offset, starts[event]);
                }
            }
            assert_int_equal(at, UNIT_COUNT(got));
            if (got.status)
                assert_contains(got.message, "damaged");
            else
                assert_contains(got.notices.data, "hole@1:");
            unit_trace_free(&got);
        }
    }
    unit_trace_free(&whole);
}

UNIT_TEST(zeros_at_the_end_are_a_cut_or_padding)
{
    static const struct {
        tk_str json;
        const char *notices;
    } cases[] = {{TK_STR_INIT("[" A "]\0\0"), "json-stray-text@1:31 "},
                 {TK_STR_INIT("[" A ",{\"ph\0\0"), "truncated@1:31 "},
                 {TK_STR_INIT(A "\n\0\0"), "truncated@2:3 "}};
    for (size_t index = 0; index < TK_COUNT(cases); index++) {
        unit_trace trace = unit_read(cases[index].json, 0, NULL);
        assert_lines(&trace, LINE(" a"));
        assert_string_equal(trace.notices.data, cases[index].notices);
        unit_trace_free(&trace);
    }
}

UNIT_TEST(a_chain_tells_of_cuts_and_damage_without_a_handler)
{
    static const char *const inputs[] = {"[" A "]", "[" A ",{\"ph", "[{\"ph\":@}," A "]"};
    for (size_t index = 0; index < TK_COUNT(inputs); index++) {
        tracekit_source *source =
            tracekit_sort(tracekit_read_memory(inputs[index], strlen(inputs[index]), NULL, NULL));
        const tracekit_event *event;
        assert_ok(tracekit_source_next(source, &event));
        assert_int_equal(tracekit_source_was_cut(source), index == 1);
        assert_int_equal(tracekit_source_was_damaged(source), index == 2);
        tracekit_source_free(source);
    }
}

static void check_refusal(tk_str input, const tk_options *options, tracekit_status status,
                          const char *part)
{
    unit_trace trace = unit_read(input, 0, options);
    assert_int_equal(trace.status, status);
    assert_contains(trace.message, part);
    unit_trace_free(&trace);
}

UNIT_TEST(other_formats_are_named)
{
    static const struct {
        tk_str input;
        const char *name;
    } cases[] = {{TK_STR_INIT(" \n"), "empty"},
                 {TK_STR_INIT("{\"nodes\":[],\"samples\":[]}"), ".cpuprofile"},
                 {TK_STR_INIT("[{\"directory\":\"/\",\"file\":\"a.c\"}]"), "other JSON"},
                 {TK_STR_INIT("[1,2]"), "other JSON"},
                 {TK_STR_INIT("{\"traceEvents\":5}"), "not an array"},
                 {TK_STR_INIT("<!DOCTYPE html>\n[]"), "HTML"},
                 {TK_STR_INIT("\n\3\10\1\2\n\0"), "binary data"},
                 {TK_STR_INIT("PK\3\4...."), "zip"}};
    for (size_t index = 0; index < TK_COUNT(cases); index++)
        check_refusal(cases[index].input, NULL, TRACEKIT_ERROR_NOT_A_TRACE, cases[index].name);
}

UNIT_TEST(limits_and_strictness_give_the_place)
{
    tk_options options = unit_options();
    options.strict = true;
    check_refusal(TK_STR("[" A ",\nnull]"), &options, TRACEKIT_ERROR_DAMAGED, "in:2:1: null");
    options.max_event_size = 30;
    check_refusal(TK_STR("[" A ",\n" EVENT("\"name\":\"longer\"") "]"), &options,
                  TRACEKIT_ERROR_LIMIT, "in:2:1: ");
    for (int depth = 1000; depth <= 1001; depth++) {
        tk_buffer json = {0};
        tk_buffer_add_text(&json, "[{\"ph\":\"i\",\"k\":");
        for (int half = 0; half < 2 * (depth - 1); half++)
            tk_buffer_add_byte(&json, half < depth - 1 ? '[' : ']');
        tk_buffer_add_text(&json, "}]");
        check_refusal(tk_buffer_str(&json), NULL, depth > 1000 ? TRACEKIT_ERROR_LIMIT : TRACEKIT_OK,
                      depth > 1000 ? "nested deeper" : "");
        tk_buffer_free(&json);
    }
}

static void check_against_jansson(const tk_event *event, const char *line)
{
    json_t *object =
        json_loads(line, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    assert_non_null(object);
    assert_int_equal(event->phase, json_string_value(json_object_get(object, "ph"))[0]);
    json_t *name = json_object_get(object, "name");
    assert_true(
        tk_str_equal(event->name, tk_str_of(json_string_value(name), json_string_length(name))));
    json_t *time = json_object_get(object, "ts");
    if (json_is_number(time))
        assert_float_equal((double)event->time, json_number_value(time) * 1000, 0.5);
    for (uint32_t index = 0; index < event->arg_count; index++) {
        const tk_arg *arg = tk_find(event->args, event->arg_count, event->args[index].key);
        json_t *value =
            json_object_getn(json_object_get(object, "args"), arg->key.data, arg->key.size);
        double number;
        if (json_is_number(value)) {
            assert_true(tk_arg_number(arg, &number));
            assert_int_equal(tk_double_bits(number), tk_double_bits(json_number_value(value)));
        } else if (json_is_string(value)) {
            assert_true(tk_arg_is_string(
                arg, tk_str_of(json_string_value(value), json_string_length(value))));
        } else {
            assert_int_equal(arg->type == TRACEKIT_TYPE_JSON,
                             json_is_array(value) || json_is_object(value));
        }
    }
    json_decref(object);
}

UNIT_TEST(both_tokenizers_agree_with_jansson)
{
    const tk_json_tokenizer *tokenizers[] = {&tk_json_portable_tokenizer, tk_json_best_tokenizer()};
    tk_buffer json = unit_random_json(4, 3000);
    json.data[0] = ',';
    unit_trace traces[2] = {0};
    for (size_t which = 0; which < 2; which++) {
        tk_json_range range = {.text = json.data, .max_event_size = SIZE_MAX, .place = {0, 1, 1}};
        assert_true(tokenizers[which]->parse(&range, &traces[which].batch));
        assert_int_equal(UNIT_COUNT(traces[which]), 3000);
        tk_place end = {0, 1, 1};
        tokenizers[which]->advance(&end, json.data, range.parsed);
        assert_int_equal(end.line, 3001);
        assert_int_equal(range.place.line, 3001);
        assert_int_equal(range.place.column, end.column);
    }
    unit_assert_same(&traces[0], &traces[1]);
    for (size_t index = 0; index < 3000; index++)
        check_against_jansson(UNIT_EVENT(traces[0], index),
                              json.data + UNIT_EVENT(traces[0], index)->offset);
    unit_trace_free(&traces[0]);
    unit_trace_free(&traces[1]);
    tk_buffer_free(&json);
}

UNIT_TEST(threads_change_neither_events_nor_places)
{
    tk_buffer json = unit_random_json(5, 20000);
    unit_trace expected = unit_read(tk_buffer_str(&json), 1000, NULL);
    tk_options options = unit_options();
    for (options.jobs = 1; options.jobs <= 4; options.jobs *= 2) {
        unit_trace trace = unit_read(tk_buffer_str(&json), 0, &options);
        unit_assert_same(&trace, &expected);
        for (size_t index = 0; index < UNIT_COUNT(trace); index++) {
            const tk_event *event = UNIT_EVENT(trace, index);
            assert_true(event->line == index + 2 && event->column == 1);
            assert_memory_equal(json.data + event->offset - 1, "\n{", 2);
        }
        unit_trace_free(&trace);
    }
    unit_trace_free(&expected);
    tk_buffer_free(&json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_is_read),
        cmocka_unit_test(values_that_do_not_fit_stay_as_fields),
        cmocka_unit_test(strings_are_recovered),
        cmocka_unit_test(words_and_punctuation_are_recovered),
        cmocka_unit_test(a_broken_event_costs_only_itself),
        cmocka_unit_test(slips_of_structure_are_recovered),
        cmocka_unit_test(the_edges_of_a_missing_block_are_not_joined),
        cmocka_unit_test(an_array_that_takes_in_the_rest_is_not_too_large),
        cmocka_unit_test(a_hole_costs_only_the_events_that_it_touches),
        cmocka_unit_test(zeros_at_the_end_are_a_cut_or_padding),
        cmocka_unit_test(a_chain_tells_of_cuts_and_damage_without_a_handler),
        cmocka_unit_test(other_formats_are_named),
        cmocka_unit_test(limits_and_strictness_give_the_place),
        cmocka_unit_test(both_tokenizers_agree_with_jansson),
        cmocka_unit_test(threads_change_neither_events_nor_places),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
