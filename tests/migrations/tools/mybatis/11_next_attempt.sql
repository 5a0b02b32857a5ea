-- // Count attempts
-- @DELIMITER |
CREATE FUNCTION next_attempt(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  n := n + 1;
  RETURN n;
END;
$$|
-- @DELIMITER ;
COMMENT ON COLUMN job.note IS 'free text; may be null';

-- //@UNDO
COMMENT ON COLUMN job.note IS NULL;
DROP FUNCTION next_attempt(int);
