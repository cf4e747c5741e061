"""The table in the browser. It draws what `service/table/` gives it, and decides no rule, right or secret."""
