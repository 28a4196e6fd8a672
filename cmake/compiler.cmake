# fleetc needs the standard library of GCC 16. clang compiles against it too, for the linter, sanitizers and fuzzers.
include(CheckCXXSourceCompiles)

set(compiler "${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
   NOT (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "fleetc requires GCC 16 or clang 22, but ${compiler}. `./dev build` installs GCC 16.")
endif()
check_cxx_source_compiles("#include <version>\nstatic_assert(_GLIBCXX_RELEASE >= 16);\nint main() {}" FLEETC_HAS_LIBSTDCXX_16)
if(NOT FLEETC_HAS_LIBSTDCXX_16)
  message(FATAL_ERROR "fleetc requires libstdc++ 16. Pass --gcc-install-dir to ${CMAKE_CXX_COMPILER} to select it.")
endif()
