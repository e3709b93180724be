# The PII Risk Index as its authors define it: Jeon, Kwon and Koo, "UnPII: Unlearning Personally
# Identifiable Information with Quantifiable Exposure Risk" (arXiv 2601.01786). This is an
# independent implementation. No lawyer has reviewed it.
#
# The authors publish 17 scores but not the factors behind them. The factors in base.yaml are
# calibrated to give those scores, and unpii.test.yaml holds all 17.
#
# It is the bare formula: no legal classes, minimum scores or rules. To follow a law, extend gdpr,
# ccpa or pipl.
version: 1
extends: base
name: unpii
description: The UnPII paper's formula, calibrated to its authors' published scores. It follows no
  law, and has not been reviewed by a lawyer.

# Inferred: the published scores fit this value with every weight at 1.
lambda: 0.025
weighting: product

classes:
  ordinary:
    cite: Jeon, Kwon and Koo, arXiv 2601.01786
