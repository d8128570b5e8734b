/* corelib/tables.h: INTERNAL_CALL_TABLE(name) for each file's `name_calls`. Included wherever the list is needed. */
