"""Hit policies: what the answer is where several rules match. Tables and DMN share them.

Only the matching rules of the best rank are *hits*. Thresholds, prefixes, `priority`, `min`, `max`
and default outputs all work by rank. The policy then takes the first hit, or combines them all.
"""
