# Installs the library, its headers and what find_package(redgrid) and pkg-config read.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/redgrid)

install(TARGETS redgrid EXPORT redgrid-targets)
install(DIRECTORY include/redgrid TYPE INCLUDE)
install(EXPORT redgrid-targets NAMESPACE redgrid:: DESTINATION ${package_dir})

install(TARGETS redgrid_testing EXPORT redgrid-testing-targets)
install(EXPORT redgrid-testing-targets NAMESPACE redgrid:: DESTINATION ${package_dir})

configure_file(cmake/redgrid-config.cmake.in redgrid-config.cmake @ONLY)
# Source written for an earlier version still builds. Binaries are told apart by the soname.
write_basic_package_version_file(redgrid-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/redgrid-config.cmake
              ${PROJECT_BINARY_DIR}/redgrid-config-version.cmake
              cmake/FindCctz.cmake cmake/FindHiredis.cmake
        DESTINATION ${package_dir})

# The prefix is found from the file's own place, so that the package can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX
  BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE pc_prefix)
cmake_path(APPEND pc_libdir [[${prefix}]] ${CMAKE_INSTALL_LIBDIR})
cmake_path(APPEND pc_includedir [[${prefix}]] ${CMAKE_INSTALL_INCLUDEDIR})
if(NOT REDGRID_SHARED)
  set(pc_requires "fmt hiredis openssl yaml-cpp")
  set(pc_libs -lcctz)
endif()
configure_file(cmake/redgrid.pc.in redgrid.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/redgrid.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES LICENSE TYPE DOC)
