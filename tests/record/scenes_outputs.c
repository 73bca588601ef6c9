/* Scenes about where events go, and what happens when they cannot. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "subject.h"

static void stream(void)
{
    char *bytes = NULL;
    size_t size = 0;
    bool in_memory = strcmp(word(0), "memory") == 0;
    FILE *file = in_memory ? open_memstream(&bytes, &size) : stdout;
    tracekit_options *options = tracekit_options_new();
    tracekit_options_set_format(options, tracekit_format_of_name(word(1)));
    CHECK(tracekit_record_start_stream(file, options) == TRACEKIT_OK);
    tracekit_options_free(options);
    add_spans(7);
    stop();
    if (in_memory)
        CHECK(fclose(file) == 0 && fwrite(bytes, 1, size, stdout) == size);
    free(bytes);
}

static bool count_span(void *context, const tracekit_event *event)
{
    long *count = context;
    TRACEKIT_INSTANT("test", "from the sink");
    CHECK(tracekit_record_stop() == TRACEKIT_ERROR_USAGE);
    int phase = tracekit_event_phase(event);
    CHECK(phase != TRACEKIT_PHASE_INSTANT || *count == number(1));
    if (phase != TRACEKIT_PHASE_COMPLETE && phase != TRACEKIT_PHASE_BEGIN)
        return true;
    if (*count == number(1))
        return false;
    ++*count;
    return true;
}

/* Words: the spans to record, and how many of them the sink takes. */
static void sink(void)
{
    long count = 0;
    CHECK(tracekit_record_start_sink(count_span, &count) == TRACEKIT_OK);
    CHECK(tracekit_record_start("second.fxt") == TRACEKIT_ERROR_USAGE);
    add_spans(number(0));
    tracekit_record_stop();
    CHECK(count == number(1));
    print_status();
}

static void ring(void)
{
    CHECK(tracekit_record_save("early.fxt") == TRACEKIT_ERROR_USAGE);
    CHECK(tracekit_record_start_ring(NULL, 1000) == TRACEKIT_ERROR_USAGE);
    CHECK(tracekit_record_start_ring("ring.json", 1 << 20) == TRACEKIT_ERROR_USAGE);
    if (strcmp(word(0), "memory") == 0)
        CHECK(tracekit_record_start_ring(NULL, 256 << 10) == TRACEKIT_OK);
    else
        start();
    tracekit_record_name_process("the process");
    tracekit_record_name_thread("the thread");
    TRACEKIT_METADATA("build", TRACEKIT_STRING("commit", "abc"));
    TRACEKIT_SCOPE("test", "whole run", TRACEKIT_STRING("key", "value"));
    for (long i = 0; i < 100; i++) {
        TRACEKIT_BEGIN("test", "group");
        for (long j = 0; j < 1000; j++)
            TRACEKIT_INSTANT("test", "tick", TRACEKIT_INT("number", i * 1000 + j));
        TRACEKIT_END("test", TRACEKIT_INT("number", i));
    }
    CHECK(tracekit_record_save(word(1)) == TRACEKIT_OK);
    TRACEKIT_INSTANT("test", "after the save");
    stop();
}

static void limit(unsigned resource, rlim_t value)
{
    struct rlimit limits;
    CHECK(getrlimit(resource, &limits) == 0);
    limits.rlim_cur = value < limits.rlim_max ? value : limits.rlim_max;
    CHECK(setrlimit(resource, &limits) == 0);
}

/* Records whatever goes wrong. */
static void endure(void)
{
    errno = EDOM;
    tracekit_record_start(word(0));
    add_spans(number(1));
    tracekit_record_stop();
    CHECK(errno == EDOM);
    print_status();
}

/* Words: the output, the resource that runs out, and whether it comes back. */
static void shortage(void)
{
    unsigned resource = strcmp(word(1), "memory") == 0 ? RLIMIT_AS : RLIMIT_FSIZE;
    start();
    {
        TRACEKIT_SCOPE("test", "outer");
        {
            TRACEKIT_SCOPE("test", "ends in the shortage");
            add_spans(1000);
            limit(resource, 100000);
            errno = EDOM;
            add_spans(100000);
            CHECK(errno == EDOM);
        }
        if (!number(2))
            _exit(0);
        limit(resource, RLIM_INFINITY);
        sleep_for(30000);
        TRACEKIT_INSTANT("test", "recovered");
    }
    tracekit_record_stop();
    print_status();
}

static void close_all(void)
{
    start();
    add_spans(10);
    tracekit_record_flush();
    int own = open("own", O_WRONLY | O_CREAT, 0666);
    for (int fd = 3; fd < 100; fd++)
        CHECK(dup2(own, fd) == fd);
    CHECK(chdir("/") == 0);
    add_spans(20000);
    stop();
    for (int fd = 3; fd < 100; fd++) {
        struct stat status;
        CHECK(fstat(fd, &status) == 0 && status.st_size == 0);
    }
}

const scene output_scenes[] = {{"stream", stream}, {"sink", sink},         {"ring", ring},
                               {"endure", endure}, {"shortage", shortage}, {"close-all", close_all},
                               {NULL, NULL}};
