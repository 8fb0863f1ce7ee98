add_executable(election_holder programs/holder.cpp)
target_link_libraries(election_holder PRIVATE redgrid::redgrid)
redgrid_warnings(election_holder)

redgrid_test(election_faults test_support)
add_dependencies(election_faults_test election_holder)
set_source_files_properties(stale_holder_test.cpp PROPERTIES
  COMPILE_DEFINITIONS HOLDER="$<TARGET_FILE:election_holder>")
