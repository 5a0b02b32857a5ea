-- usage_account_ended stays: the one query needs it.
DROP INDEX CONCURRENTLY usage_account;
DROP INDEX CONCURRENTLY usage_node;
DROP INDEX CONCURRENTLY usage_exit;
DROP INDEX CONCURRENTLY usage_cpu;
DROP INDEX CONCURRENTLY usage_peak;
DROP INDEX CONCURRENTLY usage_dir;
