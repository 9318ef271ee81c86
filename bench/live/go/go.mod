module chanlab/bench/live

go 1.27
