"""Clients of outside services. No other part of the library uses the network."""
