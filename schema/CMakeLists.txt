headroom_library(schema headroom_model)
headroom_embed(schema headroom::schema::files */*.sql */*/*.sql)
