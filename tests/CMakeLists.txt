find_package(GTest REQUIRED)

scoria_sources(support_sources support)
add_library(scoria_test_support STATIC ${support_sources})
scoria_configure(scoria_test_support)
target_include_directories(scoria_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(scoria_test_support PUBLIC TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(scoria_test_support PUBLIC scoria GTest::gmock)

# One program for each file of unit/, so that one can be built and run alone.
scoria_sources(unit_sources unit)
foreach(source IN LISTS unit_sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  scoria_configure(${name})
  # Test bodies take far longer to optimise than to run.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE scoria_test_support GTest::gmock_main)
  if(name MATCHES "^server_")
    target_link_libraries(${name} PRIVATE scoria_server)
  endif()
  add_test(NAME ${name} COMMAND ${name})
endforeach()
