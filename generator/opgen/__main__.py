from opgen.cli.app import main

main()
