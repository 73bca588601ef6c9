/* The values of options. Each call returns NULL, or what is wrong with the text. */
#ifndef CLI_FRAME_VALUES_H
#define CLI_FRAME_VALUES_H

#include <stdint.h>

#include "frame/command.h"

/* "250ns", "-1.5ms", "+2s", "3min", "1h", or a bare 0. Exact to the nearest nanosecond. */
const char *cli_parse_duration(const char *text, int64_t *nanoseconds);

/* Above 0: "4096", "64K", "1.5G", "2GiB" in powers of 1024; "20MB" in powers of 1000. */
const char *cli_parse_size(const char *text, uint64_t *bytes);

/* A whole number from 0 to INT_MAX. */
const char *cli_parse_count(const char *text, int *count);

/* The place of `text` among choices such as "text|json", or -1. */
int cli_find_choice(const char *choices, const char *text);

enum {
    CLI_LONGEST_CHOICE = 64,
    CLI_LONGEST_CHOICE_LIST = 512
};

/* Copies the first of `*choices` and moves past it. False if none is left. */
bool cli_next_choice(const char **choices, char choice[CLI_LONGEST_CHOICE]);

/* Spells "a|b|c" as "a, b or c". */
void cli_list_choices(const char *choices, char list[CLI_LONGEST_CHOICE_LIST]);

/* For cli_option.take, each with the type that `target` points to. */
const char *cli_take_flag(const cli_option *option, const char *text);     /* bool */
const char *cli_take_text(const cli_option *option, const char *text);     /* const char * */
const char *cli_take_choice(const cli_option *option, const char *text);   /* int: its place */
const char *cli_take_count(const cli_option *option, const char *text);    /* int */
const char *cli_take_size(const cli_option *option, const char *text);     /* uint64_t */
const char *cli_take_duration(const cli_option *option, const char *text); /* int64_t, >= 0 */
const char *cli_take_list(const cli_option *option, const char *text);     /* cli_list */

/* The values of an option that may repeat. They last until the exit. */
typedef struct cli_list {
    const char **items;
    size_t count;
} cli_list;

#endif
