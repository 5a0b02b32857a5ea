-- Two statements; the index needs the first.
ALTER TABLE job ADD COLUMN note text;
ALTER TABLE job
  ADD COLUMN owner text;

---- create above / drop below ----

ALTER TABLE job DROP COLUMN owner;
ALTER TABLE job DROP COLUMN note;
