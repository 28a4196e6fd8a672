cmake_minimum_required(VERSION 4.4)
project(fleetc VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "A compiler and checker for CI and GPU runner fleets")

option(FLEETC_STATIC "Link the program statically, so that it starts faster and runs anywhere" OFF)
option(FLEETC_TESTS "Build the tests, benchmarks and the embedding example" ${PROJECT_IS_TOP_LEVEL})
option(FLEETC_UNITY "Compile each directory as one unit: a faster first build, slower rebuilds" ON)
option(FLEETC_WERROR "Treat warnings as errors" OFF)
option(FLEETC_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(FLEETC_FUZZ "Build the libFuzzer targets (needs clang)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/layers.cmake)

file(GLOB library_files CONFIGURE_DEPENDS stdlib/*.fleet)
fleetc_embed(fleetc_stdlib stdlib_files ${library_files})
fleetc_embed(fleetc_stdlib region_files ${PROJECT_SOURCE_DIR}/stdlib/aws-regions.txt)
fleetc_embed(fleetc_stdlib max_pods_files ${PROJECT_SOURCE_DIR}/stdlib/eks-max-pods.txt)
file(GLOB reference_pages CONFIGURE_DEPENDS docs/diagnostics/*.md)
fleetc_embed(fleetc_report diagnostics_reference ${reference_pages})

fleetc_add_archive(fleetc_library ${library_layers})
add_library(fleetc::fleetc ALIAS fleetc_library)
set_target_properties(fleetc_library PROPERTIES OUTPUT_NAME fleetc EXPORT_NAME fleetc)
target_compile_features(fleetc_library PUBLIC cxx_std_23)
target_include_directories(fleetc_library PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${PROJECT_SOURCE_DIR}/include>"
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

# The program apart from `main`, so that tests and fuzzers can link it.
fleetc_add_archive(fleetc_program ${program_layers})
target_link_libraries(fleetc_program PUBLIC fleetc_library)

add_executable(fleetc cli/main.cpp)
fleetc_configure(fleetc)
fleetc_enable_warnings(fleetc)
target_link_libraries(fleetc PRIVATE fleetc_program CLI11::CLI11)
# CLI11 is slow to optimise, and a run spends almost no time in it.
target_compile_options(fleetc PRIVATE $<$<CONFIG:Release>:-O1>)
if(FLEETC_STATIC)
  # A libstdc++ that was built for glibc before 2.34, such as conda-forge's, refers to these functions weakly. A static
  # link would leave them null.
  set(thread_functions create join detach once key_create getspecific setspecific cond_wait cond_signal cond_broadcast
                       cond_destroy)
  list(TRANSFORM thread_functions PREPEND LINKER:--undefined=pthread_)
  target_link_options(fleetc PRIVATE -static LINKER:--gc-sections ${thread_functions})
endif()

include(cmake/install.cmake)

if(FLEETC_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
