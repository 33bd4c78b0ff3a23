from driftbot._cli import main

main()
