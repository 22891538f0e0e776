"""The travelling salesman's problem."""
