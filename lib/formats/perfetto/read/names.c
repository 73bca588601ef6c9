/* The names, labels and ranks of processes and threads. Producers repeat them often. */
#include "formats/perfetto/read/metadata.h"
#include "formats/perfetto/read/sequences.h"

#define NO_TID ((tk_id){0})

/* Chrome can leave out names, which may be private, and give these types instead. */
static const char *const process_types[] = {[1] = "Browser",
                                            "Renderer",
                                            "Utility",
                                            "SandboxHelper",
                                            [6] = "Gpu",
                                            "PpapiPlugin",
                                            "PpapiBroker",
                                            "Service: network.mojom.NetworkService",
                                            "Service: tracing.mojom.TracingService",
                                            "Service: storage.mojom.StorageService",
                                            "Service: audio.mojom.AudioService",
                                            "Service: data_decoder.mojom.DataDecoderService",
                                            [40] = "Extension Renderer"};

static const char *const thread_types[] = {[1] = "CrProcessMain",
                                           "ChromeIOThread",
                                           "ThreadPoolBackgroundWorker&",
                                           "ThreadPoolForegroundWorker&",
                                           "ThreadPoolSingleThreadForegroundBlocking&",
                                           "ThreadPoolSingleThreadBackgroundBlocking&",
                                           "ThreadPoolService",
                                           "Compositor",
                                           "VizCompositorThread",
                                           "CompositorTileWorker&",
                                           "ServiceWorkerThread&",
                                           "NetworkService",
                                           "Chrome_ChildIOThread",
                                           "Chrome_IOThread",
                                           "CrBrowserMain",
                                           "CrRendererMain",
                                           "CrUtilityMain",
                                           "CrGpuMain",
                                           "CacheThread_BlockFile",
                                           "Media",
                                           "AudioOutputDevice",
                                           "AudioInputDevice",
                                           "GpuMemoryThread",
                                           "GpuVSyncThread",
                                           [32] = "GpuWatchdog",
                                           [50] = "MemoryInfra",
                                           "StackSamplingProfiler"};

static tk_str name_of_type(const char *const *names, size_t count, uint64_t type)
{
    return type < count && names[type] ? tk_str_from(names[type]) : TK_STR("");
}

/* What is kept of the last value is its hash, above its rank. */
static void say(tk_pb_reading *reading, tk_str what, int64_t pid, tk_id tid, tk_arg value,
                tk_pb_name_rank rank)
{
    bool is_text = value.type == TRACEKIT_TYPE_STRING;
    if (is_text && !value.text.size)
        return;
    uint64_t hash = is_text ? tk_hash_bytes(value.text.data, value.text.size, 0) : value.word;
    uint64_t subject = tk_pb_subject(what, pid, (uint64_t)tid.number);
    bool is_first;
    uint64_t *last = tk_pb_check(reading, tk_word_map_get(&reading->subjects, subject, &is_first));
    if (!last || (*last & 3) > rank)
        return;
    bool is_same = !is_first && (*last & ~UINT64_C(3)) == hash << 2;
    *last = hash << 2 | rank;
    if (is_same)
        return;
    if (is_text)
        value.text = tk_pb_copy(reading, value.text);
    tk_event *event = tk_pb_add_event(reading, TRACEKIT_PHASE_METADATA);
    if (!event)
        return;
    event->flags = TK_HAS_NAME;
    event->name = what;
    event->pid = tk_id_of(pid);
    event->tid = tid;
    tk_event_set_arg(event, value, &reading->batch->arena);
}

void tk_pb_name_process(tk_pb_reading *reading, int64_t pid, tk_str name, tk_pb_name_rank rank)
{
    say(reading, TK_STR("process_name"), pid, NO_TID, tk_arg_of_string(TK_STR("name"), name), rank);
}

void tk_pb_name_thread(tk_pb_reading *reading, int64_t pid, int64_t tid, tk_str name,
                       tk_pb_name_rank rank)
{
    say(reading, TK_STR("thread_name"), pid, tk_id_of(tid), tk_arg_of_string(TK_STR("name"), name),
        rank);
}

void tk_pb_rank_thread(tk_pb_reading *reading, int64_t pid, int64_t tid, int32_t rank)
{
    say(reading, TK_STR("thread_sort_index"), pid, tk_id_of(tid),
        tk_arg_of_int(TK_STR("sort_index"), rank), TK_PB_NAME_GIVEN);
}

void tk_pb_join(tk_buffer *text, tk_str message, uint32_t number)
{
    tk_pb_cursor fields = tk_pb_open(message);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag != TK_PB_BYTES(number))
            continue;
        if (text->size)
            tk_buffer_add_byte(text, ',');
        tk_buffer_add_str(text, tk_pb_bytes(field));
    }
}

/* A rank has had three homes over the years. */
static bool find_rank(const tk_pb_owner *owner, uint32_t in_chrome, tk_str descriptor,
                      uint32_t in_descriptor, int32_t *rank)
{
    tk_pb_field field = {.value = (uint64_t)owner->rank};
    bool is_found = owner->has_rank || tk_pb_find(owner->chrome, TK_PB_VARINT(in_chrome), &field) ||
                    tk_pb_find(descriptor, TK_PB_VARINT(in_descriptor), &field);
    *rank = (int32_t)field.value;
    return is_found;
}

/* The first word of a command line, which may also come as one string with NULs in it. */
static tk_str command_of(tk_str message, uint32_t number)
{
    tk_pb_cursor fields = tk_pb_open(message);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_BYTES(number))
            return tk_str_of(field.data, strnlen(field.data, (size_t)field.value));
    }
    return TK_STR("");
}

void tk_pb_describe_process(tk_pb_reading *reading, tk_str descriptor, const tk_pb_owner *owner)
{
    uint64_t type = tk_pb_find_varint(owner->chrome, TK_PB_CHROME_PROCESS_TYPE);
    type = type ? type : tk_pb_find_varint(descriptor, TK_PB_PROCESS_CHROME_TYPE);
    tk_str name = tk_pb_find_bytes(descriptor, TK_PB_PROCESS_NAME);
    tk_pb_name_rank name_rank = name.size ? TK_PB_NAME_GIVEN : TK_PB_NAME_GUESSED;
    name = name.size ? name : name_of_type(process_types, TK_COUNT(process_types), type);
    name = name.size ? name : owner->track_name;
    name = name.size ? name : command_of(descriptor, TK_PB_PROCESS_CMDLINE);
    tk_pb_name_process(reading, owner->pid, name, name_rank);

    reading->text.size = 0;
    tk_pb_join(&reading->text, descriptor, TK_PB_PROCESS_LABELS);
    say(reading, TK_STR("process_labels"), owner->pid, NO_TID,
        tk_arg_of_string(TK_STR("labels"), tk_buffer_str(&reading->text)), TK_PB_NAME_GIVEN);
    int32_t rank;
    if (find_rank(owner, TK_PB_CHROME_PROCESS_SORT_INDEX, descriptor, TK_PB_PROCESS_SORT_INDEX,
                  &rank))
        say(reading, TK_STR("process_sort_index"), owner->pid, NO_TID,
            tk_arg_of_int(TK_STR("sort_index"), rank), TK_PB_NAME_GIVEN);
}

void tk_pb_describe_thread(tk_pb_reading *reading, tk_pb_sequence *sequence, tk_str descriptor,
                           const tk_pb_owner *owner)
{
    uint64_t type = tk_pb_find_varint(owner->chrome, TK_PB_CHROME_THREAD_TYPE);
    type = type ? type : tk_pb_find_varint(descriptor, TK_PB_THREAD_CHROME_TYPE);
    tk_str name = tk_pb_find_bytes(descriptor, TK_PB_THREAD_NAME);
    tk_pb_name_rank name_rank = name.size ? TK_PB_NAME_GIVEN : TK_PB_NAME_GUESSED;
    name = name.size ? name : name_of_type(thread_types, TK_COUNT(thread_types), type);
    tk_pb_name_thread(reading, owner->pid, owner->tid, name.size ? name : owner->track_name,
                      name_rank);
    int32_t rank;
    if (find_rank(owner, TK_PB_CHROME_THREAD_SORT_INDEX, descriptor, TK_PB_THREAD_SORT_INDEX,
                  &rank))
        tk_pb_rank_thread(reading, owner->pid, owner->tid, rank);

    sequence->has_thread = true;
    sequence->pid = owner->pid;
    sequence->tid = owner->tid;
    tk_pb_field time = {0};
    if (tk_pb_find(descriptor, TK_PB_VARINT(TK_PB_THREAD_BASE_TIME_US), &time) ||
        !(sequence->bases.is_known || sequence->may_lack_values))
        sequence->bases = (tk_pb_bases){
            (int64_t)time.value,
            (int64_t)tk_pb_find_varint(descriptor, TK_PB_THREAD_BASE_THREAD_TIME_US),
            (int64_t)tk_pb_find_varint(descriptor, TK_PB_THREAD_BASE_INSTRUCTIONS), true};
}

void tk_pb_read_old_descriptor(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_str descriptor = tk_pb_bytes(packet->payload);
    tk_pb_owner owner = {.pid = tk_pb_pid(packet, tk_pb_find_varint(descriptor, TK_PB_THREAD_PID)),
                         .tid = (int64_t)tk_pb_find_varint(descriptor, TK_PB_THREAD_TID)};
    if (!tk_pb_is_message(descriptor))
        reading->is_broken = true;
    else if (tk_pb_number(packet->payload) == TK_PB_PACKET_THREAD_DESCRIPTOR)
        tk_pb_describe_thread(reading, packet->sequence, descriptor, &owner);
    else
        tk_pb_describe_process(reading, descriptor, &owner);
}

void tk_pb_read_process_tree(tk_pb_reading *reading, const tk_pb_packet *packet)
{
    tk_pb_cursor fields = tk_pb_open(tk_pb_bytes(packet->payload));
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        bool is_thread = field.tag == TK_PB_BYTES(TK_PB_TREE_THREADS);
        if (!is_thread && field.tag != TK_PB_BYTES(TK_PB_TREE_PROCESSES))
            continue;
        tk_str task = tk_pb_bytes(field);
        uint64_t id = tk_pb_find_varint(task, TK_PB_TREE_ID);
        if (!tk_pb_is_message(task))
            reading->is_broken = true;
        else if (is_thread)
            tk_pb_name_thread(
                reading, tk_pb_pid(packet, tk_pb_find_varint(task, TK_PB_TREE_THREAD_PID)),
                (int32_t)id, tk_pb_find_bytes(task, TK_PB_TREE_THREAD_NAME), TK_PB_NAME_OF_COMMAND);
        else
            tk_pb_name_process(reading, tk_pb_pid(packet, id),
                               command_of(task, TK_PB_TREE_PROCESS_CMDLINE), TK_PB_NAME_OF_COMMAND);
    }
    tk_pb_close(reading, fields);
}
