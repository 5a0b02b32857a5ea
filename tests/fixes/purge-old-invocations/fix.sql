CREATE INDEX "InvocationNote_invocationId_idx" ON "InvocationNote" ("invocationId");
CREATE INDEX "Invocation_replayOfId_idx" ON "Invocation" ("replayOfId") WHERE "replayOfId" IS NOT NULL;
