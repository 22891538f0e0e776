"""`python -m gumption`."""

from gumption.cli import main

main()
