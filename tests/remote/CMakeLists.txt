redgrid_test(remote test_support ON ${every_deployment})

# Each mistake must be refused by the compiler, with a message that explains it.
function(remote_misuse mistake message)
  add_test(NAME remote_misuse.${mistake}
    COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
            -D${mistake} ${CMAKE_CURRENT_SOURCE_DIR}/misuse/mistakes.cpp)
  set_tests_properties(remote_misuse.${mistake} PROPERTIES PASS_REGULAR_EXPRESSION "${message}")
endfunction()

remote_misuse(UNDECLARED "error[^\n]*declare it with REDGRID_REMOTE_INTERFACE")
remote_misuse(OUT_PARAMETER "error[^\n]*cannot change its caller's variable")
remote_misuse(WRONG_ARGUMENT "error[^\n]*(cannot convert|could not bind to)")
