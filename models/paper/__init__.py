"""The systems and experiments of Logeswaran et al. (2019), as the paper has them. Serving uses none of this."""
