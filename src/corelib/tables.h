/* corelib/tables.h: INTERNAL_CALL_TABLE(name) for each file's `name_calls`. Included wherever the list is needed. */

/* system/ */
INTERNAL_CALL_TABLE(array)
INTERNAL_CALL_TABLE(buffer)
INTERNAL_CALL_TABLE(debugger)
INTERNAL_CALL_TABLE(delegate)
INTERNAL_CALL_TABLE(enum)
INTERNAL_CALL_TABLE(environment)
INTERNAL_CALL_TABLE(event_pipe)
INTERNAL_CALL_TABLE(exception)
INTERNAL_CALL_TABLE(jit_info)
INTERNAL_CALL_TABLE(kernel32)
INTERNAL_CALL_TABLE(math)
INTERNAL_CALL_TABLE(method_table)
INTERNAL_CALL_TABLE(runtime_helpers)
INTERNAL_CALL_TABLE(stack_trace)
INTERNAL_CALL_TABLE(stream)
INTERNAL_CALL_TABLE(string)
INTERNAL_CALL_TABLE(value_type)

/* memory/ */
INTERNAL_CALL_TABLE(gc)
INTERNAL_CALL_TABLE(gc_handle)
INTERNAL_CALL_TABLE(gc_memory_info)

/* threading/ */
INTERNAL_CALL_TABLE(object_header)
INTERNAL_CALL_TABLE(thread)

/* interop/ */
INTERNAL_CALL_TABLE(com_wrappers)
INTERNAL_CALL_TABLE(hresult)
INTERNAL_CALL_TABLE(marshal)
INTERNAL_CALL_TABLE(native_library)
INTERNAL_CALL_TABLE(stub_helpers)
INTERNAL_CALL_TABLE(type_map)

/* loading/ */
INTERNAL_CALL_TABLE(assembly)
INTERNAL_CALL_TABLE(load_context)
INTERNAL_CALL_TABLE(load_errors)
INTERNAL_CALL_TABLE(module)

/* reflection/ */
INTERNAL_CALL_TABLE(custom_attribute)
INTERNAL_CALL_TABLE(md_utf8_string)
INTERNAL_CALL_TABLE(metadata_import)
INTERNAL_CALL_TABLE(method_body)
INTERNAL_CALL_TABLE(method_invoker)
INTERNAL_CALL_TABLE(runtime_field_handle)
INTERNAL_CALL_TABLE(runtime_method_handle)
INTERNAL_CALL_TABLE(runtime_type)
INTERNAL_CALL_TABLE(runtime_type_handle)
INTERNAL_CALL_TABLE(signature)
INTERNAL_CALL_TABLE(type_guid)
INTERNAL_CALL_TABLE(type_members)

/* emit/ */
INTERNAL_CALL_TABLE(dynamic_method)
INTERNAL_CALL_TABLE(type_builder)
INTERNAL_CALL_TABLE(unsafe_accessor)
