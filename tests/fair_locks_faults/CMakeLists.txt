redgrid_test(fair_locks_faults test_support)
redgrid_test_program(fair_locks_faults lock_user programs/lock_user.cpp)
target_compile_definitions(fair_locks_faults_test PRIVATE LOCK_USER="$<TARGET_FILE:lock_user>")
