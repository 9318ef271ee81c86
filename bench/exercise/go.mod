module chanlab/exercise

go 1.25
