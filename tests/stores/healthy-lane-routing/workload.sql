\set p random(1, 50000)
SELECT lane_no AS chosen FROM open_lane WHERE lower((SELECT handler FROM parcel WHERE parcel_no = :p)) LIKE pattern ORDER BY random() LIMIT 1 \gset
UPDATE parcel SET lane_no = :chosen, routed_at = now() WHERE parcel_no = :p;
