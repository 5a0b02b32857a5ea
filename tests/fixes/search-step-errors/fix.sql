CREATE INDEX "IX_PassSteps_Caption" ON "PassSteps" USING gin ("Caption" gin_trgm_ops);
CREATE INDEX "IX_PassSteps_Fault" ON "PassSteps" USING gin ("Fault" gin_trgm_ops);
