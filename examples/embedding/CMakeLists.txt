cmake_minimum_required(VERSION 3.20)
project(host C)

find_package(vitro 0.1 REQUIRED)
add_executable(host host.c)
target_link_libraries(host PRIVATE vitro::vitro)
