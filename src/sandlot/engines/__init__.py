"""The rules of real engines, and replay of their recordings. No rewards, no learning."""
