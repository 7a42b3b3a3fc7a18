# Plain CMake builds against the system's libraries. build.sh drives this file for the static layer too.
cmake_minimum_required(VERSION 3.18)
file(STRINGS VERSION version)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS VERSION)
project(cfn-bluegreen VERSION ${version} LANGUAGES C)

option(STATIC_LAYER "Link a static PIE that needs nothing from Lambda's image" OFF)
option(SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(UNIT_TESTS "Build the cmocka programs" OFF)
option(FUZZERS "Build the libFuzzer programs (needs clang)" OFF)

include(cmake/flags.cmake)
include(cmake/libraries.cmake)

add_library(bluegreen STATIC runtime/command_line.c)
target_include_directories(bluegreen PUBLIC include/core include/cfn runtime handlers)
target_link_libraries(bluegreen PUBLIC libraries)
include(cmake/layers.cmake)

add_executable(bootstrap runtime/main.c)
target_link_libraries(bootstrap PRIVATE bluegreen)

if(STATIC_LAYER)
    set(layout ${PROJECT_SOURCE_DIR}/cmake/seldom_run.ld)
    target_link_options(bootstrap PRIVATE -T${layout})
    set_property(TARGET bootstrap PROPERTY LINK_DEPENDS ${layout})
else()
    include(cmake/tests.cmake)
endif()
