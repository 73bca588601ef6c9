#include "record/core/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "record/core/kernel.h"

enum {
    /* A reading is good to about 10 ns, which makes the rate good to about one part in 100,000. */
    MEASURING_TIME = 1200 * 1000,
    TRIES = 32
};

typedef struct reading {
    uint64_t ticks;
    int64_t time;
} reading;

/* The kernel uses the counter only if it runs at one rate, and alike on all processors. */
static bool counter_is_trusted(void)
{
    static const char path[] = "/sys/devices/system/clocksource/clocksource0/current_clocksource";
    char source[8];
    tk_kernel_read_text(path, source, sizeof source);
    return strcmp(source, "tsc\n") == 0 && tk_counter() != 0;
}

/* Both clocks at one moment: of several tries, the one that was least disturbed. */
static reading read_both(void)
{
    reading best = {0};
    uint64_t shortest = UINT64_MAX;
    for (int i = 0; i < TRIES; i++) {
        uint64_t before = tk_counter();
        int64_t time = tk_system_time(CLOCK_MONOTONIC);
        uint64_t length = tk_counter() - before;
        if (length < shortest) {
            shortest = length;
            best = (reading){before + length / 2, time};
        }
    }
    return best;
}

static void measure_rate(tk_clock *clock)
{
    reading first = read_both();
    /* The bound on ticks ends the wait where a test has frozen the system's clock. */
    while (tk_system_time(CLOCK_MONOTONIC) - first.time < MEASURING_TIME &&
           tk_counter() - first.ticks < (uint64_t)MEASURING_TIME * 20)
        continue;
    reading last = read_both();
    int64_t elapsed = last.time - first.time;
    int64_t ticks = (int64_t)(last.ticks - first.ticks);
    if (elapsed <= 0 || ticks <= elapsed)
        return;
    clock->scale = tk_divide((tk_wide){(uint64_t)elapsed, 0}, (uint64_t)ticks).low;
    clock->offset = (uint64_t)last.time - tk_clock_scale(clock, last.ticks);
}

tk_clock tk_clock_measure(void)
{
    tk_clock clock = {0};
    if (counter_is_trusted())
        measure_rate(&clock);
    clock.wall_base = tk_system_time(CLOCK_REALTIME) - tk_clock_now(&clock);
    return clock;
}

void tk_clock_to_text(const tk_clock *clock, char text[TK_CLOCK_TEXT_SIZE])
{
    (void)snprintf(text, TK_CLOCK_TEXT_SIZE, "%" PRIx64 ":%" PRIx64 ":%" PRIx64, clock->scale,
                   clock->offset, (uint64_t)clock->wall_base);
}

bool tk_clock_from_text(const char *text, tk_clock *clock)
{
    if (!text)
        return false;
    uint64_t parts[3];
    for (size_t i = 0; i < TK_COUNT(parts); i++) {
        char *end = NULL;
        parts[i] = strtoull(text, &end, 16);
        if (end == text || *end != (i + 1 < TK_COUNT(parts) ? ':' : '\0'))
            return false;
        text = end + 1;
    }
    *clock = (tk_clock){parts[0], parts[1], (int64_t)parts[2]};
    return true;
}
