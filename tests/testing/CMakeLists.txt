redgrid_test(testing redgrid::testing OpenSSL::SSL)

add_executable(testing_parent programs/parent.cpp)
target_link_libraries(testing_parent PRIVATE redgrid::testing)
redgrid_warnings(testing_parent)
add_dependencies(testing_test testing_parent)
set_source_files_properties(process_test.cpp PROPERTIES
  COMPILE_DEFINITIONS PARENT_PROGRAM="$<TARGET_FILE:testing_parent>")
