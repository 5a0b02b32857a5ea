headroom_library(db headroom_model)
