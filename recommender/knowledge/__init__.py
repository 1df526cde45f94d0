"""Wikipedia concepts: the knowledge pack, finding concepts in texts, and exploring DBpedia."""
