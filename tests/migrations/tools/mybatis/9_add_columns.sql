-- // Add columns
-- Two statements; the index needs the first.
ALTER TABLE job ADD COLUMN note text;
ALTER TABLE job
  ADD COLUMN owner text;

-- //@UNDO
ALTER TABLE job DROP COLUMN owner;
ALTER TABLE job DROP COLUMN note;
