-- +goose Up
-- +goose StatementBegin
CREATE FUNCTION next_attempt(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  n := n + 1;
  RETURN n;
END;
$$;
-- +goose StatementEnd
COMMENT ON COLUMN job.note IS 'free text; may be null';

-- +goose Down
COMMENT ON COLUMN job.note IS NULL;
DROP FUNCTION next_attempt(int);
