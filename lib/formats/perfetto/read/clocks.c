/* Sums of times wrap, as they do in the producers: a negative step is a very large one. */
#include "formats/perfetto/read/clocks.h"

#include <stdlib.h>

#include "formats/perfetto/read/passthrough.h"
#include "formats/perfetto/read/sequences.h"
#include "model/wall_clock.h"

enum {
    MOST_TIED = 32 /* of the clocks in one snapshot, and of those that a search looks at */
};

typedef struct clock_value {
    int64_t time;
    uint64_t snapshot;
} clock_value;

typedef struct machine_clock {
    uint64_t unit;
    TK_ARRAY(clock_value) values;
    struct machine_clock *peers[MOST_TIED]; /* that some snapshot holds with it */
    size_t peer_count;
} machine_clock;

typedef struct snapshot {
    tk_pb_sequence_clock clocks[MOST_TIED];
    size_t count;
    uint32_t primary;
} snapshot;

static uint64_t key_of(const tk_pb_packet *packet, uint32_t id)
{
    return (uint64_t)packet->machine_id << 32 | id;
}

static machine_clock *find_clock(const tk_pb_reading *reading, uint64_t key)
{
    machine_clock **slot = tk_word_map_find(&reading->clocks, key);
    return slot ? *slot : NULL;
}

static bool parse_snapshot(tk_str bytes, snapshot *taken)
{
    taken->count = 0;
    taken->primary = 0;
    tk_pb_cursor fields = tk_pb_open(bytes);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_VARINT(TK_PB_SNAPSHOT_PRIMARY_CLOCK))
            taken->primary = (uint32_t)field.value;
        if (field.tag != TK_PB_BYTES(TK_PB_SNAPSHOT_CLOCKS) || taken->count == MOST_TIED)
            continue;
        tk_str clock = tk_pb_bytes(field);
        if (!tk_pb_is_message(clock))
            return false;
        uint64_t unit = tk_pb_find_varint(clock, TK_PB_CLOCK_UNIT_NS);
        taken->clocks[taken->count++] = (tk_pb_sequence_clock){
            .id = (uint32_t)tk_pb_find_varint(clock, TK_PB_CLOCK_ID),
            .unit = unit ? unit : 1,
            .last = tk_pb_find_varint(clock, TK_PB_CLOCK_TIMESTAMP),
            .is_incremental = tk_pb_find_varint(clock, TK_PB_CLOCK_IS_INCREMENTAL)};
    }
    return tk_pb_at_end(fields);
}

static uint64_t nanoseconds(const tk_pb_sequence_clock *clock)
{
    return clock->last * clock->unit;
}

static machine_clock *add_value(tk_pb_reading *reading, uint64_t key,
                                const tk_pb_sequence_clock *read)
{
    machine_clock **slot = tk_pb_check(reading, tk_word_map_get(&reading->clocks, key, NULL));
    if (slot && !*slot)
        *slot = tk_pb_check(reading, tk_budget_alloc(&reading->budget, sizeof **slot));
    machine_clock *clock = slot ? *slot : NULL;
    clock_value value = {(int64_t)nanoseconds(read), reading->trace_clock.snapshots};
    if (!clock || !tk_budget_take(&reading->budget, 2 * sizeof value) ||
        !TK_PUSH(clock->values, value))
        return tk_pb_check(reading, NULL);
    clock->unit = read->unit;
    reading->trace_clock.has_units |= read->unit != 1;
    return clock;
}

static void add_peer(machine_clock *clock, machine_clock *peer)
{
    for (size_t index = 0; index < clock->peer_count; index++) {
        if (clock->peers[index] == peer)
            return;
    }
    if (clock != peer && clock->peer_count < MOST_TIED)
        clock->peers[clock->peer_count++] = peer;
}

static void tie_machine_clocks(tk_pb_reading *reading, const tk_pb_packet *packet,
                               const snapshot *taken)
{
    const tk_pb_sequence_clock *read[MOST_TIED];
    size_t count = 0;
    for (size_t index = 0; index < taken->count; index++) {
        if (!tk_pb_is_sequence_clock(taken->clocks[index].id))
            read[count++] = &taken->clocks[index];
    }
    /* Each clear of a sequence brings a snapshot with one such clock, which ties nothing. */
    if (count == 0 || (count == 1 && read[0]->unit == 1))
        return;
    reading->trace_clock.snapshots++;
    reading->trace_clock.recent.clock = 0;
    machine_clock *clocks[MOST_TIED];
    for (size_t index = 0; index < count; index++) {
        if (!(clocks[index] = add_value(reading, key_of(packet, read[index]->id), read[index])))
            return;
        for (size_t other = 0; other < index; other++) {
            add_peer(clocks[index], clocks[other]);
            add_peer(clocks[other], clocks[index]);
        }
    }
}

static uint32_t trace_clock_id(const tk_pb_reading *reading)
{
    return reading->trace_clock.id ? reading->trace_clock.id : TK_PB_BOOTTIME;
}

/* The best clock of the machine that the snapshot tells, and its time. 0 if it tells none. */
static uint32_t find_base(tk_pb_reading *reading, tk_pb_sequence_clocks *known,
                          const snapshot *taken, uint64_t *time)
{
    uint32_t base = 0;
    unsigned best = 0;
    for (const tk_pb_sequence_clock *read = taken->clocks; read < taken->clocks + taken->count;
         read++) {
        const tk_pb_sequence_clock *earlier = tk_pb_find_sequence_clock(known, read->id);
        unsigned rank = tk_pb_is_sequence_clock(read->id) ? earlier && earlier->base_id != read->id
                        : read->id == trace_clock_id(reading) ? 4
                        : read->id == TK_PB_MONOTONIC         ? 3
                                                              : 2;
        if (rank > best) {
            best = rank;
            base = earlier ? earlier->base_id : read->id;
            *time = nanoseconds(read) + (earlier ? earlier->offset : 0);
        }
    }
    return base;
}

static void tie_sequence_clocks(tk_pb_reading *reading, tk_pb_sequence_clocks *known,
                                const snapshot *taken)
{
    uint64_t base_time = 0;
    uint32_t base = find_base(reading, known, taken, &base_time);
    for (size_t index = 0; index < taken->count; index++) {
        tk_pb_sequence_clock read = taken->clocks[index];
        if (!tk_pb_is_sequence_clock(read.id))
            continue;
        read.base_id = base ? base : read.id;
        read.offset = base ? base_time - nanoseconds(&read) : 0;
        tk_pb_sequence_clock *clock = tk_pb_find_sequence_clock(known, read.id);
        if (clock)
            *clock = read;
        else if (!tk_budget_take(&reading->budget, 8 * sizeof read) || !TK_PUSH(*known, read))
            tk_fail_memory(reading->error);
    }
}

static void note_unix_base(tk_pb_reading *reading, const snapshot *taken)
{
    const tk_pb_sequence_clock *real = NULL;
    const tk_pb_sequence_clock *own = NULL;
    for (size_t index = 0; index < taken->count; index++) {
        real = taken->clocks[index].id == TK_PB_REALTIME ? &taken->clocks[index] : real;
        own = taken->clocks[index].id == trace_clock_id(reading) ? &taken->clocks[index] : own;
    }
    if (!real || !own || reading->trace_clock.has_unix_base)
        return;
    reading->trace_clock.unix_base = (int64_t)(nanoseconds(real) - nanoseconds(own));
    reading->trace_clock.has_unix_base = tk_is_unix_time(reading->trace_clock.unix_base);
}

/* A cut needs those that tie the trace's clock to another of the machine. */
static void pass_on(tk_pb_reading *reading, const tk_pb_packet *packet, const snapshot *taken)
{
    const tk_pb_sequence_clock *own = NULL;
    bool has_other = false;
    for (size_t index = 0; index < taken->count; index++) {
        const tk_pb_sequence_clock *clock = &taken->clocks[index];
        if (clock->id == trace_clock_id(reading))
            own = clock;
        else
            has_other |= !tk_pb_is_sequence_clock(clock->id);
    }
    if (own && has_other)
        tk_pb_pass_snapshot(reading, packet, (int64_t)nanoseconds(own));
}

void tk_pb_read_snapshot(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    snapshot taken;
    if (!parse_snapshot(packet->snapshot, &taken)) {
        reading->is_broken = true;
        return;
    }
    if (!reading->trace_clock.id && !packet->machine_id && !tk_pb_is_sequence_clock(taken.primary))
        reading->trace_clock.id = taken.primary;
    if (!reading->trace_clock.has_all_snapshots)
        tie_machine_clocks(reading, packet, &taken);
    tie_sequence_clocks(reading, &packet->sequence->clocks, &taken);
    if (packet->machine_id)
        return;
    if (!tk_pb_is_noted(reading, packet))
        note_unix_base(reading, &taken);
    pass_on(reading, packet, &taken);
}

void tk_pb_lose_steps(tk_pb_sequence_clocks *clocks)
{
    for (size_t index = 0; index < clocks->count; index++)
        clocks->items[index].is_lost = clocks->items[index].is_incremental;
}

static int compare_snapshots(const void *a, const void *b)
{
    uint64_t first = ((const clock_value *)a)->snapshot;
    uint64_t second = ((const clock_value *)b)->snapshot;
    return (first > second) - (first < second);
}

/* Takes the latest snapshot of both clocks that is not after the time, or else the first. */
static void hop(const machine_clock *from, const machine_clock *to, int64_t start,
                tk_pb_conversion *conversion)
{
    const clock_value *values = from->values.items;
    size_t count = from->values.count;
    int64_t time = (int64_t)((uint64_t)start + conversion->offset);
    size_t after = 0;
    for (size_t end = count; after < end;) {
        size_t middle = after + (end - after) / 2;
        if (values[middle].time <= time)
            after = middle + 1;
        else
            end = middle;
    }
    int64_t back = after ? tk_subtract_clamped(time, values[after - 1].time) : INT64_MAX;
    int64_t ahead = after < count ? tk_subtract_clamped(values[after].time, time) - 1 : INT64_MAX;
    conversion->first = TK_MAX(conversion->first, tk_subtract_clamped(start, back));
    conversion->last = TK_MIN(conversion->last, tk_add_clamped(start, ahead));
    for (size_t tried = 0; tried < count; tried++) {
        const clock_value *own = &values[tried < after ? after - 1 - tried : tried];
        const clock_value *other =
            bsearch(own, to->values.items, to->values.count, sizeof *own, compare_snapshots);
        if (other) {
            conversion->offset += (uint64_t)other->time - (uint64_t)own->time;
            return;
        }
    }
}

/* Searches breadth first from the trace's clock, so that the way has the fewest hops. */
static bool find_conversion(const machine_clock *from, const machine_clock *trace, int64_t time,
                            tk_pb_conversion *conversion)
{
    struct {
        const machine_clock *clock;
        size_t next; /* on the way to the trace's */
    } found[MOST_TIED] = {{trace, 0}};
    size_t count = 1;
    size_t at = 0;
    for (; at < count && found[at].clock != from; at++) {
        for (size_t index = 0; index < found[at].clock->peer_count && count < MOST_TIED; index++) {
            size_t seen = 0;
            found[count].clock = found[at].clock->peers[index];
            found[count].next = at;
            while (found[seen].clock != found[count].clock)
                seen++;
            count += seen == count;
        }
    }
    if (at == count)
        return false;
    for (; at > 0; at = found[at].next)
        hop(found[at].clock, found[found[at].next].clock, time, conversion);
    return true;
}

bool tk_pb_convert_time(tk_pb_reading *reading, const tk_pb_packet *packet, uint32_t clock_id,
                        int64_t *time)
{
    tk_pb_trace_clock *trace = &reading->trace_clock;
    uint64_t key = key_of(packet, clock_id);
    if (clock_id == trace_clock_id(reading)) {
        trace->id = clock_id;
        return true;
    }
    if (trace->recent.clock != key || *time < trace->recent.first || *time > trace->recent.last) {
        const machine_clock *from = find_clock(reading, key);
        const machine_clock *to = find_clock(reading, key_of(packet, trace_clock_id(reading)));
        tk_pb_conversion conversion = {key, INT64_MIN, INT64_MAX, 0};
        if (!from || !to || !find_conversion(from, to, *time, &conversion))
            return false;
        trace->id = trace_clock_id(reading);
        trace->recent = conversion;
    }
    *time = (int64_t)((uint64_t)*time + trace->recent.offset);
    return true;
}

static void take_later_snapshots(tk_pb_reading *reading)
{
    tk_pb_look_ahead(reading);
    for (size_t index = 0; index < reading->later_snapshots.count; index++) {
        tk_pb_packet packet;
        snapshot taken;
        if (!tk_pb_parse_packet(reading->later_snapshots.items[index], &packet) ||
            !parse_snapshot(packet.snapshot, &taken))
            continue;
        if (!reading->trace_clock.id && !packet.machine_id &&
            !tk_pb_is_sequence_clock(taken.primary))
            reading->trace_clock.id = taken.primary;
        tie_machine_clocks(reading, &packet, &taken);
    }
    reading->trace_clock.has_all_snapshots = reading->has_looked_ahead;
}

static void convert_packet_time(tk_pb_reading *reading, const tk_pb_packet *packet, int64_t *time)
{
    for (;;) {
        const machine_clock *clock = reading->trace_clock.has_units && !packet->is_in_nanoseconds
                                         ? find_clock(reading, key_of(packet, packet->clock_id))
                                         : NULL;
        *time = (int64_t)(packet->timestamp * (clock ? clock->unit : 1));
        if (tk_pb_convert_time(reading, packet, packet->clock_id, time))
            return;
        if (reading->trace_clock.has_all_snapshots || tk_pb_is_sequence_clock(packet->clock_id))
            break;
        take_later_snapshots(reading);
        if (!reading->trace_clock.has_all_snapshots)
            break;
    }
    tk_pb_diagnose(reading, TK_PB_FAULT(UNLINKED_CLOCK));
}

bool tk_pb_find_packet_time(tk_pb_reading *reading, const tk_pb_packet *packet, int64_t *time)
{
    if (TK_UNLIKELY(packet->has_lost_clock)) {
        tk_pb_diagnose(reading, TK_PB_FAULT(LOST_DEFINITION));
        return false;
    }
    *time = (int64_t)packet->timestamp;
    if (packet->clock_id)
        convert_packet_time(reading, packet, time);
    return true;
}

void tk_pb_free_clocks(tk_pb_reading *reading)
{
    size_t cursor = 0;
    for (machine_clock **slot; (slot = tk_word_map_next(&reading->clocks, &cursor, NULL));) {
        if (*slot)
            free((*slot)->values.items);
        free(*slot);
    }
    tk_word_map_free(&reading->clocks);
}
