"""The two networks of Ulusoy, Guzel and Bostanci. Only `trainees` and `losses` need PyTorch."""
