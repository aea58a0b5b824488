from demn.cli import main

main()
