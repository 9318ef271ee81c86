from chanlab.cli import main

main()
