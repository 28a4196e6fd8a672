# Settings that every target of this project shares. None of them reaches a program that embeds the library.
function(fleetc_configure target)
  target_compile_features(${target} PRIVATE cxx_std_23)
  target_compile_definitions(${target} PRIVATE FLEETC_VERSION="${PROJECT_VERSION}"
                             $<$<BOOL:${FLEETC_STATIC}>:FLEETC_COMPILE_FMT>)
  target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
  # GCC's garbage collector takes a tenth of the compile time with its default heap of at most 128 MB.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=524288>)
  foreach(dependency IN LISTS fleetc_dependencies)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${dependency}>)
  endforeach()
  if(FLEETC_SANITIZE OR FLEETC_FUZZ)
    target_compile_options(${target} PRIVATE -fsanitize=address,undefined -fno-sanitize-recover=all
                           -D_GLIBCXX_ASSERTIONS $<$<BOOL:${FLEETC_FUZZ}>:-fsanitize=fuzzer-no-link>)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
endfunction()

function(fleetc_enable_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wold-style-cast -Wnon-virtual-dtor -Wimplicit-fallthrough
    -Wno-missing-field-initializers -Wno-overlength-strings)
  set_target_properties(${target} PROPERTIES COMPILE_WARNING_AS_ERROR ${FLEETC_WERROR})
endfunction()

# Adds every source file except `main.cpp` below the directories in ARGN. In a unity build, private names must differ
# within a directory.
function(fleetc_sources target)
  fleetc_configure(${target})
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  target_sources(${target} PRIVATE ${sources})
  if(FLEETC_UNITY)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    foreach(source IN LISTS sources)
      cmake_path(GET source PARENT_PATH directory)
      string(MAKE_C_IDENTIFIER ${directory} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endif()
  # Two precompiled headers serve all targets. The second adds the headers that every layer above `plugin` includes.
  set(library_headers <algorithm> <array> <charconv> <deque> <expected> <filesystem> <functional> <map> <memory>
      <optional> <ranges> <set> <span> <string> <unordered_map> <unordered_set> <variant> <vector> <fmt/format.h>
      <fmt/ranges.h>)
  if(target STREQUAL fleetc_support)
    target_precompile_headers(${target} PRIVATE ${library_headers})
  elseif(target STREQUAL fleetc_compiler_plugin)
    target_precompile_headers(${target} PRIVATE ${library_headers} <fleetc/capacity.h> <fleetc/compile_context.h>
                              <fleetc/routing.h> <support/text.h> <support/yaml.h>)
  elseif(TARGET fleetc_compiler_plugin AND NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM fleetc_compiler_plugin)
  elseif(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM fleetc_support)
  endif()
endfunction()

# Makes the object library of one directory, and appends it to `layer_targets`. See layers.cmake for the arguments.
function(fleetc_add_layer directory)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" HEADERS)
  list(TRANSFORM layer_HEADERS PREPEND ${PROJECT_SOURCE_DIR}/include/fleetc/)
  string(MAKE_C_IDENTIFIER fleetc_${directory} target)
  add_library(${target} OBJECT ${layer_HEADERS})
  fleetc_sources(${target} ${directory})
  fleetc_enable_warnings(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
  foreach(dependency IN LISTS layer_UNPARSED_ARGUMENTS)
    string(MAKE_C_IDENTIFIER fleetc_${dependency} dependency)
    target_link_libraries(${target} PRIVATE ${dependency})
  endforeach()
  set(layer_targets ${layer_targets} ${target} PARENT_SCOPE)
endfunction()

# Makes a static library of the layer targets in ARGN.
function(fleetc_add_archive target)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_library(${target} STATIC ${objects})
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  fleetc_configure(${target})
endfunction()

# Builds text files into a target: `<name>.inc` holds one `{"file name", "text"sv},` for each.
function(fleetc_embed target name)
  set(entries "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} text)
    cmake_path(GET path FILENAME file)
    string(APPEND entries "{\"${file}\", R\"embedded(${text})embedded\"sv},\n")
  endforeach()
  set(directory ${PROJECT_BINARY_DIR}/embedded)
  file(WRITE ${directory}/${name}.new "${entries}")
  file(COPY_FILE ${directory}/${name}.new ${directory}/${name}.inc ONLY_IF_DIFFERENT)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_include_directories(${target} PRIVATE ${directory})
endfunction()
