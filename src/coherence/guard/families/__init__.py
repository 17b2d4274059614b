"""One table of rules for each family. To add a rule, add a row and a line to the test cases."""
