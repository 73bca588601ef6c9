#include "formats/perfetto/read/tracks.h"

#include "formats/perfetto/read/metadata.h"
#include "formats/perfetto/read/sequences.h"

/* Made-up ids lie above Linux's, and within the 31 bits that every viewer keeps. */
enum {
    GLOBAL_PID = 1000000000,
    FIRST_MADE_UP_TID = GLOBAL_PID + 1,
    MADE_UP_TIDS = 1000000000,
    DEEPEST_TRACK = 1000
};

typedef struct descriptor {
    uint64_t uuid;
    uint64_t parent;
    tk_str name;
    tk_str process;
    tk_str thread;
    tk_str counter;
    tk_str chrome_process;
    tk_str chrome_thread;
    tk_pb_track_kind kind;
    uint8_t merge_behavior;
    bool has_rank;
    int32_t rank;
    bool ranks_processes;
    bool ranks_threads;
} descriptor;

static uint64_t uuid_on_machine(const tk_pb_packet *packet, uint64_t uuid)
{
    return packet->machine_id && uuid ? tk_hash_pair(uuid, packet->machine_id) : uuid;
}

static void parse_field(descriptor *read, tk_pb_field field)
{
    switch (field.tag) {
    case TK_PB_VARINT(TK_PB_TRACK_UUID):
        read->uuid = field.value;
        break;
    case TK_PB_VARINT(TK_PB_TRACK_PARENT_UUID):
        read->parent = field.value;
        break;
    case TK_PB_BYTES(TK_PB_TRACK_NAME):
    case TK_PB_BYTES(TK_PB_TRACK_STATIC_NAME):
    case TK_PB_BYTES(TK_PB_TRACK_ATRACE_NAME):
        read->name = tk_pb_bytes(field);
        break;
    case TK_PB_BYTES(TK_PB_TRACK_PROCESS):
        read->process = tk_pb_bytes(field);
        break;
    case TK_PB_BYTES(TK_PB_TRACK_THREAD):
        read->thread = tk_pb_bytes(field);
        break;
    case TK_PB_BYTES(TK_PB_TRACK_COUNTER):
        read->counter = tk_pb_bytes(field);
        break;
    case TK_PB_BYTES(TK_PB_TRACK_STATE):
        read->kind = TK_PB_KIND_STATE;
        break;
    case TK_PB_BYTES(TK_PB_TRACK_CHROME_PROCESS):
        read->chrome_process = tk_pb_bytes(field);
        break;
    case TK_PB_BYTES(TK_PB_TRACK_CHROME_THREAD):
        read->chrome_thread = tk_pb_bytes(field);
        break;
    case TK_PB_VARINT(TK_PB_TRACK_MERGE_BEHAVIOR):
        read->merge_behavior = field.value >= TK_PB_MERGE_NEVER ? (uint8_t)field.value : 0;
        break;
    case TK_PB_VARINT(TK_PB_TRACK_SIBLING_RANK):
        read->rank = (int32_t)field.value;
        read->has_rank = true;
        break;
    case TK_PB_VARINT(TK_PB_TRACK_PROCESS_ORDERING):
        read->ranks_processes = field.value == TK_PB_ORDER_EXPLICIT;
        break;
    case TK_PB_VARINT(TK_PB_TRACK_THREAD_ORDERING):
        read->ranks_threads = field.value == TK_PB_ORDER_EXPLICIT;
        break;
    default:
        break;
    }
}

static bool parse_descriptor(const tk_pb_packet *packet, descriptor *read)
{
    *read = (descriptor){.kind = TK_PB_KIND_PLAIN};
    tk_pb_cursor fields = tk_pb_open(packet->track_descriptor);
    for (tk_pb_field field; tk_pb_next(&fields, &field);)
        parse_field(read, field);
    read->kind = read->thread.data    ? TK_PB_KIND_THREAD
                 : read->process.data ? TK_PB_KIND_PROCESS
                 : read->counter.data ? TK_PB_KIND_COUNTER
                                      : read->kind;
    read->uuid = uuid_on_machine(packet, read->uuid);
    read->parent = uuid_on_machine(packet, read->parent);
    return tk_pb_at_end(fields) && tk_pb_is_message(read->thread) &&
           tk_pb_is_message(read->process) && tk_pb_is_message(read->counter);
}

static tk_pb_track *get_track(tk_pb_reading *reading, uint64_t uuid)
{
    tk_pb_track **slot = tk_pb_check(reading, tk_word_map_get(&reading->tracks, uuid, NULL));
    if (slot && !*slot &&
        (*slot = tk_pb_check(reading, tk_arena_take(&reading->kept, sizeof **slot))))
        **slot = (tk_pb_track){.uuid = uuid};
    return slot ? *slot : NULL;
}

tk_str tk_pb_keep_name(tk_pb_reading *reading, tk_str name)
{
    if (!name.size)
        return TK_STR("");
    uint32_t entry = tk_map_index(&reading->names, name, tk_str_hash(name));
    if (entry == TK_MAP_ABSENT && (entry = tk_map_add(&reading->names, name)) == TK_MAP_ABSENT) {
        tk_fail_memory(reading->error);
        return TK_STR("");
    }
    return reading->names.entries.items[entry].key;
}

/* Whether no other track has asked for this subject before. */
static bool claim(tk_pb_reading *reading, uint64_t subject, const tk_pb_track *track)
{
    bool is_new;
    uint64_t *owner = tk_pb_check(reading, tk_word_map_get(&reading->subjects, subject, &is_new));
    if (owner && is_new)
        *owner = track->uuid;
    return !owner || *owner == track->uuid;
}

static bool claim_thread(tk_pb_reading *reading, const tk_pb_track *track, int64_t tid)
{
    return claim(reading, tk_pb_subject(TK_STR("thread"), track->pid, (uint64_t)tid), track);
}

bool tk_pb_claim_counter_name(tk_pb_reading *reading, const tk_pb_track *track)
{
    uint64_t name = tk_hash_bytes(track->name.data, track->name.size, 0);
    return claim(reading, tk_pb_subject(TK_STR("counter"), track->pid, name), track);
}

/* It comes from the uuid, so that the pieces of a trace agree on it. */
static void make_up_tid(tk_pb_reading *reading, tk_pb_track *track)
{
    uint64_t attempt = 0;
    do
        track->tid =
            FIRST_MADE_UP_TID + (int64_t)(tk_hash_pair(track->uuid, attempt++) % MADE_UP_TIDS);
    while (!claim_thread(reading, track, track->tid));
    track->has_thread = true;
}

bool tk_pb_define_counter(tk_pb_reading *reading, tk_pb_track *track, tk_str bytes)
{
    track->counter = tk_pb_check(reading, tk_arena_take(&reading->kept, sizeof *track->counter));
    if (!track->counter)
        return false;
    tk_buffer categories = {0};
    tk_pb_join(&categories, bytes, TK_PB_COUNTER_CATEGORIES);
    if (categories.failed)
        tk_fail_memory(reading->error);
    int64_t multiplier = (int64_t)tk_pb_find_varint(bytes, TK_PB_COUNTER_MULTIPLIER);
    *track->counter =
        (tk_pb_counter){.category = tk_pb_keep_name(reading, tk_buffer_str(&categories)),
                        .multiplier = multiplier > 0 ? multiplier : 1,
                        .type = (uint8_t)tk_pb_find_varint(bytes, TK_PB_COUNTER_TYPE),
                        .is_incremental = tk_pb_find_varint(bytes, TK_PB_COUNTER_IS_INCREMENTAL)};
    tk_buffer_free(&categories);
    return true;
}

static int64_t pid_of(const tk_pb_packet *packet, const descriptor *read)
{
    return tk_pb_pid(packet, read->thread.data
                                 ? tk_pb_find_varint(read->thread, TK_PB_THREAD_PID)
                                 : tk_pb_find_varint(read->process, TK_PB_PROCESS_PID));
}

/* A track that events have placed already stays where it is, or its ends would leave its begins. */
static void define_track(tk_pb_reading *reading, const tk_pb_packet *packet, tk_pb_track *track,
                         const descriptor *read)
{
    track->kind = (uint8_t)read->kind;
    track->parent = read->parent;
    track->rank = read->rank;
    track->merge_behavior = read->merge_behavior;
    if (read->name.size)
        track->name = tk_pb_keep_name(reading, read->name);
    if (read->kind == TK_PB_KIND_COUNTER)
        tk_pb_define_counter(reading, track, read->counter);
    if (track->is_placed || (read->kind != TK_PB_KIND_THREAD && read->kind != TK_PB_KIND_PROCESS))
        return;
    track->pid = pid_of(packet, read);
    track->is_placed = true;
    if (read->kind == TK_PB_KIND_PROCESS)
        return;
    track->tid = (int64_t)tk_pb_find_varint(read->thread, TK_PB_THREAD_TID);
    track->is_of_thread = track->has_thread = true;
    /* A second track with the same ids is a new thread to Perfetto, and may overlap the first. */
    if (!claim_thread(reading, track, track->tid))
        make_up_tid(reading, track);
}

void tk_pb_foresee_track(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    descriptor read;
    tk_pb_track *track = parse_descriptor(packet, &read) ? get_track(reading, read.uuid) : NULL;
    if (track && track->kind == TK_PB_KIND_UNDESCRIBED)
        define_track(reading, packet, track, &read);
}

static bool is_conflict(const tk_pb_packet *packet, const tk_pb_track *track,
                        const descriptor *read)
{
    bool has_pid = read->kind == TK_PB_KIND_THREAD || read->kind == TK_PB_KIND_PROCESS;
    return track->kind != read->kind || track->parent != read->parent ||
           track->merge_behavior != read->merge_behavior ||
           (has_pid && track->pid != pid_of(packet, read) && track->pid != GLOBAL_PID);
}

/* The first name stands, but for a track that is never merged with its siblings. */
static void rename_track(tk_pb_reading *reading, tk_pb_track *track, tk_str name)
{
    if (name.size && (!track->name.size || track->merge_behavior == TK_PB_MERGE_NEVER) &&
        !(track->counter && track->counter->is_named))
        track->name = tk_pb_keep_name(reading, name);
    if (track->has_thread && track->kind != TK_PB_KIND_THREAD)
        tk_pb_name_thread(reading, track->pid, track->tid, track->name, TK_PB_NAME_GIVEN);
}

static void describe_owner(tk_pb_reading *reading, const tk_pb_packet *packet,
                           const tk_pb_track *track, const descriptor *read)
{
    tk_pb_owner owner = {
        .pid = pid_of(packet, read), .track_name = read->name, .rank = track->rank};
    if (read->thread.data) {
        owner.tid = track->kind == TK_PB_KIND_THREAD && track->pid == owner.pid
                        ? track->tid
                        : (int64_t)tk_pb_find_varint(read->thread, TK_PB_THREAD_TID);
        owner.chrome = read->chrome_thread;
        owner.has_rank = read->has_rank && reading->ranks_threads;
        tk_pb_describe_thread(reading, packet->sequence, read->thread, &owner);
    } else if (read->process.data) {
        owner.chrome = read->chrome_process;
        owner.has_rank = read->has_rank && reading->ranks_processes;
        tk_pb_describe_process(reading, read->process, &owner);
    }
}

void tk_pb_read_track_descriptor(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    descriptor read;
    if (!parse_descriptor(packet, &read)) {
        reading->is_broken = true;
        return;
    }
    tk_pb_track *track = get_track(reading, read.uuid);
    if (!track)
        return;
    if (read.uuid == 0) {
        reading->ranks_processes |= read.ranks_processes;
        reading->ranks_threads |= read.ranks_threads;
    }
    if (track->kind == TK_PB_KIND_UNDESCRIBED)
        define_track(reading, packet, track, &read);
    track->is_announced = true;
    if (is_conflict(packet, track, &read))
        tk_pb_diagnose(reading, TK_PB_FAULT(TRACK_CONFLICT));
    else
        rename_track(reading, track, read.name);
    describe_owner(reading, packet, track, &read);
}

/* The track as the whole file describes it, or NULL. */
static tk_pb_track *find_described(tk_pb_reading *reading, uint64_t uuid)
{
    do {
        tk_pb_track **slot = tk_word_map_find(&reading->tracks, uuid);
        if (slot && *slot && (*slot)->kind != TK_PB_KIND_UNDESCRIBED)
            return *slot;
    } while (tk_pb_look_ahead(reading));
    return NULL;
}

/* A track belongs to the nearest thread or process among its ancestors, or is global. */
static void place_track(tk_pb_reading *reading, tk_pb_track *track)
{
    const tk_pb_track *owner = track->uuid ? find_described(reading, track->uuid) : NULL;
    for (int depth = 0; owner && !owner->is_placed && owner->parent; depth++) {
        owner = depth < DEEPEST_TRACK ? find_described(reading, owner->parent) : NULL;
        if (!owner)
            tk_pb_diagnose(reading, TK_PB_FAULT(TRACK_PARENT));
    }
    if (owner && owner->is_placed) {
        track->pid = owner->pid;
        track->tid = owner->tid;
        track->is_of_thread = owner->is_of_thread;
    } else {
        track->pid = GLOBAL_PID;
    }
    track->is_placed = true;
}

tk_pb_track *tk_pb_find_track(tk_pb_reading *reading, const tk_pb_packet *packet, uint64_t uuid)
{
    uuid = uuid_on_machine(packet, uuid);
    tk_pb_track **slot = tk_word_map_find(&reading->tracks, uuid);
    tk_pb_track *track = slot && *slot ? *slot : get_track(reading, uuid);
    if (TK_UNLIKELY(track && !track->is_placed))
        place_track(reading, track);
    return track;
}

void tk_pb_name_owner(tk_pb_reading *reading, const tk_pb_track *track)
{
    if (track->pid == GLOBAL_PID)
        tk_pb_name_process(reading, GLOBAL_PID, TK_STR("Global tracks"), TK_PB_NAME_GUESSED);
}

void tk_pb_make_thread(tk_pb_reading *reading, tk_pb_track *track, tk_str event_name)
{
    make_up_tid(reading, track);
    tk_pb_name_owner(reading, track);
    tk_str name = track->name.size ? track->name
                  : track->uuid    ? event_name
                                   : TK_STR("Default track");
    tk_pb_name_thread(reading, track->pid, track->tid, name, TK_PB_NAME_GUESSED);
    if (track->rank && track->kind != TK_PB_KIND_PROCESS)
        tk_pb_rank_thread(reading, track->pid, track->tid, track->rank);
}
