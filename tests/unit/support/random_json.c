#include "support/traces.h"

#define PICK(seed, list) (list)[unit_random_below(seed, TK_COUNT(list))]

/* Mostly the form's choice, and now and then the item after it. */
#define PICK_NEAR(form, seed, list) (list)[pick_near(form, seed, TK_COUNT(list))]

static size_t pick_near(uint64_t *form, uint64_t *seed, size_t count)
{
    size_t usual = unit_random_below(form, count);
    return (usual + (form != seed && unit_random_below(seed, 4) == 0)) % count;
}

static const char *const ids[] = {"1",
                                  "1",
                                  "1",
                                  "2",
                                  "2",
                                  "0",
                                  "\"2\"",
                                  "-1",
                                  "\"gpu 0\"",
                                  "\"\"",
                                  "140000000001024",
                                  "18446744073709551615",
                                  "2130706433",
                                  "null"};
static const char *const texts[] = {"\"a\"",
                                    "\"load\"",
                                    "\"\"",
                                    "\"x\\u0000y\"",
                                    "\"caf\xc3\xa9 \\\"q\\\" \\\\\"",
                                    "\"thread_name\"",
                                    "\"process_name\"",
                                    "\"one,two\"",
                                    "\"a name of well over thirty-two bytes },{ in all\""};
static const char *const values[] = {"0",
                                     "7",
                                     "-5",
                                     "4294967295",
                                     "-9223372036854775808",
                                     "18446744073709551615",
                                     "123456789012345678901234567890",
                                     "1.5",
                                     "2.0",
                                     "-0.0",
                                     "1e-300",
                                     "0.30000000000000004",
                                     "true",
                                     "false",
                                     "null",
                                     "\"12.5\"",
                                     "\"0x1f\"",
                                     "[]",
                                     "{}",
                                     "[1,{\"ph\":\"X\"},{\"k\":[null]}]",
                                     "{\"local\":\"0x2\"}"};
static const char *const fields[] = {"\"id\":1",
                                     "\"id\":2",
                                     "\"id\":\"0x1f\"",
                                     "\"id\":\"10\"",
                                     "\"id\":\"job-1\"",
                                     "\"id\":-3",
                                     "\"id2\":{\"local\":\"0x2\"}",
                                     "\"bp\":\"e\"",
                                     "\"s\":\"g\"",
                                     "\"s\":\"p\"",
                                     "\"scope\":\"here\"",
                                     "\"cname\":\"good\"",
                                     "\"tts\":500",
                                     "\"tts\":12.345",
                                     "\"tdur\":\"3\"",
                                     "\"bind_id\":7,\"flow_out\":true",
                                     "\"bind_id\":7,\"flow_in\":true",
                                     "\"sf\":3",
                                     "\"stack\":[\"0x1\"]",
                                     "\"fxt\":\"log\""};

static void add_time(tk_buffer *json, const char *key, uint64_t *seed, size_t range)
{
    static const char *const fractions[] = {"", "", "", "", ".5", ".125", ".50", ".0004", "e0"};
    const char *quote = unit_random_below(seed, 12) ? "" : "\"";
    tk_buffer_printf(json, ",\"%s\":%s%s%zu%s%s", key, quote,
                     unit_random_below(seed, 30) ? "" : "-", unit_random_below(seed, range),
                     PICK(seed, fractions), quote);
}

/* `form` decides which keys an event has, and `seed` what their values are. They may be one. */

static void add_args(tk_buffer *json, uint64_t *form, uint64_t *seed)
{
    size_t count = unit_random_below(form, unit_random_below(form, 10) ? 4 : 40);
    tk_buffer_add_text(json, ",\"args\":{");
    for (size_t index = 0; index < count; index++) {
        tk_buffer_add_text(json, index ? "," : "");
        if (unit_random_below(form, 4))
            tk_buffer_printf(json, "\"k%zu\":%s", index, PICK_NEAR(form, seed, values));
        else
            tk_buffer_printf(json, "\"%s\":%s", index ? "name" : "process", PICK(seed, texts));
    }
    tk_buffer_add_byte(json, '}');
}

static void add_event(tk_buffer *json, uint64_t *form, uint64_t *seed, size_t time_range)
{
    static const char phases[] = "XXXXXBBBEEEiIRCCbnesftSTpFMMNOPc?";
    char phase = phases[unit_random_below(form, sizeof phases - 1)];
    tk_buffer_printf(json, "{\"ph\":\"%c\"", phase);
    if (unit_random_below(form, 20))
        add_time(json, "ts", seed, time_range);
    if (unit_random_below(form, 10) < (phase == 'X' ? 9U : 1U))
        add_time(json, "dur", seed, 20);
    if (unit_random_below(form, 10))
        tk_buffer_printf(json, ",\"pid\":%s", PICK_NEAR(form, seed, ids));
    if (unit_random_below(form, 10))
        tk_buffer_printf(json, ", \"tid\" : %s", PICK_NEAR(form, seed, ids));
    if (unit_random_below(form, 10))
        tk_buffer_printf(json, ",\"name\":%s",
                         unit_random_below(form, 40) ? PICK(form, texts) : "5");
    if (unit_random_below(form, 2))
        tk_buffer_printf(json, ",\"cat\":%s", PICK(form, texts));
    for (size_t count = unit_random_below(form, 3); count; count--)
        tk_buffer_printf(json, ",%s", PICK_NEAR(form, seed, fields));
    if (unit_random_below(form, 2))
        add_args(json, form, seed);
    tk_buffer_add_byte(json, '}');
}

tk_buffer unit_random_json_of(uint64_t seed, size_t events, size_t forms)
{
    const uint64_t first_form = seed * forms;
    tk_buffer json = {0};
    tk_buffer_add_byte(&json, '[');
    for (size_t index = 0; index < events; index++) {
        uint64_t form = forms ? first_form + unit_random_below(&seed, forms) : 0;
        tk_buffer_add_text(&json, index ? ",\n" : "\n");
        add_event(&json, forms ? &form : &seed, &seed, events / 8 + 1);
    }
    tk_buffer_add_text(&json, "\n]\n");
    tk_buffer_terminate(&json);
    return json;
}

tk_buffer unit_random_json(uint64_t seed, size_t events)
{
    return unit_random_json_of(seed, events, 0);
}
