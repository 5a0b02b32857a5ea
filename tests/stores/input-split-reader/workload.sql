\set reader random(1, 24)
\set file random(1, 4)
\set start 1 + 4096 * random(0, 1535)
SELECT substring(content FROM :start::int FOR 4096) FROM input_file WHERE file_no = :file;
UPDATE reader SET splits_read = splits_read + 1 WHERE reader_no = :reader;
