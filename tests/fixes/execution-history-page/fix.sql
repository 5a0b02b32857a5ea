CREATE INDEX automation_pass_recent ON "automation_pass" ((COALESCE("begunOn", "queuedOn")) DESC, "id" DESC) WHERE "binnedOn" IS NULL;
