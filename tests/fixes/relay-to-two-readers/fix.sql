CREATE INDEX "relay_unseen_by_driver" ON "relay" ("position") WHERE "channel" = 'RUN' AND NOT "seen_by_driver";
CREATE INDEX "relay_unseen_by_archiver" ON "relay" ("position") WHERE "channel" = 'LOG_LINE' AND NOT "seen_by_archiver";
