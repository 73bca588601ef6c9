/* Uses every macro and call once, as C and as C++, with the recorder and with TRACEKIT_DISABLED. */
#include <tracekit/record.h>

static void record_arguments(void)
{
    const char *missing = NULL;
    TRACEKIT_INSTANT("a,b", "types", TRACEKIT_INT("small", -5), TRACEKIT_INT("least", INT64_MIN),
                     TRACEKIT_UINT("most", UINT64_MAX), TRACEKIT_DOUBLE("real", 0.25),
                     TRACEKIT_BOOL("yes", 2), TRACEKIT_NULL("nothing"),
                     TRACEKIT_STRING("text", "\"quoted\"\n"), TRACEKIT_STRING("missing", missing),
                     TRACEKIT_TEXT("part", "a\0bc", 3), TRACEKIT_KOID("koid", 9),
                     TRACEKIT_POINTER("pointer", missing));
    const char *const frames[] = {"main", "load"};
    TRACEKIT_INSTANT("a", "rich", TRACEKIT_JSON("json", "{ \"k\": [1, 2] }"),
                     TRACEKIT_JSON("broken", "{"), TRACEKIT_STACK(frames, 2));
#define FOUR(key)                                                                                  \
    TRACEKIT_INT(key "1", 1), TRACEKIT_INT(key "2", 2), TRACEKIT_INT(key "3", 3),                  \
        TRACEKIT_INT(key "4", 4)
    TRACEKIT_SCOPE("a", "sixteen", FOUR("a"), FOUR("b"), FOUR("c"), FOUR("d"));
    TRACEKIT_COUNTER("a", "memory", TRACEKIT_INT("used", 3), TRACEKIT_DOUBLE("free", 1.5));
    TRACEKIT_LOG("a", 4, "%d left", 3);
    TRACEKIT_METADATA("build", TRACEKIT_STRING("commit", "abc"));
}

static void record_spans(void)
{
    TRACEKIT_FUNCTION();
    int64_t start = tracekit_record_now();
    TRACEKIT_SPAN("a", "from a token", start);
    TRACEKIT_SPAN_OVER(INT64_MAX, "a", "too short", start);
    TRACEKIT_BEGIN("a", "begun", TRACEKIT_INT("first", 1));
    TRACEKIT_END("a", TRACEKIT_INT("last", 2));

    int64_t gpu = tracekit_record_new_thread("GPU", -1);
    TRACEKIT_SPAN("a", "given", 1000, TRACEKIT_DURATION(2500), TRACEKIT_TID(gpu));
    TRACEKIT_BEGIN("a", "elsewhere", TRACEKIT_AT(5000), TRACEKIT_TID(gpu));
    TRACEKIT_END("a", TRACEKIT_AT(6000), TRACEKIT_TID(gpu));
    TRACEKIT_INSTANT("a", "foreign", TRACEKIT_AT(7000), TRACEKIT_PID(7), TRACEKIT_TID(1LL << 40));
    TRACEKIT_SCOPE("a", "scope elsewhere", TRACEKIT_TID(gpu));
}

static void record_links(void)
{
    const uint64_t id = UINT64_C(0xfedcba9876543210);
    TRACEKIT_FUNCTION_WITH(TRACEKIT_UINT("id", id));
    TRACEKIT_ASYNC_BEGIN("a", "async", id);
    TRACEKIT_ASYNC_INSTANT("a", "async", id, TRACEKIT_INT("step", 1));
    TRACEKIT_ASYNC_END("a", "async", id);
    TRACEKIT_FLOW_BEGIN("a", "flow", 1);
    TRACEKIT_FLOW_STEP("a", "flow", 1);
    TRACEKIT_FLOW_END("a", "flow", 1);
    TRACEKIT_OBJECT_BEGIN("a", "object", &id);
    TRACEKIT_OBJECT_SNAPSHOT("a", "object", &id, TRACEKIT_INT("size", 2),
                             TRACEKIT_STRING("state", "1"));
    TRACEKIT_OBJECT_END("a", "object", &id);
    TRACEKIT_ASYNC_SCOPE("a", "scoped async", 2);
    TRACEKIT_FLOW_SCOPE("a", "scoped flow", 3);
    TRACEKIT_OBJECT_SCOPE("a", "scoped object", 4);
}

static void record_tasks(void)
{
    tracekit_task task;
    TRACEKIT_DISPATCH(&task, "a", "without a source");
    {
        TRACEKIT_SCOPE("a", "without a source", TRACEKIT_RUN(&task));
        TRACEKIT_LABEL("a", "without a source");
    }
    tracekit_task saved;
    {
        TRACEKIT_SCOPE("a", "click", TRACEKIT_SOURCE());
        TRACEKIT_DISPATCH(&task, "a", "post");
        saved = tracekit_record_task();
    }
    TRACEKIT_BEGIN("a", "run", TRACEKIT_RUN(&task));
    TRACEKIT_LABEL("a", TRACEKIT_FORMAT("label %d", 1));
    {
        TRACEKIT_TASK_SCOPE(saved);
        TRACEKIT_LABEL("a", "label of the source");
    }
    TRACEKIT_LABEL("a", "label 2");
    TRACEKIT_END("a");
    TRACEKIT_LABEL("a", "without a source");
}

int main(int count, char **words)
{
    tracekit_record_name_process("the process");
    tracekit_record_name_thread("the thread");
    tracekit_record_set_flush_interval(1000000);
    if (count > 1 && tracekit_record_start(words[1]) != TRACEKIT_OK)
        return 1;
    record_arguments();
    record_spans();
    record_links();
    record_tasks();
    tracekit_record_flush();
    char text[8];
    bool is_clean = tracekit_record_lost() == 0 && tracekit_record_message(text, sizeof text) == 0;
    return is_clean && tracekit_record_status() == TRACEKIT_OK ? 0 : 1;
}
