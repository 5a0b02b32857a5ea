-- tern allows no gap in the numbers, hence files 2 to 8.
CREATE FUNCTION next_attempt(n int) RETURNS int LANGUAGE plpgsql AS $$
BEGIN
  n := n + 1;
  RETURN n;
END;
$$;

---- create above / drop below ----

DROP FUNCTION next_attempt(int);
