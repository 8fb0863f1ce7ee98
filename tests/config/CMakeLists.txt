redgrid_test(config redgrid::testing OpenSSL::Crypto)
target_include_directories(config_test PRIVATE ${PROJECT_SOURCE_DIR}/testing)
