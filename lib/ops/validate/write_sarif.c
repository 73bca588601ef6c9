/* The report as SARIF 2.1.0, with all that GitHub's code scanning requires. */
#include "ops/validate/validator.h"

#include <inttypes.h>

#include "base/map.h"
#include "base/word_map.h"
#include "ops/validate/columns.h"

#define SCHEMA                                                                                     \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

enum {
    MOST_RESULTS = 25000 /* GitHub refuses a run that has more */
};

typedef struct sarif_run {
    tk_map files;             /* of tk_outcome *, by URI: the first outcome, or one that failed */
    tk_word_map fingerprints; /* how many results have had each */
    size_t room[TRACEKIT_SEVERITY_ERROR + 1]; /* for results of each severity */
    size_t omitted;
    tk_buffer uri;
    tk_buffer text;
    bool failed;
} sarif_run;

/* Braces would be placeholders, and "[text](target)" a link. */
static json_t *message_object(const char *text)
{
    tk_buffer escaped = {0};
    for (; *text; text++) {
        tk_buffer_add_byte(&escaped, *text);
        if (*text == '{' || *text == '}')
            tk_buffer_add_byte(&escaped, *text);
        else if (*text == ']' && text[1] == '(')
            tk_buffer_add_byte(&escaped, ' ');
    }
    json_t *string = escaped.failed ? NULL : tk_json_text(tk_buffer_str(&escaped));
    tk_buffer_free(&escaped);
    return json_pack("{so}", "text", string);
}

static json_t *tool_object(void)
{
    json_t *rules = json_array();
    const tracekit_rule *rule;
    for (size_t index = 0; (rule = tracekit_rule_at(index)); index++) {
        const char *cause = tracekit_rule_cause(rule);
        json_t *item =
            json_pack("{ss so so so s{ss}}", "id", tracekit_rule_name(rule), "shortDescription",
                      message_object(cause), "fullDescription", message_object(cause), "help",
                      message_object(tracekit_rule_cure(rule)), "defaultConfiguration", "level",
                      tracekit_severity_name(tracekit_rule_severity(rule)));
        rules = tk_json_append(rules, item);
    }
    return json_pack("{s{ss ss so}}", "driver", "name", "tracekit", "version", tracekit_version(),
                     "rules", rules);
}

/* It lasts until the next call. */
static tk_str uri_of(sarif_run *run, const char *path)
{
    run->uri.size = 0;
    tk_buffer_add_text(&run->uri, *path == '/' ? "file://" : "");
    while (strncmp(path, "./", 2) == 0)
        path += 1 + strspn(path + 1, "/");
    for (; *path; path++) {
        unsigned char byte = (unsigned char)*path;
        bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
        if (is_letter || strchr("0123456789-._~/", byte))
            tk_buffer_add_byte(&run->uri, byte);
        else
            tk_buffer_printf(&run->uri, "%%%02X", byte);
    }
    return tk_buffer_str(&run->uri);
}

/* GitHub needs a start and an end line, so what has no line is put on the first. */
static json_t *region_object(tk_place place, tk_column_finder *columns)
{
    json_int_t line = TK_MAX(place.line, 1);
    json_int_t column = (json_int_t)tk_find_column(columns, place);
    json_t *region = json_pack("{sI sI}", "startLine", line, "endLine", line);
    if (column)
        region = tk_json_join(region,
                              json_pack("{sI sI}", "startColumn", column, "endColumn", column + 1));
    if (!place.line && place.offset != TK_NO_OFFSET)
        region = tk_json_join(
            region, json_pack("{sI si}", "byteOffset", (json_int_t)place.offset, "byteLength", 1));
    return region;
}

/* It leaves out places, times and ids, which differ from run to run. */
static json_t *fingerprint_of(sarif_run *run, tk_str uri, const tracekit_finding *finding)
{
    const char *parts[] = {tracekit_rule_name(tk_rule_of(finding->rule)), finding->phase,
                           finding->name, finding->thread_name};
    uint64_t hash = tk_hash_bytes(uri.data, uri.size, 0);
    for (size_t at = 0; at < TK_COUNT(parts); at++)
        hash = tk_hash_bytes(parts[at], strlen(parts[at]), hash);
    size_t *uses = tk_word_map_get(&run->fingerprints, hash, NULL);
    return uses ? json_sprintf("%016" PRIx64 ":%zu", hash, ++*uses) : NULL;
}

static json_t *result_object(sarif_run *run, tk_str uri, const tracekit_finding *finding,
                             tk_column_finder *columns)
{
    run->text.size = 0;
    tk_add_full_message(&run->text, finding);
    const char *message = tk_buffer_terminate(&run->text);
    json_t *location = json_pack("{s{so} so}", "artifactLocation", "uri", tk_json_text(uri),
                                 "region", region_object(finding->place, columns));
    return json_pack("{ss si ss so s[{so}] s{so}}", "ruleId",
                     tracekit_rule_name(tk_rule_of(finding->rule)), "ruleIndex",
                     (int)tk_rule_index(finding->rule), "level",
                     tracekit_severity_name(finding->severity), "message",
                     run->text.failed ? NULL : message_object(message), "locations",
                     "physicalLocation", location, "partialFingerprints", "primaryLocationLineHash",
                     fingerprint_of(run, uri, finding));
}

/* False for a file that was named before. Other inputs of one name may differ in content. */
static bool has_results(sarif_run *run, const tk_outcome *outcome)
{
    const tk_outcome **first = tk_map_get(&run->files, uri_of(run, outcome->path), NULL);
    run->failed |= !first;
    if (first && (!*first || ((*first)->passed && !outcome->passed)))
        *first = outcome;
    return first && (*first == outcome || !outcome->is_file);
}

/* Where there are too many results, the gravest get the room. */
static void share_room(sarif_run *run, const tracekit_validator *validator)
{
    for (size_t index = 0; index < validator->outcomes.count; index++) {
        const tk_outcome *outcome = &validator->outcomes.items[index];
        size_t count = has_results(run, outcome) ? outcome->finding_count : 0;
        for (size_t at = 0; at < count; at++)
            run->room[outcome->findings[at].severity]++;
    }
    size_t left = MOST_RESULTS;
    for (tracekit_severity severity = TRACEKIT_SEVERITY_ERROR; severity > 0; severity--) {
        size_t room = TK_MIN(run->room[severity], left);
        run->omitted += run->room[severity] - room;
        run->room[severity] = room;
        left -= room;
    }
}

static json_t *result_array(sarif_run *run, const tracekit_validator *validator)
{
    json_t *results = json_array();
    for (size_t index = 0; index < validator->outcomes.count; index++) {
        const tk_outcome *outcome = &validator->outcomes.items[index];
        size_t count = has_results(run, outcome) ? outcome->finding_count : 0;
        tk_str uri = uri_of(run, outcome->path);
        tk_column_finder columns = {.path = outcome->is_file ? outcome->path : NULL};
        for (const tracekit_finding *finding = outcome->findings; count--; finding++) {
            if (run->room[finding->severity] == 0)
                continue;
            run->room[finding->severity]--;
            results = tk_json_append(results, result_object(run, uri, finding, &columns));
        }
        run->failed |= columns.error.status == TRACEKIT_ERROR_MEMORY;
        tk_column_finder_close(&columns);
    }
    return results;
}

static json_t *artifact_array(const sarif_run *run)
{
    json_t *artifacts = json_array();
    for (size_t index = 0; index < run->files.entries.count; index++) {
        tk_map_entry file = run->files.entries.items[index];
        const tk_outcome *outcome = *(const tk_outcome **)file.value;
        json_t *item =
            json_pack("{s{so} s{sb so}}", "location", "uri", tk_json_text(file.key), "properties",
                      "passed", outcome->passed, "rules", tk_json_totals(outcome));
        artifacts = tk_json_append(artifacts, item);
    }
    return artifacts;
}

void tk_validator_write_sarif(const tracekit_validator *validator, tk_page *page)
{
    sarif_run run = {.files = TK_MAP_OF(const tk_outcome *),
                     .fingerprints = TK_WORD_MAP_OF(size_t)};
    share_room(&run, validator);
    json_t *results = result_array(&run, validator);
    json_t *log = json_pack("{ss ss s[{so ss so so s{sI}}]}", "$schema", SCHEMA, "version", "2.1.0",
                            "runs", "tool", tool_object(), "columnKind", "unicodeCodePoints",
                            "artifacts", artifact_array(&run), "results", results, "properties",
                            "omittedResults", (json_int_t)run.omitted);
    page->text.failed |= run.failed || run.uri.failed;
    tk_write_json(page, log, NULL, 0);
    tk_map_free(&run.files);
    tk_word_map_free(&run.fingerprints);
    tk_buffer_free(&run.uri);
    tk_buffer_free(&run.text);
}
