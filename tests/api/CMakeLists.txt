redgrid_test(api redgrid::testing Boost::headers nlohmann_json::nlohmann_json)
