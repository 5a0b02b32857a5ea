-- Saving a step's context deletes all 300 of its entries and inserts them again, although only one has changed.
CREATE TABLE step (step_no int PRIMARY KEY, version bigint NOT NULL DEFAULT 0);
INSERT INTO step SELECT generate_series(1, 120);
CREATE TABLE context_entry (step_no int NOT NULL, slot int NOT NULL, value text NOT NULL, PRIMARY KEY (step_no, slot));
INSERT INTO context_entry SELECT s, k, md5(s || '/' || k) FROM generate_series(1, 120) s, generate_series(1, 300) k;
ALTER TABLE context_entry ADD FOREIGN KEY (step_no) REFERENCES step;
CREATE FUNCTION put_context(p_step int, p_slot int, p_value text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE entries text[];
BEGIN
  SELECT array_agg(value ORDER BY slot) INTO entries FROM context_entry WHERE step_no = p_step;
  entries[p_slot] := p_value;
  DELETE FROM context_entry WHERE step_no = p_step;
  INSERT INTO context_entry SELECT p_step, slot, value FROM unnest(entries) WITH ORDINALITY AS e (value, slot);
END $$;
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
