"""What the football worlds share: sight and skills."""
