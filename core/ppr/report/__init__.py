"""Reports, scoring code and the commands that reproduce a fit."""
