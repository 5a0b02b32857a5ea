CREATE INDEX "InvocationTry_invocationId_idx" ON "InvocationTry" ("invocationId");
CREATE INDEX "ResumePoint_settledById_idx" ON "ResumePoint" ("settledById");
