find_package(GTest REQUIRED)

scoria_sources(support_sources support)
add_library(scoria_test_support STATIC ${support_sources})
scoria_configure(scoria_test_support)
target_compile_options(scoria_test_support PRIVATE -O0)
target_include_directories(scoria_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(scoria_test_support PUBLIC TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(scoria_test_support PUBLIC scoria RocksDB::rocksdb GTest::gmock)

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

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME test_examples COMMAND Python3::Interpreter -B -m unittest -v test_examples
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/library)
set(environment SCORIA_EXAMPLES=${PROJECT_BINARY_DIR}/examples
                SCORIA_C_LIBRARY=$<TARGET_FILE:scoria_c> SCORIA_CXX_FLAGS=${CMAKE_CXX_FLAGS})
set_tests_properties(test_examples PROPERTIES ENVIRONMENT "${environment}")

add_subdirectory(fuzz)

# Tests of the program, from outside.
if(SCORIA_BUILD_TOOLS)
  file(GLOB scripts CONFIGURE_DEPENDS differential/test_*.py server/test_*.py tool/test_*.py)
  foreach(script IN LISTS scripts)
    cmake_path(GET script STEM name)
    cmake_path(GET script PARENT_PATH folder)
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest -v ${name}
             WORKING_DIRECTORY ${folder})
    set_tests_properties(${name} PROPERTIES
      ENVIRONMENT "SCORIA=$<TARGET_FILE:scoria_program>;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}")
  endforeach()
  # Without Redis it passes having done nothing, which CTest should show.
  set_tests_properties(test_differential PROPERTIES SKIP_REGULAR_EXPRESSION "is not installed")
endif()
