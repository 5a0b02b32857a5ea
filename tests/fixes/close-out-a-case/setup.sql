-- A trigger on each closed case looks for its last terminal step by a column with no index, so a one-row update reads all step history.
CREATE TABLE "Cases" ("Id" bigserial PRIMARY KEY, "Blueprint" text NOT NULL, "OpenedUtc" timestamptz NOT NULL, "ClosedUtc" timestamptz, "Verdict" text);
CREATE TABLE "CaseSteps" ("Id" bigserial PRIMARY KEY, "CaseId" bigint NOT NULL, "ScopeRef" varchar(64) NOT NULL, "Shape" varchar(32) NOT NULL, "LeftUtc" timestamptz NOT NULL);
INSERT INTO "Cases" ("Blueprint", "OpenedUtc", "ClosedUtc", "Verdict")
SELECT 'downlink-' || g % 12, timestamptz '2024-01-01 00:00+00' + g * interval '1 minute', timestamptz '2024-01-01 00:05+00' + g * interval '1 minute', 'Complete' FROM generate_series(1, 18000) g;
INSERT INTO "CaseSteps" ("CaseId", "ScopeRef", "Shape", "LeftUtc")
SELECT 1 + g / 5, 'case/' || (1 + g / 5), (ARRAY['Start', 'Script', 'Branch', 'Script', 'Finish'])[1 + g % 5], timestamptz '2024-01-01 00:00+00' + g * interval '12 seconds' FROM generate_series(0, 89999) g;
CREATE INDEX "IX_CaseSteps_Shape" ON "CaseSteps" ("Shape");
CREATE FUNCTION settle_verdict() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  v_scope varchar := 'case/' || NEW."Id";
  v_shape varchar;
BEGIN
  SELECT s."Shape" INTO v_shape FROM "CaseSteps" s
   WHERE s."ScopeRef" = v_scope AND s."Shape" IN ('Finish', 'Abort', 'Escalate')
   ORDER BY s."LeftUtc" DESC LIMIT 1;
  NEW."Verdict" := CASE v_shape WHEN 'Finish' THEN 'Complete' ELSE 'Failed' END;
  RETURN NEW;
END
$$;
CREATE TRIGGER cases_settle BEFORE UPDATE OF "ClosedUtc" ON "Cases" FOR EACH ROW WHEN (NEW."ClosedUtc" IS NOT NULL) EXECUTE FUNCTION settle_verdict();
SELECT pg_stat_force_next_flush();
VACUUM ANALYZE;
