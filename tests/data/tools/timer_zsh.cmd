zsh -c 'time sleep 0.02; :'
