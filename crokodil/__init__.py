"""CROKODIL: where a class researches on the web together."""
