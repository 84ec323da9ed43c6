"""scikit-learn models in, and treecomp's learners as scikit-learn estimators."""

from treecomp.errors import require_extra
lazy from treecomp.sklearn.estimators import RuleClassifier, RuleRegressor

require_extra("working with scikit-learn", "sklearn", "sklearn", "pandas")

__all__ = ["RuleClassifier", "RuleRegressor"]
