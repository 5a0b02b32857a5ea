CREATE FUNCTION next_attempt(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  n := n + 1;
  RETURN n;
END;
$$;
COMMENT ON COLUMN job.note IS 'free text; may be null';
