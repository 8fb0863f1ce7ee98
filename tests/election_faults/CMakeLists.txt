redgrid_test(election_faults test_support)
redgrid_test_program(election_faults election_holder programs/holder.cpp)
set_source_files_properties(stale_holder_test.cpp PROPERTIES
  COMPILE_DEFINITIONS HOLDER="$<TARGET_FILE:election_holder>")
