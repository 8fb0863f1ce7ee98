redgrid_test(reliable_faults test_support)
redgrid_test_program(reliable_faults message_holder programs/message_holder.cpp)
target_compile_definitions(reliable_faults_test PRIVATE
  MESSAGE_HOLDER="$<TARGET_FILE:message_holder>")
