h2load -n 20 -c 2 http://127.0.0.1:55432/none
