CREATE INDEX "index_work_attempts_on_planned_for" ON "work_attempts" USING brin ("planned_for") WITH (pages_per_range = 8, autosummarize = on);
