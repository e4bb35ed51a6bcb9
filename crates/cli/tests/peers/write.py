"""Writes the tables in this folder, and other programs' fits to them in expected.json.

Run it here, with numpy, scikit-learn, skglm and sortedl1 installed, and R with glmnet.
Each case holds the options of `sparsebound fit` that should give the same answer, so
the conversions below are those of docs/fit.md.
"""

import json
import subprocess
from importlib.metadata import version
from pathlib import Path

import numpy as np
from skglm import GeneralizedLinearEstimator
from skglm.datafits import Quadratic
from skglm.penalties import SCAD, MCPenalty
from skglm.solvers import AndersonCD
from sklearn.linear_model import ElasticNet, Ridge
from sortedl1 import Slope

ALPHAS = [1.0, 0.3, 0.05]
cases: list[dict[str, object]] = []


class Table:
    """Correlated columns x1, x2, ... in unequal units, then w, fold and y."""

    def __init__(self, name, n, p):
        rng = np.random.default_rng([n, p])
        z = rng.normal(size=(n, p)) + 0.4 * rng.normal(size=(n, 1))
        y = 5 + z[:, :5] @ [3, -2, 0, 1, 0.5] + 1.5 * rng.normal(size=n)
        x = (z + rng.normal(size=p)) * 10 ** rng.uniform(-1, 1, p)
        self.name, self.x, self.y = name, x.round(3), y.round(3)
        self.w, fold = rng.uniform(0.2, 3, n).round(2), rng.permutation(n) % 4 + 1
        header = ",".join([f"x{j + 1}" for j in range(p)] + ["w", "fold", "y"])
        cells = np.column_stack([self.x, self.w, fold, self.y])
        np.savetxt(f"{name}.csv", cells, "%.10g", ",", header=header, comments="")

    def add(self, source, options, fits, **others):
        """Each of the fits is the intercept, and then every coefficient."""
        unused = [c for c in ("w", "fold") if f" {c} " not in f" {options} "]
        options += "".join(f" --exclude {column}" for column in unused)
        # At the first lambda, rounding can leave glmnet a coefficient of 1e-15.
        fits = [[float(f"{b:.10g}") if abs(b) > 1e-13 else 0 for b in fit] for fit in fits]
        case = {"file": self.name, "source": source, "options": options.strip()}
        cases.append(case | others | {"fits": fits})

    def add_at_alphas(self, source, options, fits, **others):
        listed = ",".join(map(str, ALPHAS))
        self.add(source, f"--alpha {listed} {options}", fits, **others)

    def in_r(self, code):
        """The rows of numbers that `code` gives to show()."""
        start = f"""suppressMessages(library(glmnet)); d <- read.csv("{self.name}.csv")
            x <- as.matrix(d[, grep("^x", names(d))]); y <- d$y; p <- ncol(x)
            a <- c{tuple(ALPHAS)}; rms <- function(v) sqrt(mean(v^2))
            glmnet.control(fdev = 0, devmax = 1)
            g <- function(...) glmnet(x, y, thresh = 1e-24, maxit = 1e8, ...)
            show <- function(m) write(sprintf("%.17g", as.matrix(m)), "", NROW(m))
            """
        text = subprocess.check_output(["Rscript", "-"], input=start + code, text=True)
        return [[float(word) for word in line.split()] for line in text.splitlines()]

    def standardized(self, solve, weighted=False):
        """What `solve` gives on centred columns of variance 1, in the data's units."""
        w = self.w / self.w.mean() if weighted else np.ones(len(self.y))
        means, level = np.average(self.x, 0, w), np.average(self.y, 0, w)
        sd = np.sqrt(np.average((self.x - means) ** 2, 0, w))
        z, y = (
            np.sqrt(w)[:, None] * (self.x - means) / sd,
            np.sqrt(w) * (self.y - level),
        )
        fits = [np.ravel(solve(z, y, alpha)) / sd for alpha in ALPHAS]
        return [[level - means @ b, *b] for b in fits]

    def least_squares(self, columns, w):
        design = np.column_stack([np.ones(len(w)), self.x[:, columns]])
        solution = np.linalg.lstsq(np.sqrt(w)[:, None] * design, np.sqrt(w) * self.y)[0]
        fit = np.zeros(1 + self.x.shape[1])
        fit[[0, *(1 + j for j in columns)]] = solution
        return w @ (self.y - design @ solution) ** 2, fit


def by_glmnet(table):
    net = "s <- rms(y - mean(y)); k <- r + (1 - r) * s; g(lambda = a * k, alpha = r / k)"
    for options, call in {
        "": "g(lambda = a)",
        "--weights w": "g(lambda = a, weights = d$w)",
        "--no-standardize": "g(lambda = a, standardize = FALSE)",
        "--l1-ratio 0.4": f"r <- 0.4; {net}",
        "--l1-ratio 0": f"r <- 0; {net}",
        "--include x3,x6": "f <- 1 - 1:p %in% c(3, 6);g(lambda = a * mean(f), penalty.factor = f)",
        "--no-intercept": "f <- apply(x, 2, function(v) rms(v) / rms(v - mean(v)));"
        "g(lambda = a * mean(f), penalty.factor = f, intercept = FALSE)",
    }.items():
        table.add_at_alphas("glmnet", options, table.in_r(f"show(coef({{{call}}}))"))

    relaxed = "glmnet(x, y, lambda = a, thresh = 1e-24, maxit = 1e8, relax = TRUE, maxp = p)"
    fits = table.in_r(f"show(coef({relaxed}, gamma = 0.25))")
    table.add_at_alphas("glmnet", "--penalty relaxed --blend 0.25", fits)

    for options, weights in {"": "rep(1, nrow(x))", "--weights w": "d$w"}.items():
        alphas, mse, errors, (lowest, near), *fits = table.in_r(f"""
            a <- g(nlambda = 12, weights = {weights})$lambda
            v <- cv.glmnet(x, y, lambda = a, foldid = d$fold, weights = {weights},
                           thresh = 1e-24, maxit = 1e8)
            show(cbind(a, v$cvm, v$cvsd)); show(v$index - 1); show(coef(v$glmnet.fit))
            """)
        curve = {"alphas": alphas, "mse": mse, "standard_errors": errors}
        picks = {"lowest": int(lowest), "one_se": int(near)}
        options += " --points 12 --fold-column fold"
        table.add("cv.glmnet", options, fits, **curve, **picks)


def by_sklearn(table):
    tight = {"tol": 1e-14, "max_iter": 10**7}
    for options, weights, intercept in [
        ("--weights w", table.w, True),
        ("--no-intercept", None, False),
    ]:
        nets = [ElasticNet(a, l1_ratio=0.7, fit_intercept=intercept, **tight) for a in ALPHAS]
        nets = [net.fit(table.x, table.y, sample_weight=weights) for net in nets]
        fits = [[net.intercept_, *net.coef_] for net in nets]
        table.add_at_alphas("scikit-learn", f"--l1-ratio 0.7 --no-standardize {options}", fits)

    def lasso(z, y, alpha):
        return ElasticNet(alpha, l1_ratio=1, **tight).fit(z, y).coef_

    def ridge(z, y, alpha):
        return Ridge(alpha * len(y)).fit(z, y).coef_

    fits = table.standardized(lasso)
    table.add_at_alphas("scikit-learn", "", fits)
    table.add_at_alphas("scikit-learn", "--l1-ratio 0", table.standardized(ridge))
    ones = np.ones(len(table.y))
    refits = [table.least_squares(list(np.flatnonzero(fit[1:])), ones)[1] for fit in fits]
    table.add_at_alphas("scikit-learn and numpy", "--penalty relaxed", refits)


def by_sortedl1(table):
    def slope(x, y, alpha, **options):
        return Slope(alpha=alpha, tol=1e-13, max_iter=10**7, **options).fit(x, y)

    variants: dict[str, dict[str, object]] = {
        "": {"centering": "mean", "scaling": "sd"},
        "--level 0.3 --no-standardize": {"centering": "mean", "q": 0.3},
    }
    for options, settings in variants.items():
        models = [slope(table.x, table.y, alpha, **settings) for alpha in ALPHAS]
        fits = [[*np.ravel(m.intercept_), *np.ravel(m.coef_)] for m in models]
        table.add_at_alphas("sortedl1", f"--penalty slope {options}", fits)

    def with_x1_free(z, y, alpha):
        apart = np.eye(len(y)) - np.outer(z[:, 0], z[:, 0]) / len(y)
        b = np.ravel(slope(apart @ z[:, 1:], apart @ y, alpha, fit_intercept=False).coef_)
        return [z[:, 0] @ (y - z[:, 1:] @ b) / len(y), *b]

    fits = table.standardized(with_x1_free, weighted=True)
    table.add_at_alphas("sortedl1", "--penalty slope --weights w --include x1", fits)


def by_skglm(table):
    for options, penalty, gamma, bend in [
        ("--penalty mcp", MCPenalty, 3.0, 1 / 3),
        ("--penalty mcp --concavity 8 --weights w", MCPenalty, 8.0, 1 / 8),
        ("--penalty scad", SCAD, 3.7, 1 / 2.7),
        ("--penalty scad --concavity 8", SCAD, 8.0, 1 / 7),
    ]:

        def solve(z, y, alpha, penalty=penalty, gamma=gamma, bend=bend):
            # The objective is then convex, and so has one stationary point.
            assert np.linalg.eigvalsh(z.T @ z / len(y))[0] > bend
            solver = AndersonCD(tol=1e-13, fit_intercept=False)
            model = GeneralizedLinearEstimator(Quadratic(), penalty(alpha, gamma), solver)
            return model.fit(z, y).coef_

        fits = table.standardized(solve, weighted="weights" in options)
        table.add_at_alphas("skglm", options, fits)


def by_numpy(table):
    for options, w, chosen in [
        ("", np.ones(len(table.y)), []),
        ("--weights w --include x3", table.w, [2]),
    ]:
        fits = [table.least_squares(chosen, w)[1]]
        while len(chosen) < 6:
            others = [[*chosen, j] for j in range(table.x.shape[1]) if j not in chosen]
            chosen = others[np.argmin([table.least_squares(each, w)[0] for each in others])]
            fits.append(table.least_squares(chosen, w)[1])
        table.add("numpy", f"--penalty forward --max-size 6 {options}", fits)


tall, wide = Table("tall", 81, 8), Table("wide", 22, 30)
for table in tall, wide:
    for peer in by_glmnet, by_sklearn, by_sortedl1, by_numpy:
        peer(table)
by_skglm(tall)

versions = [f"{name} {version(name)}" for name in ("scikit-learn", "skglm", "sortedl1")]
glmnet = ["Rscript", "-e", 'cat("glmnet", format(packageVersion("glmnet")))']
origin = ", ".join(["Written by write.py", subprocess.check_output(glmnet, text=True), *versions])
lines = ",\n".join(json.dumps(case) for case in cases)
Path("expected.json").write_text(f'{{"origin": "{origin}", "cases": [\n{lines}\n]}}\n')
