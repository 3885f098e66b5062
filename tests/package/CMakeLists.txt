# A user's project. check.sh copies it out of the checkout, with the examples.
cmake_minimum_required(VERSION 3.25)
project(consumer C CXX)

if(DEFINED URL)
  include(FetchContent)
  FetchContent_Declare(scoria GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(scoria)
else()
  find_package(scoria 0.1 REQUIRED)
  add_executable(word_count word_count.cc)
  target_link_libraries(word_count PRIVATE scoria::server)
  add_executable(from_c consumer.c)
  target_link_libraries(from_c PRIVATE scoria::c)
endif()

add_executable(leaderboard leaderboard.cc)
target_link_libraries(leaderboard PRIVATE scoria::scoria)
