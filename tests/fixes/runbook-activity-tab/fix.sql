CREATE INDEX nested_call_idx_2 ON nested_call (launch_id);
