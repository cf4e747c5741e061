"""Importing the tables and macros that Foundry and Roll20 export."""
