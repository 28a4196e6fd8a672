# Stands in for tests whose tools are missing: a skip, or a failure where FLEETC_REQUIRE_TOOLS is set.
function(fleetc_skip_test name needs)
  message(STATUS "The ${name} tests will be skipped: they need ${needs}")
  add_test(NAME ${name} COMMAND sh -c "echo needs ${needs} && test -z \"$FLEETC_REQUIRE_TOOLS\" && exit 77")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

find_package(Catch2 QUIET)
if(TARGET Catch2::Catch2WithMain)
  add_executable(unit_tests)
  fleetc_sources(unit_tests unit support)
  target_link_libraries(unit_tests PRIVATE fleetc_program Catch2::Catch2WithMain)
  add_test(NAME unit COMMAND unit_tests)
else()
  fleetc_skip_test(unit Catch2)
endif()

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/embed embed)
fleetc_configure(embed)
add_test(NAME embed COMMAND embed)
set_tests_properties(embed PROPERTIES PASS_REGULAR_EXPRESSION "runners.yaml:.*h100-aws_2")

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/builder builder)
fleetc_configure(builder)
add_test(NAME builder COMMAND builder)
set_tests_properties(builder PROPERTIES PASS_REGULAR_EXPRESSION "pool h100-8gpu.*resources.py:.*h100_8gpu")

# The system's Python comes first, since that is where the distribution's packages put their modules.
find_program(FLEETC_PYTHON python3 HINTS /usr/bin)
execute_process(COMMAND ${FLEETC_PYTHON} -c "import jsonschema, pytest, ruamel.yaml, xdist, yaml"
                RESULT_VARIABLE python_status ERROR_QUIET)
if(python_status EQUAL 0)
  add_test(NAME e2e COMMAND ${FLEETC_PYTHON} -B -m pytest -q -ra -n auto --dist loadgroup -p no:cacheprovider e2e
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_property(TEST e2e PROPERTY ENVIRONMENT FLEETC=$<TARGET_FILE:fleetc> PYTHONDONTWRITEBYTECODE=1)
  if(FLEETC_SANITIZE OR FLEETC_FUZZ)
    # A sanitizer's usual exit code is 1, which tests of bad input expect.
    set_property(TEST e2e APPEND PROPERTY ENVIRONMENT
                 FLEETC_SANITIZED=1 ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1)
  endif()
else()
  fleetc_skip_test(e2e "Python with pytest, pytest-xdist, PyYAML, ruamel.yaml and jsonschema")
endif()

add_executable(library_bench EXCLUDE_FROM_ALL bench/library_bench.cpp)
fleetc_configure(library_bench)
target_link_libraries(library_bench PRIVATE fleetc::fleetc)

if(FLEETC_FUZZ)
  add_custom_target(fuzzers)
  file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*_fuzzer.cpp)
  foreach(source IN LISTS fuzzers)
    cmake_path(GET source STEM fuzzer)
    string(REPLACE _fuzzer "" subject ${fuzzer})
    add_executable(${fuzzer} ${source})
    fleetc_configure(${fuzzer})
    target_link_libraries(${fuzzer} PRIVATE fleetc_program -fsanitize=fuzzer)
    add_dependencies(fuzzers ${fuzzer})
    add_test(NAME ${fuzzer} COMMAND ${fuzzer} -runs=0 ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds/${subject})
  endforeach()
endif()
