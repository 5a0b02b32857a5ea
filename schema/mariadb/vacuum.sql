ANALYZE TABLE nodes, jobs, tasks, dependencies, allocations, events
