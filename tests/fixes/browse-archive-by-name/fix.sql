CREATE INDEX "idx_shelved_runs_title_prefix" ON "shelved_runs" ("title" text_pattern_ops);
