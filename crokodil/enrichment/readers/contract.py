"""The contract of a format: a module with `read(source: Source) -> Document`.

It gives what the file says, and `tidying` does the rest. It raises ValidationError where it can name
a cause, with any values as `params`, since the message is translated later. Any other error means damage.
"""

from dataclasses import dataclass

import webencodings

from crokodil.core.text import decode


@dataclass(frozen=True)
class Source:
    content: bytes
    name: str
    charset: str = ""
    """As a server declared it."""
    url: str = ""

    def declared_text(self) -> str | None:
        """Decoded as a browser would, if a known charset was declared."""
        encoding = webencodings.lookup(self.charset)
        return str(webencodings.decode(self.content, encoding)[0]) if encoding else None

    def text(self) -> str:
        return self.declared_text() or decode(self.content)


@dataclass(frozen=True)
class Format:
    kind: str
    module: str
    seconds: float = 60
    """How long reading may take."""
