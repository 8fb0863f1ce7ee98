# Each test is a script that builds and runs consumer/ as a user would, apart from this build.
if(NOT REDGRID_INSTALL)
  return()
endif()

# The same tools and flags as here, so that ccache already holds most of the objects.
string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
set(settings "")
foreach(name CMAKE_BUILD_TYPE CMAKE_COMPILE_WARNING_AS_ERROR CMAKE_CXX_COMPILER
             CMAKE_CXX_COMPILER_LAUNCHER CMAKE_CXX_FLAGS CMAKE_CXX_FLAGS_${config}
             CMAKE_PREFIX_PATH)
  string(APPEND settings "set(${name} [[${${name}}]] CACHE STRING \"\")\n")
endforeach()
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/settings.cmake "${settings}")

add_executable(with_redis with_redis.cpp)
target_link_libraries(with_redis PRIVATE redgrid::testing)
redgrid_warnings(with_redis)

function(packaging_test name)
  add_test(NAME packaging.${name} COMMAND ${CMAKE_COMMAND}
    -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DGENERATOR=${CMAKE_GENERATOR}
    -DSETTINGS=${CMAKE_CURRENT_BINARY_DIR}/settings.cmake -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${name}
    -DWITH_REDIS=$<TARGET_FILE:with_redis> ${ARGN} -P ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake)
  set_tests_properties(packaging.${name} PROPERTIES LABELS packaging RUN_SERIAL ON TIMEOUT 1800)
endfunction()

packaging_test(static)
packaging_test(fetch_content)
packaging_test(fixtures)
packaging_test(readme -DLIBDIR=${CMAKE_INSTALL_LIBDIR})
if(TARGET java_peer)
  packaging_test(java -DJAVA=$<TARGET_PROPERTY:java_peer,JAVA>
                      -DCLASS_PATH=$<TARGET_PROPERTY:java_peer,CLASS_PATH>)
endif()
if(REDGRID_SHARED)
  packaging_test(shared)
  packaging_test(other_asio)
  packaging_test(exports -DNM=${CMAKE_NM} -DLIBRARY=$<TARGET_FILE:redgrid>)
endif()

# Never built: it tells clang-tidy and editors how the consumer compiles.
file(GLOB sources CONFIGURE_DEPENDS consumer/*.cpp)
add_library(packaging_consumer OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(packaging_consumer PRIVATE redgrid::redgrid redgrid::testing Boost::headers)
redgrid_warnings(packaging_consumer)
