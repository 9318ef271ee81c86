module chanlab/bench

go 1.25
