-- // Index the note
-- No file can opt out. On a line of its own, the COMMIT would be followed by the driver's BEGIN.
COMMIT; CREATE INDEX CONCURRENTLY job_note ON job (note);

-- //@UNDO
COMMIT; DROP INDEX CONCURRENTLY job_note;
