/* A program written for minitrace: minitrace PATH [interrupt]. */
#include "minitrace.h"

#include <stdio.h>

static void wait_for(double seconds)
{
    for (double until = mtr_time_s() + seconds; mtr_time_s() < until;)
        continue;
}

static void in_function(void)
{
    MTR_SCOPE_FUNC();
    MTR_SCOPE_FUNC_I("i", 1);
    MTR_SCOPE_FUNC_C("c", "text");
    MTR_SCOPE_FUNC_S("s", "text");
    MTR_BEGIN_FUNC();
    MTR_BEGIN_FUNC_I("i", 1);
    MTR_BEGIN_FUNC_C("c", "text");
    MTR_BEGIN_FUNC_S("s", "text");
    MTR_INSTANT_FUNC();
    MTR_END_FUNC_S("s", "text");
    MTR_END_FUNC_C("c", "text");
    MTR_END_FUNC_I("i", 1);
    MTR_END_FUNC();
}

static void over_its_limit(void)
{
    MTR_SCOPE_FUNC_LIMIT_MS(1);
    wait_for(0.002);
}

static void under_its_limit(void)
{
    MTR_SCOPE_FUNC_LIMIT_MS(60000);
    MTR_SCOPE_FUNC_LIMIT_S(60);
    MTR_SCOPE_LIMIT("main", "under_its_limit", 60);
    wait_for(0.07);
}

static void link_events(void)
{
    const uint64_t id = UINT64_C(0x123456789abc);
    MTR_SCOPE("main", "links");
    MTR_START("main", "job", id);
    MTR_STEP("main", "job", id, "halfway");
    MTR_FINISH("main", "job", id);
    MTR_FLOW_START("main", "flow", &id);
    MTR_FLOW_STEP("main", "flow", &id, "passing");
    MTR_FLOW_FINISH("main", "flow", &id);
}

static void raw_events(int count)
{
    static char text[] = "text";
    double start = mtr_time_s();
    count > 0 ? MTR_INSTANT("main", "expression") : MTR_BEGIN("main", "wrong");
    internal_mtr_raw_event_arg("main", "raw", 'I', NULL, MTR_ARG_TYPE_STRING_COPY, "s", text);
    internal_mtr_raw_event("main", "raw", 'S', text);
    internal_mtr_raw_event("main", "raw", 'F', text);
    internal_mtr_raw_event("main", "raw span", 'X', &start);
}

static void begun_while_stopped(void)
{
    char name[] = "built early";
    mtr_stop();
    MTR_INSTANT("main", "stopped");
    {
        MTR_SCOPE("main", "stopped");
    }
    MTR_SCOPE("main", "early");
    wait_for(0.001);
    MTR_SCOPE("main", name);
    name[0] = '\0';
    mtr_start();
}

int main(int count, char **words)
{
    if (mtr_time_s() > 10)
        return 2;
    if (count > 1)
        mtr_init(words[1]);
    else
        mtr_init_from_stream(stdout);
    mtr_register_sigint_handler();
    MTR_META_PROCESS_NAME("the process");
    MTR_META_THREAD_NAME("the thread");
    MTR_META_THREAD_SORT_INDEX(3);
    MTR_BEGIN("main", "outer");
    MTR_BEGIN_S("main", mtr_pool_string("say \"hi\""), "path", "C:\\new");
    MTR_END_I("another", "name", "result", 5);
    MTR_INSTANT("main", "instant");
    MTR_INSTANT_C("main", "instant", "c", "text");
    MTR_INSTANT_I("main", "instant", "i", 1);
    MTR_COUNTER("main", "items", 42);
    begun_while_stopped();
    raw_events(count);
    in_function();
    over_its_limit();
    under_its_limit();
    mtr_flush();
    link_events();
    if (count > 2)
        (void)raise(SIGINT);
    MTR_END("main", "outer");
    mtr_shutdown();
    return 0;
}
