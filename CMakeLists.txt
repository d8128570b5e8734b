cmake_minimum_required(VERSION 3.20)
project(vitro VERSION 0.1.0 DESCRIPTION "A .NET runtime whose memory you can see" LANGUAGES C ASM)

set(CMAKE_C_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
# Objects are read through several C types, and compiled code reaches thread-local data at fixed offsets.
add_compile_options(-O2 -g -Wall -Wextra -Werror -fno-strict-aliasing -fno-omit-frame-pointer -fvisibility=hidden
                    -ftls-model=initial-exec)
# The code cache tells builds apart by their id. Packed relocations are fewer pages to read at start-up.
add_link_options(LINKER:--build-id LINKER:-z,pack-relative-relocs)
include_directories(src include)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER runtime_sources EXCLUDE REGEX "/src/(cli|embed)/")
add_library(runtime STATIC ${runtime_sources})
# Each shared library costs start-up time, so programs link the small ones in. Their archives do not suit libvitro.
set(small_libraries z nettle unistring jansson protobuf-c)
list(TRANSFORM small_libraries REPLACE ".+" "lib\\0.a" OUTPUT_VARIABLE small_archives)
add_library(whole_runtime INTERFACE)
target_link_libraries(whole_runtime INTERFACE runtime ${small_archives} m)

# The messages of pprof's format. They are generated now, so that the linter finds the header before any build.
set(pprof_schema ${CMAKE_SOURCE_DIR}/src/report/profile/pprof.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pprof_schema})
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/generated)
execute_process(COMMAND protoc --c_out=${CMAKE_BINARY_DIR}/generated --proto_path=${CMAKE_SOURCE_DIR}/src/report/profile
                        ${pprof_schema} COMMAND_ERROR_IS_FATAL ANY)
target_sources(runtime PRIVATE ${CMAKE_BINARY_DIR}/generated/pprof.pb-c.c)
target_include_directories(runtime SYSTEM PRIVATE ${CMAKE_BINARY_DIR}/generated)

# The pages' files are assembled into the program, for report/page.c.
file(GLOB_RECURSE viewer_paths CONFIGURE_DEPENDS viewer/*.js viewer/*.css)
foreach(path ${viewer_paths})
    file(RELATIVE_PATH name ${CMAKE_SOURCE_DIR}/viewer ${path})
    string(APPEND viewer_assembly ".asciz \"${name}\"\n.incbin \"${path}\"\n.byte 0\n")
endforeach()
file(GENERATE OUTPUT viewer_files.s CONTENT ".section .note.GNU-stack, \"\"\n.section .rodata
.globl viewer_files\n.hidden viewer_files\nviewer_files:\n${viewer_assembly}.byte 0\n")
set_source_files_properties(${CMAKE_BINARY_DIR}/viewer_files.s PROPERTIES COMPILE_OPTIONS -w OBJECT_DEPENDS "${viewer_paths}")
target_sources(runtime PRIVATE ${CMAKE_BINARY_DIR}/viewer_files.s)

# LLVM is loaded at run time, when a method first gets hot, so only its headers are needed here.
find_path(llvm_headers llvm-c/Core.h PATHS /usr/lib/llvm-19/include NO_DEFAULT_PATH REQUIRED)
target_include_directories(runtime SYSTEM PRIVATE ${llvm_headers})
target_compile_definitions(runtime PUBLIC LLVM_LIBRARY="libLLVM.so.19.1")

# The functions of vitro.h. The command has them built in, which starts faster than loading libvitro would.
file(GLOB embed_sources CONFIGURE_DEPENDS src/embed/*.c)
add_library(embedding OBJECT ${embed_sources})

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(vitro ${cli_sources})
target_compile_definitions(vitro PRIVATE VITRO_VERSION="${PROJECT_VERSION}")
target_link_libraries(vitro PRIVATE embedding whole_runtime)

# libvitro. It stays loaded, since its threads never end.
add_library(library SHARED $<TARGET_OBJECTS:embedding>)
set_target_properties(library PROPERTIES OUTPUT_NAME vitro EXPORT_NAME vitro VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(library INTERFACE $<INSTALL_INTERFACE:include>)
target_link_libraries(library PRIVATE runtime ${small_libraries} m)
target_link_options(library PRIVATE LINKER:--as-needed,-z,nodelete,-Bsymbolic
                    LINKER:--version-script=${CMAKE_SOURCE_DIR}/src/embed/exports.map)
if(NOT CMAKE_C_FLAGS MATCHES "sanitize=") # A sanitizer's functions come from the host.
    target_link_options(library PRIVATE LINKER:--no-undefined)
endif()

# Scripts build these hosts against the library. They are listed for the linter's sake.
add_library(hosts OBJECT EXCLUDE_FROM_ALL benchmarks/embedding/host.c examples/embedding/host.c tests/embedding/host.c)

include(packaging/install.cmake)

# Unit tests: a cmocka program for each tests/unit/NAME_test.c. They read the class library of the SDK that make uses.
enable_testing()
execute_process(COMMAND ${CMAKE_SOURCE_DIR}/scripts/dotnet-path framework OUTPUT_VARIABLE framework_directory
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
add_custom_target(unit_tests)
file(GLOB test_sources CONFIGURE_DEPENDS tests/unit/*_test.c)
foreach(source ${test_sources})
    get_filename_component(name ${source} NAME_WE)
    file(GLOB parts CONFIGURE_DEPENDS tests/unit/${name}/*.c)
    add_executable(${name} EXCLUDE_FROM_ALL ${source} ${parts})
    target_compile_definitions(${name} PRIVATE FRAMEWORK_DIRECTORY="${framework_directory}"
                                               SOURCE_DIRECTORY="${CMAKE_SOURCE_DIR}")
    target_link_libraries(${name} PRIVATE whole_runtime cmocka)
    add_dependencies(unit_tests ${name})
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endforeach()

# What scripts/build-sanitized adds for ThreadSanitizer. Elsewhere it is listed for the linter's sake.
if(CMAKE_C_FLAGS MATCHES "sanitize=thread")
    target_sources(runtime PRIVATE tests/sanitizers/compiled_code.c)
    target_link_options(runtime INTERFACE LINKER:--wrap=memmove,--wrap=memset)
else()
    add_library(sanitizers OBJECT EXCLUDE_FROM_ALL tests/sanitizers/compiled_code.c)
endif()

# The fuzz targets, with a driver for the tests and one that scripts/fuzz builds with clang.
file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.c)
list(FILTER fuzz_sources EXCLUDE REGEX "/(quick|libfuzzer)\\.c$")
add_library(fuzz_targets OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
target_compile_definitions(fuzz_targets PRIVATE FRAMEWORK_DIRECTORY="${framework_directory}")
add_executable(fuzz_quick EXCLUDE_FROM_ALL tests/fuzz/quick.c)
target_link_libraries(fuzz_quick PRIVATE fuzz_targets whole_runtime)
add_dependencies(unit_tests fuzz_quick)
add_executable(fuzz_long EXCLUDE_FROM_ALL tests/fuzz/libfuzzer.c)
target_link_libraries(fuzz_long PRIVATE fuzz_targets whole_runtime -fsanitize=fuzzer)

# Command-line tests build these for themselves. Here they get lines in the compilation database, for the linter.
add_library(test_libraries OBJECT EXCLUDE_FROM_ALL tests/interop/marshalling.c tests/sanitizers/failing_malloc.c)
# glibc's x86.h shifts into the sign bit.
set_source_files_properties(src/base/cpu.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=shift)
