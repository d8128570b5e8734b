/* metadata/schema.h: every metadata table and its columns (ECMA-335 II.22, and the Portable PDB format from 0x30).
 * A column holds a number, an offset into a heap, a row of one table, or a coded index. */
#pragma once

/* clang-format off */
#define METADATA_SCHEMA(TABLE, COLUMN)                                                                               \
    TABLE(MODULE, 0x00)                                                                                              \
        COLUMN(MODULE_GENERATION, HOLDS_U16) COLUMN(MODULE_NAME, HOLDS_STRING) COLUMN(MODULE_VERSION_ID, HOLDS_GUID) \
        COLUMN(MODULE_EDIT_ID, HOLDS_GUID) COLUMN(MODULE_EDIT_BASE_ID, HOLDS_GUID)                                   \
    TABLE(TYPE_REF, 0x01)                                                                                            \
        COLUMN(TYPE_REF_SCOPE, CODED_RESOLUTION_SCOPE) COLUMN(TYPE_REF_NAME, HOLDS_STRING)                           \
        COLUMN(TYPE_REF_NAMESPACE, HOLDS_STRING)                                                                     \
    TABLE(TYPE_DEF, 0x02)                                                                                            \
        COLUMN(TYPE_DEF_FLAGS, HOLDS_U32) COLUMN(TYPE_DEF_NAME, HOLDS_STRING)                                        \
        COLUMN(TYPE_DEF_NAMESPACE, HOLDS_STRING) COLUMN(TYPE_DEF_EXTENDS, CODED_TYPE)                                \
        COLUMN(TYPE_DEF_FIELDS, TABLE_FIELD) COLUMN(TYPE_DEF_METHODS, TABLE_METHOD_DEF)                              \
    TABLE(FIELD, 0x04)                                                                                               \
        COLUMN(FIELD_FLAGS, HOLDS_U16) COLUMN(FIELD_NAME, HOLDS_STRING) COLUMN(FIELD_SIGNATURE, HOLDS_BLOB)          \
    TABLE(METHOD_DEF, 0x06)                                                                                          \
        COLUMN(METHOD_DEF_RVA, HOLDS_U32) COLUMN(METHOD_DEF_IMPLEMENTATION, HOLDS_U16)                               \
        COLUMN(METHOD_DEF_FLAGS, HOLDS_U16) COLUMN(METHOD_DEF_NAME, HOLDS_STRING)                                    \
        COLUMN(METHOD_DEF_SIGNATURE, HOLDS_BLOB) COLUMN(METHOD_DEF_PARAMS, TABLE_PARAM)                              \
    TABLE(PARAM, 0x08)                                                                                               \
        COLUMN(PARAM_FLAGS, HOLDS_U16) COLUMN(PARAM_SEQUENCE, HOLDS_U16) COLUMN(PARAM_NAME, HOLDS_STRING)            \
    TABLE(INTERFACE_IMPL, 0x09)                                                                                      \
        COLUMN(INTERFACE_IMPL_CLASS, TABLE_TYPE_DEF) COLUMN(INTERFACE_IMPL_INTERFACE, CODED_TYPE)                    \
    TABLE(MEMBER_REF, 0x0A)                                                                                          \
        COLUMN(MEMBER_REF_PARENT, CODED_MEMBER_PARENT) COLUMN(MEMBER_REF_NAME, HOLDS_STRING)                         \
        COLUMN(MEMBER_REF_SIGNATURE, HOLDS_BLOB)                                                                     \
    TABLE(CONSTANT, 0x0B)                                                                                            \
        COLUMN(CONSTANT_TYPE, HOLDS_U16) COLUMN(CONSTANT_PARENT, CODED_HAS_CONSTANT)                                 \
        COLUMN(CONSTANT_VALUE, HOLDS_BLOB)                                                                           \
    TABLE(CUSTOM_ATTRIBUTE, 0x0C)                                                                                    \
        COLUMN(CUSTOM_ATTRIBUTE_PARENT, CODED_HAS_ATTRIBUTE)                                                         \
        COLUMN(CUSTOM_ATTRIBUTE_CONSTRUCTOR, CODED_ATTRIBUTE_CONSTRUCTOR) COLUMN(CUSTOM_ATTRIBUTE_VALUE, HOLDS_BLOB) \
    TABLE(FIELD_MARSHAL, 0x0D)                                                                                       \
        COLUMN(FIELD_MARSHAL_PARENT, CODED_HAS_MARSHAL) COLUMN(FIELD_MARSHAL_NATIVE_TYPE, HOLDS_BLOB)                \
    TABLE(SECURITY, 0x0E)                                                                                            \
        COLUMN(SECURITY_ACTION, HOLDS_U16) COLUMN(SECURITY_PARENT, CODED_HAS_SECURITY)                               \
        COLUMN(SECURITY_PERMISSIONS, HOLDS_BLOB)                                                                     \
    TABLE(CLASS_LAYOUT, 0x0F)                                                                                        \
        COLUMN(CLASS_LAYOUT_PACK, HOLDS_U16) COLUMN(CLASS_LAYOUT_SIZE, HOLDS_U32)                                    \
        COLUMN(CLASS_LAYOUT_PARENT, TABLE_TYPE_DEF)                                                                  \
    TABLE(FIELD_LAYOUT, 0x10)                                                                                        \
        COLUMN(FIELD_LAYOUT_OFFSET, HOLDS_U32) COLUMN(FIELD_LAYOUT_FIELD, TABLE_FIELD)                               \
    TABLE(STANDALONE_SIG, 0x11)                                                                                      \
        COLUMN(STANDALONE_SIG_SIGNATURE, HOLDS_BLOB)                                                                 \
    TABLE(EVENT_MAP, 0x12)                                                                                           \
        COLUMN(EVENT_MAP_PARENT, TABLE_TYPE_DEF) COLUMN(EVENT_MAP_EVENTS, TABLE_EVENT)                               \
    TABLE(EVENT, 0x14)                                                                                               \
        COLUMN(EVENT_FLAGS, HOLDS_U16) COLUMN(EVENT_NAME, HOLDS_STRING) COLUMN(EVENT_TYPE, CODED_TYPE)               \
    TABLE(PROPERTY_MAP, 0x15)                                                                                        \
        COLUMN(PROPERTY_MAP_PARENT, TABLE_TYPE_DEF) COLUMN(PROPERTY_MAP_PROPERTIES, TABLE_PROPERTY)                  \
    TABLE(PROPERTY, 0x17)                                                                                            \
        COLUMN(PROPERTY_FLAGS, HOLDS_U16) COLUMN(PROPERTY_NAME, HOLDS_STRING) COLUMN(PROPERTY_SIGNATURE, HOLDS_BLOB) \
    TABLE(METHOD_SEMANTICS, 0x18)                                                                                    \
        COLUMN(METHOD_SEMANTICS_KIND, HOLDS_U16) COLUMN(METHOD_SEMANTICS_METHOD, TABLE_METHOD_DEF)                   \
        COLUMN(METHOD_SEMANTICS_ASSOCIATION, CODED_HAS_SEMANTICS)                                                    \
    TABLE(METHOD_IMPL, 0x19)                                                                                         \
        COLUMN(METHOD_IMPL_CLASS, TABLE_TYPE_DEF) COLUMN(METHOD_IMPL_BODY, CODED_METHOD)                             \
        COLUMN(METHOD_IMPL_DECLARATION, CODED_METHOD)                                                                \
    TABLE(MODULE_REF, 0x1A)                                                                                          \
        COLUMN(MODULE_REF_NAME, HOLDS_STRING)                                                                        \
    TABLE(TYPE_SPEC, 0x1B)                                                                                           \
        COLUMN(TYPE_SPEC_SIGNATURE, HOLDS_BLOB)                                                                      \
    TABLE(IMPL_MAP, 0x1C)                                                                                            \
        COLUMN(IMPL_MAP_FLAGS, HOLDS_U16) COLUMN(IMPL_MAP_MEMBER, CODED_FORWARDED)                                   \
        COLUMN(IMPL_MAP_NAME, HOLDS_STRING) COLUMN(IMPL_MAP_SCOPE, TABLE_MODULE_REF)                                 \
    TABLE(FIELD_RVA, 0x1D)                                                                                           \
        COLUMN(FIELD_RVA_RVA, HOLDS_U32) COLUMN(FIELD_RVA_FIELD, TABLE_FIELD)                                        \
    TABLE(ASSEMBLY, 0x20)                                                                                            \
        COLUMN(ASSEMBLY_HASH_ALGORITHM, HOLDS_U32) COLUMN(ASSEMBLY_MAJOR, HOLDS_U16)                                 \
        COLUMN(ASSEMBLY_MINOR, HOLDS_U16) COLUMN(ASSEMBLY_BUILD, HOLDS_U16) COLUMN(ASSEMBLY_REVISION, HOLDS_U16)     \
        COLUMN(ASSEMBLY_FLAGS, HOLDS_U32) COLUMN(ASSEMBLY_PUBLIC_KEY, HOLDS_BLOB)                                    \
        COLUMN(ASSEMBLY_NAME, HOLDS_STRING) COLUMN(ASSEMBLY_CULTURE, HOLDS_STRING)                                   \
    TABLE(ASSEMBLY_REF, 0x23)                                                                                        \
        COLUMN(ASSEMBLY_REF_MAJOR, HOLDS_U16) COLUMN(ASSEMBLY_REF_MINOR, HOLDS_U16)                                  \
        COLUMN(ASSEMBLY_REF_BUILD, HOLDS_U16) COLUMN(ASSEMBLY_REF_REVISION, HOLDS_U16)                               \
        COLUMN(ASSEMBLY_REF_FLAGS, HOLDS_U32) COLUMN(ASSEMBLY_REF_PUBLIC_KEY, HOLDS_BLOB)                            \
        COLUMN(ASSEMBLY_REF_NAME, HOLDS_STRING) COLUMN(ASSEMBLY_REF_CULTURE, HOLDS_STRING)                           \
        COLUMN(ASSEMBLY_REF_HASH, HOLDS_BLOB)                                                                        \
    TABLE(FILE, 0x26)                                                                                                \
        COLUMN(FILE_FLAGS, HOLDS_U32) COLUMN(FILE_NAME, HOLDS_STRING) COLUMN(FILE_HASH, HOLDS_BLOB)                  \
    TABLE(EXPORTED_TYPE, 0x27)                                                                                       \
        COLUMN(EXPORTED_TYPE_FLAGS, HOLDS_U32) COLUMN(EXPORTED_TYPE_HINT, HOLDS_U32)                                 \
        COLUMN(EXPORTED_TYPE_NAME, HOLDS_STRING) COLUMN(EXPORTED_TYPE_NAMESPACE, HOLDS_STRING)                       \
        COLUMN(EXPORTED_TYPE_IMPLEMENTATION, CODED_IMPLEMENTATION)                                                   \
    TABLE(RESOURCE, 0x28)                                                                                            \
        COLUMN(RESOURCE_OFFSET, HOLDS_U32) COLUMN(RESOURCE_FLAGS, HOLDS_U32) COLUMN(RESOURCE_NAME, HOLDS_STRING)     \
        COLUMN(RESOURCE_IMPLEMENTATION, CODED_IMPLEMENTATION)                                                        \
    TABLE(NESTED_CLASS, 0x29)                                                                                        \
        COLUMN(NESTED_CLASS_NESTED, TABLE_TYPE_DEF) COLUMN(NESTED_CLASS_ENCLOSING, TABLE_TYPE_DEF)                   \
    TABLE(GENERIC_PARAM, 0x2A)                                                                                       \
        COLUMN(GENERIC_PARAM_NUMBER, HOLDS_U16) COLUMN(GENERIC_PARAM_FLAGS, HOLDS_U16)                               \
        COLUMN(GENERIC_PARAM_OWNER, CODED_GENERIC_OWNER) COLUMN(GENERIC_PARAM_NAME, HOLDS_STRING)                    \
    TABLE(METHOD_SPEC, 0x2B)                                                                                         \
        COLUMN(METHOD_SPEC_METHOD, CODED_METHOD) COLUMN(METHOD_SPEC_ARGUMENTS, HOLDS_BLOB)                           \
    TABLE(CONSTRAINT, 0x2C)                                                                                          \
        COLUMN(CONSTRAINT_OWNER, TABLE_GENERIC_PARAM) COLUMN(CONSTRAINT_TYPE, CODED_TYPE)                            \
    TABLE(DOCUMENT, 0x30)                                                                                            \
        COLUMN(DOCUMENT_NAME, HOLDS_BLOB) COLUMN(DOCUMENT_HASH_ALGORITHM, HOLDS_GUID)                                \
        COLUMN(DOCUMENT_HASH, HOLDS_BLOB) COLUMN(DOCUMENT_LANGUAGE, HOLDS_GUID)                                      \
    TABLE(METHOD_DEBUG, 0x31)                                                                                        \
        COLUMN(METHOD_DEBUG_DOCUMENT, TABLE_DOCUMENT) COLUMN(METHOD_DEBUG_SEQUENCE_POINTS, HOLDS_BLOB)               \
    TABLE(LOCAL_SCOPE, 0x32)                                                                                         \
        COLUMN(LOCAL_SCOPE_METHOD, TABLE_METHOD_DEF) COLUMN(LOCAL_SCOPE_IMPORTS, TABLE_IMPORT_SCOPE)                 \
        COLUMN(LOCAL_SCOPE_VARIABLES, TABLE_LOCAL_VARIABLE) COLUMN(LOCAL_SCOPE_CONSTANTS, TABLE_LOCAL_CONSTANT)      \
        COLUMN(LOCAL_SCOPE_START, HOLDS_U32) COLUMN(LOCAL_SCOPE_LENGTH, HOLDS_U32)                                   \
    TABLE(LOCAL_VARIABLE, 0x33)                                                                                      \
        COLUMN(LOCAL_VARIABLE_FLAGS, HOLDS_U16) COLUMN(LOCAL_VARIABLE_INDEX, HOLDS_U16)                              \
        COLUMN(LOCAL_VARIABLE_NAME, HOLDS_STRING)                                                                    \
    TABLE(LOCAL_CONSTANT, 0x34)                                                                                      \
        COLUMN(LOCAL_CONSTANT_NAME, HOLDS_STRING) COLUMN(LOCAL_CONSTANT_SIGNATURE, HOLDS_BLOB)                       \
    TABLE(IMPORT_SCOPE, 0x35)                                                                                        \
        COLUMN(IMPORT_SCOPE_PARENT, TABLE_IMPORT_SCOPE) COLUMN(IMPORT_SCOPE_IMPORTS, HOLDS_BLOB)                     \
    TABLE(STATE_MACHINE, 0x36)                                                                                       \
        COLUMN(STATE_MACHINE_MOVE_NEXT, TABLE_METHOD_DEF) COLUMN(STATE_MACHINE_KICKOFF, TABLE_METHOD_DEF)            \
    TABLE(CUSTOM_DEBUG, 0x37)                                                                                        \
        COLUMN(CUSTOM_DEBUG_PARENT, CODED_HAS_DEBUG) COLUMN(CUSTOM_DEBUG_KIND, HOLDS_GUID)                           \
        COLUMN(CUSTOM_DEBUG_VALUE, HOLDS_BLOB)
/* clang-format on */

#define SCHEMA_IGNORE(name, value)
#define SCHEMA_AS_TABLE(name, number) TABLE_##name = (number),
#define SCHEMA_AS_COLUMN(name, holds) name,

enum {
    METADATA_SCHEMA(SCHEMA_AS_TABLE, SCHEMA_IGNORE) TABLE_LIMIT = 64,
    TABLE_USER_STRING = 0x70, /* No table: the rest of such a token is an offset into a heap. */
};

typedef enum { METADATA_SCHEMA(SCHEMA_IGNORE, SCHEMA_AS_COLUMN) COLUMN_COUNT } Column;

#undef SCHEMA_AS_TABLE
#undef SCHEMA_AS_COLUMN
