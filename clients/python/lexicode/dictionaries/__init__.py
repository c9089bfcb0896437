"""Every word of a release, offline.

`opening` finds the release, `shelves` keeps its compiled parts, `compiling` makes one, `volume` reads one, and
`dictionary` is what callers see. The look-ups themselves are in native/dictionary*.hpp.
"""
