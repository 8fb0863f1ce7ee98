file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.lua)

foreach(script IN LISTS scripts)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/${script}.hpp)
  add_custom_command(OUTPUT ${header}
    COMMAND ${CMAKE_COMMAND} -D ROOT=${CMAKE_CURRENT_SOURCE_DIR} -D SCRIPT=${script}
            -D OUTPUT=${header} -P ${PROJECT_SOURCE_DIR}/cmake/EmbedLua.cmake
    DEPENDS ${scripts} ${PROJECT_SOURCE_DIR}/cmake/EmbedLua.cmake  # any script may be included
    COMMENT "Embedding ${script}")
  list(APPEND script_headers ${header})
endforeach()
add_custom_target(redgrid_scripts DEPENDS ${script_headers})

foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(RELATIVE_PATH folder)
  string(MAKE_C_IDENTIFIER ${folder} group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()

if(REDGRID_SHARED)
  add_library(redgrid SHARED ${sources})
  target_link_options(redgrid PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:-Bsymbolic-functions)
else()
  add_library(redgrid STATIC ${sources})
endif()
add_library(redgrid::redgrid ALIAS redgrid)
add_dependencies(redgrid redgrid_scripts)

set_target_properties(redgrid PROPERTIES
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  POSITION_INDEPENDENT_CODE ON
  UNITY_BUILD_MODE GROUP
  VISIBILITY_INLINES_HIDDEN ON
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_compile_features(redgrid PUBLIC cxx_std_20)
target_compile_options(redgrid PRIVATE -fno-semantic-interposition)
target_include_directories(redgrid
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR})
set(yaml_cpp yaml-cpp)
if(TARGET yaml-cpp::yaml-cpp)  # its name from 0.8 on
  set(yaml_cpp yaml-cpp::yaml-cpp)
endif()
target_link_libraries(redgrid
  PUBLIC Threads::Threads
  PRIVATE Boost::headers Cctz::Cctz Hiredis::Hiredis fmt::fmt OpenSSL::SSL ${yaml_cpp})
redgrid_warnings(redgrid)
