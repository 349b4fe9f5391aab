# Fit one of R's learners for learners.py: peers.R PEER FOLDER N_FITS REPEATS TIME_LIMIT [RARE COST]
#
# FOLDER holds rows.csv, whose names and levels are plain codes. The script writes there
# predicted.csv, a class for each tested row, and fits.csv, a line for each fit.

arguments <- commandArgs(trailingOnly = TRUE)
peer <- arguments[1]
folder <- arguments[2]
n_fits <- as.integer(arguments[3])
repeats <- as.integer(arguments[4])
time_limit <- as.numeric(arguments[5])

# From this many rows, C5.0 is timed by its C core alone, without R's conversion of the data.
CORE_TIME_ROWS <- 20000

rows <- read.csv(file.path(folder, "rows.csv"), stringsAsFactors = TRUE, na.strings = "")
folds <- rows$fold
rows$fold <- NULL

costs <- NULL
if (length(arguments) > 5) {
  classes <- levels(rows$y)
  costs <- 1 - diag(length(classes))
  dimnames(costs) <- list(classes, classes)  # predicted by actual
  costs[classes != arguments[6], arguments[6]] <- as.numeric(arguments[7])
}

numbers_after <- function(label, text) {
  as.numeric(regmatches(text, gregexpr(paste0(label, "\\K[0-9.]+"), text, perl = TRUE))[[1]])
}

fit <- function(train) {
  inputs <- train[names(train) != "y"]
  started <- Sys.time()
  model <- if (peer == "ctree") {
    partykit::ctree(y ~ ., train)
  } else {
    C50::C5.0(inputs, train$y, rules = peer == "c50-rules", costs = costs,
              trials = if (peer == "c50-boost10") 10 else 1)
  }
  seconds <- as.numeric(Sys.time() - started, units = "secs")
  if (peer != "ctree" && nrow(train) >= CORE_TIME_ROWS) {
    seconds <- max(0.05, numbers_after("Time: ", model$output))  # printed to a tenth
  }
  list(model = model, seconds = seconds)
}

fastest_fit <- function(train) {
  times <- c()
  while (length(times) < repeats && sum(times) < time_limit) {
    fitted <- fit(train)
    times <- c(times, fitted$seconds)
  }
  list(model = fitted$model, seconds = min(times))
}

invisible(loadNamespace(if (peer == "ctree") "partykit" else "C50"))
predicted <- rep(NA, nrow(rows))
fits <- NULL
for (fold in seq_len(n_fits) - 1) {
  train <- rows[folds != fold, ]
  # C50 fails on a constant column.
  used <- names(train) == "y" | sapply(train, function(x) length(unique(na.omit(x))) > 1)
  fitted <- fastest_fit(train[used])
  model <- fitted$model
  if (any(folds == fold)) {
    predicted[folds == fold] <- as.character(predict(model, rows[folds == fold, used]))
  }
  fits <- rbind(fits, data.frame(
    size = if (peer == "ctree") partykit::width(model) else sum(model$size),
    conditions = if (peer == "c50-rules") sum(numbers_after('conds="', model$rules)) else NA,
    seconds = fitted$seconds
  ))
}
write.csv(data.frame(y = predicted[folds >= 0]), file.path(folder, "predicted.csv"), row.names = FALSE)
write.csv(fits, file.path(folder, "fits.csv"), row.names = FALSE)
