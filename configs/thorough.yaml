# For accuracy before brevity, when there is time for a longer search.
effort: 4       # search about four times as long
brevity: 0.7    # below 1, a condition needs to gain less to be kept
