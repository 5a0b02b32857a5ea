DROP FUNCTION next_attempt(int);
