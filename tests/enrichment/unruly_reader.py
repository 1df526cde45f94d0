"""A format whose reader misbehaves as its file says."""

import os
import time

from crokodil.enrichment.documents import Document


def read(source):
    match source.content:
        case b"hang":
            time.sleep(600)
        case b"crash":
            os._exit(1)
        case b"swell":
            bytes(3_000_000_000)
    print("Noise", flush=True)
    return Document("document", title=str(os.getpid()), text=" ".join(os.environ))
