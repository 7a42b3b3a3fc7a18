# The target `libraries`: libcurl, OpenSSL, expat and cJSON.

if(STATIC_LAYER)
    set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()

add_library(libraries INTERFACE)

function(use_library name header)
    find_path(${name}_HEADERS ${header} REQUIRED)
    find_library(${name}_LIBRARY ${name} REQUIRED)
    target_include_directories(libraries SYSTEM INTERFACE ${${name}_HEADERS})
    target_link_libraries(libraries INTERFACE ${${name}_LIBRARY})
endfunction()

# In the order that a static link needs.
use_library(curl curl/curl.h)
use_library(ssl openssl/ssl.h)
use_library(crypto openssl/opensslconf.h)
use_library(expat expat.h)
use_library(cjson cjson/cJSON.h)
target_link_libraries(libraries INTERFACE m)

# Some distributions' libcrypto.a needs compression libraries. build.sh fetches them only there.
if(STATIC_LAYER)
    file(GLOB compression ${CMAKE_FIND_ROOT_PATH}/lib/libz*.a)
    target_link_libraries(libraries INTERFACE ${compression})
endif()
