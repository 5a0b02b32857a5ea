SELECT age(datfrozenxid) FROM pg_database WHERE datname = current_database()
