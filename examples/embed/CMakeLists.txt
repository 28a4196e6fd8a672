cmake_minimum_required(VERSION 4.4)
project(embed LANGUAGES CXX)

# Within fleetc's own build the target exists already.
if(NOT TARGET fleetc::fleetc)
  find_package(fleetc REQUIRED)
endif()

add_executable(embed main.cpp)
target_link_libraries(embed PRIVATE fleetc::fleetc)
