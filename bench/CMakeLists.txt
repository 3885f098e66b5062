find_package(benchmark REQUIRED)
find_package(CLI11 REQUIRED)

add_executable(library_bench library.cc)
scoria_configure(library_bench)
target_link_libraries(library_bench PRIVATE scoria benchmark::benchmark_main)

add_executable(load load.cc)
scoria_configure(load)
target_include_directories(load SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_link_libraries(load PRIVATE scoria CLI11::CLI11)
