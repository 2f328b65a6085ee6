db_bench --db=db --benchmarks=fillseq,readrandom --num=20000 --histogram
