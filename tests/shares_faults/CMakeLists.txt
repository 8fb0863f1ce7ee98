redgrid_test(shares_faults test_support)
redgrid_test_program(shares_faults share_worker programs/share_worker.cpp)
target_compile_definitions(shares_faults_test PRIVATE SHARE_WORKER="$<TARGET_FILE:share_worker>")
