headroom_library(stand_in headroom_loadgen HOT cell_text.cpp rows.cpp)
headroom_embed(stand_in headroom::capture::stand_in_files sql/*.sql)
