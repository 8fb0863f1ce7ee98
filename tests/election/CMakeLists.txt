redgrid_test(election test_support ON ${every_deployment})

add_test(NAME election_lazy_action
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
          ${CMAKE_CURRENT_SOURCE_DIR}/misuse/lazy_action.cpp)
set_tests_properties(election_lazy_action PROPERTIES
  PASS_REGULAR_EXPRESSION "a leader.*s action cannot be a lazy coroutine"
  FAIL_REGULAR_EXPRESSION "error:.*error:")
