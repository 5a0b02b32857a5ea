CREATE INDEX errands_input_index ON errands USING gin (input jsonb_path_ops);
