-- Takes the write lock at once. A transaction that reads first would be refused it, not wait.
BEGIN IMMEDIATE
