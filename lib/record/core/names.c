#include "record/core/names.h"

#include "base/glob.h"
#include "base/text_parts.h"
#include "formats/fxt/format.h"
#include "record/core/session.h"

enum {
    BUCKETS = 4096,
    POOL_BUCKETS = 16384,
    /* Categories built at run time may be endless. The others are bounded by the program's size. */
    MOST_PASSING_CATEGORIES = 4096,
    LONGEST_SELECTION = 4095
};

tk_name tk_any_category = {.gate = TRACEKIT_GATE_ON | TRACEKIT_GATE_PAIRING | TRACEKIT_GATE_UNKNOWN,
                           .is_kept = true,
                           .text = TK_STR_INIT("")};

/* Read without the lock: a name is complete before it is linked in, and never leaves. */
static tk_name *buckets[BUCKETS];
static uint16_t last_index;
static size_t kept_count;
static size_t passing_count;

static char selection[LONGEST_SELECTION + 1];
static bool program_has_selected;

/* Takes the first member off a list with commas, without the spaces around it. */
static tk_str take_member(tk_str *list)
{
    tk_str member = tk_take_until(list, ',');
    const char *start = member.data;
    size_t size = member.size;
    for (; size > 0 && *start == ' '; size--)
        start++;
    while (size > 0 && start[size - 1] == ' ')
        size--;
    return tk_str_of(start, size);
}

static bool matches_any(tk_str glob, tk_str categories)
{
    do {
        if (tk_glob_matches(glob, take_member(&categories)))
            return true;
    } while (categories.size > 0);
    return false;
}

static bool is_selected(tk_str categories)
{
    bool has_inclusions = false;
    bool included = false;
    for (tk_str globs = tk_str_from(selection); globs.size > 0;) {
        tk_str glob = take_member(&globs);
        if (glob.size == 0)
            continue;
        if (glob.data[0] != '-' && glob.data[0] != '!') {
            has_inclusions = true;
            included = included || matches_any(glob, categories);
        } else if (matches_any(tk_str_of(glob.data + 1, glob.size - 1), categories)) {
            return false;
        }
    }
    return included || !has_inclusions;
}

/* Once a category has been on, its begins are counted until the stop, so that its ends pair up. */
static void update_gate(tk_name *name, int64_t now)
{
    int gate = 0;
    if (tk_session_is_listening()) {
        gate = name->gate & TRACEKIT_GATE_PAIRING;
        /* Metadata has the empty category, which no selection leaves out. */
        if (!tk_session.paused && (name->text.size == 0 || is_selected(name->text))) {
            if (!gate)
                TK_STORE(name->paired_since, now);
            gate = TRACEKIT_GATE_ON | TRACEKIT_GATE_PAIRING;
        }
    }
    TK_STORE(name->gate, (char)gate);
}

void tk_gates_update(void)
{
    if (!tk_session.awake)
        return;
    int64_t now = tk_session_now();
    update_gate(&tk_any_category, now);
    for (size_t i = 0; kept_count > 0 && i < BUCKETS; i++) {
        for (tk_name *name = buckets[i]; name; name = name->next)
            update_gate(name, now);
    }
}

static tk_name *find(tk_name *const *bucket, tk_str text)
{
    tk_name *name = TK_ACQUIRE(*bucket);
    while (name && !tk_str_equal(name->text, text))
        name = name->next;
    return name;
}

static tk_name **bucket_of(tk_str text)
{
    return &buckets[tk_str_hash(text) % BUCKETS];
}

/* Both give NULL if there is no memory. */
static tk_name *new_name(tk_str text, tk_name *next)
{
    tk_name *name = tk_keep(sizeof *name + text.size + 1);
    if (name) {
        memcpy(name + 1, text.data, text.size);
        *name = (tk_name){
            .is_kept = true, .text = tk_str_of((const char *)(name + 1), text.size), .next = next};
    }
    return name;
}

static tk_name *keep(tk_str text)
{
    tk_name **bucket = bucket_of(text);
    tk_name *name = find(bucket, text);
    if (name)
        return name;
    name = new_name(text, *bucket);
    if (!name)
        return NULL;
    if (text.size > 0 && text.size <= TK_LONGEST_INDEXED_NAME &&
        last_index < TK_FXT_MAX_STRING_INDEX)
        name->index = ++last_index;
    update_gate(name, INT64_MIN);
    TK_PUBLISH(*bucket, name);
    kept_count++;
    return name;
}

const tk_name *tk_category_of(const char *text, tk_name *spare)
{
    *spare = tk_passing_name(text);
    const tk_name *category = find(bucket_of(spare->text), spare->text);
    if (category)
        return category;
    tk_locked locked;
    tk_lock(&locked);
    if (passing_count < MOST_PASSING_CATEGORIES && spare->text.size <= TK_LONGEST_INDEXED_NAME) {
        passing_count++;
        category = keep(spare->text);
    }
    if (!category) {
        update_gate(spare, INT64_MIN);
        category = spare;
    }
    tk_unlock(&locked);
    return category;
}

const char *tracekit_record_keep_string(const char *text)
{
    /* Apart from the names, so that these take no string index. */
    static tk_name *pool[POOL_BUCKETS];
    tk_str wanted = tk_passing_name(text).text;
    tk_name **bucket = &pool[tk_str_hash(wanted) % POOL_BUCKETS];
    tk_name *kept = find(bucket, wanted);
    if (!kept) {
        tk_locked locked;
        tk_lock(&locked);
        kept = find(bucket, wanted); /* another thread may have been first */
        if (!kept && (kept = new_name(wanted, *bucket)))
            TK_PUBLISH(*bucket, kept);
        tk_unlock(&locked);
    }
    return kept ? kept->text.data : "";
}

int tracekit_record_resolve(tracekit_site *site)
{
    if (tk_inside)
        return 0;
    tk_locked locked;
    tk_lock(&locked);
    tk_session_wake();
    const tk_name *category = site->category ? keep(tk_str_from(site->category)) : NULL;
    const tk_name *name = category && site->name ? keep(tk_str_from(site->name)) : NULL;
    const char *gate = category ? &category->gate : &tk_any_category.gate;
    TK_PUBLISH(site->gate, gate);
    TK_PUBLISH(site->cache, name);
    int bits = (unsigned char)*gate;
    tk_unlock(&locked);
    return bits;
}

bool tracekit_record_is_on(const char *category)
{
    tk_session_wake();
    if (!(TK_LOAD(tk_any_category.gate) & TRACEKIT_GATE_ON))
        return false;
    tk_name spare;
    return !category || (TK_LOAD(tk_category_of(category, &spare)->gate) & TRACEKIT_GATE_ON);
}

static tracekit_status select_categories(const char *globs)
{
    size_t size = globs ? strlen(globs) : 0;
    if (size > LONGEST_SELECTION)
        return tk_fail(tk_session_new_refusal(), TRACEKIT_ERROR_LIMIT,
                       "the list of categories is longer than %d bytes", LONGEST_SELECTION);
    memcpy(selection, size ? globs : "", size + 1);
    tk_gates_update();
    return TRACEKIT_OK;
}

tracekit_status tk_categories_suggest(const char *globs)
{
    return program_has_selected ? TRACEKIT_OK : select_categories(globs);
}

tracekit_status tracekit_record_set_categories(const char *globs)
{
    tk_locked locked;
    tk_lock(&locked);
    tracekit_status status = select_categories(globs);
    program_has_selected = program_has_selected || status == TRACEKIT_OK;
    tk_unlock(&locked);
    return status;
}
