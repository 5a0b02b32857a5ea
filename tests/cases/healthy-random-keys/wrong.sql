-- Smaller for a while, and no shallower.
REINDEX TABLE CONCURRENTLY run_event;
