"""Tank battles under Robocode's rules, after Ulusoy, Guzel and Bostanci.

An exported robot repeats `radar`, `gunnery`, `piloting` and `senses` in Java. Change both together.
"""
