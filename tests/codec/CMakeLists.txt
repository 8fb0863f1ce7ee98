redgrid_test(codec nlohmann_json::nlohmann_json)
target_include_directories(codec_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(codec_test PRIVATE CODEC_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
