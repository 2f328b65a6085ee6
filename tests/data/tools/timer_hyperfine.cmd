hyperfine -N -r 4 'sleep 0.02' 'sleep 0.04'
