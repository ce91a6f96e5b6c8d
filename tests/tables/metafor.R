# Writes the reference effect sizes: Rscript tests/tables/metafor.R > tests/tables/metafor.json
suppressMessages(library(metafor))
counts <- data.frame(
  ai = c(0, 4, 12, 0, 20, 505), n1i = c(20, 123, 12, 15, 20, 88391),
  ci = c(3, 11, 7, 0, 0, 499), n2i = c(22, 139, 14, 17, 9, 88391)
)
means <- data.frame(
  m1i = c(55, 27, -1.5, 1000.2), sd1i = c(47, 7, 0.4, 15), n1i = c(155, 31, 2, 90000),
  m2i = c(75, 29, 0.3, 1000), sd2i = c(64, 4, 1.1, 14), n2i = c(156, 32, 3, 80000)
)
case <- function(name, table, code, ...) {
  found <- do.call(escalc, c(list(measure = code, ...), table))
  numbers <- function(x) paste(sprintf("%.12g", x), collapse = ", ")
  rows <- paste(c(paste(names(table), collapse = ","), do.call(paste, c(table, sep = ","))), collapse = "\\n")
  sprintf('"%s": {\n "table": "%s",\n "yi": [%s],\n "vi": [%s]\n}', name, rows, numbers(found$yi), numbers(found$vi))
}
cases <- c(
  case("odds_ratio", counts, "OR"), case("risk_ratio", counts, "RR"),
  case("risk_difference", counts[-(4:5), ], "RD", add = 0),
  case("mean_difference", means, "MD"), case("hedges_g", means, "SMD")
)
cat("{\n", paste(cases, collapse = ",\n"), "\n}\n", sep = "")
