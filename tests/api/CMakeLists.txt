redgrid_test(api test_support Boost::headers nlohmann_json::nlohmann_json)
