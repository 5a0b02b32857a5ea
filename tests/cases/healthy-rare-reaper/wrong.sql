-- Makes the rare scan ten times cheaper, and ends heap-only updates for every report.
CREATE INDEX CONCURRENTLY agent_heard ON fleet.agent (heard_at);
