"""The built-in plugins. They import only `ppr.plugin`, as anyone else's do."""
