SELECT type, name, tbl_name, rootpage, sql FROM sqlite_master
