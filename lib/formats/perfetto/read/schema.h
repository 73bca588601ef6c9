/* The names and types of the fields in typed arguments: built in, or from descriptors. */
#ifndef TK_FORMATS_PERFETTO_READ_SCHEMA_H
#define TK_FORMATS_PERFETTO_READ_SCHEMA_H

#include "base/arena.h"
#include "base/word_map.h"

struct tk_pb_reading;

/* As in protobuf's FieldDescriptorProto. */
typedef enum tk_pb_value_type {
    TK_PB_OF_UNKNOWN,
    TK_PB_OF_DOUBLE,
    TK_PB_OF_FLOAT,
    TK_PB_OF_INT64,
    TK_PB_OF_UINT64,
    TK_PB_OF_INT32,
    TK_PB_OF_FIXED64,
    TK_PB_OF_FIXED32,
    TK_PB_OF_BOOL,
    TK_PB_OF_STRING,
    TK_PB_OF_GROUP,
    TK_PB_OF_MESSAGE,
    TK_PB_OF_BYTES,
    TK_PB_OF_UINT32,
    TK_PB_OF_ENUM,
    TK_PB_OF_SFIXED32,
    TK_PB_OF_SFIXED64,
    TK_PB_OF_SINT32,
    TK_PB_OF_SINT64
} tk_pb_value_type;

/* A field of a message, or a value of an enum, which has only a name. */
typedef struct tk_pb_member {
    tk_str name;      /* lasts as long as the decoder; no `data` if the member is unknown */
    uint64_t type_id; /* of a message or an enum */
    uint8_t type;
    uint8_t table; /* of InternedData, if the value is an id in it */
    bool is_repeated;
} tk_pb_member;

typedef struct tk_pb_schema {
    tk_word_map members; /* by the type's id and the number */
    uint64_t track_event;
    uint64_t annotation;
    uint64_t location;
} tk_pb_schema;

void tk_pb_schema_init(tk_pb_schema *schema, tk_budget *budget);
void tk_pb_schema_free(tk_pb_schema *schema);

/* Stands for a full name. The name lies within `scope`, unless it starts with a dot. */
uint64_t tk_pb_type_id(uint64_t scope, tk_str name);

/* Looks ahead for a descriptor if it has to. */
tk_pb_member tk_pb_find_member(struct tk_pb_reading *reading, uint64_t type_id, int64_t number);

/* The first definition of a member stands. */
void tk_pb_read_extensions(struct tk_pb_reading *reading, tk_str descriptor);

#endif
