-- +migrate Up
-- +migrate StatementBegin
CREATE FUNCTION next_attempt(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  n := n + 1;
  RETURN n;
END;
$$;
-- +migrate StatementEnd
COMMENT ON COLUMN job.note IS 'free text; may be null';

-- +migrate Down
COMMENT ON COLUMN job.note IS NULL;
DROP FUNCTION next_attempt(int);
