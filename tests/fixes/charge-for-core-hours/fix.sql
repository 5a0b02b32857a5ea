CREATE INDEX bookings_to_charge ON bookings (id) WHERE charged = 'N' AND stage IN ('ended', 'crashed');
