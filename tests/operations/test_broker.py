import errno
from pathlib import Path

import pytest
from kombu import Connection

from crokodil.core.broker import Transport


def test_a_message_that_cannot_be_written_leaves_no_file(tmp_path, monkeypatch):
    def full_disk(path, text):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    options = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], str(tmp_path))
    with Connection(transport=Transport, transport_options=options) as connection:
        channel = connection.channel()
        channel._put("rounds", {"number": 1})
        monkeypatch.setattr(Path, "write_text", full_disk)
        with pytest.raises(OSError, match="No space"):
            channel._put("rounds", {"number": 2})

    assert [file.suffix for file in tmp_path.iterdir()] == [".msg"]
