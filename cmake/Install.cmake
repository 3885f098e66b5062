# The components are "library", "program", and "service", which only the .deb has.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Builds all that is installed.
add_custom_target(scoria_installed ALL)
add_dependencies(scoria_installed scoria scoria_server scoria_c)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME library)
install(TARGETS scoria scoria_server scoria_c EXPORT scoria
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/scoria TYPE INCLUDE)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/scoria)
install(EXPORT scoria NAMESPACE scoria:: FILE Targets.cmake DESTINATION ${config_folder})
write_basic_package_version_file(scoriaConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/scoriaConfig.cmake cmake/Dependencies.cmake
              ${PROJECT_BINARY_DIR}/scoriaConfigVersion.cmake DESTINATION ${config_folder})

# The paths start from the file's own, since `cmake --install --prefix` may choose another prefix.
function(scoria_pkg_config name library)
  list(JOIN ARGN " " requires)
  file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/scoria.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
scoria_pkg_config(scoria scoria absl_statusor absl_btree absl_flat_hash_map absl_flat_hash_set
                  absl_str_format rocksdb protobuf-lite libcrypto ${scoria_pkg_modules})
scoria_pkg_config(scoria-server scoria_server scoria libssl)
scoria_pkg_config(scoria-c scoria_c)

if(NOT SCORIA_BUILD_TOOLS)
  return()
endif()

set(man_page ${PROJECT_BINARY_DIR}/scoria.1)
add_custom_command(OUTPUT ${man_page}.gz DEPENDS scoria_program cmake/ManPage.cmake VERBATIM
  COMMAND ${CMAKE_COMMAND} -Dprogram=$<TARGET_FILE:scoria_program> -Dversion=${PROJECT_VERSION}
          -Dpage=${man_page} -P ${PROJECT_SOURCE_DIR}/cmake/ManPage.cmake
  COMMAND gzip -9nf ${man_page})
add_custom_target(scoria_man_page DEPENDS ${man_page}.gz)
add_dependencies(scoria_installed scoria_man_page)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS scoria_program)
install(FILES ${man_page}.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)

install(FILES tools/scoria.service DESTINATION /lib/systemd/system COMPONENT service EXCLUDE_FROM_ALL)
install(FILES tools/scoria.conf DESTINATION /etc/scoria COMPONENT service EXCLUDE_FROM_ALL)
file(CONFIGURE OUTPUT conffiles CONTENT "/etc/scoria/scoria.conf\n")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The scoria maintainers" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_ALL program service)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/conffiles)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The server, and the tool that works on its directories.")
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
