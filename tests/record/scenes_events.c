/* Scenes about what events say. */
#include <inttypes.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "subject.h"

static void spans(void)
{
    start();
    add_spans(number(1));
    stop();
}

static void categories(void)
{
    start();
    TRACEKIT_INSTANT("io", "io");
    TRACEKIT_INSTANT("io.debug", "io.debug");
    TRACEKIT_INSTANT("net,io", "both");
    TRACEKIT_INSTANT(word(1), "built");
    int evaluations = 0;
    TRACEKIT_INSTANT("gpu", "gpu", TRACEKIT_INT("count", ++evaluations));
    CHECK(evaluations == (tracekit_record_is_on("gpu") ? 1 : 0));
    CHECK(tracekit_record_set_categories("late") == TRACEKIT_OK);
    TRACEKIT_INSTANT("io", "never");
    TRACEKIT_INSTANT("late", "late");
}

static void pairing(void)
{
    TRACEKIT_BEGIN("a", "before the start");
    start();
    CHECK(tracekit_record_set_categories("a") == TRACEKIT_OK);
    TRACEKIT_BEGIN("a", "outer");
    tracekit_record_pause();
    CHECK(!tracekit_record_is_on(NULL));
    TRACEKIT_BEGIN("a", "paused");
    TRACEKIT_INSTANT("a", "paused");
    tracekit_record_resume();
    TRACEKIT_END("a");
    TRACEKIT_BEGIN("b", "not selected");
    CHECK(tracekit_record_set_categories(NULL) == TRACEKIT_OK);
    TRACEKIT_END("b");
    TRACEKIT_BEGIN("a", "crossed");
    {
        TRACEKIT_SCOPE("a", "scope");
        TRACEKIT_END("a");
        TRACEKIT_BEGIN("a", "left open");
    }
    TRACEKIT_INSTANT("a", "inside");
    tracekit_record_pause();
    TRACEKIT_END("a", TRACEKIT_INT("result", 7));
    tracekit_record_resume();
    TRACEKIT_END("a");
    TRACEKIT_INSTANT("a", "outside");
    TRACEKIT_SCOPE("a", "open at the stop");
    stop();
}

static void recurse(long depth, bool folds) // NOLINT(misc-no-recursion)
{
    if (depth == 0)
        return;
    if (folds) {
        TRACEKIT_SCOPE("test", "folded", TRACEKIT_FOLD());
        recurse(depth - 1, folds);
    } else {
        TRACEKIT_BEGIN("test", "deep");
        recurse(depth - 1, folds);
        TRACEKIT_END("test");
    }
}

static void deep(void)
{
    start();
    {
        TRACEKIT_SCOPE("test", "outer");
        recurse(10000, true);
        recurse(number(1), false);
        TRACEKIT_INSTANT("test", "inside");
    }
    tracekit_record_stop();
    print_status();
}

static int64_t ticks;

static int64_t read_ticks(void)
{
    return ticks;
}

static const char *count_naming(int *namings)
{
    ++*namings;
    return "named late";
}

static void minimum(void)
{
    CHECK(tracekit_record_set_clock(read_ticks, 1000) == TRACEKIT_OK);
    start();
    CHECK(tracekit_record_set_clock(NULL, 0) == TRACEKIT_ERROR_USAGE);
    int namings = 0;
    for (int length = 4; length <= 5; length++) {
        char text[16] = "first";
        int64_t began = tracekit_record_now();
        {
            TRACEKIT_SCOPE("test", text, TRACEKIT_MIN_DURATION(5), TRACEKIT_STRING("text", text));
            memcpy(text, "second", 7);
            ticks += length;
        }
        TRACEKIT_SPAN_OVER(5, "test", count_naming(&namings), began);
    }
    CHECK(namings == 1);
    stop();
}

static void long_strings(void)
{
    start();
    TRACEKIT_SCOPE("test", "outer");
    for (int i = 1; i <= 3; i++) {
        for (size_t size = (size_t)number(i), end = size + 40; size < end; size += 5) {
            char *text = calloc(size + 1, 1);
            CHECK(text != NULL);
            memset(text, 'x', size);
            TRACEKIT_SCOPE("test", "long", TRACEKIT_UINT("size", size),
                           TRACEKIT_STRING("text", text));
            TRACEKIT_INSTANT("named", text, TRACEKIT_UINT("size", size));
            free(text);
        }
    }
    tracekit_record_stop();
    print_status();
}

static void name_many(long thread)
{
    for (long i = thread; i < number(1); i += 2) {
        TRACEKIT_SCOPE(TRACEKIT_FORMAT("c%ld", i % 5000), TRACEKIT_FORMAT("n%ld", i));
    }
}

static void names(void)
{
    start();
    run_threads(name_many, 2);
    stop();
}

/* More than FXT's string table holds. */
static void sites(void)
{
    start();
    for (long i = 0; i < number(1); i++) {
        const char *name = tracekit_record_keep_string(TRACEKIT_FORMAT("n%ld", i));
        CHECK(name == tracekit_record_keep_string(name));
        tracekit_site site = TRACEKIT_SITE("test", name);
        for (int round = 0; round < 2; round++)
            tracekit_record_close(
                tracekit_record_event(&site, TRACEKIT_KIND_SCOPE, "test", name, NULL, 0));
    }
    stop();
}

static jmp_buf escape;

static void jump_out(void)
{
    TRACEKIT_SCOPE("test", "jumped out of");
    longjmp(escape, 1);
}

static void print_open_spans(void)
{
    tracekit_string category;
    tracekit_string name;
    for (size_t depth = 0; tracekit_record_open_span(depth, &category, &name); depth++)
        printf("%.*s/%.*s;", (int)category.size, category.data, (int)name.size, name.data);
    printf("\n");
}

static void context(void)
{
    start();
    {
        TRACEKIT_SCOPE("a", "outer");
        TRACEKIT_SCOPE("b", TRACEKIT_FORMAT("request %d", 7));
        print_open_spans();
        if (setjmp(escape) == 0)
            jump_out();
    }
    print_open_spans();
    stop();
}

static int64_t monotonic(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Each instant lies between two readings of the system's clock, of which it carries the first. */
static void mark_time(void)
{
    for (int i = 0; i < 100; i++)
        TRACEKIT_INSTANT("test", "mark", TRACEKIT_INT("monotonic", monotonic()));
}

static void timing(void)
{
    int64_t before = monotonic();
    start();
    TRACEKIT_INSTANT("test", "first");
    printf("%" PRId64 "\n", monotonic() - before);
    mark_time();
    sleep_for(number(1) * 1000);
    mark_time();
    stop();
}

const scene event_scenes[] = {{"spans", spans},     {"categories", categories},
                              {"pairing", pairing}, {"deep", deep},
                              {"minimum", minimum}, {"long-strings", long_strings},
                              {"names", names},     {"sites", sites},
                              {"context", context}, {"timing", timing},
                              {NULL, NULL}};
