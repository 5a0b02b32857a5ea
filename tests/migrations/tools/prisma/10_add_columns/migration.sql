-- Two statements; the index needs the first.
ALTER TABLE job ADD COLUMN note text;
ALTER TABLE job
  ADD COLUMN owner text;
