# Installs the library, its headers and the package that find_package(redgrid) reads.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/redgrid)

install(TARGETS redgrid EXPORT redgrid-targets)
install(DIRECTORY include/redgrid TYPE INCLUDE)
install(EXPORT redgrid-targets NAMESPACE redgrid:: DESTINATION ${package_dir})

install(TARGETS redgrid_testing EXPORT redgrid-testing-targets)
install(EXPORT redgrid-testing-targets NAMESPACE redgrid:: DESTINATION ${package_dir})

configure_file(cmake/redgrid-config.cmake.in redgrid-config.cmake @ONLY)
write_basic_package_version_file(redgrid-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/redgrid-config.cmake
              ${PROJECT_BINARY_DIR}/redgrid-config-version.cmake
              cmake/FindCctz.cmake cmake/FindHiredis.cmake
        DESTINATION ${package_dir})
install(FILES LICENSE TYPE DOC)
