"""Lists the papers behind the methods."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Paper:
    """A paper is cited as `short` in the text, and listed as `full` below it."""

    short: str
    full: str


PAPERS = {
    "bates": Paper(
        "Bates, Hastie & Tibshirani, 2024",
        "Bates, S., Hastie, T. & Tibshirani, R. (2024). Cross-validation: what does it estimate and how well does "
        "it do it? Journal of the American Statistical Association, 119, 1434–1445.",
    ),
    "bayle": Paper(
        "Bayle et al., 2020",
        "Bayle, P., Bayle, A., Janson, L. & Mackey, L. (2020). Cross-validation confidence intervals for test error. "
        "Advances in Neural Information Processing Systems, 33.",
    ),
    "benavoli": Paper(
        "Benavoli et al., 2017",
        "Benavoli, A., Corani, G., Demšar, J. & Zaffalon, M. (2017). Time for a change: a tutorial for comparing "
        "multiple classifiers through Bayesian analysis. Journal of Machine Learning Research, 18(77), 1–36.",
    ),
    "bergstra-random": Paper(
        "Bergstra & Bengio, 2012",
        "Bergstra, J. & Bengio, Y. (2012). Random search for hyper-parameter optimization. Journal of Machine "
        "Learning Research, 13, 281–305.",
    ),
    "bergstra-tpe": Paper(
        "Bergstra et al., 2011",
        "Bergstra, J., Bardenet, R., Bengio, Y. & Kégl, B. (2011). Algorithms for hyper-parameter optimization. "
        "Advances in Neural Information Processing Systems, 24.",
    ),
    "bonett": Paper(
        "Bonett & Price, 2012",
        "Bonett, D. G. & Price, R. M. (2012). Adjusted Wald confidence interval for a difference of binomial "
        "proportions based on paired data. Journal of Educational and Behavioral Statistics, 37, 479–488.",
    ),
    "breiman-cart": Paper(
        "Breiman et al., 1984",
        "Breiman, L., Friedman, J., Olshen, R. & Stone, C. (1984). Classification and Regression Trees. Wadsworth.",
    ),
    "delong": Paper(
        "DeLong, DeLong & Clarke-Pearson, 1988",
        "DeLong, E. R., DeLong, D. M. & Clarke-Pearson, D. L. (1988). Comparing the areas under two or more correlated "
        "receiver operating characteristic curves: a nonparametric approach. Biometrics, 44, 837–845.",
    ),
    "efron": Paper(
        "Efron, 1983",
        "Efron, B. (1983). Estimating the error rate of a prediction rule: improvement on cross-validation. Journal "
        "of the American Statistical Association, 78, 316–331.",
    ),
    "efron-bootstrap": Paper(
        "Efron & Tibshirani, 1993",
        "Efron, B. & Tibshirani, R. J. (1993). An Introduction to the Bootstrap. Chapman & Hall.",
    ),
    "efron-plus": Paper(
        "Efron & Tibshirani, 1997",
        "Efron, B. & Tibshirani, R. (1997). Improvements on cross-validation: the .632+ bootstrap method. Journal "
        "of the American Statistical Association, 92, 548–560.",
    ),
    "friedman": Paper(
        "Friedman, 2001",
        "Friedman, J. H. (2001). Greedy function approximation: a gradient boosting machine. Annals of Statistics, "
        "29, 1189–1232.",
    ),
    "harrell": Paper(
        "Harrell, Lee & Mark, 1996",
        "Harrell, F. E., Lee, K. L. & Mark, D. B. (1996). Multivariable prognostic models: issues in developing "
        "models, evaluating assumptions and adequacy, and measuring and reducing errors. Statistics in Medicine, 15, "
        "361–387.",
    ),
    "holm": Paper(
        "Holm, 1979",
        "Holm, S. (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of "
        "Statistics, 6, 65–70.",
    ),
    "kohavi": Paper(
        "Kohavi, 1995",
        "Kohavi, R. (1995). A study of cross-validation and bootstrap for accuracy estimation and model selection. "
        "Proceedings of the 14th International Joint Conference on Artificial Intelligence, 1137–1143.",
    ),
    "mcnemar": Paper(
        "McNemar, 1947",
        "McNemar, Q. (1947). Note on the sampling error of the difference between correlated proportions or "
        "percentages. Psychometrika, 12, 153–157.",
    ),
    "nadeau": Paper(
        "Nadeau & Bengio, 2003",
        "Nadeau, C. & Bengio, Y. (2003). Inference for the generalization error. Machine Learning, 52, 239–281.",
    ),
    "pedregosa": Paper(
        "Pedregosa et al., 2011",
        "Pedregosa, F. et al. (2011). Scikit-learn: machine learning in Python. Journal of Machine Learning "
        "Research, 12, 2825–2830.",
    ),
    "riley": Paper(
        "Riley et al., 2020",
        "Riley, R. D., Ensor, J., Snell, K. I. E., Harrell, F. E., Martin, G. P., Reitsma, J. B., Moons, K. G. M., "
        "Collins, G. & van Smeden, M. (2020). Calculating the sample size required for developing a clinical "
        "prediction model. BMJ, 368, m441.",
    ),
    "steyerberg-harrell": Paper(
        "Steyerberg & Harrell, 2016",
        "Steyerberg, E. W. & Harrell, F. E. (2016). Prediction models need appropriate internal, internal-external, "
        "and external validation. Journal of Clinical Epidemiology, 69, 245–247.",
    ),
    "tashman": Paper(
        "Tashman, 2000",
        "Tashman, L. J. (2000). Out-of-sample tests of forecasting accuracy: an analysis and review. International "
        "Journal of Forecasting, 16, 437–450.",
    ),
    "tripod": Paper(
        "Collins et al., 2024",
        "Collins, G. S. et al. (2024). TRIPOD+AI statement: updated guidance for reporting clinical prediction models "
        "that use regression or machine learning methods. BMJ, 385, e078378.",
    ),
    "tsamardinos": Paper(
        "Tsamardinos, Greasidou & Borboudakis, 2018",
        "Tsamardinos, I., Greasidou, E. & Borboudakis, G. (2018). Bootstrapping the out-of-sample predictions for "
        "efficient and accurate cross-validation. Machine Learning, 107, 1895–1922.",
    ),
    "varma": Paper(
        "Varma & Simon, 2006",
        "Varma, S. & Simon, R. (2006). Bias in error estimation when using cross-validation for model selection. "
        "BMC Bioinformatics, 7, 91.",
    ),
    "vickers": Paper(
        "Vickers & Elkin, 2006",
        "Vickers, A. J. & Elkin, E. B. (2006). Decision curve analysis: a novel method for evaluating prediction "
        "models. Medical Decision Making, 26, 565–574.",
    ),
    "van-calster": Paper(
        "Van Calster et al., 2016",
        "Van Calster, B. et al. (2016). A calibration hierarchy for risk models was defined: from utopia to empirical "
        "data. Journal of Clinical Epidemiology, 74, 167–176.",
    ),
    "wilson": Paper(
        "Wilson, 1927",
        "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical inference. Journal of the "
        "American Statistical Association, 22, 209–212.",
    ),
    "zeileis": Paper(
        "Zeileis, 2006",
        "Zeileis, A. (2006). Object-oriented computation of sandwich estimators. Journal of Statistical Software, "
        "16(9), 1–16.",
    ),
}

# By the name of a method, a strategy, an interval or a test.
SOURCES = {
    "DeLong": "delong",
    "McNemar": "mcnemar",
    "Wilson": "wilson",
    "Wald CV": "bayle",
    "corrected t": "nadeau",
    "kfold": "kohavi",
    "repeated-kfold": "kohavi",
    "bootstrap-oob": "efron",
    "bootstrap-loo": "efron",
    "bootstrap-632": "efron",
    "bootstrap-632plus": "efron-plus",
    "bootstrap-optimism": "harrell",
    "corrected-t": "nadeau",
    "conservative-z": "nadeau",
    "nested-cv": "bates",
    "forward-chaining": "tashman",
    "bbc-cv": "tsamardinos",
    "search-in-each-split": "varma",
    "random": "bergstra-random",
    "tpe": "bergstra-tpe",
}


@dataclass
class Bibliography:
    """A bibliography collects the papers that a text cites, and lists only those."""

    cited: set[str] = field(default_factory=set)

    def cite(self, name: str) -> str:
        """Return a method's citation in brackets after a space, or nothing if it has no paper."""
        if (key := SOURCES.get(name, name)) not in PAPERS:
            return ""
        self.cited.add(key)
        return f" ({PAPERS[key].short})"

    @property
    def references(self) -> list[str]:
        """Return the cited papers in full, sorted by first author."""
        return sorted(PAPERS[key].full for key in self.cited)
