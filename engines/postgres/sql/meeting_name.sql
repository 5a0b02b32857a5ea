SELECT 'headroom_ranks_' || left(encode(sha256(convert_to($1, 'UTF8')), 'hex'), 24)
