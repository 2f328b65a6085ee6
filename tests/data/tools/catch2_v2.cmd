./tests --benchmark-samples 10 --benchmark-resamples 100
