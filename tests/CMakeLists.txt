find_package(GTest REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)

# Builds every source file of the calling folder into one test program.
#   redgrid_test(NAME [LIBRARY...] [ON DEPLOYMENT...])
# With ON, it runs once on each deployment (see support/deployment.hpp).
function(redgrid_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" ON)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name}_test PRIVATE
    redgrid::redgrid GTest::gmock_main ${arg_UNPARSED_ARGUMENTS})
  redgrid_warnings(${name}_test)
  if(NOT arg_ON)
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES TIMEOUT 900)
  endif()
  foreach(deployment IN LISTS arg_ON)
    add_test(NAME ${name}.${deployment} COMMAND ${name}_test)
    set_tests_properties(${name}.${deployment} PROPERTIES
      TIMEOUT 900 ENVIRONMENT REDGRID_TEST_DEPLOYMENT=${deployment})
  endforeach()
endfunction()

# Builds a program that the suite's tests start as a process.
function(redgrid_test_program suite name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE redgrid::redgrid)
  redgrid_warnings(${name})
  add_dependencies(${suite}_test ${name})
endfunction()

set(every_deployment single sentinel cluster tls)
set(java_deployments single cluster)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
