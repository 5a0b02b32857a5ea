-- Serves the filter and not the join. The failures are spread over every page.
CREATE INDEX CONCURRENTLY "IX_Transition_Into" ON "JobStore"."Transition" ("Into");
