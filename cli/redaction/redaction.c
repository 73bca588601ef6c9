#include "redaction/redaction.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include <tracekit/redact.h>

#include "frame/cli.h"

static unsigned kinds;
static cli_list patterns;
static const char *key_file;

/* A slip such as "paths,url" must not pass for a pattern, which would leave the paths in. */
static const char *take_redact(const cli_option *option, const char *text)
{
    unsigned named = 0;
    bool is_exact = true;
    bool is_close = false;
    for (const char *at = text;; at++) {
        char word[8];
        size_t size = strcspn(at, ", ");
        snprintf(word, sizeof word, "%.*s", (int)size, at);
        int kind = cli_find_choice("paths|urls", word);
        is_exact &= kind >= 0 || size == 0;
        named |= kind < 0 ? 0 : kind ? TRACEKIT_REDACT_URLS : TRACEKIT_REDACT_PATHS;
        for (char *letter = word; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        is_close |= cli_find_choice("path|paths|url|urls", word) >= 0;
        if (!*(at += size))
            break;
    }
    if (!is_close)
        return cli_take_list(option, text);
    kinds |= named;
    return is_exact ? NULL
                    : "give paths, urls or paths,urls; a pattern needs an option of its own, and "
                      "parentheses if it holds such a word";
}

static const cli_option options[] = {
    {.name = "redact",
     .value = "WHAT",
     .help = "replace paths, urls, paths,urls, or the matches of an extended regular expression, "
             "by stand-ins such as <path-7>, and drop binary data; may repeat",
     .take = take_redact,
     .target = &patterns},
    {.name = "redact-key",
     .value = "FILE",
     .help = "make the stand-ins from the secret in FILE, so that they agree across traces",
     .take = cli_take_text,
     .target = &key_file},
    {0},
};

const cli_group cli_redaction_group = {"Redaction", options};

static int set_key(tracekit_source *redaction)
{
    if (cli_settings.output && cli_is_same_file(key_file, cli_settings.output))
        return cli_usage_error("%s is both the key and the output", key_file);
    char key[4096];
    FILE *file = fopen(key_file, "rb");
    size_t size = file ? fread(key, 1, sizeof key, file) : 0;
    int status = file && !ferror(file)
                     ? CLI_DONE
                     : cli_error(CLI_TROUBLE, "cannot read %s: %s", key_file, strerror(errno));
    if (file)
        (void)fclose(file);
    /* Editors and checkouts differ in how they end a line. */
    while (size && (key[size - 1] == '\n' || key[size - 1] == '\r'))
        size--;
    tracekit_redact_set_key(redaction, key, size);
    return status;
}

int cli_redact(tracekit_source **source)
{
    if (!kinds && !patterns.count)
        return key_file ? cli_usage_error("--redact-key needs --redact") : CLI_DONE;
    *source = tracekit_redact(*source, kinds);
    for (size_t index = 0; index < patterns.count; index++)
        tracekit_redact_matches(*source, patterns.items[index]);
    int status = key_file ? set_key(*source) : CLI_DONE;
    return status == CLI_DONE ? cli_report_source(*source) : status;
}
