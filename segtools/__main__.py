from segtools.launcher import main

main()
