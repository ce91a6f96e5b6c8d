# Run one JAGS chain for jags.py: read model.bug, data.R and start.R in a folder, and write the results there.
# Usage: Rscript jags.R FOLDER ITERATIONS QUANTITY...

suppressMessages(library(rjags))
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])

start <- c(source("start.R")$value, .RNG.name = "base::Mersenne-Twister", .RNG.seed = 1)
model <- jags.model("model.bug", source("data.R")$value, start, n.adapt = 1000, quiet = TRUE)
update(model, 1000, progress.bar = "none")
time <- system.time(
    traces <- jags.samples(model, arguments[-(1:2)], as.integer(arguments[2]), progress.bar = "none")
)
draws <- do.call(cbind, lapply(traces, function(trace) as.matrix(as.mcmc.list(trace))))

writeLines(format(time[["user.self"]] + time[["sys.self"]]), "seconds.txt")
write.csv(data.frame(ess = effectiveSize(draws)), "ess.csv")
writeBin(as.vector(draws), "draws.bin")
