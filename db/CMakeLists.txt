headroom_library(db headroom_sql)
