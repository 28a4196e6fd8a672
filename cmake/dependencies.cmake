find_package(pegtl 3 REQUIRED)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(utf8cpp REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(Threads REQUIRED)
# libyaml installs no CMake package.
find_package(PkgConfig REQUIRED)
pkg_check_modules(libyaml REQUIRED IMPORTED_TARGET yaml-0.1)

# The packages renamed their targets between the versions that distributions ship.
function(fleetc_first_target result)
  foreach(candidate IN LISTS ARGN)
    if(TARGET ${candidate})
      set(${result} ${candidate} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "none of these targets exists: ${ARGN}")
endfunction()

fleetc_first_target(utf8_target utf8cpp::utf8cpp utf8::cpp utf8cpp)
fleetc_first_target(yaml_cpp_target yaml-cpp::yaml-cpp yaml-cpp)
set(yaml_targets ${yaml_cpp_target} PkgConfig::libyaml)
set(fmt_target fmt::fmt)
# A program that links the installed library must link these too.
set(installed_packages yaml-cpp Threads)
set(installed_targets ${yaml_cpp_target} yaml Threads::Threads)
if(FLEETC_STATIC)
  # Debian has no static fmt, so support/fmt_library.cpp compiles it. The YAML targets are the shared libraries.
  set(fmt_target $<COMPILE_ONLY:fmt::fmt>)
  find_library(FLEETC_YAML_CPP_ARCHIVE libyaml-cpp.a REQUIRED)
  find_library(FLEETC_LIBYAML_ARCHIVE libyaml.a REQUIRED)
  set(yaml_targets ${FLEETC_YAML_CPP_ARCHIVE} ${FLEETC_LIBYAML_ARCHIVE})
else()
  list(APPEND installed_packages fmt)
  list(APPEND installed_targets fmt::fmt)
endif()

set(fleetc_dependencies
    taocpp::pegtl ${fmt_target} ${yaml_targets} nlohmann_json::nlohmann_json ${utf8_target} Boost::headers Threads::Threads)
