headroom_tests(reports headroom_reports nlohmann_json::nlohmann_json pugixml::pugixml)
