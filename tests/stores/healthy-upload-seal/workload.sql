\set u random(1, 150)
UPDATE upload SET sealed_at = now() WHERE id = :u AND digest = (SELECT sha256(string_agg(data, '' ORDER BY n)) FROM chunk WHERE upload_id = :u) RETURNING true;
