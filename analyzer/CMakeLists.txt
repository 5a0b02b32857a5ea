add_subdirectory(sql)
