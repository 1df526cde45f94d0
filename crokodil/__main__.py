from crokodil.cli import main

main()
