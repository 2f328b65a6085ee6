go test -bench . -benchtime 10ms -benchmem
