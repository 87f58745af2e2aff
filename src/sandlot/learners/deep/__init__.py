"""Learners that train networks, on batches of games. Only their trainers import PyTorch."""
