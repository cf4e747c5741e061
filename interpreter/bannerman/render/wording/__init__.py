"""The wording of the events that every rulebook shares. A rulebook words its own, in its folder."""
