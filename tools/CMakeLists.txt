find_package(CLI11 REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(edit REQUIRED IMPORTED_TARGET libedit)

scoria_sources(sources .)
add_executable(scoria_program ${sources})
scoria_configure(scoria_program)
set_target_properties(scoria_program PROPERTIES OUTPUT_NAME scoria
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(scoria_program PRIVATE SCORIA_VERSION="${PROJECT_VERSION}")
target_link_libraries(scoria_program PRIVATE scoria_server CLI11::CLI11 spdlog::spdlog
                      PkgConfig::edit)
set(rocksdb_crc32c _ZN7rocksdb6crc32c6ExtendEjPKcm)
set_property(SOURCE crc32c.cc PROPERTY COMPILE_DEFINITIONS
             SCORIA_CRC32C_WRAPPER="__wrap_${rocksdb_crc32c}")
target_link_options(scoria_program PRIVATE LINKER:--wrap=${rocksdb_crc32c})
if(SCORIA_JEMALLOC)
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  target_link_libraries(scoria_program PRIVATE PkgConfig::jemalloc)
  set_property(SOURCE allocator.cc PROPERTY COMPILE_DEFINITIONS SCORIA_JEMALLOC)
endif()
