"""The two networks of Ulusoy, Guzel and Bostanci."""
