from unlearn_plugin.cli import main

main()
