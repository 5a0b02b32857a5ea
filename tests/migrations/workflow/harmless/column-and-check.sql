-- Expected: passes
ALTER TABLE run ADD COLUMN parent int;
ALTER TABLE run ADD CONSTRAINT run_note_check CHECK (note <> '') NOT VALID;
ALTER TABLE run VALIDATE CONSTRAINT run_note_check;
