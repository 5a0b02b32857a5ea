\set a random(1, 100 * :scale) + permute(3, 10) % 7 - (2 << 3)
\set b CASE WHEN :a > 5 AND NOT false THEN random_zipfian(1, 9, 1.5) ELSE hash(:a) END
\set c greatest(int(exp(1.5)), abs(-2), pow(2, 3), random_gaussian(1, 9, 2.5), random_exponential(1, 9, 2))
\if :a BETWEEN 1 AND 2
\sleep 1 ms
\elif :b IS NOT NULL
SELECT id, state FROM jobs WHERE id = :a AND note = ':word' \gset p_
\else
SELECT 1 \; SELECT $x$;$x$ /* a /* b */ */ \aset
\endif
SET LOCAL statement_timeout = '20ms';
