SELECT table_name, check_clause
  FROM information_schema.check_constraints WHERE constraint_schema = database()
