"""Alerts: one rule a module, and `checking` to keep the stored ones in step with what the rules find."""

from crokodil.teaching.alerts.checking import check, check_all, check_due, check_soon, due, forget, limit

__all__ = ["check", "check_all", "check_due", "check_soon", "due", "forget", "limit"]
