file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

add_library(redgrid_testing STATIC ${sources})
add_library(redgrid::testing ALIAS redgrid_testing)

set_target_properties(redgrid_testing PROPERTIES EXPORT_NAME testing POSITION_INDEPENDENT_CODE ON)
target_compile_features(redgrid_testing PUBLIC cxx_std_20)
target_include_directories(redgrid_testing
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(redgrid_testing
  PUBLIC Threads::Threads
  PRIVATE Hiredis::Hiredis fmt::fmt OpenSSL::Crypto)
redgrid_warnings(redgrid_testing)
