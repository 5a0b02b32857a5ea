CREATE INDEX "flow_steps_parent_flow" ON "FlowSteps" (("context" #>> '{parent,flow}')) WHERE ("context" #>> '{parent,flow}') IS NOT NULL;
ANALYZE "FlowSteps";
