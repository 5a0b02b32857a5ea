-- A heap-only update needs both: no index on what it changes, and room on the page.
DROP INDEX CONCURRENTLY element_reported;
ALTER TABLE element SET (fillfactor = 25);
