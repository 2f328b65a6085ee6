SELECT count(ARRAY[i::text, i::numeric::text] || ('x' || i)) FROM generate_series(1, 100000) AS i;
