from worldlink.app.cli import main

main()
