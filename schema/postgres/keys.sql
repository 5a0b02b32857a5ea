ALTER TABLE nodes ADD PRIMARY KEY (node_id);
ALTER TABLE jobs ADD PRIMARY KEY (job_id);
ALTER TABLE tasks
  ADD PRIMARY KEY (job_id, task_no),
  ADD FOREIGN KEY (job_id) REFERENCES jobs ON DELETE CASCADE;
ALTER TABLE dependencies
  ADD PRIMARY KEY (job_id, predecessor_no, task_no),
  ADD FOREIGN KEY (job_id, predecessor_no) REFERENCES tasks ON DELETE CASCADE,
  ADD FOREIGN KEY (job_id, task_no) REFERENCES tasks ON DELETE CASCADE;
ALTER TABLE allocations
  ADD PRIMARY KEY (allocation_id),
  ADD FOREIGN KEY (job_id, task_no) REFERENCES tasks ON DELETE CASCADE,
  ADD FOREIGN KEY (node_id) REFERENCES nodes;
ALTER TABLE events
  ADD PRIMARY KEY (event_id),
  ADD FOREIGN KEY (job_id) REFERENCES jobs ON DELETE CASCADE;
