add_executable(share_worker programs/share_worker.cpp)
target_link_libraries(share_worker PRIVATE redgrid::redgrid)
redgrid_warnings(share_worker)

redgrid_test(shares_faults test_support)
add_dependencies(shares_faults_test share_worker)
target_compile_definitions(shares_faults_test PRIVATE SHARE_WORKER="$<TARGET_FILE:share_worker>")
