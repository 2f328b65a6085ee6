SELECT aid % 7, sum(aid::numeric * 1.05), avg(sqrt(aid::numeric))
FROM pgbench_accounts WHERE aid <= 100000 GROUP BY 1;
