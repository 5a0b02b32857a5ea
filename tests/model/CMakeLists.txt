headroom_tests(model headroom_model nlohmann_json::nlohmann_json)
