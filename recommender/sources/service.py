"""What the clients share."""

USER_AGENT = "CROKODIL/0.1"


class ServiceError(Exception):
    """An outside service gave no usable answer. The message is one line for an admin, and holds no secret."""


def user_agent(contact: str = "") -> str:
    """Wikimedia asks for the operator's own address, so that sites do not share one quota."""
    return f"{USER_AGENT} ({contact})" if contact else USER_AGENT
