"""Arriving from an LMS, and linking its course to a class."""
