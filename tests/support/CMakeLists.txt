add_library(test_support STATIC deployment.cpp object_test.cpp)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(test_support PUBLIC redgrid::redgrid redgrid::testing GTest::gtest)
redgrid_warnings(test_support)
