CREATE INDEX CONCURRENTLY "IX_Transition_JobId" ON "JobStore"."Transition" ("JobId") WHERE "Into" = 'Failed';
