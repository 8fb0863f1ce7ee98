redgrid_test(codec nlohmann_json::nlohmann_json)
target_include_directories(codec_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(codec_test PRIVATE CODEC_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")

add_test(NAME codec_unsupported_type
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -I${PROJECT_SOURCE_DIR}/include
          ${CMAKE_CURRENT_SOURCE_DIR}/misuse/unsupported_type.cpp)
set_tests_properties(codec_unsupported_type PROPERTIES
  PASS_REGULAR_EXPRESSION "redgrid cannot store this type"
  FAIL_REGULAR_EXPRESSION "error:.*error:")
