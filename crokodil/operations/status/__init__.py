"""What the status page shows and does. None of it quotes what a user wrote."""
