"""Splitting copied chat into messages, and sorting their lines into orders, questions and talk."""
