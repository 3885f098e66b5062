file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/*.proto)
protobuf_generate_cpp(proto_sources proto_headers ${protos})

scoria_sources(library_sources util resp store events types dump script commands api)
add_library(scoria STATIC ${library_sources} ${proto_sources} ${proto_headers})
add_library(scoria::scoria ALIAS scoria)
scoria_configure(scoria)
target_include_directories(scoria PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(scoria SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(scoria
  PUBLIC absl::statusor absl::span absl::function_ref
  PRIVATE absl::btree absl::flat_hash_map absl::flat_hash_set absl::str_format absl::strings
          RocksDB::rocksdb protobuf::libprotobuf-lite Threads::Threads OpenSSL::Crypto
          PkgConfig::xxhash PkgConfig::libzstd PkgConfig::lzf PkgConfig::isal PkgConfig::lua)

scoria_sources(server_sources server)
add_library(scoria_server STATIC ${server_sources})
add_library(scoria::server ALIAS scoria_server)
scoria_configure(scoria_server)
target_include_directories(scoria_server SYSTEM PRIVATE ${ASIO_INCLUDE_DIR})
target_compile_definitions(scoria_server PRIVATE SCORIA_VERSION="${PROJECT_VERSION}")
target_link_libraries(scoria_server PUBLIC scoria PRIVATE OpenSSL::SSL)
