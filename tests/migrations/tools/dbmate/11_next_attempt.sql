-- migrate:up transaction:false
-- Sent as one query, so these share a transaction all the same.
CREATE FUNCTION next_attempt(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  n := n + 1;
  RETURN n;
END;
$$;
COMMENT ON COLUMN job.note IS 'free text; may be null';

-- migrate:down
COMMENT ON COLUMN job.note IS NULL;
DROP FUNCTION next_attempt(int);
