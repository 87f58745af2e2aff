"""Value decomposition: VDN (Sunehag and others, 2018) and QMIX (Rashid and others, 2018)."""
