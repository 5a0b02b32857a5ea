CREATE INDEX "IX_CaseSteps_ScopeRef" ON "CaseSteps" ("ScopeRef");
