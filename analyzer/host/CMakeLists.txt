headroom_library(host headroom_model)
