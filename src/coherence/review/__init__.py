"""What a branch did to the rules and to the code that they govern, for a reviewer."""
