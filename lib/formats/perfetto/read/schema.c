#include "formats/perfetto/read/schema.h"

#include "base/number_parse.h"
#include "base/text_parts.h"
#include "formats/perfetto/read/reading.h"

#define PACKAGE TK_STR("perfetto.protos")

/* The fields of protobuf's own descriptors. */
enum {
    EXTENSIONS_SET = 1,
    EXTENSIONS_GZIPPED_SET = 2,
    SET_FILES = 1,
    FILE_PACKAGE = 2,
    FILE_MESSAGES = 4,
    FILE_ENUMS = 5,
    FILE_EXTENSIONS = 7,
    MESSAGE_FIELDS = 2,
    MESSAGE_MESSAGES = 3,
    MESSAGE_ENUMS = 4,
    MESSAGE_EXTENSIONS = 6,
    NAME = 1,
    FIELD_EXTENDEE = 2,
    FIELD_NUMBER = 3,
    FIELD_LABEL = 4,
    FIELD_TYPE = 5,
    FIELD_TYPE_NAME = 6,
    LABEL_REPEATED = 3,
    ENUM_VALUES = 2,
    VALUE_NUMBER = 2,

    DEEPEST_MESSAGE = 100
};

/*
 * The types that Chrome leaves out of its descriptors. A member is [NUMBER=]NAME[:TYPE], and
 * without a number follows the one before. A type is a letter of `letters`, a message's name, or #
 * and an enum's name; a * before it makes a list.
 */
static const struct {
    const char *type;
    const char *members;
} built_in[] = {
    {"TrackEvent",
     "21=log_message:LogMessage 24=cc_scheduler_state:ChromeCompositorSchedulerState "
     "chrome_user_event:ChromeUserEvent chrome_keyed_service:ChromeKeyedService "
     "chrome_legacy_ipc:ChromeLegacyIpc chrome_histogram_sample:ChromeHistogramSample "
     "chrome_latency_info:ChromeLatencyInfo 32=chrome_frame_reporter:ChromeFrameReporter "
     "35=chrome_message_pump:ChromeMessagePump 38=chrome_mojo_event_info:ChromeMojoEventInfo "
     "chrome_application_state_info:ChromeApplicationStateInfo "
     "chrome_renderer_scheduler_state:ChromeRendererSchedulerState "
     "chrome_window_handle_event_info:ChromeWindowHandleEventInfo "
     "43=chrome_content_settings_event_info:ChromeContentSettingsEventInfo "
     "49=chrome_active_processes:ChromeActiveProcesses screenshot:Screenshot"},
    {"SourceLocation", "1=iid:u file_name:s function_name:s line_number:u"},
    {"TaskExecution", "1=posted_from_iid:u"},
    {"LogMessage", "1=source_location_iid:u message_iid:L priority:#LogMessage.Priority"},
    {"LogMessage.Priority", "PRIO_UNSPECIFIED PRIO_UNUSED PRIO_VERBOSE PRIO_DEBUG PRIO_INFO "
                            "PRIO_WARN PRIO_ERROR PRIO_FATAL"},
    {"ChromeUserEvent", "1=action:s action_hash:u"},
    {"ChromeKeyedService", "1=name:s"},
    {"ChromeLegacyIpc", "1=message_class:i message_line:u"},
    {"ChromeHistogramSample", "1=name_hash:u name:s sample:i name_iid:H"},
    {"ChromeLatencyInfo", "1=trace_id:i step:#ChromeLatencyInfo.Step frame_tree_node_id:i "
                          "component_info:*ChromeLatencyInfo.ComponentInfo is_coalesced:b "
                          "gesture_scroll_id:i touch_id:i"},
    {"ChromeLatencyInfo.ComponentInfo", "1=component_type:i time_us:u"},
    {"ChromeLatencyInfo.Step",
     "STEP_UNSPECIFIED STEP_HANDLE_INPUT_EVENT_MAIN_COMMIT STEP_MAIN_THREAD_SCROLL_UPDATE "
     "STEP_SEND_INPUT_EVENT_UI STEP_HANDLE_INPUT_EVENT_MAIN STEP_HANDLE_INPUT_EVENT_IMPL "
     "STEP_SWAP_BUFFERS STEP_DRAW_AND_SWAP STEP_DID_HANDLE_INPUT_AND_OVERSCROLL "
     "STEP_HANDLED_INPUT_EVENT_MAIN_OR_IMPL STEP_HANDLED_INPUT_EVENT_IMPL "
     "STEP_FINISHED_SWAP_BUFFERS"},
    {"ChromeFrameReporter",
     "1=state:#ChromeFrameReporter.State reason:#ChromeFrameReporter.FrameDropReason "
     "frame_source:u frame_sequence:u affects_smoothness:b "
     "scroll_state:#ChromeFrameReporter.ScrollState has_main_animation:b "
     "has_compositor_animation:b has_smooth_input_main:b has_missing_content:b "
     "layer_tree_host_id:u has_high_latency:b frame_type:#ChromeFrameReporter.FrameType "
     "high_latency_contribution_stage:*s"},
    {"ChromeFrameReporter.State",
     "STATE_NO_UPDATE_DESIRED STATE_PRESENTED_ALL STATE_PRESENTED_PARTIAL STATE_DROPPED"},
    {"ChromeFrameReporter.FrameDropReason",
     "REASON_UNSPECIFIED REASON_DISPLAY_COMPOSITOR REASON_MAIN_THREAD REASON_CLIENT_COMPOSITOR"},
    {"ChromeFrameReporter.ScrollState",
     "SCROLL_NONE SCROLL_MAIN_THREAD SCROLL_COMPOSITOR_THREAD SCROLL_UNKNOWN"},
    {"ChromeFrameReporter.FrameType", "FORKED BACKFILL"},
    {"ChromeMessagePump", "1=sent_messages_in_queue:b io_handler_location_iid:u"},
    {"ChromeMojoEventInfo",
     "1=watcher_notify_interface_tag:s ipc_hash:u mojo_interface_tag:s "
     "mojo_interface_method_iid:u is_reply:b payload_size:u data_num_bytes:u"},
    {"ChromeApplicationStateInfo",
     "1=application_state:#ChromeApplicationStateInfo.ChromeApplicationState"},
    {"ChromeApplicationStateInfo.ChromeApplicationState",
     "APPLICATION_STATE_UNKNOWN APPLICATION_STATE_HAS_RUNNING_ACTIVITIES "
     "APPLICATION_STATE_HAS_PAUSED_ACTIVITIES APPLICATION_STATE_HAS_STOPPED_ACTIVITIES "
     "APPLICATION_STATE_HAS_DESTROYED_ACTIVITIES"},
    {"ChromeRendererSchedulerState", "1=rail_mode:#ChromeRAILMode is_backgrounded:b is_hidden:b"},
    {"ChromeRAILMode",
     "RAIL_MODE_NONE RAIL_MODE_RESPONSE RAIL_MODE_ANIMATION RAIL_MODE_IDLE RAIL_MODE_LOAD"},
    {"ChromeWindowHandleEventInfo", "1=dpi:u message_id:u hwnd_ptr:x"},
    {"ChromeContentSettingsEventInfo", "1=number_of_exceptions:u"},
    {"ChromeActiveProcesses", "1=pid:*i"},
    {"Screenshot", "1=jpg_image:y"},
};

static const tk_pb_member letters[128] = {
    ['i'] = {.type = TK_PB_OF_INT64},
    ['u'] = {.type = TK_PB_OF_UINT64},
    ['x'] = {.type = TK_PB_OF_FIXED64},
    ['b'] = {.type = TK_PB_OF_BOOL},
    ['s'] = {.type = TK_PB_OF_STRING},
    ['y'] = {.type = TK_PB_OF_BYTES},
    ['L'] = {.type = TK_PB_OF_UINT64, .table = TK_PB_INTERNED_LOG_BODIES},
    ['H'] = {.type = TK_PB_OF_UINT64, .table = TK_PB_INTERNED_HISTOGRAM_NAMES}};

uint64_t tk_pb_type_id(uint64_t scope, tk_str name)
{
    while (name.size) {
        tk_str part = tk_take_until(&name, '.');
        scope = part.size ? tk_hash_bytes(part.data, part.size, scope) : 0;
    }
    return scope;
}

void tk_pb_schema_init(tk_pb_schema *schema, tk_budget *budget)
{
    uint64_t package = tk_pb_type_id(0, PACKAGE);
    *schema = (tk_pb_schema){.members = TK_WORD_MAP_WITHIN(budget, tk_pb_member),
                             .track_event = tk_pb_type_id(package, TK_STR("TrackEvent")),
                             .annotation = tk_pb_type_id(package, TK_STR("DebugAnnotation")),
                             .location = tk_pb_type_id(package, TK_STR("SourceLocation"))};
}

void tk_pb_schema_free(tk_pb_schema *schema)
{
    tk_word_map_free(&schema->members);
}

static bool ends_with(tk_str text, tk_str end)
{
    return text.size >= end.size &&
           tk_str_equal(tk_str_of(text.data + text.size - end.size, end.size), end);
}

static void define(tk_pb_reading *reading, uint64_t type_id, int64_t number, tk_pb_member member)
{
    bool is_new;
    uint64_t key = tk_hash_pair(type_id, (uint64_t)number);
    tk_pb_member *kept =
        tk_pb_check(reading, tk_word_map_get(&reading->schema.members, key, &is_new));
    if (!kept || !is_new)
        return;
    /* No descriptor says which numbers are interned ids, but the names follow a custom. */
    if (ends_with(member.name, TK_STR("location_iid")) || TK_STR_IS(member.name, "posted_from_iid"))
        member.table = TK_PB_INTERNED_SOURCE_LOCATIONS;
    member.name = tk_arena_copy(&reading->kept, member.name);
    *kept = member;
}

static tk_pb_member built_in_member(uint64_t package, tk_str type)
{
    bool is_repeated = type.size && type.data[0] == '*';
    type = tk_str_of(type.data + is_repeated, type.size - is_repeated);
    tk_pb_member member = type.size == 1 ? letters[(int)type.data[0]] : (tk_pb_member){0};
    if (type.size > 1) {
        bool is_enum = type.data[0] == '#';
        member.type = is_enum ? TK_PB_OF_ENUM : TK_PB_OF_MESSAGE;
        member.type_id =
            tk_pb_type_id(package, tk_str_of(type.data + is_enum, type.size - is_enum));
    }
    member.is_repeated = is_repeated;
    return member;
}

static void define_built_in(tk_pb_reading *reading)
{
    uint64_t package = tk_pb_type_id(0, PACKAGE);
    for (size_t row = 0; row < TK_COUNT(built_in); row++) {
        uint64_t type_id = tk_pb_type_id(package, tk_str_from(built_in[row].type));
        int64_t number = 0;
        for (tk_str rest = tk_str_from(built_in[row].members); rest.size; number++) {
            tk_str word = tk_take_until(&rest, ' ');
            if (tk_is_digit(word.data[0]))
                tk_parse_int(tk_take_until(&word, '='), &number);
            tk_str name = tk_take_until(&word, ':');
            tk_pb_member member = built_in_member(package, word);
            member.name = name;
            define(reading, type_id, number, member);
        }
    }
}

tk_pb_member tk_pb_find_member(tk_pb_reading *reading, uint64_t type_id, int64_t number)
{
    if (!reading->schema.members.count)
        define_built_in(reading);
    do {
        const tk_pb_member *member =
            tk_word_map_find(&reading->schema.members, tk_hash_pair(type_id, (uint64_t)number));
        if (member)
            return *member;
    } while (type_id && tk_pb_look_ahead(reading));
    return (tk_pb_member){0};
}

/* protoc gives full names. Others are taken to lie in the package. */
static void define_field(tk_pb_reading *reading, uint64_t package, uint64_t owner, tk_str field)
{
    tk_str extendee = tk_pb_find_bytes(field, FIELD_EXTENDEE);
    uint64_t type = tk_pb_find_varint(field, FIELD_TYPE);
    tk_pb_member member = {.name = tk_pb_find_bytes(field, NAME),
                           .type_id =
                               tk_pb_type_id(package, tk_pb_find_bytes(field, FIELD_TYPE_NAME)),
                           .type = type <= TK_PB_OF_SINT64 ? (uint8_t)type : TK_PB_OF_UNKNOWN,
                           .is_repeated = tk_pb_find_varint(field, FIELD_LABEL) == LABEL_REPEATED};
    if (member.name.size)
        define(reading, extendee.size ? tk_pb_type_id(package, extendee) : owner,
               (int64_t)tk_pb_find_varint(field, FIELD_NUMBER), member);
}

static void define_enum(tk_pb_reading *reading, uint64_t scope, tk_str bytes)
{
    uint64_t type_id = tk_pb_type_id(scope, tk_pb_find_bytes(bytes, NAME));
    tk_pb_cursor fields = tk_pb_open(bytes);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_BYTES(ENUM_VALUES))
            define(reading, type_id, (int32_t)tk_pb_find_varint(tk_pb_bytes(field), VALUE_NUMBER),
                   (tk_pb_member){.name = tk_pb_find_bytes(tk_pb_bytes(field), NAME)});
    }
    tk_pb_close(reading, fields);
}

static void define_message(tk_pb_reading *reading, uint64_t package, uint64_t scope, tk_str bytes,
                           unsigned depth)
{
    uint64_t type_id = tk_pb_type_id(scope, tk_pb_find_bytes(bytes, NAME));
    tk_pb_cursor fields = tk_pb_open(bytes);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_BYTES(MESSAGE_FIELDS) ||
            field.tag == TK_PB_BYTES(MESSAGE_EXTENSIONS))
            define_field(reading, package, type_id, tk_pb_bytes(field));
        else if (field.tag == TK_PB_BYTES(MESSAGE_ENUMS))
            define_enum(reading, type_id, tk_pb_bytes(field));
        else if (field.tag == TK_PB_BYTES(MESSAGE_MESSAGES) && depth < DEEPEST_MESSAGE)
            define_message(reading, package, type_id, tk_pb_bytes(field), depth + 1);
    }
    tk_pb_close(reading, fields);
}

static void define_file(tk_pb_reading *reading, tk_str file)
{
    uint64_t package = tk_pb_type_id(0, tk_pb_find_bytes(file, FILE_PACKAGE));
    tk_pb_cursor fields = tk_pb_open(file);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_BYTES(FILE_MESSAGES))
            define_message(reading, package, package, tk_pb_bytes(field), 0);
        else if (field.tag == TK_PB_BYTES(FILE_ENUMS))
            define_enum(reading, package, tk_pb_bytes(field));
        else if (field.tag == TK_PB_BYTES(FILE_EXTENSIONS))
            define_field(reading, package, package, tk_pb_bytes(field));
    }
    tk_pb_close(reading, fields);
}

static void define_set(tk_pb_reading *reading, tk_str set)
{
    tk_pb_cursor fields = tk_pb_open(set);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_BYTES(SET_FILES))
            define_file(reading, tk_pb_bytes(field));
    }
    tk_pb_close(reading, fields);
}

static void define_gzipped_set(tk_pb_reading *reading, tk_str gzipped)
{
    void *state = tk_zlib.new_decompressor();
    tk_buffer set = {0};
    tk_codec_step step =
        state ? tk_pb_inflate(&tk_zlib, state, &gzipped, &set, reading->options->max_event_size)
              : TK_CODEC_NO_MEMORY;
    if (step == TK_CODEC_DONE)
        define_set(reading, tk_buffer_str(&set));
    else if (step == TK_CODEC_NO_MEMORY)
        tk_fail_memory(reading->error);
    else
        reading->is_broken = true;
    if (state)
        tk_zlib.free_decompressor(state);
    tk_buffer_free(&set);
}

void tk_pb_read_extensions(tk_pb_reading *reading, tk_str descriptor)
{
    if (!reading->schema.members.count)
        define_built_in(reading);
    tk_pb_cursor fields = tk_pb_open(descriptor);
    for (tk_pb_field field; tk_pb_next(&fields, &field);) {
        if (field.tag == TK_PB_BYTES(EXTENSIONS_SET))
            define_set(reading, tk_pb_bytes(field));
        else if (field.tag == TK_PB_BYTES(EXTENSIONS_GZIPPED_SET))
            define_gzipped_set(reading, tk_pb_bytes(field));
    }
    tk_pb_close(reading, fields);
}
