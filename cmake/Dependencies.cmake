# What the libraries link. It is installed too, for find_package(scoria).
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(absl REQUIRED)
find_package(Protobuf REQUIRED)
find_package(RocksDB REQUIRED)
find_package(OpenSSL REQUIRED)
set(scoria_pkg_modules libxxhash libzstd liblzf libisal lua5.1-cjson lua5.1-bitop lua5.1 msgpack)
pkg_check_modules(scoria_modules REQUIRED IMPORTED_TARGET ${scoria_pkg_modules})
