#include "frame/parse.h"

#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "frame/messages.h"
#include "frame/settings.h"
#include "frame/suggest.h"
#include "frame/values.h"

/* What getopt_long returns besides letters. */
enum {
    OPERAND = 1,
    FIRST_LONG_OPTION = 256
};

static const cli_option *find_named(const cli_option_set *set, const char *name)
{
    for (size_t index = 0; index < set->count; index++) {
        if (strcmp(set->options[index]->name, name) == 0)
            return set->options[index];
    }
    return NULL;
}

static const cli_option *find_lettered(const cli_option_set *set, int letter)
{
    for (size_t index = 0; index < set->count && letter; index++) {
        if (set->options[index]->letter == letter)
            return set->options[index];
    }
    return NULL;
}

static void add_group(cli_option_set *set, const cli_group *group)
{
    for (const cli_option *option = group->options; option->name; option++) {
        if (set->count < CLI_MOST_OPTIONS && !find_named(set, option->name)) {
            set->titles[set->count] = group->title;
            set->options[set->count++] = option;
        }
    }
}

cli_option_set cli_options_of(const cli_command *command)
{
    cli_option_set set = {.note_option = command->note_option};
    for (size_t index = 0; index < CLI_MOST_GROUPS && command->groups[index]; index++)
        add_group(&set, command->groups[index]);
    add_group(&set, &cli_general_group);
    return set;
}

typedef struct getopt_tables {
    struct option names[CLI_MOST_OPTIONS + 1];
    char letters[2 + CLI_MOST_OPTIONS * 3 + 1];
} getopt_tables;

static getopt_tables tables_of(const cli_option_set *set, bool stop_at_operand)
{
    /* Either way the words stay in their order, so the one being parsed is known. */
    getopt_tables tables = {.letters = {stop_at_operand ? '+' : '-', ':'}};
    char *next = tables.letters + 2;
    for (size_t index = 0; index < set->count; index++) {
        const cli_option *option = set->options[index];
        int values = option->value_is_optional ? optional_argument
                     : option->value           ? required_argument
                                               : no_argument;
        tables.names[index] =
            (struct option){option->name, values, NULL, FIRST_LONG_OPTION + (int)index};
        if (option->letter)
            next += sprintf(next, "%c%s", option->letter,
                            values == optional_argument ? "::"
                            : values                    ? ":"
                                                        : "");
    }
    return tables;
}

static int refuse_name(const cli_option_set *set, const char *name)
{
    cli_suggestion suggestion = {.typed = name};
    for (size_t index = 0; index < set->count; index++)
        cli_consider(&suggestion, set->options[index]->name);
    if (suggestion.best)
        return cli_usage_error("unknown option '--%s'; did you mean '--%s'?", name,
                               suggestion.best);
    return cli_usage_error("unknown option '--%s'", name);
}

static int refuse_choice(const cli_option *option, const char *text)
{
    char list[CLI_LONGEST_CHOICE_LIST];
    cli_list_choices(option->choices, list);
    return cli_usage_error("--%s '%s': give %s", option->name, text, list);
}

static int take(const cli_option_set *set, const cli_option *option, int found)
{
    if (found == ':')
        return cli_usage_error("--%s needs a value: %s", option->name, option->value);
    if (found == '?')
        return cli_usage_error("--%s takes no value", option->name);
    const char *text = option->value ? optarg : NULL;
    if (text && option->choices && cli_find_choice(option->choices, text) < 0)
        return refuse_choice(option, text);
    const char *problem = option->take(option, text);
    if (!problem && set->note_option)
        problem = set->note_option(option, text);
    if (problem && text)
        return cli_usage_error("--%s '%s': %s", option->name, text, problem);
    return problem ? cli_usage_error("--%s: %s", option->name, problem) : CLI_DONE;
}

/* getopt_long would accept an abbreviation, so a long option is looked up as it was typed. */
static int take_word(const cli_option_set *set, const char *word, int found)
{
    if (word[1] == '-') {
        char name[128];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 2, "="), word + 2);
        const cli_option *option = find_named(set, name);
        return option ? take(set, option, found) : refuse_name(set, name);
    }
    int letter = found == '?' || found == ':' ? optopt : found;
    const cli_option *option = find_lettered(set, letter);
    if (option)
        return take(set, option, found);
    if (find_named(set, word + 1))
        return cli_usage_error("unknown option '%s'; did you mean '-%s'?", word, word);
    return cli_usage_error("unknown option '-%c'", letter);
}

static int check_operands(const cli_command *command, int count, char **operands)
{
    if (count > command->most_operands)
        return cli_usage_error("unexpected operand '%s'", operands[command->most_operands]);
    if (count < command->least_operands)
        return cli_usage_error("missing operand: tracekit %s %.*s", command->name,
                               (int)strcspn(command->usage, "\n"), command->usage);
    return CLI_DONE;
}

int cli_parse(const cli_command *command, int word_count, char **words, int *operand_count)
{
    cli_option_set set = cli_options_of(command);
    getopt_tables tables = tables_of(&set, command->runs_program);
    int count = 0;
    for (;;) {
        const char *word = words[optind];
        int found = getopt_long(word_count, words, tables.letters, tables.names, NULL);
        if (found == -1)
            break;
        if (found == OPERAND) {
            words[count++] = optarg;
            continue;
        }
        int status = take_word(&set, word, found);
        if (status != CLI_DONE || cli_settings.help)
            return status;
    }
    while (optind < word_count)
        words[count++] = words[optind++];
    words[count] = NULL;
    *operand_count = count;
    return check_operands(command, count, words);
}
