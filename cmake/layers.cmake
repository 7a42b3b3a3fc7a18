# Each folder of runtime/ and handlers/ is compiled with only the headers that it may use on its include path,
# so that reaching into another layer is a compile error.

# add_layer(FOLDER [INCLUDE folder...] [USES folder...]). INCLUDE names folders of include/.
function(add_layer folder)
    cmake_parse_arguments(layer "" "" "INCLUDE;USES" ${ARGN})
    get_filename_component(name ${folder} NAME)

    # "services/ecs.h" needs a parent of services/ on the path, and the real parent holds every other layer.
    set(view ${PROJECT_BINARY_DIR}/layers/${name})
    file(REMOVE_RECURSE ${view})
    file(MAKE_DIRECTORY ${view})
    foreach(visible IN ITEMS ${folder} ${layer_USES})
        get_filename_component(link ${visible} NAME)
        file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${visible} ${view}/${link} SYMBOLIC)
    endforeach()

    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.c)
    list(TRANSFORM layer_INCLUDE PREPEND include/)
    add_library(${name}_layer OBJECT ${sources})
    target_include_directories(${name}_layer PRIVATE ${view} ${layer_INCLUDE})
    target_include_directories(bluegreen PUBLIC ${layer_INCLUDE})
    target_link_libraries(${name}_layer PRIVATE libraries)
    target_sources(bluegreen PRIVATE $<TARGET_OBJECTS:${name}_layer>)
endfunction()

add_layer(runtime/base       INCLUDE core)
add_layer(runtime/aws        INCLUDE core     USES runtime/base)
add_layer(runtime/lambda     INCLUDE core     USES runtime/base)
add_layer(runtime/steps      INCLUDE core     USES runtime/base runtime/aws)
add_layer(runtime/cfn        INCLUDE core cfn USES runtime/base runtime/aws runtime/steps)
add_layer(runtime/cli        INCLUDE core command USES runtime/base runtime/aws runtime/steps)

add_layer(handlers/services  INCLUDE core)
add_layer(handlers/bluegreen INCLUDE core     USES handlers/services)
add_layer(handlers/commands  INCLUDE core command USES handlers/services handlers/bluegreen)
add_layer(handlers/resources INCLUDE core cfn USES handlers/services handlers/bluegreen)
