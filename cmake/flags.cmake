# The language, the warnings and the hardening, for every target.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE CFN_BLUEGREEN_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Werror -Wformat -Wformat-security -Wshadow -Wstrict-prototypes -Wvla)
add_compile_options(-fstack-protector-strong -fstack-clash-protection)
add_link_options(LINKER:-z,relro,-z,now,-z,noexecstack)

if(SANITIZE OR FUZZERS)
    add_compile_options(-O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
    # AddressSanitizer sees an overrun only at the end of a block, so each value gets its own.
    add_compile_definitions(ARENA_SHARES_BLOCKS=0)
else()
    add_compile_definitions(ARENA_SHARES_BLOCKS=1)
    # Fortified calls would hide overruns from AddressSanitizer. Ubuntu's compiler defines the macro itself.
    add_compile_options(-O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
endif()

if(FUZZERS)
    add_compile_options(-fsanitize=fuzzer-no-link)
endif()

if(STATIC_LAYER)
    add_compile_definitions(STATIC_LAYER)
    # The prefix map keeps the checkout's location out of the binary, so any clone builds the same bytes.
    add_compile_options(-ffunction-sections -fdata-sections -ffile-prefix-map=${PROJECT_SOURCE_DIR}=.)
    add_link_options(-static-pie -s LINKER:--gc-sections)

    # Half a megabyte less to ship and to read at each start. glibc must know the format, as from 2.36.
    include(CheckSymbolExists)
    include(CheckLinkerFlag)
    check_symbol_exists(DT_RELR elf.h LIBC_UNPACKS_RELOCATIONS)
    check_linker_flag(C LINKER:--fatal-warnings,-z,pack-relative-relocs LINKER_PACKS_RELOCATIONS)
    if(LIBC_UNPACKS_RELOCATIONS AND LINKER_PACKS_RELOCATIONS)
        add_link_options(LINKER:-z,pack-relative-relocs)
    endif()
endif()
