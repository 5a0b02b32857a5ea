CREATE INDEX parcel_link_output_idx ON parcel_link (output_id, input_id);
