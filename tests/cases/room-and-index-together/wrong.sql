-- Half of the fix. The other half alone does no better.
DROP INDEX CONCURRENTLY element_reported;
