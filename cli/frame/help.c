#include "frame/help.h"

#include <string.h>

#include "frame/parse.h"
#include "frame/values.h"

enum {
    WIDTH = 79,
    HELP_COLUMN = 28
};

/* Continues a line on which the cursor stands at `indent`, and ends it. */
static void print_wrapped(const char *text, int indent)
{
    int column = indent;
    while (*text) {
        int size = (int)strcspn(text, " \n");
        if (column > indent && column + 1 + size > WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", size, text);
        text += size;
        size_t gap = strspn(text, " \n");
        if (text[gap] && memchr(text, '\n', gap))
            column = printf("\n\n%*s", indent, "") - 2;
        text += gap;
    }
    putchar('\n');
}

static void print_lines(const char *text, const char *first_prefix, const char *prefix)
{
    for (const char *start = first_prefix; *text; start = prefix) {
        int size = (int)strcspn(text, "\n");
        printf("%s%.*s\n", size ? start : "", size, text);
        text += size + (text[size] == '\n');
    }
}

/* The choices go before a remark in brackets, such as the default. */
static void print_help_with_choices(const cli_option *option)
{
    char choices[CLI_LONGEST_CHOICE_LIST];
    char text[2 * CLI_LONGEST_CHOICE_LIST];
    const char *remark = strstr(option->help, " (");
    int size = remark ? (int)(remark - option->help) : (int)strlen(option->help);
    cli_list_choices(option->choices, choices);
    snprintf(text, sizeof text, "%.*s: %s%s", size, option->help, choices, option->help + size);
    print_wrapped(text, HELP_COLUMN);
}

static void print_option(const cli_option *option)
{
    int column = option->letter ? printf("  -%c, ", option->letter) : printf("      ");
    column += printf("--%s", option->name);
    if (option->value)
        column += printf(option->value_is_optional ? "[=%s]" : " %s", option->value);
    if (column + 2 > HELP_COLUMN) {
        putchar('\n');
        column = 0;
    }
    printf("%*s", HELP_COLUMN - column, "");
    if (option->choices && !option->help_has_choices)
        print_help_with_choices(option);
    else
        print_wrapped(option->help, HELP_COLUMN);
}

void cli_print_help(const cli_command *command)
{
    char first[64];
    char further[64];
    snprintf(first, sizeof first, "Usage: tracekit %s [OPTION]... ", command->name);
    snprintf(further, sizeof further, "       tracekit %s [OPTION]... ", command->name);
    print_lines(command->usage, first, further);
    putchar('\n');
    print_wrapped(command->description, 0);

    cli_option_set set = cli_options_of(command);
    for (size_t index = 0; index < set.count; index++) {
        if (index == 0 || strcmp(set.titles[index], set.titles[index - 1]) != 0)
            printf("\n%s:\n", set.titles[index]);
        print_option(set.options[index]);
    }
    printf("\nExamples:\n");
    print_lines(command->examples, "  ", "  ");
    printf("\nThe manual: man tracekit-%s\n", command->name);
}

void cli_print_overview(FILE *stream)
{
    static const char *const topics[] = {[CLI_TOPIC_CHANGE] = "Convert, combine and shrink",
                                         [CLI_TOPIC_INSPECT] = "Inspect and check",
                                         [CLI_TOPIC_RECORD] = "Record"};
    fputs("Usage: tracekit COMMAND [OPTION]... [FILE]...\n\n"
          "Works on traces of any size, in Chrome JSON, Perfetto's protobuf and FXT.\n",
          stream);
    for (size_t topic = 0; topic < sizeof topics / sizeof topics[0]; topic++) {
        fprintf(stream, "\n%s:\n", topics[topic]);
        for (const cli_command *const *command = cli_commands; *command; command++) {
            if ((size_t)(*command)->topic == topic)
                fprintf(stream, "  %-10s %s\n", (*command)->name, (*command)->summary);
        }
    }
    fputs("\nOptions:\n"
          "  -h, --help               show this help; after a command, that command's\n"
          "  -V, --version            show the version\n"
          "      --completions SHELL  write the completions for bash or zsh\n"
          "\nExamples:\n"
          "  tracekit convert trace.json trace.fxt\n"
          "  tracekit info huge.json.gz\n"
          "  tracekit filter huge.json.gz --start +2s --duration 50ms -o piece.json.gz\n"
          "  tracekit merge rank0.json rank1.json -o job.fxt\n"
          "\nThe manual: man tracekit\n",
          stream);
}
