add_library(rngcount_expr INTERFACE)
