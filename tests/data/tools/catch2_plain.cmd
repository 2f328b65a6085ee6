./tests --benchmark-samples 10 --benchmark-no-analysis small
