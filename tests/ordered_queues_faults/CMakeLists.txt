add_executable(priority_adder programs/priority_adder.cpp)
target_link_libraries(priority_adder PRIVATE redgrid::redgrid)
redgrid_warnings(priority_adder)

redgrid_test(ordered_queues_faults test_support)
add_dependencies(ordered_queues_faults_test priority_adder)
target_compile_definitions(ordered_queues_faults_test
  PRIVATE PRIORITY_ADDER="$<TARGET_FILE:priority_adder>")
