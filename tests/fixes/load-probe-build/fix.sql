DO $$ BEGIN
  EXECUTE format('ALTER DATABASE %I SET join_collapse_limit = 12', current_database());
END $$;
