redgrid_test(executor_faults test_support)
redgrid_test_program(executor_faults task_worker programs/task_worker.cpp)
target_compile_definitions(executor_faults_test PRIVATE TASK_WORKER="$<TARGET_FILE:task_worker>")
