redgrid_test(replies)
target_include_directories(replies_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
