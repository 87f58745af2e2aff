"""The full controls: waves, statistics of the opponent, and the candidates that they describe.

An exported robot repeats all but `partners` and `hindsight` in Java. Change both together.
"""
