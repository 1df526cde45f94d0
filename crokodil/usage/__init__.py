"""Who searched, opened, saved, tagged or rated what."""
