VACUUM (ANALYZE) nodes, jobs, tasks, dependencies, allocations, events
