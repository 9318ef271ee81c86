module chanlab/bench

go 1.27
