-- A table may have only one path of cascades to it. Both ends of a dependency are in one job, and go together.
ALTER TABLE tasks ADD CONSTRAINT tasks_job FOREIGN KEY (job_id) REFERENCES jobs (job_id) ON DELETE CASCADE;
ALTER TABLE dependencies ADD CONSTRAINT dependencies_predecessor
  FOREIGN KEY (job_id, predecessor_no) REFERENCES tasks (job_id, task_no) ON DELETE CASCADE;
ALTER TABLE dependencies ADD CONSTRAINT dependencies_task
  FOREIGN KEY (job_id, task_no) REFERENCES tasks (job_id, task_no);
ALTER TABLE allocations ADD CONSTRAINT allocations_of_task
  FOREIGN KEY (job_id, task_no) REFERENCES tasks (job_id, task_no) ON DELETE CASCADE;
ALTER TABLE allocations ADD CONSTRAINT allocations_on_node FOREIGN KEY (node_id) REFERENCES nodes (node_id);
ALTER TABLE events ADD CONSTRAINT events_of_job FOREIGN KEY (job_id) REFERENCES jobs (job_id) ON DELETE CASCADE;
