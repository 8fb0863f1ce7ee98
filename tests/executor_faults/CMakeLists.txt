add_executable(task_worker programs/task_worker.cpp)
target_link_libraries(task_worker PRIVATE redgrid::redgrid)
redgrid_warnings(task_worker)

redgrid_test(executor_faults test_support)
add_dependencies(executor_faults_test task_worker)
target_compile_definitions(executor_faults_test PRIVATE TASK_WORKER="$<TARGET_FILE:task_worker>")
