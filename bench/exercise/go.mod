module chanlab/exercise

go 1.27
