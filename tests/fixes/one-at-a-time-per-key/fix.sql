CREATE INDEX chores_open_by_mutex ON chores (mutex, chore_no) WHERE stage IN ('waiting', 'working');
