cmake_minimum_required(VERSION 3.20)
project(vitro C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
# Objects are read through several C types, and compiled code reaches thread-local data at fixed offsets.
add_compile_options(-O2 -g -Wall -Wextra -Werror -fno-strict-aliasing -fno-omit-frame-pointer -fvisibility=hidden
                    -ftls-model=initial-exec)
include_directories(src include)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS src/*.c)
list(FILTER runtime_sources EXCLUDE REGEX "/src/cli/")
add_library(runtime STATIC ${runtime_sources})
target_link_libraries(runtime PUBLIC unistring m)
