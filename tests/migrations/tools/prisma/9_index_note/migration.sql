-- Prisma sorts names as text, so this folder is the last.
CREATE INDEX CONCURRENTLY job_note ON job (note);
