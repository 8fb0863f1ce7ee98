redgrid_test(ordered_queues_faults test_support)
redgrid_test_program(ordered_queues_faults priority_adder programs/priority_adder.cpp)
target_compile_definitions(ordered_queues_faults_test
  PRIVATE PRIORITY_ADDER="$<TARGET_FILE:priority_adder>")
