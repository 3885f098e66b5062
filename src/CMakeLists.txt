find_package(nlohmann_json REQUIRED)
find_path(ASIO_INCLUDE_DIR asio.hpp REQUIRED)

file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/*.proto)
protobuf_generate_cpp(proto_sources proto_headers ${protos})

set(public_headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set(public_libraries absl::statusor absl::span absl::function_ref)
set(private_libraries
    absl::btree absl::flat_hash_map absl::flat_hash_set absl::str_format absl::strings
    protobuf::libprotobuf-lite Threads::Threads OpenSSL::Crypto PkgConfig::scoria_modules)

# Compiled once, for both the static and the shared library.
scoria_sources(library_sources util resp store events types dump script commands api)
add_library(scoria_objects OBJECT ${library_sources} ${proto_sources} ${proto_headers})
scoria_configure(scoria_objects)
set_target_properties(scoria_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(scoria_objects PRIVATE ${public_headers})
target_include_directories(scoria_objects SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(scoria_objects PRIVATE ${public_libraries} ${private_libraries}
                      RocksDB::rocksdb nlohmann_json::nlohmann_json)

add_library(scoria STATIC $<TARGET_OBJECTS:scoria_objects>)
add_library(scoria::scoria ALIAS scoria)
target_compile_features(scoria PUBLIC cxx_std_20)
target_include_directories(scoria PUBLIC ${public_headers})
target_link_libraries(scoria PUBLIC ${public_libraries} PRIVATE ${private_libraries} RocksDB::rocksdb)

# The C API. Debian's static RocksDB is the faster one, but cannot go into a shared library.
set(c_symbols ${CMAKE_CURRENT_SOURCE_DIR}/api/c_api.map)
add_library(scoria_c SHARED $<TARGET_OBJECTS:scoria_objects>)
add_library(scoria::c ALIAS scoria_c)
set_target_properties(scoria_c PROPERTIES EXPORT_NAME c SOVERSION 1 LINK_DEPENDS ${c_symbols})
target_include_directories(scoria_c PUBLIC ${public_headers})
target_link_options(scoria_c PRIVATE LINKER:--version-script=${c_symbols} LINKER:--as-needed)
target_link_libraries(scoria_c PRIVATE ${public_libraries} ${private_libraries} RocksDB::rocksdb-shared)

scoria_sources(server_sources server)
add_library(scoria_server STATIC ${server_sources})
add_library(scoria::server ALIAS scoria_server)
scoria_configure(scoria_server)
set_target_properties(scoria_server PROPERTIES EXPORT_NAME server)
target_include_directories(scoria_server SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_compile_definitions(scoria_server PRIVATE SCORIA_VERSION="${PROJECT_VERSION}")
target_link_libraries(scoria_server PUBLIC scoria PRIVATE OpenSSL::SSL)

# A project that includes this one builds only what it links.
if(NOT SCORIA_INSTALL)
  set_target_properties(scoria_c scoria_server PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
