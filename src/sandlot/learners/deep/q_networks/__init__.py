"""The two networks of Ulusoy, Guzel and Bostanci. Only `trainers` and `losses` need PyTorch."""
