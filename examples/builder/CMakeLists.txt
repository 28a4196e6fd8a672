cmake_minimum_required(VERSION 4.4)
project(builder LANGUAGES CXX)

# Within fleetc's own build the target exists already.
if(NOT TARGET fleetc::fleetc)
  find_package(fleetc REQUIRED)
endif()

add_executable(builder main.cpp)
target_link_libraries(builder PRIVATE fleetc::fleetc)
