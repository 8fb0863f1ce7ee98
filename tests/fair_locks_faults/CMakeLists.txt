add_executable(lock_user programs/lock_user.cpp)
target_link_libraries(lock_user PRIVATE redgrid::redgrid)
redgrid_warnings(lock_user)

redgrid_test(fair_locks_faults test_support)
add_dependencies(fair_locks_faults_test lock_user)
target_compile_definitions(fair_locks_faults_test PRIVATE LOCK_USER="$<TARGET_FILE:lock_user>")
