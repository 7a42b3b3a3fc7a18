# Plain CMake builds against the system's libraries. build.sh drives this file for the static layer too.
cmake_minimum_required(VERSION 3.18)
project(cfn-bluegreen VERSION 0.1.0 LANGUAGES C)

option(STATIC_LAYER "Link a static PIE that needs nothing from Lambda's image" OFF)
option(SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(UNIT_TESTS "Build the cmocka programs" OFF)
option(FUZZERS "Build the libFuzzer programs (needs clang)" OFF)

include(cmake/flags.cmake)
include(cmake/libraries.cmake)

file(GLOB_RECURSE handler_sources CONFIGURE_DEPENDS handlers/*.c)
# The new layers are compiled, but not linked until the types use them.
file(GLOB_RECURSE new_sources CONFIGURE_DEPENDS handlers/services/*.c handlers/bluegreen/*.c)
list(REMOVE_ITEM handler_sources ${new_sources})
add_library(new_layers OBJECT ${new_sources})
target_include_directories(new_layers PRIVATE include/core handlers)
target_link_libraries(new_layers PRIVATE libraries)

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS runtime/*.c)
list(REMOVE_ITEM runtime_sources ${PROJECT_SOURCE_DIR}/runtime/main.c)

# Handlers are compiled apart, so that including a runtime header from one is an error.
add_library(handlers OBJECT ${handler_sources})
target_include_directories(handlers PRIVATE include/core include/cfn handlers)
target_link_libraries(handlers PRIVATE libraries)

add_library(bluegreen STATIC ${runtime_sources} $<TARGET_OBJECTS:handlers>)
target_include_directories(bluegreen PUBLIC include/core include/cfn runtime handlers)
target_link_libraries(bluegreen PUBLIC libraries)

add_executable(bootstrap runtime/main.c)
target_link_libraries(bootstrap PRIVATE bluegreen)

if(NOT STATIC_LAYER)
    include(cmake/tests.cmake)
endif()
