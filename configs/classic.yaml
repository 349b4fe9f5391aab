# Quinlan's C4.5 Release 8, for comparing with published results.
method: c45       # rules from one tree
bound: r8         # that program's pessimistic error, and thresholds at observed values
confidence: 0.25  # its option -c 25
min_cases: 2      # its option -m 2
