cmake_minimum_required(VERSION 3.25)
project(scoria VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "A persistent, embedded database with Redis's data types")

option(SCORIA_BUILD_TOOLS "Build the scoria program" ${PROJECT_IS_TOP_LEVEL})
option(SCORIA_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SCORIA_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(SCORIA_WARNINGS_AS_ERRORS "Fail on compiler warnings" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ${PROJECT_IS_TOP_LEVEL})

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(src)
if(SCORIA_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(SCORIA_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SCORIA_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
