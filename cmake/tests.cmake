# The C parts of the test harness.

# add_programs(FOLDER PREFIX LIBRARY...) makes a program of each FOLDER/PREFIX_*.c, linked with the folder's
# other C files. It leaves their names in `programs`.
function(add_programs folder prefix)
    file(GLOB mains CONFIGURE_DEPENDS ${folder}/${prefix}_*.c)
    file(GLOB shared CONFIGURE_DEPENDS ${folder}/*.c)
    list(FILTER shared EXCLUDE REGEX "/${prefix}_[^/]*$")

    add_library(${prefix}_support INTERFACE)
    target_link_libraries(${prefix}_support INTERFACE bluegreen ${ARGN})
    if(shared)
        add_library(${prefix}_shared OBJECT ${shared})
        target_link_libraries(${prefix}_shared PRIVATE bluegreen)
        target_sources(${prefix}_support INTERFACE $<TARGET_OBJECTS:${prefix}_shared>)
    endif()

    set(names)
    foreach(main IN LISTS mains)
        get_filename_component(name ${main} NAME_WE)
        add_executable(${name} ${main})
        target_link_libraries(${name} PRIVATE ${prefix}_support)
        list(APPEND names ${name})
    endforeach()
    set(programs ${names} PARENT_SCOPE)
endfunction()

if(NOT SANITIZE AND NOT FUZZERS)
    add_library(fastclock SHARED tests/localaws/fastclock.c)
    target_link_libraries(fastclock PRIVATE ${CMAKE_DL_LIBS})
endif()

if(UNIT_TESTS)
    enable_testing()
    find_library(cmocka_LIBRARY cmocka REQUIRED)
    add_programs(tests/unit test ${cmocka_LIBRARY})
    # The other programs run on the arena that suits AddressSanitizer, and this one on the one that is shipped.
    target_sources(test_arena PRIVATE runtime/base/arena.c)
    target_compile_options(test_arena PRIVATE -UARENA_SHARES_BLOCKS -DARENA_SHARES_BLOCKS=1)
    foreach(name IN LISTS programs)
        add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    endforeach()
endif()

if(FUZZERS)
    add_programs(tests/fuzz fuzz -fsanitize=fuzzer)
else()
    # Never built. It puts the fuzzers in the compilation database, for clang-tidy.
    file(GLOB fuzz_sources CONFIGURE_DEPENDS tests/fuzz/*.c)
    add_library(fuzz_sources OBJECT EXCLUDE_FROM_ALL ${fuzz_sources})
    target_link_libraries(fuzz_sources PRIVATE bluegreen)
endif()
