add_executable(message_holder programs/message_holder.cpp)
target_link_libraries(message_holder PRIVATE redgrid::redgrid)
redgrid_warnings(message_holder)

redgrid_test(reliable_faults test_support)
add_dependencies(reliable_faults_test message_holder)
target_compile_definitions(reliable_faults_test PRIVATE
  MESSAGE_HOLDER="$<TARGET_FILE:message_holder>")
