-- Drops only the index that is a prefix of another.
DROP INDEX CONCURRENTLY usage_account;
