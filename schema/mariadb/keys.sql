-- InnoDB requires an index on each foreign key. The checks are still off, so no table is copied.
ALTER TABLE tasks
  ADD CONSTRAINT tasks_of_job FOREIGN KEY (job_id) REFERENCES jobs (job_id) ON DELETE CASCADE;
ALTER TABLE dependencies
  ADD INDEX dependencies_task (job_id, task_no),
  ADD CONSTRAINT dependencies_on_task FOREIGN KEY (job_id, predecessor_no)
    REFERENCES tasks (job_id, task_no) ON DELETE CASCADE,
  ADD CONSTRAINT dependencies_of_task FOREIGN KEY (job_id, task_no)
    REFERENCES tasks (job_id, task_no) ON DELETE CASCADE;
ALTER TABLE allocations
  ADD INDEX allocations_task (job_id, task_no),
  ADD INDEX allocations_node (node_id),
  ADD CONSTRAINT allocations_of_task FOREIGN KEY (job_id, task_no)
    REFERENCES tasks (job_id, task_no) ON DELETE CASCADE,
  ADD CONSTRAINT allocations_on_node FOREIGN KEY (node_id) REFERENCES nodes (node_id);
ALTER TABLE events
  ADD INDEX events_job (job_id),
  ADD CONSTRAINT events_of_job FOREIGN KEY (job_id) REFERENCES jobs (job_id) ON DELETE CASCADE;

SET unique_checks = 1, foreign_key_checks = 1;
