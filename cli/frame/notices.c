#include "frame/notices.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "frame/messages.h"

enum {
    MOST_RULES = 256,
    MOST_SHOWN = 8, /* of one rule, each about another file or with another text */
    LONGEST_LINE = 4096
};

typedef struct tally {
    char rule[64];
    tracekit_level level;
    unsigned shown;
    uint64_t left_out;
    char last_subject[256];
} tally;

static tally tallies[MOST_RULES];
static size_t tally_count;
static bool lost;

static tally *tally_of(const char *rule, tracekit_level level)
{
    tally *found = tallies;
    for (; found < tallies + tally_count; found++) {
        if (found->level == level && strncmp(found->rule, rule, sizeof found->rule - 1) == 0)
            return found;
    }
    if (tally_count == MOST_RULES)
        found--;
    else
        tally_count++;
    *found = (tally){.level = level};
    snprintf(found->rule, sizeof found->rule, "%s", rule);
    return found;
}

static void say(tracekit_level level, const char *text, const char *rule)
{
    if (level == TRACEKIT_NOTICE_INFO)
        cli_note("%s", text);
    else if (level == TRACEKIT_NOTICE_LOST)
        cli_error(CLI_FAILED, "%s [%s]", text, rule);
    else
        cli_warn("%s [%s]", text, rule);
}

static void show(const tracekit_notice *notice)
{
    const char *file = tracekit_notice_file(notice);
    char place[64] = "";
    if (tracekit_notice_line(notice) > 0)
        snprintf(place, sizeof place, ":%" PRIu64 ":%" PRIu64, tracekit_notice_line(notice),
                 tracekit_notice_column(notice));
    else if (tracekit_notice_offset(notice) != UINT64_MAX)
        snprintf(place, sizeof place, ": byte %" PRIu64, tracekit_notice_offset(notice));
    char times[48] = "";
    if (tracekit_notice_count(notice) > 1)
        snprintf(times, sizeof times, " (%" PRIu64 " times)", tracekit_notice_count(notice));
    char text[LONGEST_LINE];
    snprintf(text, sizeof text, "%s%s%s%s%s", file ? file : "", file ? place : "", file ? ": " : "",
             tracekit_notice_message(notice), times);
    say(tracekit_notice_level(notice), text, tracekit_notice_rule(notice));
}

/* Whether it says what the last of its rule said: the same fault of one file, or the same words. */
static bool is_repeat(tally *kind, const tracekit_notice *notice)
{
    const char *file = tracekit_notice_file(notice) ? tracekit_notice_file(notice) : "";
    bool has_place = tracekit_notice_offset(notice) != UINT64_MAX;
    size_t surplus = strlen(file) > 100 ? strlen(file) - 100 : 0;
    char subject[sizeof kind->last_subject];
    snprintf(subject, sizeof subject, "%.100s:%.150s", file + surplus,
             has_place ? "" : tracekit_notice_message(notice));
    bool same = strcmp(subject, kind->last_subject) == 0;
    memcpy(kind->last_subject, subject, sizeof subject);
    return same;
}

void cli_show_notice(void *context, const tracekit_notice *notice)
{
    (void)context;
    tracekit_level level = tracekit_notice_level(notice);
    if (level == TRACEKIT_NOTICE_DETAIL)
        return;
    lost |= level == TRACEKIT_NOTICE_LOST;
    tally *kind = tally_of(tracekit_notice_rule(notice), level);
    if (kind->shown == MOST_SHOWN || is_repeat(kind, notice)) {
        kind->left_out += tracekit_notice_count(notice);
    } else {
        kind->shown++;
        show(notice);
    }
}

void cli_report_lost_input(const char *cause)
{
    lost = true;
    tally *kind = tally_of("unreadable", TRACEKIT_NOTICE_LOST);
    if (kind->shown == MOST_SHOWN) {
        kind->left_out++;
    } else {
        kind->shown++;
        cli_error(CLI_FAILED, "%s; it was left out [%s]", cause, kind->rule);
    }
}

void cli_sum_up_notices(void)
{
    for (const tally *kind = tallies; kind < tallies + tally_count; kind++) {
        char text[64];
        snprintf(text, sizeof text, "%" PRIu64 " more of this kind", kind->left_out);
        if (kind->left_out > 0 && kind->level == TRACEKIT_NOTICE_INFO)
            cli_note("%s [%s]", text, kind->rule);
        else if (kind->left_out > 0)
            say(kind->level, text, kind->rule);
    }
    tally_count = 0;
}

bool cli_events_were_lost(void)
{
    return lost;
}
