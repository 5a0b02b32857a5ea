-- The tool does not read this file.
SELECT 1 / 0;
