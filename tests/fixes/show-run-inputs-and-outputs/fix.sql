CREATE INDEX lineage_note_io_index ON lineage_note (job_id) WHERE kind ILIKE 'reads' OR kind ILIKE 'writes';
